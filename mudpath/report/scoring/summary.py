"""What `score` found, in plain words."""

from mudpath.report.summary import Card, Link, Listing, Summary
from mudpath.scoring.result import Scores
from mudpath.wording import counted

METHODS = {"gsva": "GSVA", "ssgsea": "ssGSEA", "zscore": "z-score", "plage": "PLAGE"}


def score_summary(result: Scores) -> Summary:
    (pathways, tumours), decided = result.scores.shape, result.decided
    kernel = f", kernel: {decided['kernel']}" if decided["kernel"] else ""
    scored = (
        f"{METHODS[decided['method']]} scores of {counted(pathways, 'pathway')} in "
        f"{counted(tumours, 'tumour')} ({counted(decided['genes'], 'gene')}{kernel})."
    )
    rows = [
        (f"{sd:.3f}", Link("pathway", str(key), result.pathways[str(key)].name))
        for key, sd in result.findings.head(5).items()
    ]
    variable = Card("Most variable between tumours:", [Listing(["SD", "Pathway"], rows)])
    return [scored, variable] if rows else [scored]
