"""The tests of the week's canary run. Its gate needs them with no warehouse, so they are Python."""

from collections.abc import Iterator, Sequence
from datetime import timedelta
from typing import Any

from memcensus.config import Config
from memcensus.core.sql import Connection
from memcensus.plan import Plan
from memcensus.recall import drops, runs

_TESTS = """origin test since:timestamp queries:bigint share_before:double share_now:double
    is_drop:boolean lost:bigint gained:bigint says shared_by shared"""


def tables(db: Connection, config: Config, plan: Plan) -> Iterator[tuple[str, str, list[Any]]]:
    """Each table's name, columns and rows."""
    # As in int_canary_calls: a scheduled canary runs just after the week closes.
    until = min(plan.as_of + timedelta(seconds=1), plan.week_start + timedelta(days=14))
    found = runs.archived(db, "archive.recall", until)
    reported = [each for each in found[-1:] if each.ran_at >= plan.week_start]
    compared: Sequence[drops.Comparison] = []
    for run in reported:
        earlier = runs.since_accepted(found[:-1], (each.date for each in config.changes))
        compared = drops.compare(earlier, run, config.canary.min_drop)
    yield "recall_run", "run_id ran_at:timestamp", [(x.run_id, x.ran_at) for x in reported]
    yield "recall_tests", _TESTS, list(map(_row, compared))
    lost = [(x.origin, x.test, answer.query_id) for x in compared for answer in x.lost]
    yield "recall_lost", "origin test query_id", lost


def _row(each: drops.Comparison) -> tuple[Any, ...]:
    counts = each.queries, each.share_before, each.share_now, each.is_drop, len(each.lost)
    shared = " and ".join(each.shares) or None, ", and ".join(each.shares.values()) or None
    return each.origin, each.test, each.since, *counts, each.gained, each.says, *shared
