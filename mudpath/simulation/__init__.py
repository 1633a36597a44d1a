"""Simulated cohorts with a known truth, as ordinary input files."""

import os
from functools import cached_property, partial
from pathlib import Path

import numpy as np
import pandas as pd

from mudpath.errors import require_range, require_whole
from mudpath.io.output import Writer, publish, write_table
from mudpath.options.declaration import Options
from mudpath.randomness import generator
from mudpath.simulation import mutations, omics
from mudpath.simulation.genome import make_genome, numbered

_MOST = 1_000_000
_SUBTYPES = ("A", "B")
_GROUP_SIZE, _DRIVERS_PER_PATHWAY, _GROUP_CARRIERS = 3, 8, 0.6
# In standard deviations of a pathway's own noise, per mutation and per unit of log2 ratio.
# Then the share of each subtype in which the gene is given a mutation.
_EFFECTS = (("mutation", 2.5, (0.45, 0.15)), ("mutation", -2.0, (0.3, 0.3)), ("cnv", 5.0, (0, 0)))
_PLANTED_PATHWAYS = len(_SUBTYPES) * _GROUP_SIZE + len(_EFFECTS)
_TRUTH_COLUMNS = ["planted", "subtype", "pathway", "gene", "alteration", "effect"]


def simulate(
    *,
    tumours: int = 200,
    genes: int = 4000,
    pathways: int = 60,
    burden: float | None = None,
    neutral: bool = False,
    seed: int = 0,
) -> "Simulation":
    """Make up a cohort of two subtypes, with a known truth.

    Parameters
    ----------
    tumours, genes, pathways : int
        How many of each.
    burden : float, optional
        The median number of passenger mutations per tumour; by default one for every 400 genes.
    neutral : bool, default False
        Plant nothing. Otherwise each subtype has three pathways that are mutated together, and
        three more pathways have an activity that one alteration moves.
    seed : int, default 0

    Returns
    -------
    Simulation
        Data frames that every analysis takes as they are, and the `truth`.

    Examples
    --------
    >>> mudpath.simulate(tumours=50).expression.shape
    (4000, 50)
    """
    require_whole("--tumours", tumours, len(_SUBTYPES), _MOST)
    require_whole("--genes", genes, 150, _MOST)
    require_whole("--pathways", pathways, 1 if neutral else _PLANTED_PATHWAYS, _MOST)
    burden = max(genes / 400, 2) if burden is None else burden
    require_range("--burden", burden, 0, 100_000)
    Options(seed=seed)
    return Simulation(tumours, genes, pathways, burden, neutral, seed)


class Simulation:
    """Data frames that every analysis takes as they are, and the `truth` that was planted."""

    def __init__(
        self, tumours: int, genes: int, pathways: int, burden: float, neutral: bool, seed: int
    ) -> None:
        self._seed, self._neutral = seed, neutral
        self._random = generator(seed, "simulation", "mutations")
        self._genome = make_genome(self._random, genes, pathways, _PLANTED_PATHWAYS * (not neutral))
        self._tumours = numbered("T", tumours)
        self._subtype = np.resize(_SUBTYPES, tumours)
        self._calls = [mutations.passengers(self._random, self._genome, tumours, burden)]
        self._truth: list[tuple[object, ...]] = []
        self._effects: list[tuple[int, int, str, float]] = []
        if not neutral:
            self._plant_groups(self._genome.planted[: -len(_EFFECTS)])
            self._plant_effects(self._genome.planted[-len(_EFFECTS) :])

    def _plant_groups(self, homes: np.ndarray) -> None:
        genome = self._genome
        for subtype, group in zip(_SUBTYPES, homes.reshape(len(_SUBTYPES), -1), strict=True):
            carriers = self._some(subtype, _GROUP_CARRIERS)
            for home in group:
                genes = genome.members[home][:_DRIVERS_PER_PATHWAY]
                self._calls.append(mutations.drivers(self._random, carriers, genes))
                self._truth += [
                    ("group", subtype, genome.pathways[home], gene, "mutation", np.nan)
                    for gene in genome.genes[genes]
                ]

    def _plant_effects(self, homes: np.ndarray) -> None:
        genome = self._genome
        for home, (alteration, effect, shares) in zip(homes, _EFFECTS, strict=True):
            gene = genome.members[home][0]
            carriers = np.concatenate(list(map(self._some, _SUBTYPES, shares)))
            self._calls.append(mutations.drivers(self._random, carriers, np.array([gene])))
            self._effects.append((home, gene, alteration, effect))
            self._truth.append(
                ("activity", None, genome.pathways[home], genome.genes[gene], alteration, effect)
            )

    def _some(self, subtype: str, share: float) -> np.ndarray:
        tumours = np.flatnonzero(self._subtype == subtype)
        return self._random.choice(tumours, round(share * len(tumours)), replace=False)

    @property
    def truth(self) -> pd.DataFrame:
        return pd.DataFrame(self._truth, columns=_TRUTH_COLUMNS)

    @cached_property
    def mutations(self) -> pd.DataFrame:
        calls = pd.concat(self._calls).sort_values(["tumour", "gene"], kind="stable")
        return pd.DataFrame(
            {
                "Hugo_Symbol": self._genome.genes[calls["gene"].to_numpy()],
                "Tumor_Sample_Barcode": self._tumours[calls["tumour"].to_numpy()],
                "Variant_Classification": calls["kind"].to_numpy(),
            }
        )

    @property
    def subtypes(self) -> pd.DataFrame:
        """Also the list of sequenced tumours, some of which may have no mutation."""
        return pd.DataFrame({"sample": self._tumours, "subtype": self._subtype})

    @property
    def lengths(self) -> pd.DataFrame:
        return pd.DataFrame({"gene": self._genome.genes, "length": self._genome.lengths})

    @property
    def gene_sets(self) -> dict[str, list[str]]:
        genome = self._genome
        return {
            name: genome.genes[np.sort(members)].tolist()
            for name, members in zip(genome.pathways, genome.members, strict=True)
        }

    @property
    def network(self) -> pd.DataFrame:
        first, second = self._genome.edges.T
        return pd.DataFrame(
            {"source": self._genome.genes[first], "target": self._genome.genes[second]}
        )

    @property
    def cancer_genes(self) -> pd.DataFrame:
        """The planted genes, hidden among others."""
        genes = self._genome.genes
        decoys = generator(self._seed, "simulation", "cancer genes").choice(
            len(genes), max(len(genes) // 35, 20), replace=False
        )
        return pd.DataFrame({"gene": sorted({*genes[decoys], *self.truth["gene"]})})

    @cached_property
    def copy_number(self) -> pd.DataFrame:
        random = generator(self._seed, "simulation", "copy number")
        return self._matrix(omics.copy_number(random, len(self._genome.genes), len(self._tumours)))

    @cached_property
    def expression(self) -> pd.DataFrame:
        copies, calls = self.copy_number.to_numpy(), pd.concat(self._calls)
        harmful = calls[calls["kind"] != "Silent"]
        planted = {}
        for home, gene, alteration, effect in self._effects:
            mutated = np.isin(
                np.arange(copies.shape[1]), harmful["tumour"][harmful["gene"] == gene]
            )
            planted[home] = effect * (copies[gene] if alteration == "cnv" else mutated)
        random = generator(self._seed, "simulation", "expression")
        return self._matrix(
            omics.expression(random, self._genome, copies * (not self._neutral), planted)
        )

    def _matrix(self, values: np.ndarray) -> pd.DataFrame:
        return pd.DataFrame(values, self._genome.genes.rename("gene"), self._tumours)

    def files(self) -> dict[str, Writer]:
        tables = ("subtypes", "lengths", "network", "expression", "cancer_genes", "truth")
        return {
            "mutations.maf": self._write_maf,
            "pathways.gmt": self._write_gmt,
            "cnv.tsv": partial(self._write_table, "copy_number"),
            **{f"{name}.tsv": partial(self._write_table, name) for name in tables},
        }

    def save(self, directory: str | os.PathLike[str]) -> None:
        publish(directory, None, self.files())

    def _write_table(self, name: str, path: Path) -> None:
        table = getattr(self, name)
        write_table(table.reset_index() if table.index.name else table, path)

    def _write_maf(self, path: Path) -> None:
        with path.open("w", encoding="utf-8", newline="") as file:
            file.write(f"#sequenced_samples: {' '.join(self._tumours)}\n")
            self.mutations.to_csv(file, sep="\t", index=False, lineterminator="\n")

    def _write_gmt(self, path: Path) -> None:
        lines = ("\t".join([name, "na", *genes]) + "\n" for name, genes in self.gene_sets.items())
        path.write_text("".join(lines), encoding="utf-8")
