"""Sets of whole numbers, as sorted ranges that include their start and not their end."""

from bisect import bisect_right
from itertools import chain

Ranges = list[tuple[int, int]]


def union(*sets: Ranges) -> Ranges:
    merged: Ranges = []
    for start, end in sorted(chain(*sets)):
        if merged and start <= merged[-1][1]:
            merged[-1] = merged[-1][0], max(end, merged[-1][1])
        elif start < end:
            merged.append((start, end))
    return merged


def common(one: Ranges, other: Ranges) -> Ranges:
    short, long = sorted((one, other), key=len)
    found: Ranges = []
    for start, end in short:
        at = bisect_right(long, start, key=lambda each: each[1])
        while at < len(long) and long[at][0] < end:
            found.append((max(start, long[at][0]), min(end, long[at][1])))
            at += 1
    return found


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
