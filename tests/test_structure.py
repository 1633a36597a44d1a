"""What import-linter's layers leave unchecked."""

import doctest
import tomllib
from graphlib import TopologicalSorter
from pathlib import Path

import grimp
import pytest

import mudpath
from mudpath.cli.analyses import ANALYSES

ROOT = Path(__file__).parent.parent


def test_no_module_imports_itself_by_any_route_even_a_deferred_one():
    graph = grimp.build_graph("mudpath", cache_dir=None)
    imports = {name: graph.find_modules_directly_imported_by(name) for name in graph.modules}
    assert len(list(TopologicalSorter(imports).static_order())) == len(imports)


def test_every_package_is_installed():
    listed = tomllib.loads((ROOT / "pyproject.toml").read_text())["tool"]["setuptools"]["packages"]
    folders = (path.parent.relative_to(ROOT) for path in ROOT.glob("mudpath/**/__init__.py"))
    assert {".".join(folder.parts) for folder in folders} == {*listed} - {"mudpath.kernels"}


@pytest.mark.parametrize("name", [*(analysis.COMMAND for analysis in ANALYSES), "simulate"])
def test_the_examples_of_the_public_functions_run(name):
    text = getattr(mudpath, name).__doc__
    example = doctest.DocTestParser().get_doctest(text, {"mudpath": mudpath}, name, None, 0)
    failed, attempted = doctest.DocTestRunner().run(example)
    assert attempted and not failed
