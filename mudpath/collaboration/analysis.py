"""`enrich` and `collaborate`: from a cohort to result tables."""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np
import pandas as pd

from mudpath.backends.interface.permutations import swap_seconds
from mudpath.collaboration.arrays import Collection, Subtype
from mudpath.collaboration.enrichment import StatusShuffle, can_shuffle, enrichment_table
from mudpath.collaboration.groups import GroupSearch
from mudpath.collaboration.results import Collaboration, Decided, Enrichment
from mudpath.collaboration.scores import GeneScores
from mudpath.collaboration.weights import covered_bases, impact_labels
from mudpath.data import SILENT, Cohort, Mutations, Pathway
from mudpath.errors import MudpathError
from mudpath.machine import Machine
from mudpath.options.collaboration import CollaborateOptions, EnrichOptions

PAPER_PERMUTATIONS = 5000
_PERMUTATIONS_PER_PATHWAY = 20


@dataclass(frozen=True)
class Inputs:
    cohort: Cohort
    """With mutations and subtypes."""
    pathways: list[Pathway]
    lengths: pd.Series | None
    """Coding bases by gene."""
    coverage: pd.DataFrame | None
    """Covered bases, genes x tumours."""


@dataclass(frozen=True)
class Prepared:
    """The inputs as arrays over one universe of genes."""

    labels: pd.Series
    """The subtype of every analysed tumour."""
    collection: Collection
    subtypes: list[Subtype]
    decided: Decided


def enrich(inputs: Inputs, options: EnrichOptions, machine: Machine) -> Enrichment:
    return _enrich(inputs, prepare(inputs, options, machine), options, machine)


def collaborate(inputs: Inputs, options: CollaborateOptions, machine: Machine) -> Collaboration:
    prepared = prepare(inputs, options, machine)
    enriched = _enrich(inputs, prepared, options, machine)
    permutations = options.permutations or PAPER_PERMUTATIONS
    groups, pairs, ids = [], [], pd.Index(prepared.collection.ids)
    drawing = permutations * swap_seconds(sum(one.mutated.nnz for one in prepared.subtypes))
    with machine.timed("groups"):
        for subtype in prepared.subtypes:
            ranked = enriched.ranked(subtype.name)["pathway"]
            search = GroupSearch(
                subtype,
                prepared.collection,
                ids.get_indexer(pd.Index(ranked.head(options.top))),
                margin=options.margin,
                max_p=options.max_p,
                permutations=permutations,
                seed=options.seed,
                backend=machine.backend_for(drawing),
                progress=machine.progress,
            )
            groups.append(search.groups(options.unconstrained))
            pairs.append(search.pairs())
    steps = pd.concat(groups, ignore_index=True)
    paper = steps[steps["search"] == "paper"]
    enriched.genes["in_group"] = _in_group(enriched.genes, paper, enriched.pathways)
    enriched.decided["group_permutations"] = permutations
    return Collaboration(**vars(enriched), groups=steps, pairs=pd.concat(pairs, ignore_index=True))


def prepare(inputs: Inputs, options: EnrichOptions, machine: Machine) -> Prepared:
    mutations, log = inputs.cohort.mutations, inputs.cohort.log
    with machine.timed("prepare"):
        labels = _analysed(inputs.cohort)
        genes = {gene for pathway in inputs.pathways for gene in pathway.genes}.union(
            mutations.genes.tolist(),
            *(t.index.tolist() for t in (inputs.lengths, inputs.coverage) if t is not None),
        )
        collection = Collection(inputs.pathways, pd.Index(sorted(genes)), options.alpha)
        impacts, impact_rule = impact_labels(mutations, log)
        bases, length_source = covered_bases(mutations, inputs.lengths, inputs.coverage, log)
        subtypes = _split(mutations, labels, collection.genes, impacts, bases)
    default = max(PAPER_PERMUTATIONS, _PERMUTATIONS_PER_PATHWAY * len(collection))
    decided = Decided(
        tumours=len(labels),
        permutations=options.permutations or default,
        universe=len(collection.genes),
        lengths=length_source,
        impact_column=mutations.impact_column,
        impacts=impact_rule,
    )
    return Prepared(labels, collection, subtypes, decided)


def _analysed(cohort: Cohort) -> pd.Series:
    """Each tumour's subtype, without the subtypes in which there is nothing to find."""
    labels, calls = cohort.subtypes, cohort.mutations.calls
    assert labels is not None
    harmed = labels.index.isin(calls.loc[calls["effect"] != SILENT, "tumour"].unique())
    if not harmed.any():
        raise MudpathError("No analysed tumour has a non-synonymous mutation.")
    for subtype in sorted(set(labels) - set(labels[harmed])):
        reason = f"no non-synonymous mutation in subtype {subtype}"
        cohort.log.record("subtypes", "tumour", labels.index[labels == subtype], "dropped", reason)
        cohort.log.tell(f"Subtype {subtype} is skipped: it has no non-synonymous mutation.")
    return labels[labels.isin(labels[harmed])]


def _split(
    mutations: Mutations,
    labels: pd.Series,
    universe: pd.Index,
    impacts: np.ndarray,
    bases: np.ndarray,
) -> list[Subtype]:
    calls = mutations.calls
    gene = universe.get_indexer(mutations.genes)[calls["gene"].cat.codes]
    subtypes = []
    for name, tumours in labels.groupby(labels):
        tumour = tumours.index.get_indexer(mutations.tumours)[calls["tumour"].cat.codes]
        columns = (column[tumour >= 0] for column in (tumour, gene, impacts, bases))
        subtypes.append(Subtype.of(str(name), len(tumours), len(universe), *columns))
    return subtypes


def _enrich(
    inputs: Inputs, prepared: Prepared, options: EnrichOptions, machine: Machine
) -> Enrichment:
    backend, permutations, tables = machine.backend, prepared.decided["permutations"], []
    with machine.timed("enrichment"):
        for subtype in prepared.subtypes:
            scores = GeneScores.observe(subtype, prepared.collection, backend)
            shuffle = StatusShuffle.of(scores, options.seed, backend)
            tally = None
            if can_shuffle(subtype):
                tally = shuffle.tally(machine, permutations, sequential=not options.permutations)
            table = enrichment_table(scores, shuffle.observed(backend), tally)
            tables.append((table, scores.genes().assign(in_group=False), scores.members()))
    enrichment, genes, members = (
        pd.concat(kind, ignore_index=True) for kind in zip(*tables, strict=True)
    )
    calls = inputs.cohort.mutations.calls
    return Enrichment(
        enrichment=enrichment,
        genes=genes,
        members=members,
        subtypes=prepared.labels,
        calls=calls.loc[calls["tumour"].isin(prepared.labels.index), ["gene", "tumour", "effect"]],
        pathways={pathway.id: pathway for pathway in inputs.pathways},
        options=options,
        decided=prepared.decided,
        log=inputs.cohort.log,
    )


def _in_group(
    genes: pd.DataFrame, steps: pd.DataFrame, pathways: Mapping[str, Pathway]
) -> np.ndarray:
    grouped = {
        (subtype, gene)
        for subtype, pathway in zip(steps["subtype"], steps["pathway"], strict=True)
        for gene in pathways[pathway].genes
    }
    return np.array([key in grouped for key in zip(genes["subtype"], genes["gene"], strict=True)])
