"""Released functions whose code is gone, in terms of what replaced it."""

from collections.abc import Callable

from memcensus.config import source_kinds

KINDS = {kind: source_kinds.module(kind).__name__ for kind in source_kinds.BUILT_IN}
TABLE_KINDS = ("items", "serves", "deliveries", "searches")


def reader(kind: str) -> Callable[..., None]:
    return source_kinds.get(kind).read
