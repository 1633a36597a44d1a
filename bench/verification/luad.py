"""`python -m bench.verification.luad DATA`: the paper's LUAD results, shuffles and coverage."""

from pathlib import Path
from typing import Annotated, Any

import numpy as np
import pandas as pd
import typer

import mudpath
from bench.tables import markdown
from bench.verification.models import intervals
from mudpath.api.fit import FitResult

PAPER_R2_PRED = {
    "BIOCARTA_RANMS_PATHWAY": 0.487,
    "REACTOME_ACTIVATION_OF_ATR_IN_RESPONSE_TO_REPLICATION_STRESS": 0.486,
    "REACTOME_G2_M_CHECKPOINTS": 0.483,
    "REACTOME_CELL_CYCLE": 0.472,
    "REACTOME_MITOTIC_M_M_G1_PHASES": 0.468,
    "REACTOME_CDC6_ASSOCIATION_WITH_THE_ORC_ORIGIN_COMPLEX": 0.468,
    "REACTOME_DNA_REPLICATION": 0.464,
    "REACTOME_CELL_CYCLE_MITOTIC": 0.464,
    "REACTOME_G0_AND_EARLY_G1": 0.454,
    "PID_ATR_PATHWAY": 0.450,
}


class Luad:
    """TCGA LUAD: its C2.CP scores, and the alterations of IntOGen's genes."""

    def __init__(self, data: Path) -> None:
        def matrix(name: str) -> pd.DataFrame:
            return pd.read_csv(data / name, sep="\t", index_col=0)

        genes = matrix("genes/intogen_2020.tsv").index.unique()
        self.scores = matrix("expected/luad_c2cp_gsva.tsv.gz")
        self.mutations = matrix("tcga/LUAD/mutations.tsv.gz").reindex(genes).dropna()
        self.cnv = matrix("tcga/LUAD/cnv.tsv.gz").reindex(genes).dropna()

    def fit(self, scores: pd.DataFrame, **options: Any) -> FitResult:
        """As in the paper, a mutation in one tumour is a predictor."""
        options |= {"mutations": self.mutations, "cnv": self.cnv, "min_tumours": 1}
        return mudpath.fit(scores=scores, **options)

    def shuffled(self, seed: int, every: int = 1) -> dict[str, float]:
        """Every so-manyth pathway, with its scores dealt to the tumours anew."""
        scores = self.scores.iloc[::every]
        values = np.random.default_rng(seed).permuted(scores.to_numpy(), axis=1)
        scores = pd.DataFrame(values, scores.index, scores.columns)
        models = self.fit(scores, null_fits=1000, seed=seed).models
        shares = {f"p <= {cut}": models["p"].le(cut).mean() for cut in (0.01, 0.05, 0.5)}
        return {"mean r2_pred": models["r2_pred"].mean(), **shares}

    def split(self, tumours: int, seed: int, every: int = 1) -> dict[str, float]:
        """Coverage in the other tumours, of every so-manyth pathway fitted on `tumours`."""
        order = np.random.default_rng(seed).permutation(self.scores.shape[1])
        scores = self.scores.iloc[seed % every :: every, order]
        fitted = self.fit(scores.iloc[:, :tumours], null_fits=0, seed=seed)
        outcomes = intervals(fitted, scores.iloc[:, tumours:], self.mutations, self.cnv)
        return {o.quantity: o.events.mean() for o in outcomes if len(o.events)}


def main(data: Annotated[Path, typer.Argument(help="The folder of real data.")]) -> None:
    luad = Luad(data)
    fitted = luad.fit(luad.scores, null_fits=0)
    pathways = fitted.models.set_index("pathway").loc[list(PAPER_R2_PRED), ["r2_pred", "rank"]]
    pathways.insert(0, "paper", PAPER_R2_PRED.values())
    shuffles = pd.DataFrame([luad.shuffled(seed) for seed in range(3)]).rename_axis("shuffle")
    coverage = {
        "285 tumours, 3 splits": [luad.split(285, seed) for seed in range(3)],
        "30 tumours, 40 splits": [luad.split(30, seed, every=10) for seed in range(40)],
    }
    means = pd.DataFrame({name: pd.DataFrame(splits).mean() for name, splits in coverage.items()})
    for table in (
        pathways,
        fitted.predictors.nlargest(10, "weight").set_index("gene")[["alteration", "weight"]],
        shuffles,
        means.rename_axis("coverage"),
    ):
        print(markdown(table.round(3).reset_index().astype(str)))


if __name__ == "__main__":
    typer.run(main)
