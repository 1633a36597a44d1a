"""Enrichment, both group searches and the pair tests, with and without something to find."""

from collections.abc import Callable, Iterator
from functools import partial

import numpy as np
import pandas as pd

import mudpath
from bench.verification.outcomes import Outcome, false_finding, null_p, power
from mudpath.collaboration.results import Collaboration
from mudpath.randomness import generator
from mudpath.simulation import Simulation

GENE, TUMOUR, CLASS = "Hugo_Symbol", "Tumor_Sample_Barcode", "Variant_Classification"
Change = Callable[[Simulation, np.random.Generator], pd.DataFrame]

_SIZE = {"tumours": 120, "genes": 3000, "pathways": 60, "burden": 15}


def _analyse(cohort: Simulation, mutations: pd.DataFrame, seed: int, **options) -> Collaboration:
    return mudpath.collaborate(
        mutations,
        cohort.gene_sets,
        samples=cohort.subtypes,
        lengths=cohort.lengths,
        network=cohort.network,
        permutations=999,
        seed=seed,
        threads=1,
        **options,
    )


def _hypermutators(cohort: Simulation, random: np.random.Generator) -> pd.DataFrame:
    """One tumour in 25 gets forty times the usual burden, with its own share of silent ones."""
    calls, extra = cohort.mutations, []
    for tumour in random.choice(cohort.subtypes["sample"], _SIZE["tumours"] // 25, replace=False):
        genes = random.choice(calls[GENE], 40 * _SIZE["burden"])
        silent = random.random(len(genes)) < random.uniform(0.1, 0.4)
        kinds = np.where(silent, "Silent", "Missense_Mutation")
        extra.append(pd.DataFrame({GENE: genes, TUMOUR: tumour, CLASS: kinds}))
    return pd.concat([calls, *extra], ignore_index=True)


def _most_shared_gene(cohort: Simulation) -> str:
    return pd.Series(np.concatenate(list(cohort.gene_sets.values()))).mode()[0]


def _dominant_gene(cohort: Simulation, random: np.random.Generator) -> pd.DataFrame:
    """The gene in most pathways is a driver in half the tumours, whatever their burden."""
    carriers = random.choice(cohort.subtypes["sample"], _SIZE["tumours"] // 2, replace=False)
    driver = {GENE: _most_shared_gene(cohort), TUMOUR: carriers, CLASS: "Nonsense_Mutation"}
    return pd.concat([cohort.mutations, pd.DataFrame(driver)], ignore_index=True)


def _silent_rates(
    deviation: float, cohort: Simulation, random: np.random.Generator
) -> pd.DataFrame:
    """Each gene has its own share of silent mutations, a quarter on average."""
    calls = cohort.mutations
    gene, genes = pd.factorize(calls[GENE])
    strength = 0.25 * 0.75 / deviation**2 - 1
    silent = (
        random.random(len(gene)) < random.beta(0.25 * strength, 0.75 * strength, len(genes))[gene]
    )
    harmful = random.choice(calls.loc[calls[CLASS] != "Silent", CLASS], len(gene))
    return calls.assign(**{CLASS: np.where(silent, "Silent", harmful)})


def _neutral(seed: int, change: Change | None = None, **size: int) -> Iterator[Outcome]:
    cohort = mudpath.simulate(**_SIZE | size, neutral=True, seed=seed)
    mutations = change(cohort, generator(seed, "verification")) if change else cohort.mutations
    result = _analyse(cohort, mutations, seed, unconstrained=True)
    table = null = result.enrichment
    if change is _dominant_gene:  # Its pathways are truly enriched, but not without it.
        driver, sets = _most_shared_gene(cohort), cohort.gene_sets
        null = table[[driver not in sets[pathway] for pathway in table["pathway"]]]
    else:
        yield false_finding("any enrichment q <= 0.05", (table["q"] <= 0.05).any(), 0.05)
    yield null_p("enrichment p", null["p"])
    yield null_p("p_without_top_gene", table["p_without_top_gene"])
    for search in ("adjusted", "paper"):
        yield false_finding(f"{search} search adds", len(result.steps("all", search)) > 1, 0.01)
    second_step = result.steps("all", "unconstrained").query("step == 2")
    for column in ("p_adjusted", "p_uniform"):
        yield null_p(column, second_step[column])
    for tail in ("together", "exclusive"):
        yield null_p(f"pair p_{tail}", result.pairs[f"p_{tail}"])
        yield false_finding(
            f"any q_{tail} <= 0.05", (result.pairs[f"q_{tail}"] <= 0.05).any(), 0.05
        )


def _sequential(seed: int) -> Iterator[Outcome]:
    """By default each pathway's permutations stop once its p is settled."""
    cohort = mudpath.simulate(**_SIZE, neutral=True, seed=seed)
    inputs = {"lengths": cohort.lengths, "network": cohort.network, "seed": seed, "threads": 1}
    table = mudpath.enrich(cohort.mutations, cohort.gene_sets, **inputs).enrichment
    yield null_p("enrichment p", table["p"])
    yield null_p("p_without_top_gene", table["p_without_top_gene"])
    yield false_finding("any enrichment q <= 0.05", (table["q"] <= 0.05).any(), 0.05)


def _planted(seed: int, **size: int) -> Iterator[Outcome]:
    """The two subtypes' groups exclude each other when the subtypes are analysed as one."""
    cohort = mudpath.simulate(**_SIZE | size, seed=seed)
    planted = cohort.truth.query("planted == 'group'").groupby("subtype")["pathway"].agg(set)
    result = _analyse(cohort, cohort.mutations, seed, subtypes=cohort.subtypes)
    others = result.enrichment[~result.enrichment["pathway"].isin(cohort.truth["pathway"])]
    yield null_p("enrichment p", others["p"])
    yield null_p("p_without_top_gene", others["p_without_top_gene"])
    for subtype, group in planted.items():
        rows = result.enrichment.query("subtype == @subtype and pathway in @group")
        pairs = result.pairs.query(
            "subtype == @subtype and pathway_a in @group and pathway_b in @group"
        )
        yield power("enrichment p <= 0.05", rows["p"] <= 0.05)
        yield power("p_without_top_gene <= 0.05", rows["p_without_top_gene"] <= 0.05)
        yield power("pair q_together <= 0.05", pairs["q_together"] <= 0.05)
        for search in ("adjusted", "paper"):
            found = set(result.steps(subtype, search)["pathway"])
            yield power(f"{search} search finds the group", group <= found)
    pairs = _analyse(cohort, cohort.mutations, seed).pairs
    side = {pathway: subtype for subtype, group in planted.items() for pathway in group}
    first, second = pairs["pathway_a"].map(side), pairs["pathway_b"].map(side)
    across = first.notna() & second.notna() & (first != second)
    yield power("pair p_exclusive <= 0.05", pairs.loc[across, "p_exclusive"] <= 0.05)


SCENARIOS: dict[str, Callable[[int], Iterator[Outcome]]] = {
    "plain": _neutral,
    "30 tumours, sparse": partial(_neutral, tumours=30, burden=6),
    "1,100 tumours": partial(_neutral, tumours=1100, burden=3),
    "few pathways": partial(_neutral, pathways=6, burden=40),
    "default permutations": _sequential,
    "hypermutators": partial(_neutral, change=_hypermutators),
    "overlapping pathways": partial(_neutral, genes=400, burden=8),
    "dominant gene": partial(_neutral, change=_dominant_gene),
    "silent share SD 0.04": partial(_neutral, change=partial(_silent_rates, 0.04)),
    "silent share SD 0.10": partial(_neutral, change=partial(_silent_rates, 0.10)),
    "planted, 60 a subtype": _planted,
    "planted, 30 a subtype": partial(_planted, tumours=60),
    "planted, sparse": partial(_planted, genes=12_000, burden=8),
}
