"""New samples on a frozen cohort's scale. No sample's scores depend on any other new sample."""

from functools import partial
from itertools import compress

import numpy as np
import pandas as pd

from mudpath.backends.interface import smoothing
from mudpath.backends.interface.scoring import GeneSets
from mudpath.data import Cohort, Pathway, Pathways
from mudpath.data.log import InputLog
from mudpath.errors import MudpathError
from mudpath.machine import Machine
from mudpath.options.scoring import ScoreOptions
from mudpath.ragged import offsets
from mudpath.scoring.expression import SCALES, finite_range, scale_of
from mudpath.scoring.reference import Reference
from mudpath.scoring.result import Scores
from mudpath.wording import counted, examples

LEAST_MEASURED = 0.5
"""Of the reference's genes, and of a pathway's."""
_TIE = 1e-9
_ROOTS_BEYOND = 8
"""The root of a count has an SD of 1/2, so one this far above the cohort's is above them all."""


def score_against(
    reference: Reference,
    cohort: Cohort,
    wanted: Pathways | None,
    options: ScoreOptions,
    machine: Machine,
) -> Scores:
    """Scores of the reference's pathways, or of those among them that are `wanted`."""
    assert cohort.expression is not None
    _require_same_options(reference, options)
    log, genes = cohort.log, pd.Index(cohort.gene_names.names_of(reference.genes))
    with machine.timed("score"):
        values, is_measured = _prepared(reference, genes, cohort, options.any_scale)
        members = np.split(reference.sets.members, reference.sets.offsets[1:-1])
        pathways = [
            Pathway(str(key), name, tuple(sorted(set(genes.to_numpy()[rows]))))
            for (key, name), rows in zip(reference.pathways.items(), members, strict=True)
        ]
        kept = _scorable(reference, is_measured, _chosen(pathways, wanted, genes, log), log)
        scores = _scores(reference, values, is_measured, kept, machine)
    index = reference.pathways.index[kept].rename("pathway")
    return Scores(
        scores=pd.DataFrame(scores, index, cohort.tumours),
        percentiles=pd.DataFrame(
            _percentiles(scores, reference.scores[kept]), index, cohort.tumours
        ),
        pathways=Pathways.of(list(compress(pathways, kept))),
        options=options,
        decided={
            "method": reference.method,
            "kernel": reference.preparation.kernel,
            "transform": reference.preparation.transform,
            "genes": int(is_measured.sum()),
            "reference_tumours": reference.tumours,
        },
        log=log,
    )


def _require_same_options(reference: Reference, options: ScoreOptions) -> None:
    """A default is taken as no choice."""
    own = {"method": reference.method, **vars(reference.preparation)}
    for name in ("method", "kernel", "transform", "min_size", "max_size"):
        if (given := getattr(options, name)) not in (getattr(ScoreOptions, name), own.get(name)):
            raise MudpathError(
                f"--{name.replace('_', '-')} {given} cannot change a reference"
                f"{f', which has {own.get(name)}' * bool(own.get(name))}. Leave it out, or score "
                "the cohort again with it."
            )


def _prepared(
    reference: Reference, genes: pd.Index, cohort: Cohort, any_scale: bool
) -> tuple[np.ndarray, np.ndarray]:
    """(the reference's genes, samples), with the cohort's mean where a gene is not measured."""
    frame, log, preparation = cohort.expression, cohort.log, reference.preparation
    assert frame is not None
    rows, given = frame.index.get_indexer(genes), frame.to_numpy(np.float64)
    is_measured = rows >= 0
    if min(is_measured.mean(), is_measured[reference.yardstick.rows].mean()) < LEAST_MEASURED:
        raise MudpathError(
            f"The expression has {is_measured.sum():,} of the reference's {len(genes):,} genes, "
            f"and needs half. It has {examples(frame.index)}, and lacks "
            f"{examples(genes[~is_measured])}. If those are named in different ways, give "
            "--gene-table. For a panel, make the reference from the cohort's values of its genes."
        )
    if not is_measured.all():
        log.record("reference", "gene", genes[~is_measured], "dropped", "absent from expression")
        log.tell(
            f"The reference's genes in the expression: {is_measured.sum():,} of {len(genes):,}."
        )
    finite_range(given, frame.index)
    if not (can_take := preparation.can_take(given)).all():
        raise _another_scale(reference, frame, ~can_take)
    prepared = preparation.renamed(cohort.gene_names).apply(given, frame.index)
    values = np.where(is_measured[:, None], prepared[rows], reference.means[:, None])
    is_far, shifts = reference.yardstick.misfits(values, is_measured)
    if is_far.any() and not any_scale:
        raise _another_scale(reference, frame, is_far, float(np.median(shifts[is_far])))
    if is_far.any():
        log.record("expression", "tumour", frame.columns[is_far], "kept", "unlike the reference")
        log.tell(f"Scored {counted(int(is_far.sum()), 'sample')} far from the reference's scale.")
    return values, is_measured


def _another_scale(
    reference: Reference, frame: pd.DataFrame, is_far: np.ndarray, shift: float | None = None
) -> MudpathError:
    own, far = reference.preparation.scale, frame.to_numpy(float)[:, is_far]
    found = scale_of(far, frame.index, far.min(), far.max())
    how = "their genes differ from the cohort's far more than its own tumours' do"
    if found != own:
        how = f"they look like {SCALES[found]}"
    elif shift is not None and abs(shift) > np.abs(reference.yardstick.shifts).max() / 2:
        how = f"their typical gene is {abs(shift):.2g} {'higher' if shift > 0 else 'lower'} in log2"
    return MudpathError(
        f"The values of {counted(int(is_far.sum()), 'sample')} ({examples(frame.columns[is_far])}) "
        f"are not on the reference's scale: it was made from {SCALES[own]}, and {how}. Give them "
        "in the cohort's units, from the same pipeline."
        + " If they are, and are just another tissue, give --any-scale."
        * (shift is not None and found == own)
    )


def _chosen(
    pathways: list[Pathway], wanted: Pathways | None, genes: pd.Index, log: InputLog
) -> np.ndarray:
    if wanted is None:
        return np.ones(len(pathways), bool)
    known, own = set(genes), {pathway.id: set(pathway.genes) for pathway in pathways}
    same = {one.id for one in wanted.values() if known.intersection(one.genes) == own.get(one.id)}
    if not same:
        raise MudpathError(
            f"The reference has none of these --pathways; it has {examples(own)}. Leave the option "
            "out to score those, or score the cohort again with yours."
        )
    if others := [key for key in wanted if key not in same]:
        log.record(
            "pathways", "pathway", others, "dropped", "not in the reference with these genes"
        )
        log.tell(f"Pathways that the reference does not have: {len(others):,} of {len(wanted):,}.")
    return np.array([pathway.id in same for pathway in pathways])


def _scorable(
    reference: Reference, is_measured: np.ndarray, chosen: np.ndarray, log: InputLog
) -> np.ndarray:
    sets = reference.sets
    measured = np.add.reduceat(is_measured[sets.members].astype(int), sets.offsets[:-1])
    is_covered = measured >= np.maximum(2, LEAST_MEASURED * sets.sizes)
    if reference.weights is not None:
        is_covered &= _measured_share(reference, is_measured) >= LEAST_MEASURED - _TIE
    else:  # A walk needs a gene outside.
        is_covered &= measured < is_measured.sum()
    if not (chosen & is_covered).any():
        raise MudpathError("No pathway of the reference has half its genes in the expression.")
    if len(dropped := reference.pathways.index[chosen & ~is_covered]):
        log.record("reference", "pathway", dropped, "dropped", "under half its genes are measured")
        log.tell(
            f"Pathways dropped for lack of half their genes: {len(dropped):,} of {chosen.sum():,}."
        )
    return chosen & is_covered


def _measured_share(reference: Reference, is_measured: np.ndarray) -> np.ndarray:
    """Of each pathway's squared weights."""
    assert reference.weights is not None
    squares, sets = reference.weights**2, reference.sets
    parts = np.add.reduceat(
        [squares * is_measured[sets.members], squares], sets.offsets[:-1], axis=1
    )
    return parts[0] / parts[1]


def _scores(
    reference: Reference,
    values: np.ndarray,
    is_measured: np.ndarray,
    kept: np.ndarray,
    machine: Machine,
) -> np.ndarray:
    sets, report = reference.sets, partial(machine.progress, "Scoring pathways")
    if reference.weights is not None:
        from scipy.sparse import csr_array

        weights = csr_array(
            (reference.weights, sets.members, sets.offsets), (len(sets), len(values))
        )
        standardised = (values - reference.means[:, None]) / reference.deviations[:, None]
        # A gene that is all but silent in the cohort may count as much as in any tumour of it.
        limit = (reference.tumours - 1) / np.sqrt(reference.tumours)
        np.clip(standardised, -limit, limit, out=standardised)
        # A pathway's genes move together, so those that are measured speak for the others.
        return (weights @ standardised)[kept] / _measured_share(reference, is_measured)[kept, None]
    if reference.values is None:  # Ranks within a sample are much the cohort's, so means serve.
        sets = _within(sets, kept, np.ones(len(values), bool))
        return machine.backend.walk_area(values, sets, report) / reference.divisor
    own = reference.values if is_measured.all() else reference.values[is_measured]
    values, kernel = values[is_measured], reference.preparation.kernel
    table = smoothing.gaussian() if kernel == "gaussian" else None
    if kernel == "poisson":
        highest = np.ceil((np.sqrt(own[:, -1].max()) + _ROOTS_BEYOND) ** 2)
        values, table = np.minimum(np.rint(values), highest), smoothing.poisson(highest)
    levels = machine.backend.kernel_cdf(own, table, partial(machine.progress, "Placing"), values)
    return machine.backend.set_walk(levels, _within(sets, kept, is_measured), report)


def _within(sets: GeneSets, kept: np.ndarray, is_measured: np.ndarray) -> GeneSets:
    """The `kept` sets, as rows of the genes that are measured."""
    stays = np.repeat(kept, sets.sizes) & is_measured[sets.members]
    sizes = np.add.reduceat(stays.astype(int), sets.offsets[:-1])[kept]
    rows = np.cumsum(is_measured, dtype=np.int32) - 1
    return GeneSets(rows[sets.members[stays]], offsets(sizes))


def _percentiles(scores: np.ndarray, cohort: np.ndarray) -> np.ndarray:
    """The cohort's tumours that score lower, and half of those that score the same."""
    ends = np.stack([scores - _TIE, scores + _TIE], axis=1)
    below = [np.searchsorted(own, both).sum(axis=0) for own, both in zip(cohort, ends, strict=True)]
    return 50 * np.array(below) / cohort.shape[1]
