"""One snapshot as arrays. An item is an index into them, and indexes follow id order."""

import re
from collections import defaultdict
from collections.abc import Sequence

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from memcensus.archive.forget import MARK
from memcensus.config.policy import Proxy, Salience
from memcensus.readers.first_line import AROUND_TITLE, Signature

Items = NDArray[np.intp]
Numbers = NDArray[np.float64]

# Times are microseconds since 1970, as floats: exact until 2255, and -inf means "never".
SECOND = 1e6
DAY = 86400 * SECOND
NEVER = -np.inf


def _numbers(column: pa.ChunkedArray) -> Numbers:
    if pa.types.is_timestamp(column.type):
        column = column.cast(pa.timestamp("us")).cast(pa.int64())
    return np.asarray(column.cast(pa.float64(), safe=False).to_numpy(), dtype=np.float64)


def _filled(values: Numbers, default: float | Numbers) -> Numbers:
    return np.where(np.isnan(values), default, values)


def is_like(paths: pa.ChunkedArray, patterns: Sequence[str]) -> NDArray[np.bool_]:
    """Which paths are LIKE a pattern, ignoring ASCII case. No pattern means all."""
    return _is_folded_like(pc.ascii_lower(paths), patterns)


def _is_folded_like(paths: pa.ChunkedArray, patterns: Sequence[str]) -> NDArray[np.bool_]:
    found = np.full(len(paths), not patterns)
    for pattern in patterns:
        found |= np.asarray(pc.match_like(paths, pattern.encode().lower().decode()), dtype=bool)
    return found


class Corpus:
    """`rows` has the columns of stg_item_changes, and `is_present`, false for an absent id.

    A partial corpus holds only the items that can enter a brief.
    """

    def __init__(self, rows: pa.Table, is_partial: bool = False) -> None:
        self.size, self.is_partial = len(rows), is_partial
        self.id_order = np.arange(self.size)
        self.importance = _numbers(rows["importance"])
        self.pain = _numbers(rows["pain"])
        self.access_count = _filled(_numbers(rows["access_count"]), 0)
        self.retention_days = _filled(_numbers(rows["retention_days"]), 0)
        self.dated_at = _numbers(rows["dated_at"])
        self.accessed_at = _numbers(rows["last_accessed_at"])
        self.updated_at = _filled(_numbers(rows["updated_at"]), NEVER)
        is_garbled = np.asarray(rows["is_last_access_unreadable"].fill_null(False))
        self.touched_at = np.where(is_garbled, np.nan, _filled(self.accessed_at, self.dated_at))
        self.is_present: NDArray[np.bool_] = np.asarray(rows["is_present"])
        self.created_at = _filled(_numbers(rows["created_at"]), NEVER)
        self.kinds = rows["kind"].fill_null("").combine_chunks().dictionary_encode()
        self._paths = rows["path"].fill_null("")
        self._folded = pc.ascii_lower(self._paths)
        self._matches: dict[tuple[str, ...], Items] = {}
        self._proxies: dict[Proxy, Numbers] = {}
        self._scorers: dict[str, Scorer] = {}
        self._titles, self._lines = rows["title"], rows["one_liner"]
        self._signatures: dict[int, Signature | None] = {}
        self._compared: dict[int, tuple[set[int], set[int]]] = defaultdict(lambda: (set(), set()))

    def matching(self, patterns: Sequence[str]) -> Items:
        key = tuple(patterns)
        if key not in self._matches:
            found = _is_folded_like(self._folded, patterns)
            self._matches[key] = np.flatnonzero(found & self.is_present)
        return self._matches[key]

    def proxy_scores(self, weights: Proxy) -> Numbers:
        """The cheap score by which a pool's shortlist is cut."""
        if weights not in self._proxies:
            self._proxies[weights] = (
                weights.importance * _filled(self.importance, 0.5)
                + weights.pain * _filled(self.pain, 0.2)
                + np.where(self.access_count > 0, weights.accessed, 0)
            )
        return self._proxies[weights]

    def scorer(self, rule: Salience) -> "Scorer":
        if (key := repr(rule)) not in self._scorers:
            self._scorers[key] = Scorer(self, rule)
        return self._scorers[key]

    def repeats_any(self, item: int, others: Sequence[int]) -> bool:
        # The same few pairs come up in every brief, so each is compared once.
        distinct, repeated = self._compared[item]
        if distinct.issuperset(others):
            return False
        for other in set(others) - distinct - repeated:
            first, second = self._signature(item), self._signature(other)
            (repeated if first and second and first.repeats(second) else distinct).add(other)
        return not repeated.isdisjoint(others)

    def _signature(self, item: int) -> Signature | None:
        if item not in self._signatures:
            line = self._lines[item].as_py()
            title = self._titles[item].as_py() or re.sub(
                AROUND_TITLE, "", self._paths[item].as_py()
            )
            is_known = line not in (None, MARK)
            self._signatures[item] = Signature.archived(title, line) if is_known else None
        return self._signatures[item]


class Scorer:
    """Salience at any instant. It follows item_salience.sql, and a test checks that they agree."""

    def __init__(self, corpus: Corpus, rule: Salience) -> None:
        weights = rule.weights
        kinds = corpus.kinds.dictionary.to_pylist()
        defaults = np.array(
            [rule.importance_by_kind.get(k, rule.default_importance) for k in kinds]
        )
        importance = _filled(corpus.importance, defaults[np.asarray(corpus.kinds.indices)])
        access = np.log(1 + np.maximum(corpus.access_count, 0)) / np.log(rule.access_saturation)
        decays = corpus.retention_days > 0
        is_undated = np.isnan(corpus.touched_at)
        self._importance = weights.importance * importance.clip(0, 1)
        self._pain = weights.pain * _filled(corpus.pain, rule.default_pain).clip(0, 1)
        self._access = weights.access * access.clip(0, 1)
        self._recency = weights.recency * np.where(decays & is_undated, rule.undated_recency, 1)
        # An item that never decays is treated as last accessed in the far future.
        self._touched_at = np.where(decays & ~is_undated, corpus.touched_at, np.inf)
        self._retention_days = np.where(decays, corpus.retention_days, 1)
        self._accessed_at = _filled(corpus.accessed_at, np.inf)
        self._access_half_life = rule.access_half_life_days
        self.only_fades = min(weights.recency, weights.access) >= 0

    def at(self, items: Items, clock: float) -> Numbers:
        age = np.minimum(self._touched_at[items] - clock, 0) / DAY
        recency = self._recency[items] * np.exp2(age / self._retention_days[items])
        access = self._access[items]
        if self._access_half_life:
            idle = np.minimum(self._accessed_at[items] - clock, 0) / DAY
            access = access * np.exp2(idle / self._access_half_life)
        total: Numbers = self._importance[items] + recency + self._pain[items] + access
        return np.minimum(np.maximum(total, 0, out=total), 1, out=total)
