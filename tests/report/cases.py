"""Small results of every kind, with the most awkward names that users could give."""

from functools import cache

import mudpath

SCRIPT, FORMULA = "<script>alert(1)</script>", "$a_^$"
LONG = "REACTOME_ACTIVATION_OF_ATR_IN_RESPONSE_TO_REPLICATION_STRESS"
IMAGE = '<img src="x" onerror="alert(1)">'
SUBTYPES = {"A": "../A & <b>", "B": "$B_^$"}
QUICK = {"backend": "numpy", "threads": 1}


@cache
def cohort():
    """The simulation, with three planted pathways of each analysis renamed."""
    simulation = mudpath.simulate(tumours=90, genes=600, pathways=12, seed=1)
    truth = simulation.truth
    grouped = truth.loc[truth["subtype"] == "A", "pathway"].unique()
    moved = truth.loc[truth["planted"] == "activity", "pathway"].unique()
    names = dict(zip(grouped, (SCRIPT, FORMULA, LONG), strict=True))
    names |= dict(zip(moved, (IMAGE, "$b_^$", LONG[::-1]), strict=True))
    sets = {names.get(pathway, pathway): genes for pathway, genes in simulation.gene_sets.items()}
    return simulation, sets, simulation.subtypes.replace({"subtype": SUBTYPES})


def collaborate(mutations=None, analysis="collaborate", **options):
    simulation, sets, subtypes = cohort()
    mutations = simulation.mutations if mutations is None else mutations
    options = {"subtypes": subtypes, "network": simulation.network, "permutations": 300} | options
    return getattr(mudpath, analysis)(mutations, sets, **options, **QUICK)


def fit(scores=None, **options):
    simulation, sets, _ = cohort()
    activity = {"expression": simulation.expression, "pathways": sets}
    return mudpath.fit(
        **(activity if scores is None else {"scores": scores}),
        mutations=simulation.mutations,
        cnv=simulation.copy_number,
        samples=simulation.subtypes,
        cancer_genes=simulation.cancer_genes,
        **{"null_fits": 100} | options,
        **QUICK,
    )


def predict(model, **options):
    simulation = cohort()[0]
    return mudpath.predict(model, simulation.mutations, cnv=simulation.copy_number, **options)


def contrast(model):
    """Between the tumours that have the first planted mutation and those that do not."""
    simulation, _, subtypes = cohort()
    between = list(SUBTYPES.values())
    gene = simulation.truth.query("planted == 'activity'")["gene"].iloc[0]
    calls = simulation.mutations.query("Variant_Classification != 'Silent'")
    carriers = calls.loc[calls["Hugo_Symbol"] == gene, "Tumor_Sample_Barcode"]
    subtypes = subtypes.assign(subtype=between[1])
    subtypes.loc[subtypes["sample"].isin(carriers), "subtype"] = between[0]
    return mudpath.contrast(
        model, simulation.mutations, subtypes, between, cnv=simulation.copy_number
    )


@cache
def result_of(command):
    simulation, sets, _ = cohort()
    known = simulation.truth.loc[simulation.truth["planted"] == "activity", "gene"].tolist()
    return {
        "collaborate": collaborate,
        "score": lambda: mudpath.score(simulation.expression, sets, **QUICK),
        "fit": lambda: fit(known_drivers=known),
        "predict": lambda: predict(result_of("fit")),
        "contrast": lambda: contrast(result_of("fit")),
    }[command]()
