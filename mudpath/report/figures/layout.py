"""Where things go: a graph's nodes in the plane, and a heat map's rows in order. No randomness."""

import numpy as np
from scipy.sparse.csgraph import shortest_path

_ROUNDS = 200
_MOST_CLUSTERED = 4000


def stress_layout(adjacent: np.ndarray) -> np.ndarray:
    """(nodes, 2) at distances close to those along the edges, with the long axis level.

    Stress majorisation (SMACOF), from the classical scaling of the same distances.
    """
    count = len(adjacent)
    degree = adjacent.sum(axis=1)
    # Edges between hubs are longer, which opens up the dense middle.
    distance = shortest_path(adjacent * np.sqrt(degree + degree[:, None]), directed=False)
    apart = np.isinf(distance)
    distance[apart] = 0.75 * distance[~apart].max() + 2
    centring = np.eye(count) - 1 / count
    values, vectors = np.linalg.eigh(-centring @ distance**2 @ centring / 2)
    points = _signed(vectors[:, :-3:-1]) * np.sqrt(np.abs(values[:-3:-1]))
    points += 0.01 * np.column_stack([np.cos(np.arange(count)), np.sin(np.arange(count))])
    weight = (1 - np.eye(count)) / (distance + np.eye(count)) ** 2
    inverse = np.linalg.inv(_laplacian(weight) + 1 / count)
    for _ in range(_ROUNDS):
        gap = np.hypot(*(axis - axis[:, None] for axis in points.T))
        points = inverse @ (_laplacian(weight * distance / np.maximum(gap, 1e-9)) @ points)
    return points @ _signed(np.linalg.eigh(points.T @ points)[1][:, ::-1])


def _laplacian(weight: np.ndarray) -> np.ndarray:
    return np.diag(weight.sum(axis=1)) - weight


def _signed(vectors: np.ndarray) -> np.ndarray:
    """An eigenvector's sign is the solver's whim; make its largest entry positive."""
    return vectors * np.sign(vectors[np.abs(vectors).argmax(axis=0), [0, 1]])


def separate(points: np.ndarray, sizes: np.ndarray) -> np.ndarray:
    """Boxes of (boxes, 2) `sizes`, each in turn at the free place nearest to its point."""
    steps = np.arange(-80, 81) * 0.04
    moves = np.stack(np.meshgrid(steps, steps), axis=-1).reshape(-1, 2)
    moves = moves[np.argsort(np.hypot(*moves.T), kind="stable")]
    placed = points.copy()
    for box in range(1, len(points)):
        clear = (sizes[:box] + sizes[box]) / 2
        for batch in np.array_split(moves, 128):
            tried = points[box] + batch
            free = (np.abs(tried[:, None] - placed[:box]) >= clear).any(axis=2).all(axis=1)
            if free.any():
                placed[box] = tried[free.argmax()]
                break
    return placed


def clustered(values: np.ndarray) -> np.ndarray:
    """The order of rows that puts like ones side by side (Ward's linkage)."""
    values = np.nan_to_num(values)
    if len(values) < 3:
        return np.arange(len(values))
    # Single numbers are best sorted, and the distances of very many rows would not fit in memory.
    if values.shape[1] == 1 or len(values) > _MOST_CLUSTERED:
        centred = values - values.mean(axis=0)
        return np.argsort(centred @ np.linalg.eigh(centred.T @ centred)[1][:, -1])
    from scipy.cluster.hierarchy import leaves_list, linkage  # Slow to import, and seldom needed.

    return leaves_list(linkage(values, "ward"))
