import inspect
import json
import pickle
import subprocess
import sys
from collections.abc import Sequence
from dataclasses import MISSING, dataclass
from typing import Annotated

import numpy as np
import pytest
import typer

import mudpath
from mudpath import MudpathError
from mudpath.cli.analyses import ANALYSES
from mudpath.cli.main import app
from mudpath.options.collaboration import CollaborateOptions
from mudpath.options.declaration import Options, Setting, options_of
from mudpath.options.models import PredictOptions


@pytest.mark.parametrize("analysis", ANALYSES)
def test_function_command_and_help_offer_every_option_with_its_default(analysis):
    function = getattr(mudpath, analysis.COMMAND)
    keywords = inspect.signature(function).parameters
    command = typer.main.get_command(app).commands[analysis.COMMAND]
    flags = {parameter.name: parameter for parameter in command.params}
    for name, option in options_of(analysis).items():
        assert f"\n{name} : " in function.__doc__
        if option.default is MISSING:
            assert flags[name].required and keywords[name].default is inspect.Parameter.empty
        else:
            assert keywords[name].default == option.default
            assert (flags[name].default or None) == (option.default or None)
    assert "\nReturns\n" in function.__doc__ and ">>> " in function.__doc__


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"top": 0}, "--top must be from 1 to 1000, not 0"),
        ({"top": 2.5}, "--top must be a whole number"),
        ({"top": None}, "--top must be a whole number"),
        ({"margin": "5%"}, "--margin must be a number"),
        ({"max_p": float("nan")}, "--max-p, a fraction, must be from 0 to 1"),
        ({"permutations": 0}, "--permutations must be at least 1"),
        ({"permutations": 10**400}, "--permutations must be at most"),
        ({"threads": 10**6}, "--threads must be"),
    ],
)
def test_a_wrong_option_is_named_before_anything_is_read(options, message):
    with pytest.raises(MudpathError, match=message):
        mudpath.collaborate("absent.maf", "absent.gmt", **options)


def test_names_are_a_list_or_joined_by_commas():
    @dataclass(frozen=True, kw_only=True)
    class Some(Options):
        names: Annotated[Sequence[str], Setting("Columns.")] = ()

    assert Some(names="age, stage").names == Some(names=["age", "stage"]).names == ("age", "stage")
    assert Some().record()["names"] == []


def test_the_record_names_files_but_never_copies_data():
    options = CollaborateOptions(
        ["a.maf", "b.maf"], {"set": ["TP53"]}, samples=["P1", "P2"], top=np.int64(7)
    )
    record = json.loads(json.dumps(options.record()))
    assert record["mutations"] == list(options.paths()) == ["a.maf", "b.maf"]
    assert (record["samples"], record["pathways"], record["top"]) == ("<list>", "<dict>", 7)
    kept = PredictOptions(object(), "a.maf", panel={"TP53": 1}.keys(), progress=lambda *_: None)
    assert pickle.loads(pickle.dumps(kept.without_data())).panel == "<dict_keys>"


def test_help_loads_no_numerical_library():
    code = "import sys, mudpath.cli.main; print({'numpy', 'pandas'} & sys.modules.keys())"
    assert subprocess.check_output([sys.executable, "-c", code], text=True).strip() == "set()"
