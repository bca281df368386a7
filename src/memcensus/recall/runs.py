"""The canary's runs, as the archive's table `recall` and a saved baseline hold them."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from datetime import date, datetime, timedelta
from functools import cached_property
from itertools import groupby
from typing import Literal, get_args

from memcensus.archive.tables import TABLES
from memcensus.core.sql import Connection

# A `respelt` query is a generated one that no keyword search can answer. It counts in no share.
Origin = Literal["generated", "labelled", "respelt"]
ORIGINS: tuple[Origin, ...] = ("labelled", "generated")
_LOOKS_BACK = timedelta(weeks=26)
# Besides each week's first, so that an hourly canary costs no more to judge than a daily one.
_LATEST_RUNS = 8


@dataclass
class Answer:
    """How one query fared. docs/guides/recall.md describes the fields."""

    query_id: str
    origin: Origin
    item_id: str
    # `deleted` is a question whose memories are all gone, and `gone` such a generated query.
    # Neither is sent.
    state: Literal["asked", "deleted", "gone"] = "asked"
    user_id: str | None = None
    owner_id: str | None = None
    kind: str | None = None
    created_at: datetime | None = None
    has_expiry: bool = False
    memory_keys: list[str] = field(default_factory=list)
    results: int | None = None
    found_ids: list[str] = field(default_factory=list)
    rank: int | None = None
    score: float | None = None
    is_distance: bool | None = None
    depth: int | None = None
    deep_rank: int | None = None
    deep_score: float | None = None
    error: str | None = None

    @property
    def is_found(self) -> bool:
        return self.rank is not None


@dataclass
class Run:
    run_id: str
    ran_at: datetime
    answers: list[Answer]

    @cached_property
    def by_origin(self) -> dict[Origin, dict[str, Answer]]:
        """The queries that count, by their ids."""
        counted = [each for each in self.answers if each.state != "gone"]
        names = get_args(Origin)
        return {name: {x.query_id: x for x in counted if x.origin == name} for name in names}

    @property
    def gone(self) -> list[Answer]:
        return [each for each in self.answers if each.state == "gone"]


def archived(db: Connection, rows: str, until: datetime) -> list[Run]:
    """The runs that the last one up to `until` is judged against, and then that one."""
    found = db.sql(
        f"""
        with runs as (select distinct run_id, ran_at from {rows} where ran_at <= $until)
        select {", ".join(TABLES["recall"].columns)} from {rows}
        where run_id in (
            select run_id from runs
            qualify ran_at = min(ran_at) over (partition by date_trunc('week', ran_at))
                and ran_at > max(ran_at) over () - $looks_back
                or row_number() over (order by ran_at desc) <= {_LATEST_RUNS}
        )
        order by ran_at, run_id, query_id
        """,
        params={"until": until, "looks_back": _LOOKS_BACK},
    ).to_arrow_table()
    return [
        Run(*run, [Answer(**row) for row in answers])
        for run, answers in groupby(found.to_pylist(), lambda x: (x.pop("run_id"), x.pop("ran_at")))
    ]


def since_accepted(earlier: Sequence[Run], changes: Iterable[date]) -> Sequence[Run]:
    """A noted change sets a new level, from its day's last run or else the next.

    So the first run after a change is still compared with those before it.
    """
    days = [each.ran_at.date() for each in earlier]
    passed = [day for day in changes if days and day <= days[-1]]
    if not passed:
        return earlier
    until = sum(day <= max(passed) for day in days)
    return earlier[until - (max(passed) in days) :]
