"""Sets of whole numbers, as sorted ranges that include their start and not their end."""

from bisect import bisect_right
from collections.abc import Iterator, Sequence
from itertools import chain, islice
from typing import Any

Range = tuple[int, int]
Ranges = Sequence[Range]


class Continued(Ranges):
    """Earlier ranges, with `tail` in the place of their last. A chain of these shares one list."""

    def __init__(self, earlier: Ranges, tail: Ranges) -> None:
        kept = len(earlier) - 1
        shared = earlier._shared if isinstance(earlier, Continued) else []
        self._shared: list[Range] = shared if len(shared) == kept else [*islice(earlier, kept)]
        self._shared += tail[:-1]
        self._size, self.tail = len(self._shared) + 1, tail

    def __len__(self) -> int:
        return self._size

    def __iter__(self) -> Iterator[Range]:
        return chain(islice(self._shared, self._size - 1), self.tail[-1:])

    def __getitem__(self, at: Any) -> Any:
        if isinstance(at, slice):
            return [*self][at]
        at = range(self._size)[at]
        return self._shared[at] if at < self._size - 1 else self.tail[-1]

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Sequence) and [*self] == [*other]


def union(*sets: Ranges) -> Ranges:
    merged: list[Range] = []
    for start, end in sorted(chain(*sets)):
        if merged and start <= merged[-1][1]:
            merged[-1] = merged[-1][0], max(end, merged[-1][1])
        elif start < end:
            merged.append((start, end))
    return merged


def _common(one: Ranges, other: Ranges) -> Iterator[Range]:
    short, long = sorted((one, other), key=len)
    if short and short[0][0] < long[-1][1] and long[0][0] < short[-1][1]:
        for start, end in short:
            at = bisect_right(long, start, key=lambda each: each[1])
            while at < len(long) and long[at][0] < end:
                yield max(start, long[at][0]), min(end, long[at][1])
                at += 1


def common(one: Ranges, other: Ranges) -> Ranges:
    return [*_common(one, other)]


def overlap(one: Ranges, other: Ranges) -> bool:
    return any(_common(one, other))


def minus(one: Ranges, other: Ranges) -> Ranges:
    edges = [-1, *chain(*other), 2**63]
    return common(one, list(zip(edges[::2], edges[1::2], strict=True)))


def size(numbers: Ranges) -> int:
    return sum(end - start for start, end in numbers)


def as_sql(numbers: Ranges) -> str:
    """A query with a row for each number."""
    starts, ends = ([each[side] for each in numbers] for side in (0, 1))
    return (
        f"select unnest(range(a, b)) from "
        f"(select unnest({starts}::bigint[]) as a, unnest({ends}::bigint[]) as b)"
    )
