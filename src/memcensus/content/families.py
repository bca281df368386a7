"""Which vectors of one width are another model's.

Such vectors are near each other and far from the rest. So are those of another language or of
code, but their texts differ too. Another model's texts are like the rest, and its vectors are not.
"""

from collections.abc import Mapping

import numpy as np

from memcensus.content import neighbours, words
from memcensus.content.neighbours import Matrix, Places

FEWEST = 20
_FEWEST_IN_GROUP = 3
_REPRESENTATIVES = 500


def _groups(vectors: Matrix) -> Places:
    """Connected components of the graph of neighbours, without links that are weak for an end."""
    from scipy import sparse

    cosines, places = neighbours.others(vectors)
    usual = cosines[:, min(1, cosines.shape[1] - 1)]
    rows, columns = np.nonzero(cosines >= np.maximum(usual[:, None], usual[places]) / 2)
    links = sparse.coo_array((np.ones(len(rows)), (rows, places[rows, columns])), (len(usual),) * 2)
    return np.asarray(sparse.csgraph.connected_components(links, directed=False)[1])


def _of_sample(vectors: Matrix, texts: list[str]) -> Places:
    groups, families = _groups(vectors), np.zeros(len(vectors), np.intp)
    sizes = np.bincount(groups)
    apart = [x for x in np.argsort(-sizes, kind="stable")[1:] if sizes[x] >= _FEWEST_IN_GROUP]
    if not apart:
        return families
    terms, main = words.weighted(texts), np.flatnonzero(groups == sizes.argmax())
    likeness = (terms @ terms[main].T).toarray()
    likeness[main, np.arange(len(main))] = 0
    # Each text's likeness to its best match in the main group, in words and by vector.
    by_words = likeness.max(axis=1)
    by_vector = np.einsum("ij,ij->i", vectors, vectors[main[likeness.argmax(axis=1)]])
    for group in apart:
        inside = groups == group
        is_alike = np.median(by_words[inside]) >= 0.7 * np.median(by_words[main])
        if is_alike and np.median(by_vector[inside]) < 0.45 * np.median(by_vector[main]):
            families[inside] = families.max() + 1
    return families


def of(vectors: Matrix, texts: Mapping[int, str]) -> Places | None:
    """0 for the largest family. `texts` are those of a sample, by place. None if they are few."""
    if len(texts) < FEWEST:
        return None
    sample = vectors[[*texts]].astype(np.float32)
    found = _of_sample(sample, [*texts.values()])
    families = np.zeros(len(vectors), np.intp)
    if found.any() and len(texts) < len(vectors):
        each = (np.flatnonzero(found == family) for family in range(found.max() + 1))
        kept = np.concatenate([places[:_REPRESENTATIVES] for places in each])
        families = found[kept][neighbours.nearest(vectors, sample[kept], 1)[1][:, 0]]
    families[[*texts]] = found
    return families
