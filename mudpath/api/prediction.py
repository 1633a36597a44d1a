"""`predict` and `contrast`: a fitted model applied to new tumours."""

import os

from mudpath.api.public import public
from mudpath.api.result import Presented
from mudpath.data import COPY_NUMBER, Cohort
from mudpath.data.kinds import FEATURE, FUSION
from mudpath.data.log import InputLog
from mudpath.errors import MudpathError
from mudpath.io.cohort import read_cohort, reader_for
from mudpath.io.files import expanded
from mudpath.io.model_file import FILE_NAME, read_model
from mudpath.io.reader import Reader
from mudpath.machine import Machine
from mudpath.models.assay import Assay, assay
from mudpath.models.contrast import Contrast, contrast_subtypes
from mudpath.models.fit_result import Fit
from mudpath.models.model import Model
from mudpath.models.predict import Prediction, predict_activity
from mudpath.options.models import ContrastOptions, NewTumourOptions, PredictOptions
from mudpath.report.content import Page
from mudpath.report.models.prediction_summaries import contrast_summary, predict_summary
from mudpath.report.summary import Summary


class PredictResult(Presented, Prediction):
    """What `predict` returns."""

    def _summary(self) -> Summary:
        return predict_summary(self)

    def _page(self) -> Page:
        from mudpath.report.models.prediction_pages import predict_page

        return predict_page(self)


class ContrastResult(Presented, Contrast):
    """What `contrast` returns."""

    def _summary(self) -> Summary:
        return contrast_summary(self)

    def _page(self) -> Page:
        from mudpath.report.models.prediction_pages import contrast_page

        return contrast_page(self)


@public(PredictOptions)
def predict(options: PredictOptions) -> PredictResult:
    """Predict each pathway's activity in one tumour or many, with an interval at `level`.

    `model` may also be the result of `fit`. A predictor or covariate that is not given is held at
    its training mean, which lowers `measured` and `r2_expected`, and widens the interval.

    Returns
    -------
    PredictResult
        With the tables `predictions`, `deviations` and `tumours`.

    Examples
    --------
    >>> cohort = mudpath.simulate()
    >>> fitted = mudpath.fit(cohort.expression, cohort.mutations, cohort.gene_sets, null_fits=0)
    >>> activity = mudpath.predict(fitted, cohort.mutations).predictions
    """
    machine = Machine(options)
    with machine.timed("read"):
        cohort, assayed = _read(reader_for(options), options)
    with machine.timed("predict"):
        found = predict_activity(assayed, options, cohort.log)
    return PredictResult.of(found, options, machine)


@public(ContrastOptions)
def contrast(options: ContrastOptions) -> ContrastResult:
    """Compare the predicted activity of each pathway `between` two of the `subtypes`.

    The model and the tumours are given as to `predict`. Each difference of means comes with an
    interval and a p that allow for the model's error, and is split exactly into the contributions
    of the model's predictors.

    Returns
    -------
    ContrastResult
        With the tables `contrast` and `contributions`.

    Examples
    --------
    >>> cohort = mudpath.simulate()
    >>> fitted = mudpath.fit(cohort.expression, cohort.mutations, cohort.gene_sets, null_fits=0)
    >>> result = mudpath.contrast(fitted, cohort.mutations, cohort.subtypes, ("A", "B"))
    """
    machine = Machine(options)
    with machine.timed("read"):
        cohort, assayed = _read(reader_for(options), options)
    with machine.timed("contrast"):
        found = contrast_subtypes(assayed, cohort, options)
    return ContrastResult.of(found, options, machine)


def _read(reader: Reader, options: NewTumourOptions) -> tuple[Cohort, Assay]:
    model = _model(options.model, reader.log)
    contrast = options if isinstance(options, ContrastOptions) else None
    cohort = read_cohort(
        reader,
        options,
        mutations=options.mutations,
        matrices={COPY_NUMBER: options.cnv, FUSION: options.fusions, FEATURE: options.features},
        subtypes=contrast.subtypes if contrast else None,
        subtype_column=contrast.subtype_column if contrast else None,
        independent=contrast is not None,
    )
    panel = None if options.panel is None else reader.gene_list(options.panel, role="panel")
    return cohort, assay(model, cohort, panel, options.panel_covers)


def _model(source: object, log: InputLog) -> Model:
    if isinstance(source, Model):
        return source
    if isinstance(source, Fit):
        return source.model
    if not isinstance(source, str | os.PathLike):
        raise MudpathError(
            f"The model must be a {FILE_NAME} file or the result of fit, not a "
            f"{type(source).__name__}."
        )
    path = expanded(source)
    path = path / FILE_NAME if path.is_dir() else path
    model = read_model(path)
    log.note_file(path)
    return model
