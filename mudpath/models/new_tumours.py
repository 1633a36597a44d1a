"""Reading what `predict` and `contrast` share: a model, and tumours to apply it to."""

import os
from collections.abc import Iterable, Sequence
from pathlib import Path

from mudpath.data import Source
from mudpath.errors import MudpathError
from mudpath.io.model_file import FILE_NAME, read_model
from mudpath.models.assay import Assay, assay
from mudpath.models.fit_result import FitResult
from mudpath.models.model import Model
from mudpath.run import Run

ModelSource = str | os.PathLike[str] | FitResult | Model


def read_new_tumours(
    run: Run,
    model: ModelSource,
    mutations: Source | Sequence[Source],
    cnv: Source | None,
    panel: Source | Iterable[str] | None,
    samples: Source | Iterable[str] | None,
    pass_only: bool,
) -> Assay:
    reader = run.reader
    with run.timed("read"):
        return assay(
            reader,
            _model(run, model),
            reader.mutations(mutations, samples=samples, pass_only=pass_only),
            None if cnv is None else reader.copy_number(cnv),
            None if panel is None else reader.gene_list(panel, role="panel"),
        )


def _model(run: Run, source: ModelSource) -> Model:
    if isinstance(source, Model):
        return source
    if isinstance(source, FitResult):
        return source.model
    if not isinstance(source, str | os.PathLike):
        raise MudpathError(
            f"The model must be a {FILE_NAME} file or the result of fit, not a "
            f"{type(source).__name__}."
        )
    path = Path(source) / FILE_NAME if Path(source).is_dir() else Path(source)
    model = read_model(path)
    run.reader.log.note_file(path)
    return model
