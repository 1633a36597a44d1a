"""What `score` found, in plain words."""

from mudpath.report.summary import Card, Line, Link, Listing, Summary
from mudpath.scoring.result import Scores
from mudpath.wording import counted

METHODS = {"gsva": "GSVA", "ssgsea": "ssGSEA", "zscore": "z-score", "plage": "PLAGE"}
_HANDFUL = 30
_MOST_SAMPLES_NAMED, _EACH_END = 3, 4


def score_summary(result: Scores) -> Summary:
    (pathways, tumours), decided = result.scores.shape, result.decided
    kernel = f", kernel: {decided['kernel']}" if decided["kernel"] else ""
    scored = (
        f"{METHODS[decided['method']]} scores of {counted(pathways, 'pathway')} in "
        f"{counted(tumours, 'tumour')} ({counted(decided['genes'], 'gene')}{kernel})"
    )
    if result.percentiles is not None:
        cohort = counted(decided["reference_tumours"], "tumour")
        return [f"{scored}, on the scale of the reference's {cohort}.", *_standings(result)]
    parts: list[str | Card] = [f"{scored}."]
    if tumours < _HANDFUL:
        parts.append(
            f"The scores of so few hold only among themselves: what all {tumours} share is lost. "
            * (decided["method"] != "ssgsea")
            + "To compare them with a larger cohort, score that cohort and give its "
            "reference.mudpath as --reference."
        )
    rows = [(f"{sd:.3f}", _link(result, key)) for key, sd in result.findings.head(5).items()]
    variable = Card("Most variable between tumours:", [Listing(["SD", "Pathway"], rows)])
    return [*parts, variable] if rows else parts


def _standings(result: Scores) -> list[Card]:
    """Of each of a few samples, or of many together."""
    assert result.percentiles is not None
    scores, percentiles = result.scores, result.percentiles
    if scores.shape[1] > _MOST_SAMPLES_NAMED:
        title = f"The median of the {scores.shape[1]:,} samples"
        scores, percentiles = (t.median(axis=1).to_frame(title) for t in (scores, percentiles))
    cards = []
    for sample in scores:
        table = percentiles[[sample]].set_axis(["percentile"], axis=1).assign(score=scores[sample])
        table = table.sort_values(["percentile", "score"], ascending=False, kind="stable")
        ends = table.index[:_EACH_END].append(table.index[-_EACH_END:]).unique()
        rows = [
            (f"{percentile:.1f}", f"{score:+.2f}", _link(result, key))
            for key, percentile, score in table.loc[ends].itertuples()
        ]
        items: list[str | Line | Listing] = [Listing(["Percentile", "Score", "Pathway"], rows)]
        cards.append(Card(f"{sample}, highest and lowest in the cohort:", items))
    return cards


def _link(result: Scores, key: object) -> Link:
    return Link("pathway", str(key), result.pathways[str(key)].name)
