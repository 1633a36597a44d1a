import re

import pytest

import mudpath
from tests.report import cases
from tests.report.cases import QUICK, result_of


def methods(result):
    return result._page().methods().text


@pytest.mark.parametrize("command", ["collaborate", "score", "fit", "predict", "contrast"])
def test_every_citation_has_its_reference_and_versions_are_stated(command):
    written = result_of(command)._page().methods()
    text, cited = written.text, written.references
    years = set(re.findall(r"[ (]((?:19|20)\d\d)\)", text))
    assert {re.search(r"\((\d{4})\)", reference)[1] for reference in cited} == years != set()
    assert f"mudpath {mudpath.__version__} (Python" in text and text.endswith("seed 0.")


def test_collaboration_states_its_own_options():
    options = {"permutations": 150, "top": 7, "margin": 0.125, "max_p": 0.02, "seed": 4}
    text = methods(cases.collaborate(network=None, unconstrained=True, **options))
    for part in ("150 permutations", "7 top-ranked", "12.5 percentage", "p < 0.02", "seed 4"):
        assert part in text
    assert "no graphs" in text and "third search" in text
    usual = methods(result_of("collaborate"))
    assert "α = 0.005" in usual and "third search" not in usual and "12 top-ranked" in usual


def test_impacts_are_described_as_they_were_applied():
    mutations = cases.cohort()[0].mutations
    assert "missense mutations had 2." in methods(result_of("collaborate"))
    for column, option, phrase in (("MA:FIS", None, "clipped"), ("CADD", "CADD", "scaled")):
        scored = mutations.assign(**{column: 1.5})
        result = cases.collaborate(scored, "enrich", impact_column=option, permutations=1)
        assert f"their {column} score, {phrase}" in methods(result)


def test_scoring_names_its_method():
    simulation, sets, _ = cases.cohort()
    assert "GSVA (Hänzelmann et al. 2013) with a Gaussian kernel" in methods(result_of("score"))
    text = methods(mudpath.score(simulation.expression, sets, method="plage", max_size=99, **QUICK))
    assert "PLAGE" in text and "kernel" not in text and "from 3 to 99" in text


def test_a_fit_claims_only_what_it_did():
    usual = methods(result_of("fit"))
    text = methods(cases.fit(result_of("score").scores[:2], folds=3, repeats=2, null_fits=0))
    assert "supplied as scores" in text and "3-fold cross-validation repeated 2 times" in text
    for part in ("GSVA", "100 fits", "Benjamini", "Known drivers"):
        assert part in usual and part not in text


def test_prediction_states_its_interval():
    assert "90% prediction intervals came from quantiles" in methods(result_of("predict"))
    other = cases.predict(result_of("fit"), level=0.8, interval="ols")
    assert "classical 80% prediction intervals" in methods(other)
