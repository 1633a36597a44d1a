"""Made-up exomes with the traits that mislead tests of selection.

None of it follows the tests' own model: rates are log-normal, a few sites are ten times as mutable
as the rest, and genes differ in their shares of silent and of truncating mutations.
"""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd
from scipy.ndimage import gaussian_filter1d

from mudpath.randomness import generator
from mudpath.simulation.genome import numbered

GENE, TUMOUR, CLASS = "Hugo_Symbol", "Tumor_Sample_Barcode", "Variant_Classification"
MISSENSE, NONSENSE = "Missense_Mutation", "Nonsense_Mutation"
_CHROMOSOMES, _BASES_BETWEEN_GENES = 20, 150_000


@dataclass
class Exomes:
    """Passengers alone, until `plant` and its like add to them."""

    seed: int
    tumours: int = 300
    genes: int = 4000
    burden: float = 25

    def __post_init__(self) -> None:
        random = self.random = generator(self.seed, "verification", "exomes")
        self.gene_names, self.tumour_names = numbered("G", self.genes), numbered("T", self.tumours)
        self.codons = np.clip(random.lognormal(np.log(440), 0.74, self.genes), 60, 35_000).astype(
            int
        )
        self.codons[0] = 35_000
        region = gaussian_filter1d(random.normal(size=self.genes), 8)
        self.rate = np.exp(0.4 * region / region.std() + random.normal(0, 0.3, self.genes))
        self._silent, self._truncating = (
            share * random.lognormal(0, spread, self.genes)
            for share, spread in ((0.24, 0.15), (0.13, 0.3))
        )
        self._parts: list[pd.DataFrame] = []
        self.drivers: list[str] = []
        self.add_passengers(random.poisson(self.burden * random.lognormal(0, 0.9, self.tumours)))

    def add_passengers(self, counts: np.ndarray, rate: np.ndarray | None = None) -> None:
        random, weight = self.random, self.codons * (self.rate if rate is None else rate)
        gene = random.choice(self.genes, counts.sum(), p=weight / weight.sum())
        codon = random.integers(self.codons[gene])
        # A third of the mutations fall on one codon in twenty.
        codon = np.where(random.random(len(gene)) < 1 / 3, codon // 20 * 20, codon) + 1
        is_silent, truncates = random.random((2, len(gene))) < [
            self._silent[gene],
            self._truncating[gene],
        ]
        kind = np.select([is_silent, truncates], ["Silent", NONSENSE], MISSENSE)
        self.add(gene, np.repeat(np.arange(self.tumours), counts), kind, codon)

    def add(self, gene: object, tumour: np.ndarray, kind: object, codon: object) -> None:
        self._parts.append(
            pd.DataFrame({"gene": gene, "tumour": tumour, "kind": kind, "codon": codon})
        )

    def some(self, share: float) -> np.ndarray:
        """Tumours, whatever their burden."""
        return np.flatnonzero(self.random.random(self.tumours) < share)

    def plant(self, gene: int, carriers: np.ndarray, suppressor: bool) -> str:
        """A suppressor is mostly truncated, and an oncogene mostly hit in two codons."""
        random, codon = self.random, self.random.integers(self.codons[gene], size=len(carriers)) + 1
        is_typical = random.random(len(carriers)) < 0.7
        if suppressor:
            self.add(gene, carriers, np.where(is_typical, NONSENSE, MISSENSE), codon)
        else:
            self.add(
                gene,
                carriers,
                MISSENSE,
                np.where(is_typical, random.choice([12, 57], len(codon)), codon),
            )
        self.drivers.append(self.gene_names[gene])
        return self.drivers[-1]

    def plant_independent(self, shares: list[float]) -> None:
        for number, share in enumerate(shares):
            self.plant(100 + 37 * number, self.some(share), suppressor=bool(number % 2))

    def add_hypermutators(self) -> None:
        """One tumour in thirty, with forty times the burden, a landscape of its own, and
        frameshifts at the same few repeats."""
        chosen = self.some(1 / 30)
        counts = np.isin(np.arange(self.tumours), chosen) * int(40 * self.burden)
        self.add_passengers(counts, self.random.lognormal(0, 0.5, self.genes))
        for gene in self.random.choice(self.genes, 30):
            self.add(gene, chosen[self.random.random(len(chosen)) < 0.5], "Frame_Shift_Del", 33)

    def add_artefacts(self) -> None:
        """The same call in several tumours, of any class."""
        for gene in self.random.choice(self.genes, 40):
            kind = self.random.choice(["Silent", MISSENSE, "Frame_Shift_Del"], p=[0.2, 0.55, 0.25])
            carriers = 1 + self.random.geometric(0.25 if "Frame" in kind else 0.7)
            self.add(gene, self.random.choice(self.tumours, carriers, replace=False), kind, 41)

    @property
    def maf(self) -> pd.DataFrame:
        calls = pd.concat(self._parts)
        gene, codon, kind = (calls[name].to_numpy() for name in ("gene", "codon", "kind"))
        chromosome, place = np.divmod(gene, -(-self.genes // _CHROMOSOMES))
        is_indel = kind == "Frame_Shift_Del"
        return pd.DataFrame(
            {
                GENE: self.gene_names[gene],
                TUMOUR: self.tumour_names[calls["tumour"].to_numpy()],
                CLASS: kind,
                "Chromosome": chromosome + 1,
                "Start_Position": place * _BASES_BETWEEN_GENES + 3 * codon + (kind == "Silent"),
                "Reference_Allele": "C",
                "Tumor_Seq_Allele2": np.select([is_indel, kind == NONSENSE], ["-", "A"], "T"),
                "Protein_position": codon,
            }
        )

    @property
    def lengths(self) -> pd.Series:
        return pd.Series(3 * self.codons, self.gene_names.rename("gene"), name="length")

    @cached_property
    def gene_sets(self) -> dict[str, list[str]]:
        """At random; and the longest genes, the fastest, and one run of neighbours."""
        sizes = np.clip(self.random.lognormal(np.log(30), 0.8, 57), 5, 200).astype(int)
        members = [self.random.choice(self.genes, size, replace=False) for size in sizes]
        members += [np.argsort(-self.codons)[:60], np.argsort(-self.rate)[:60], np.arange(1, 61)]
        names = [*numbered("SET", len(sizes)), "LONGEST", "FASTEST", "NEIGHBOURS"]
        return {
            name: self.gene_names[genes].tolist()
            for name, genes in zip(names, members, strict=True)
        }
