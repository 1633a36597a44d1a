"""What the page needs to lead from a pathway to its mutated genes and tumours."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd

from mudpath.data import MISSENSE, SILENT, Pathway
from mudpath.report import payload


def mutation_details(
    calls: pd.DataFrame, subtypes: pd.Series, pathways: Sequence[Pathway], kinds: Sequence[str]
) -> dict[str, Any]:
    """Each pathway's mutated genes and their tumours, for as many as there is room for."""
    calls = calls[calls["effect"] != SILENT]
    hits = pd.DataFrame(
        {
            "gene": calls["gene"].astype(str).to_numpy(),
            "tumour": subtypes.index.get_indexer(pd.Index(calls["tumour"])),
            "effect": calls["effect"].to_numpy(),
        }
    )
    hits = hits.groupby(["gene", "tumour"])["effect"].agg(["first", "size"]).reset_index()
    # One number per hit: the tumour, and in two bits its place in `kinds`.
    codes = (
        4 * hits["tumour"] + np.where(hits["size"] > 1, 2, hits["first"] != MISSENSE)
    ).to_numpy()
    rows_of = hits.groupby("gene").indices
    place: dict[str, int] = {}
    sets: list[list[int]] = []
    size = 0
    for pathway in pathways:
        genes = [gene for gene in pathway.genes if gene in rows_of]
        size += len(genes) + sum(len(rows_of[gene]) for gene in genes if gene not in place)
        if size > payload.MOST_VALUES and sets:
            break
        sets.append([place.setdefault(gene, len(place)) for gene in genes])
    note = f"This page has the mutations of the {len(sets):,} most enriched pathways only."
    mutations = {
        "pathways": [pathway.id for pathway in pathways[: len(sets)]],
        "sets": sets,
        "kinds": list(kinds),
        "genes": list(place),
        "hits": [codes[rows_of[gene]].tolist() for gene in place],
    }
    return {
        "mutations": mutations,
        "tumours": payload.tumour_details(subtypes.index, subtypes),
        "note": note * (len(sets) < len(pathways)),
    }
