"""Paths over many predictors, followed on shortlists of their columns."""

import numpy as np

from mudpath.backends.cpu.active_set import (
    PRODUCTS,
    enter,
    internal,
    lower_lambda,
    mark_solved,
    uncounted,
)
from mudpath.backends.cpu.lanes import load, splat, store, total
from mudpath.backends.interface.lasso import (
    DRIFT,
    PASS_LIMIT,
    SHORTLIST_SHARE,
    TOLERANCE,
    ColumnDesign,
    PathStates,
)


@internal
def _dot(design: ColumnDesign, column: int, vector: np.ndarray) -> float:
    start, end = design.starts[column], design.starts[column + 1]
    if end - start == len(vector):
        even = odd = splat(0.0)
        for offset in range(0, len(vector), 16):
            even = even + load(design.values, start + offset) * load(vector, offset)
            odd = odd + load(design.values, start + offset + 8) * load(vector, offset + 8)
        return total(even + odd)
    product = 0.0
    for entry in range(np.uint64(start), np.uint64(end)):
        product += design.values[entry] * vector[np.uint32(design.rows[entry])]
    return product


@internal
def _add(design: ColumnDesign, column: int, by: float, vector: np.ndarray) -> None:
    start, end = design.starts[column], design.starts[column + 1]
    if end - start == len(vector):
        for offset in range(0, len(vector), 8):
            part = load(vector, offset) + splat(by) * load(design.values, start + offset)
            store(vector, offset, part)
        return
    for entry in range(np.uint64(start), np.uint64(end)):
        vector[np.uint32(design.rows[entry])] += by * design.values[entry]


@internal
def _update_residuals(
    design: ColumnDesign, paths: PathStates, path: int, residuals: np.ndarray
) -> None:
    """Set the path's weighted `residuals`, and its held-out ones at the lambda in hand."""
    training_set = paths.sets[path]
    means, scales = design.means[training_set], design.scales[training_set]
    for offset in range(0, len(residuals), 8):
        store(residuals, offset, load(paths.responses[path], offset))
    intercept = 0.0
    for place in range(paths.counts[path]):
        column = np.int64(paths.columns[path, place])
        slope = paths.coefficients[path, place] * scales[column]
        intercept -= slope * means[column]
        _add(design, column, -slope, residuals)
    held_out = paths.held_out[path, paths.solved[path]]
    for place, row in enumerate(design.held_rows[training_set]):
        held_out[place] = residuals[row] - intercept if row >= 0 else 0.0
    for offset in range(0, len(residuals), 8):
        part = load(residuals, offset) - splat(intercept)
        store(residuals, offset, part * load(design.weights[training_set], offset))


@internal
def _products(
    design: ColumnDesign,
    paths: PathStates,
    path: int,
    column: int,
    vector: np.ndarray,
    products: np.ndarray,
) -> float:
    """Set a column's products with the active ones; return its own. `vector` is scratch."""
    training_set = paths.sets[path]
    scales, weights = design.scales[training_set], design.weights[training_set]
    for offset in range(0, len(vector), 8):
        store(vector, offset, splat(-design.means[training_set, column]))
    _add(design, column, 1.0, vector)
    for offset in range(0, len(vector), 8):
        store(vector, offset, load(vector, offset) * load(weights, offset) * splat(scales[column]))
    for place in range(paths.counts[path]):
        other = np.int64(paths.columns[path, place])
        products[place] = _dot(design, other, vector) * scales[other]
    return _dot(design, column, vector) * scales[column]


@internal
def _optimise(
    design: ColumnDesign,
    paths: PathStates,
    path: int,
    residuals: np.ndarray,
    candidates: np.ndarray,
    work: np.ndarray,
    vector: np.ndarray,
) -> bool:
    """Let candidates enter, the worst violation first, until none may. True if any did."""
    scales, limit = design.scales[paths.sets[path]], paths.levels[path] + TOLERANCE
    entered, watched = 0, len(candidates)
    while entered < PASS_LIMIT:
        # Between looks at all candidates, only those that still violate are watched.
        chosen, worst, violating = np.int64(-1), 0.0, 0
        for place in range(watched):
            column = np.int64(candidates[place])
            gradient = _dot(design, column, residuals) * scales[column]
            if abs(gradient) > limit:
                candidates[place], candidates[violating] = candidates[violating], column
                violating += 1
                if abs(gradient) > abs(worst):
                    chosen, worst = column, gradient
        if violating == 0 and watched == len(candidates):
            break
        watched = violating or len(candidates)
        if violating:
            variance = _products(design, paths, path, chosen, vector, work[PRODUCTS])
            enter(paths, path, chosen, variance, worst, work)
            _update_residuals(design, paths, path, residuals)
            entered += 1
    return entered > 0


@internal
def _has_drifted(design: ColumnDesign, paths: PathStates, path: int, residuals: np.ndarray) -> bool:
    for place in range(paths.counts[path]):
        column = np.int64(paths.columns[path, place])
        gradient = _dot(design, column, residuals) * design.scales[paths.sets[path], column]
        if not abs(gradient - paths.levels[path] * paths.signs[path, place]) <= DRIFT:
            return True
    return False


@uncounted
def refine(
    design: ColumnDesign,
    paths: PathStates,
    residuals: np.ndarray,
    pending: np.ndarray,
    shortlists: np.ndarray,
    scores: np.ndarray,
    candidates: np.ndarray,
    work: np.ndarray,
    vector: np.ndarray,
) -> None:
    """One round for the pending paths, whose shortlists and scores are (buckets, paths).

    The last three arrays are scratch: `candidates` (buckets,) and `vector` (width,).
    """
    for lane, path in enumerate(pending):
        own = residuals[path]
        count, level = 0, paths.levels[path]
        violated = False
        for bucket in range(len(scores)):
            candidates[count] = shortlists[bucket, lane]
            count += scores[bucket, lane] > SHORTLIST_SHARE * level
            violated |= scores[bucket, lane] > level
        paths.passes[path] += 1
        while paths.solved[path] < paths.stops[path] and paths.passes[path] < PASS_LIMIT:
            moved = lower_lambda(paths, path, work)
            if moved or paths.solved[path] == 0:
                _update_residuals(design, paths, path, own)
            if moved or violated:
                moved |= _optimise(design, paths, path, own, candidates[:count], work, vector)
            if moved:
                break
            if _has_drifted(design, paths, path, own):
                paths.passes[path] = PASS_LIMIT
            else:
                mark_solved(paths, path)
