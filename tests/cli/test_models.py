import pandas as pd
from typer.testing import CliRunner

import mudpath
from mudpath.cli.main import app

COLUMNS = {
    "fit/scores": "pathway",
    "fit/models": "pathway r2_pred p q lambda n_predictors",
    "fit/coefficients": "pathway gene alteration lasso ols ols_p same_as",
    "fit/drivers": "gene alteration weight rank n_pathways same_as correlated_with",
    "fit/known_drivers": "n_known n_other auc p",
    "new/predictions": "sample pathway activity lower upper r2_pred measured",
    "new/deviations": "sample pathway z alterations",
    "both/contrast": "pathway difference p q",
    "both/contributions": "pathway gene alteration contribution",
}


def test_fit_predict_and_contrast_on_files(tmp_path, monkeypatch):
    cohort = mudpath.simulate(tumours=120, genes=400, pathways=12)
    cohort.save(tmp_path)
    monkeypatch.chdir(tmp_path)
    for command in (
        "fit --expression expression.tsv --pathways pathways.gmt --null-fits 199 "
        "--cancer-genes cancer_genes.tsv --known-drivers truth.tsv --out fit",
        "predict fit/model.mudpath --level 0.8 --out new",
        "contrast fit --subtypes subtypes.tsv --between A B --out both",
    ):
        shared = "--mutations mutations.maf --cnv cnv.tsv --no-report"
        result = CliRunner().invoke(app, f"{command} {shared}", catch_exceptions=False)
        assert result.exit_code == 0 and "Results are in" in result.output
    tables = {name: pd.read_csv(f"{name}.tsv", sep="\t") for name in COLUMNS}
    for name, columns in COLUMNS.items():
        assert len(tables[name]) and set(columns.split()) <= set(tables[name]), name
    assert len(tables["new/predictions"]) == 120 * 12
    planted = cohort.truth[cohort.truth["planted"] == "activity"].iloc[0]
    largest = tables["both/contributions"].sort_values("contribution").iloc[-1]
    assert largest[["pathway", "gene"]].tolist() == planted[["pathway", "gene"]].tolist()
