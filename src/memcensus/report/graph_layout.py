"""Places for the nodes of a graph. The same graph always gets the same places."""

import numpy as np
from numpy.typing import NDArray

Points = NDArray[np.float32]
_PIVOTS = 30
_STEPS = 120


def _hops(neighbours: list[list[int]], start: int) -> dict[int, int]:
    hops, queue = {start: 0}, [start]
    for node in queue:
        for other in neighbours[node]:
            if other not in hops:
                hops[other] = hops[node] + 1
                queue.append(other)
    return hops


def components(neighbours: list[list[int]]) -> list[list[int]]:
    """Groups of joined nodes, largest first."""
    groups: list[list[int]] = []
    seen: set[int] = set()
    for node in range(len(neighbours)):
        if node not in seen:
            groups.append(list(_hops(neighbours, node)))
            seen.update(groups[-1])
    return sorted(groups, key=len, reverse=True)


def _outline(neighbours: list[list[int]], group: list[int]) -> Points:
    """Pivot MDS: a start that is already untangled, so that few force steps are needed."""
    rows: list[list[int]] = []
    pivot = 0
    for _ in range(min(_PIVOTS, len(group))):
        hops = _hops(neighbours, group[pivot])
        rows.append([hops[node] for node in group])
        pivot = int(np.min(rows, axis=0).argmax())
    squares = np.array(rows, dtype=float).T ** 2
    squares -= squares.mean(axis=0)
    squares -= squares.mean(axis=1, keepdims=True)
    axes, weights, _ = np.linalg.svd(squares, full_matrices=False)
    points = axes[:, :2] * np.sqrt(weights[:2])
    points *= np.sqrt(len(group)) / np.abs(points).max()
    # Leaves of one hub start on one spot, where nothing would push them apart.
    return np.asarray(points + np.random.default_rng(0).normal(0, 0.1, points.shape), np.float32)


def place(neighbours: list[list[int]], group: list[int]) -> Points:
    """One component, by Fruchterman and Reingold's forces, scaled to run from -1 to 1."""
    at = {node: number for number, node in enumerate(group)}
    one, other = np.array([(at[node], at[each]) for node in group for each in neighbours[node]]).T
    points = _outline(neighbours, group)
    for reach in np.geomspace(np.sqrt(len(group)) / 4, 0.03, _STEPS).tolist():
        across, down = (np.subtract.outer(axis, axis) for axis in points.T)
        push = 1 / (across * across + down * down + 0.01)
        force = np.stack([np.einsum("ij,ij->i", gap, push) for gap in (across, down)], axis=1)
        span = points[other] - points[one]
        np.add.at(force, one, span * np.hypot(*span.T)[:, None])
        # Gravity keeps long tails from shrinking the rest of the picture.
        force -= 0.7 * (points - points.mean(axis=0))
        length = np.hypot(*force.T)[:, None] + 1e-6
        points += force / length * np.minimum(length, reach)
    points -= (points.max(axis=0) + points.min(axis=0)) / 2
    return np.asarray(points / np.abs(points).max(), np.float32)
