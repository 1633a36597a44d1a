"""`score`."""

import os
from dataclasses import replace
from functools import cache, partial

from mudpath.api.public import public
from mudpath.api.result import Presented
from mudpath.data import Pathways
from mudpath.data.log import IN_MEMORY, InputLog
from mudpath.errors import MudpathError
from mudpath.io.cohort import read_cohort, reader_for
from mudpath.io.files import expanded
from mudpath.io.output import Writer, write_table
from mudpath.io.reference_file import FILE_NAME, read_reference, write_reference
from mudpath.machine import Machine
from mudpath.options.scoring import ScoreOptions
from mudpath.report.content import Page
from mudpath.report.scoring.summary import METHODS, score_summary
from mudpath.report.summary import Summary
from mudpath.scoring.placing import score_against
from mudpath.scoring.reference import Reference
from mudpath.scoring.result import Scores
from mudpath.scoring.score import Scorer
from mudpath.wording import counted


class ScoreResult(Presented, Scores):
    """What `score` returns."""

    def files(self) -> dict[str, Writer]:
        files: dict[str, Writer] = {
            f"{name}.tsv": partial(write_table, table.reset_index(allow_duplicates=True))
            for name, table in (("scores", self.scores), ("percentiles", self.percentiles))
            if table is not None
        }
        if self.reference is not None:
            files[FILE_NAME] = partial(write_reference, self.reference)
        return files | super().files()

    def _summary(self) -> Summary:
        return score_summary(self)

    def _page(self) -> Page:
        from mudpath.report.scoring.page import score_page

        return score_page(self)


@public(ScoreOptions)
def score(options: ScoreOptions) -> ScoreResult:
    """Score each pathway's activity in each tumour, from expression.

    A pathway is scored when from `min_size` to `max_size` of its genes vary in the data. Scores are
    relative to the other tumours, or with `reference` to an earlier cohort. None depends on `seed`.

    Returns
    -------
    ScoreResult
        With `scores`, pathways x tumours, and the `reference` that freezes them; or, against a
        reference, with `scores` and their `percentiles` in its cohort.

    Examples
    --------
    >>> cohort = mudpath.simulate()
    >>> scored = mudpath.score(cohort.expression.iloc[:, 1:], cohort.gene_sets)
    >>> scored.scores.shape
    (60, 199)
    >>> mudpath.score(cohort.expression.iloc[:, :1], reference=scored).percentiles.shape
    (60, 1)
    """
    machine = Machine(options)
    with machine.timed("read"):
        reader = reader_for(options, all_samples=options.all_samples)
        reference = None if options.reference is None else _reference(options.reference, reader.log)
        reader.genes.preferred_rows = reference.kept_rows if reference else {}
        # Against a reference no sample bears on another, so a patient's may all stay.
        cohort = read_cohort(
            reader, options, expression=options.expression, independent=reference is None
        )
    expression = cohort.expression
    assert expression is not None

    @cache
    def pathways() -> Pathways:
        assert options.pathways is not None
        with machine.timed("read"):
            found = reader.pathways(options.pathways, all_maps=options.all_maps)
            if reference is None:
                reader.require_shared_genes(found, expression.index, "expression")
        return found

    if reference is not None:
        wanted = None if options.pathways is None else pathways()
        found = score_against(reference, cohort, wanted, options, machine)
        return ScoreResult.of(found, options, machine)
    with machine.timed("read"):
        scorer = Scorer(expression, options, cohort.log)
    scorer.start(machine, meanwhile=pathways)
    found = scorer.score(pathways(), machine, cohort.log, freeze=not options.no_reference)
    found.scored = found.scored and replace(found.scored, kept_rows=reader.genes.kept_rows)
    return ScoreResult.of(found, options, machine)


def _reference(source: object, log: InputLog) -> Reference:
    if isinstance(source, str | os.PathLike):
        path = expanded(source)
        path = path / FILE_NAME if path.is_dir() else path
        reference, name = read_reference(path), str(path)
        log.note_file(path)
    else:
        found = source.reference if isinstance(source, Scores) else source
        if not isinstance(found, Reference):
            raise MudpathError(
                f"The reference must be a {FILE_NAME} file, or the result of scoring a cohort "
                "without `reference` and `no_reference`."
            )
        reference, name = found, f"{IN_MEMORY}reference"
    size = f"{counted(len(reference.sets), 'pathway')} in {counted(reference.tumours, 'tumour')}"
    log.describe("reference", name, f"{METHODS[reference.method]} scores of {size}")
    return reference
