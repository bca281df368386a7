"""Each vector's nearest others, by cosine."""

from collections.abc import Iterator

import numpy as np
from numpy.typing import NDArray

Matrix = NDArray[np.floating]
Places = NDArray[np.intp]
NEAREST = 10
# A larger group is divided by k-means, and searched within each cell, so that time stays linear.
_MOST_AT_ONCE = 4000
_CELLS, _BLOCK = 16, 20_000


def nearest(queries: Matrix, among: Matrix, k: int) -> tuple[Matrix, Places]:
    """For each query the cosines and places of the k nearest, best first."""
    import faiss

    among, k = among.astype(np.float32), min(k, len(among))
    blocks = (queries[at : at + _BLOCK].astype(np.float32) for at in range(0, len(queries), _BLOCK))
    found = [faiss.knn(block, among, k, faiss.METRIC_INNER_PRODUCT) for block in blocks]
    cosines, places = zip(*found, strict=True)
    return np.concatenate(cosines), np.concatenate(places)


def others(vectors: Matrix) -> tuple[Matrix, Places]:
    """As `nearest`, without each vector itself."""
    cosines, places = nearest(vectors, vectors, NEAREST + 1)
    order = np.argsort(places == np.arange(len(places))[:, None], axis=1, kind="stable")[:, :-1]
    return np.take_along_axis(cosines, order, 1), np.take_along_axis(places, order, 1)


def cells(vectors: Matrix, group: Places) -> Iterator[Places]:
    if len(group) <= _MOST_AT_ONCE:
        yield group
        return
    import faiss

    count = min(_CELLS, 2 * len(group) // _MOST_AT_ONCE + 1)
    means = faiss.Kmeans(vectors.shape[1], count, niter=8, spherical=True, seed=0)
    means.train(vectors[group[:: len(group) // (100 * count)]].astype(np.float32))
    blocks = (vectors[group[at : at + _BLOCK]] for at in range(0, len(group), _BLOCK))
    labels = np.concatenate([nearest(x, np.asarray(means.centroids), 1)[1][:, 0] for x in blocks])
    if (labels == labels[0]).all():
        labels = np.arange(len(group)) % count
    for label in np.unique(labels):
        yield from cells(vectors, group[labels == label])
