import numpy as np
import pytest

import mudpath
from mudpath.models.folds import draw_folds
from tests.models.impure_cohort import draw, fit, fitted, fitted_on_everything

COHORT, NEW = draw(), draw(60, seed=1)


def held_out_r2(columns, scores):
    design, folds = np.column_stack([np.ones(200), *columns]), draw_folds(200, 10, 1, 0)[0]
    predicted = np.empty(scores.shape)
    for fold in range(10):
        coefficients = np.linalg.lstsq(design[folds != fold], scores.T[folds != fold])[0]
        predicted[:, folds == fold] = (design[folds == fold] @ coefficients).T
    return 1 - np.square(scores - predicted).mean(axis=1) / scores.var(axis=1)


def test_the_baseline_is_least_squares_in_the_same_folds():
    traits = [np.log1p(COHORT.mutations.sum()), COHORT.cnv.std()]
    clinical = [
        COHORT.clinical["purity"],
        *(COHORT.clinical["site"] == s for s in ("Oslo", "Pune")),
    ]
    for result, columns in ((fitted(), traits), (fitted_on_everything(), traits + clinical)):
        models = result.models.set_index("pathway").loc[COHORT.scores.index]
        expected = held_out_r2([np.asarray(c, float) for c in columns], COHORT.scores.to_numpy())
        np.testing.assert_allclose(models["r2_baseline"], expected, atol=1e-9)
        np.testing.assert_allclose(models["r2_gain"], models["r2_pred"] - expected, atol=1e-9)


def test_genes_get_no_credit_for_what_the_baseline_explains():
    result = fitted()
    models = result.models.set_index("pathway")
    assert (models.loc[["STROMA", "SMOKE"], "q"] <= 0.05).all()
    assert (models.loc[["STROMA", "SMOKE"], "q_gain"] > 0.5).all()
    assert set(result.findings.leading["pathway"]) == {
        "CYCLE",
        "REDOX",
        "IMMUNE",
        "GROWTH",
        "BATCH",
    }
    explained = result.summary().partition("explain best")[2]
    assert "REDOX" in explained and "STROMA" not in explained and "SMOKE" not in explained


def test_a_covariate_takes_the_credit_from_a_gene_that_only_marks_it():
    def of(result):
        models = result.models.set_index("pathway")
        return result.drivers.set_index("gene").loc["LOCAL", "driver"], models.loc["BATCH"]

    is_driver, batch = of(fitted())
    assert is_driver and batch["q"] <= 0.05
    is_driver, batch = of(fitted_on_everything())
    assert not is_driver and batch["r2_pred"] > 0.8 and min(batch["q"], batch["q_gain"]) > 0.05
    terms = fitted_on_everything().coefficients.query("pathway == 'BATCH'").set_index("gene")
    assert terms.loc["site=Oslo", "lasso"] == pytest.approx(3, abs=0.25)
    assert set(terms.index[terms["alteration"] == "covariate"]) == {
        "purity",
        "site=Oslo",
        "site=Pune",
    }


def test_tumours_without_a_covariate_are_dropped_by_name():
    clinical = COHORT.clinical.copy()
    clinical.loc[:4, "purity"], clinical.loc[7, "site"] = np.nan, "Lima"
    result = fit(COHORT, clinical=clinical, covariates=["purity", "site"])
    assert result.model.tumours == 194
    dropped = result.inputs.query("source == 'covariates'")["name"].tolist()
    assert dropped == ["T0000", "T0001", "T0002", "T0003", "T0004", "T0007"]


def test_a_pathway_that_a_covariate_determines_is_not_significant():
    scores = COHORT.scores[:2].copy()
    scores.loc["PURITY"] = COHORT.clinical["purity"].to_numpy()
    result = fit(COHORT, scores=scores, clinical=COHORT.clinical, covariates="purity", null_fits=39)
    row = result.models.set_index("pathway").loc["PURITY"]
    assert row["r2_pred"] == pytest.approx(1) and row["p"] == row["p_gain"] == 1


def predict(clinical):
    inputs = {name: getattr(NEW, name) for name in ("mutations", "cnv", "fusions", "features")}
    result = mudpath.predict(fitted_on_everything(), **inputs, clinical=clinical)
    return result, result.predictions.query("pathway == 'BATCH'").set_index("sample")


def test_predict_uses_covariates_and_holds_a_missing_one_at_its_mean():
    _, whole = predict(NEW.clinical)
    assert np.corrcoef(whole["activity"], NEW.scores.loc["BATCH"])[0, 1] > 0.9
    assert (whole["measured"] == 1).all()

    result, without = predict(None)
    assert without["activity"].std() < 0.2 and (without["r2_expected"] < 0.1).all()
    assert ((without["upper"] - without["lower"]) > 2 * (whole["upper"] - whole["lower"])).all()
    assert "The model uses site" in result.summary() and "purity and site" in result.summary()

    gappy = NEW.clinical.assign(site=["Lima", None, *NEW.clinical["site"][2:]])[:-1]
    result, partly = predict(gappy)
    assert list(partly.index[partly["r2_expected"] < 0.1]) == ["T0000", "T0001", "T0059"]
    assert "not Lima" in result.summary()


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"covariates": "purity"}, "give that table too"),
        ({"covariates": "age", "clinical": COHORT.clinical}, "not a column of --clinical"),
        (
            {
                "covariates": "purity,site,age",
                "clinical": COHORT.clinical[:21].assign(site=list("abcdefg") * 3, age=range(21)),
            },
            "8 terms, too many for the 21 tumours",
        ),
        ({"min_tumours": 150, "cnv": None}, "--min-tumours"),
    ],
)
def test_bad_input_gets_a_message(options, message):
    with pytest.raises(mudpath.MudpathError, match=message):
        fit(COHORT, **options)


@pytest.mark.parametrize(
    ("factor", "tumours", "message"),
    [
        (100, 1, r"'purity' is in other units.* in T0000, but had a mean of 0\.6"),
        (0.01, 60, "units"),
    ],
)
def test_a_covariate_in_other_units_is_refused(factor, tumours, message):
    with pytest.raises(mudpath.MudpathError, match=message):
        predict(NEW.clinical.assign(purity=NEW.clinical["purity"] * factor)[:tumours])


def test_features_in_other_units_are_refused():
    with pytest.raises(mudpath.MudpathError, match="features are in other units"):
        mudpath.predict(fitted_on_everything(), NEW.mutations, features=100 * NEW.features)
