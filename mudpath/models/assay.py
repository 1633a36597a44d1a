"""New tumours' alterations in a model's terms, and what the model makes of them."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd
from scipy import sparse

from mudpath.data import COPY_NUMBER, MUTATION, Cohort, Mutations
from mudpath.data.cohort import GeneNames
from mudpath.data.log import InputLog
from mudpath.errors import MudpathError
from mudpath.models.copy_number import require_scale
from mudpath.models.model import Model
from mudpath.wording import counted, examples


@dataclass(frozen=True, repr=False)
class Assay:
    model: Model
    tumours: pd.Index
    values: np.ndarray
    """(the model's predictors, tumours); NaN where not assayed."""

    @cached_property
    def missing(self) -> np.ndarray:
        return np.isnan(self.values)

    @cached_property
    def deviations(self) -> np.ndarray:
        """From the training mean, at which a predictor that was not assayed is held."""
        return np.where(self.missing, 0, self.values - self.model.predictors[["mean"]].to_numpy())

    def activity(self, fit: str = "lasso") -> np.ndarray:
        """(pathways, tumours), by the coefficients of `fit`: lasso or ols."""
        return self.model.pathways[["mean"]].to_numpy() + self._matrix(fit) @ self.deviations

    def measured(self, fit: str = "lasso") -> np.ndarray:
        """(pathways, tumours) the assayed share of the sum of |coefficient| * SD."""
        weights = abs(self._matrix(fit))
        sd = self.model.predictors[["sd"]].to_numpy()
        total = weights @ sd
        return 1 - (weights @ (sd * self.missing)) / np.where(total > 0, total, 1)

    def _matrix(self, fit: str) -> sparse.csr_array:
        model = self.model
        cells = (model.pathway_of_term, model.terms["predictor"].to_numpy())
        shape = (len(model.pathways), len(model.predictors))
        return sparse.csr_array((model.coefficients(fit), cells), shape=shape)


def assay(model: Model, cohort: Cohort, panel: pd.Index | None) -> Assay:
    """Only the genes of `panel`, if there is one, were assayed."""
    tumours, mutations, log = cohort.tumours, cohort.mutations, cohort.log
    copy_number = cohort.alterations.matrices.get(COPY_NUMBER)
    values = np.full((len(model.predictors), len(tumours)), np.nan)
    names = _names(cohort.gene_names, model)
    _require_same_naming(names["name"], mutations.genes, "mutations")
    if panel is not None:
        _require_same_naming(names["name"], panel, "panel")
        _log_panel(log, panel, mutations, copy_number, names)

    sequenced = panel if panel is not None else mutations.genes if mutations.is_matrix else None
    mutated = _mutated(log, names[names["alteration"] == MUTATION], mutations, sequenced)
    values[mutated.index] = mutated.to_numpy()
    if copy_number is not None and model.scale is None:
        log.tell("The model was fitted without copy number, so --cnv is not used.")
    elif copy_number is not None and model.scale is not None:
        _require_same_naming(names["name"], copy_number.index, "copy number")
        require_scale(model.scale, copy_number, log)
        wanted = names[names["alteration"] == COPY_NUMBER]
        copies = _copies(log, wanted, copy_number.reindex(columns=tumours), panel)
        values[copies.index] = copies.to_numpy()

    result = Assay(model, tumours, values)
    _log_unassayed(log, result)
    return result


def _names(gene_names: GeneNames, model: Model) -> pd.DataFrame:
    """The names under which each predictor may be found, the best first."""
    rows = []
    for predictor, (own, alteration) in enumerate(model.predictors[["gene", "alteration"]].values):
        for gene in [own, *(model.twins.get(own, []) if alteration == COPY_NUMBER else [])]:
            for name in [gene, *model.synonyms.get(gene, [])]:
                rows.append((predictor, alteration, own, gene, name))
    names = pd.DataFrame(rows, columns=["predictor", "alteration", "own", "gene", "name"])
    is_gene = names["name"] == names["gene"]
    names.loc[is_gene, "name"] = gene_names.names_of(names.loc[is_gene, "gene"])
    return names.astype({"predictor": int})


def _require_same_naming(wanted: pd.Series, genes: pd.Index, what: str) -> None:
    """A patient may share no gene with a model, but identifiers must not pass for 'unaltered'."""
    if len(wanted) and len(genes) and _styles(pd.Index(wanted))[_styles(genes).argmax()] < 0.05:
        raise MudpathError(
            f"The {what} and the model name genes differently: {examples(genes)} against "
            f"{examples(wanted)}. Give --gene-table, so that both can be matched."
        )


def _styles(genes: pd.Index) -> np.ndarray:
    """The shares of symbols, Entrez IDs and Ensembl IDs."""
    entrez, ensembl = (np.mean(genes.str.fullmatch(style)) for style in (r"\d+", r"ENSG\d+"))
    return np.array([1 - entrez - ensembl, entrez, ensembl])


def _mutated(
    log: InputLog, names: pd.DataFrame, mutations: Mutations, sequenced: pd.Index | None
) -> pd.DataFrame:
    """The mutation predictors that were assayed x tumours."""
    if sequenced is not None:
        names = names[names["predictor"].isin(names["predictor"][names["name"].isin(sequenced)])]
    else:
        log.tell("Genes without a call count as not mutated; --panel limits them.")
    found = names[names["name"].isin(mutations.genes)]
    _log_other_names(log, found, MUTATION)
    row, genes = pd.factorize(found["name"])
    indicators = mutations.indicators(pd.Index(genes), mutations.tumours)[row]
    mutated = pd.DataFrame(indicators).groupby(found["predictor"].to_numpy()).any()
    return mutated.reindex(names["predictor"].unique(), fill_value=False)


def _copies(
    log: InputLog, names: pd.DataFrame, copy_number: pd.DataFrame, panel: pd.Index | None
) -> pd.DataFrame:
    """The copy-number predictors that were assayed x tumours, each from its best name."""
    found = names[names["name"].isin(copy_number.index)]
    if panel is not None:
        on_panel = names["gene"][names["name"].isin(panel)]
        found = found[found["gene"].isin(on_panel)]
    _log_other_names(log, found.drop_duplicates("predictor"), COPY_NUMBER)
    return copy_number.loc[found["name"]].groupby(found["predictor"].to_numpy()).first()


def _log_other_names(log: InputLog, found: pd.DataFrame, alteration: str) -> None:
    for own, gene, name in found.loc[found["name"] != found["own"], ["own", "gene", "name"]].values:
        reason = f"{own} in the model" if gene == own else f"had {own}'s copy number in training"
        log.record(alteration, "gene", [name], "renamed", reason)


def _log_panel(
    log: InputLog,
    panel: pd.Index,
    mutations: Mutations,
    copy_number: pd.DataFrame | None,
    names: pd.DataFrame,
) -> None:
    on_panel = names["gene"].isin(names["gene"][names["name"].isin(panel)])
    given = mutations.genes if copy_number is None else mutations.genes.union(copy_number.index)
    ignored = given.intersection(pd.Index(names["name"][~on_panel]))
    log.record("panel", "gene", ignored, "dropped", "has data but is not on the panel")
    if len(ignored):
        log.tell(f"Ignored the data of {counted(len(ignored), 'gene')} outside the panel.")


def _log_unassayed(log: InputLog, result: Assay) -> None:
    predictors = result.model.predictors
    unassayed = result.missing.all(axis=1)
    if len(predictors) and unassayed.all():
        raise MudpathError(
            f"None of the model's {len(predictors):,} predictors "
            f"({examples(predictors['gene'])}) was assayed. Check --cnv and --panel; if "
            "genes are named differently, give --gene-table."
        )
    for alteration, genes in predictors[unassayed].groupby("alteration")["gene"]:
        log.record(str(alteration), "gene", genes, "not assayed", "held at its mean")
