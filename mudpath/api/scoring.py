"""`score`."""

from functools import partial

from mudpath.api.public import public
from mudpath.api.result import Presented
from mudpath.io.cohort import read_cohort, reader_for
from mudpath.io.output import Writer, write_table
from mudpath.machine import Machine
from mudpath.options.scoring import ScoreOptions
from mudpath.report.content import Page
from mudpath.report.scoring.summary import score_summary
from mudpath.report.summary import Summary
from mudpath.scoring.result import Scores
from mudpath.scoring.score import Scorer


class ScoreResult(Presented, Scores):
    """What `score` returns."""

    def files(self) -> dict[str, Writer]:
        table = self.scores.reset_index(allow_duplicates=True)
        return {"scores.tsv": partial(write_table, table), **super().files()}

    def _summary(self) -> Summary:
        return score_summary(self)

    def _page(self) -> Page:
        from mudpath.report.scoring.page import score_page

        return score_page(self)


@public(ScoreOptions)
def score(options: ScoreOptions) -> ScoreResult:
    """Score each pathway's activity in each tumour, from expression.

    A pathway is scored when from `min_size` to `max_size` of its genes vary in the data. No score
    depends on `seed`.

    Returns
    -------
    ScoreResult
        With `scores`, pathways x tumours.

    Examples
    --------
    >>> cohort = mudpath.simulate()
    >>> mudpath.score(cohort.expression, cohort.gene_sets).scores.shape
    (60, 200)
    """
    machine = Machine(options)
    with machine.timed("read"):
        reader = reader_for(options, all_samples=options.all_samples)
        cohort = read_cohort(reader, options, expression=options.expression)
        assert cohort.expression is not None
        pathways = reader.pathways(options.pathways, all_maps=options.all_maps)
        scorer = Scorer(cohort.expression, options, cohort.log)
        reader.require_shared_genes(pathways, cohort.expression.index, "expression")
    return ScoreResult.of(scorer.score(pathways, machine, cohort.log), options, machine)
