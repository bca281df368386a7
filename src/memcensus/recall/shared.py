"""What the items of lost queries have in common, beyond chance."""

from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from datetime import datetime

from memcensus.core import formatting
from memcensus.recall.chance import at_least
from memcensus.recall.runs import Answer

_MOST = 0.8
# Every day is tried as the dividing one, so this is strict.
_LEVEL = 1e-4

_Group = tuple[str, Callable[[Answer], bool]]


def _owner(lost: Sequence[Answer]) -> Iterator[_Group]:
    for owner, _ in Counter(x.owner_id for x in lost if x.owner_id).most_common(1):
        yield f"belong to {owner}", lambda each: each.owner_id == owner  # noqa: B023 (one turn)


def _kind(lost: Sequence[Answer]) -> Iterator[_Group]:
    for kind, _ in Counter(x.kind for x in lost if x.kind).most_common(1):
        yield f"are of the kind {kind}", lambda each: each.kind == kind  # noqa: B023


def _written(side: str, day: datetime) -> _Group:
    def holds(each: Answer) -> bool:
        if not each.created_at:
            return False
        days = (each.created_at.date() - day.date()).days
        return days >= 0 if side == "after" else days <= 0

    return f"were written on or {side} {formatting.day(day)}", holds


def _date(lost: Sequence[Answer]) -> Iterator[_Group]:
    days = sorted(each.created_at for each in lost if each.created_at)
    for spared in range(min(len(days), round(len(lost) * (1 - _MOST)) + 1)):
        yield _written("after", days[spared])
        yield _written("before", days[-1 - spared])


def by(lost: Sequence[Answer], among: Sequence[Answer]) -> dict[str, str]:
    """`among` are the queries that could have been lost."""
    found = {}
    for name, groups in (("owner", _owner), ("kind", _kind), ("date of writing", _date)):
        best = _LEVEL
        for words, holds in groups(lost):
            inside, share = sum(map(holds, lost)), sum(map(holds, among)) / len(among)
            chance = at_least(inside, len(lost), share)
            if inside >= _MOST * len(lost) and share <= 2 / 3 and chance < best:
                best, found[name] = chance, f"{inside:,} of the {len(lost):,} {words}"
    return found
