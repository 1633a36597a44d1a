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
from mudpath.simulation import mutations, omics, patients
from mudpath.simulation.genome import make_genome, numbered

_MOST = 1_000_000
_SUBTYPES = ("A", "B")
_GROUP_SIZE, _DRIVERS_PER_PATHWAY, _GROUP_CARRIERS = 3, 8, 0.6
# In standard deviations of a pathway's own noise, per mutation and per unit of log2 ratio.
# Then the share of each subtype in which the gene is given a mutation.
_EFFECTS = (("mutation", 2.5, (0.45, 0.15)), ("mutation", -2.0, (0.3, 0.3)), ("cnv", 5.0, (0, 0)))
_EXCLUSIVE_CARRIERS, _AMPLIFIED, _HAZARD_RATIO = 0.35, 0.2, 3.0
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
        three more pathways have an activity that one alteration moves. One of those alterations
        shortens survival. Two further genes exclude each other, and one is amplified.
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
        self._amplified: list[tuple[int, np.ndarray]] = []
        if not neutral:
            self._plant_groups(self._genome.planted[: -len(_EFFECTS)])
            self._plant_effects(self._genome.planted[-len(_EFFECTS) :])
            self._plant_genes()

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

    def _plant_genes(self) -> None:
        """In genes that are in no pathway, so that each planted pathway keeps one explanation."""
        genome, random = self._genome, generator(self._seed, "simulation", "genes")
        tumours = len(self._tumours)
        outside = np.setdiff1d(np.arange(len(genome.genes)), np.concatenate(genome.members))
        *pair, oncogene = random.choice(outside, 3, replace=False)
        carriers = random.permutation(tumours)[: 2 * round(_EXCLUSIVE_CARRIERS * tumours)]
        for gene, own in zip(pair, carriers.reshape(2, -1), strict=True):
            self._calls.append(mutations.drivers(random, own, np.array([gene])))
            self._truth.append(("exclusive", None, None, genome.genes[gene], "mutation", np.nan))
        self._amplified.append(
            (oncogene, random.choice(tumours, round(_AMPLIFIED * tumours), replace=False))
        )
        home, gene, alteration, _ = self._effects[0]
        self._truth += [
            ("amplification", None, None, genome.genes[oncogene], "amplification", np.nan),
            (
                "survival",
                None,
                genome.pathways[home],
                genome.genes[gene],
                alteration,
                _HAZARD_RATIO,
            ),
        ]

    def _is_mutated(self, gene: int) -> np.ndarray:
        calls = pd.concat(self._calls)
        harmful = calls[(calls["kind"] != "Silent") & (calls["gene"] == gene)]
        return np.isin(np.arange(len(self._tumours)), harmful["tumour"])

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

    @cached_property
    def clinical(self) -> pd.DataFrame:
        """Each tumour's `subtype`, `age`, `survival` in months, and `status`."""
        hazard = np.ones(len(self._tumours))
        for _, gene, _, _ in self._effects[:1]:
            hazard[self._is_mutated(gene)] = _HAZARD_RATIO
        random = generator(self._seed, "simulation", "clinical")
        return self.subtypes.assign(**patients.follow_up(random, hazard))

    @property
    def driver_genes(self) -> pd.DataFrame:
        """The amplified gene: an amplification counts only in a gene known to be an oncogene."""
        genes = self._genome.genes[[gene for gene, _ in self._amplified]]
        return pd.DataFrame({"gene": genes, "role": "oncogene"})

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
        copies = omics.copy_number(random, len(self._genome.genes), len(self._tumours))
        for gene, carriers in self._amplified:
            omics.amplify(random, copies, gene, carriers)
        return self._matrix(copies)

    @cached_property
    def expression(self) -> pd.DataFrame:
        copies = self.copy_number.to_numpy()
        planted = {
            home: effect * (copies[gene] if alteration == "cnv" else self._is_mutated(gene))
            for home, gene, alteration, effect in self._effects
        }
        random = generator(self._seed, "simulation", "expression")
        return self._matrix(
            omics.expression(random, self._genome, copies * (not self._neutral), planted)
        )

    def _matrix(self, values: np.ndarray) -> pd.DataFrame:
        return pd.DataFrame(values, self._genome.genes.rename("gene"), self._tumours)

    def files(self) -> dict[str, Writer]:
        tables = ["subtypes", "clinical", "lengths", "network", "expression", "cancer_genes"]
        tables += ["driver_genes"] * (not self._neutral) + ["truth"]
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
