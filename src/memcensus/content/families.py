"""Which vectors of one width are another model's.

Such vectors are near each other and far from the rest. So are those of another language or of
code, but their texts differ too. Another model's texts are like the rest, and its vectors are not.
"""

from collections.abc import Mapping

import numpy as np
from numpy.typing import NDArray

from memcensus.content import neighbours, words
from memcensus.content.neighbours import Matrix, Places

FEWEST = 20
Mask = NDArray[np.bool_]
_FEWEST_APART, _FEWEST_LINKED = 3, 8
_DIRECTIONS, _ROUNDS = 10, 6
_REPRESENTATIVES = 500


class _Sample:
    def __init__(self, vectors: Matrix, texts: list[str]) -> None:
        self._vectors, terms = vectors, words.weighted(texts)
        self._cosines, self._places = neighbours.others(vectors)
        self._likeness = (terms @ terms.T).astype(np.float32).toarray()
        np.fill_diagonal(self._likeness, 0)

    def _matches(self, among: Mask) -> tuple[Matrix, Matrix]:
        """How like each text is to its best match among these, in words and by vector."""
        likeness = self._likeness * among
        matched = self._vectors[likeness.argmax(axis=1)]
        return likeness.max(axis=1), np.einsum("ij,ij->i", self._vectors, matched)

    def _crossing(self, group: Mask) -> float:
        """The share of a group whose best match in words lies outside it."""
        return float((~group[self._likeness[group].argmax(axis=1)]).mean())

    def unrelated(self) -> Places:
        """An unrelated model's vectors are a component of their own in the graph of neighbours,
        once the links go that are weak for either end."""
        from scipy import sparse

        usual, places = self._cosines[:, 1], self._places
        rows, columns = np.nonzero(self._cosines >= np.maximum(usual[:, None], usual[places]) / 2)
        links = np.ones(len(rows)), (rows, places[rows, columns])
        graph = sparse.coo_array(links, (len(usual), len(usual)))
        groups = sparse.csgraph.connected_components(graph, directed=False)[1]
        sizes, families = np.bincount(groups), np.zeros(len(groups), np.intp)
        by_words, by_vector = self._matches(main := groups == sizes.argmax())
        for group in np.flatnonzero(sizes >= _FEWEST_APART):
            inside = groups == group
            is_alike = np.median(by_words[inside]) >= 0.7 * np.median(by_words[main])
            is_far = np.median(by_vector[inside]) < 0.45 * np.median(by_vector[main])
            if is_alike and is_far and self._crossing(inside) >= 0.5 * (~inside).mean():
                families[inside] = families.max() + 1
        return families

    def related(self) -> Places:
        """A related model's are linked to the rest. But between texts that are alike the topic
        cancels, and what is left points from one model to the other."""
        vectors, best = self._vectors, self._likeness.argmax(axis=1)
        steps = vectors - vectors[best]
        for direction in np.linalg.eigh(steps.T @ steps)[1].T[::-1][:_DIRECTIONS]:
            side = self._side(direction)
            if side.sum() < _FEWEST_LINKED:
                continue
            by_words, by_vector = self._matches(~side)
            is_mixed = self._crossing(side) >= 0.6 * (~side).mean()
            is_apart = (~side[self._places[side, :3]]).mean() <= 0.25 * self._crossing(side)
            is_alike = np.median(by_words[side]) >= 0.8 * np.median(by_words[~side])
            is_far = np.median(by_vector[side]) < 0.8 * np.median(by_vector[~side])
            if is_mixed and is_apart and is_alike and is_far:
                return side.astype(np.intp)
        return np.zeros(len(vectors), np.intp)

    def _side(self, direction: Matrix) -> Mask:
        """The smaller side of the best cut along a direction, which the two sides then refine."""
        for _ in range(_ROUNDS):
            along = self._vectors @ direction
            ordered, counts = np.sort(along - along.mean()), np.arange(1, len(along))
            cut = (ordered.cumsum()[:-1] ** 2 / (counts * counts[::-1])).argmax()
            side = along - along.mean() > ordered[cut]
            if not side.any():
                break
            direction = self._vectors[side].mean(axis=0) - self._vectors[~side].mean(axis=0)
        return np.asarray(side if side.mean() <= 0.5 else ~side)


def of(vectors: Matrix, texts: Mapping[int, str]) -> Places | None:
    """0 for the largest family. `texts` are those of a sample, by place. None if they are few."""
    if len(texts) < FEWEST:
        return None
    sample = vectors[[*texts]].astype(np.float32)
    examined = _Sample(sample, [*texts.values()])
    found = found if (found := examined.unrelated()).any() else examined.related()
    families = np.zeros(len(vectors), np.intp)
    if found.any() and len(texts) < len(vectors):
        each = (np.flatnonzero(found == family) for family in range(found.max() + 1))
        kept = np.concatenate([places[:_REPRESENTATIVES] for places in each])
        families = found[kept][neighbours.nearest(vectors, sample[kept], 1)[1][:, 0]]
    families[[*texts]] = found
    return families
