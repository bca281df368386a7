"""Finding the staged log rows that the archive has, and storing the others.

Rows are matched by content. Equal rows in one file are separate events, so the nth copy is new
only when the archive holds fewer than n. Staged rows have a `part`, which is their file, and a
`number`, which rises from part to part.
"""

from collections import Counter, defaultdict
from collections.abc import Mapping
from dataclasses import dataclass, field
from datetime import datetime, timedelta
from pathlib import Path
from typing import NamedTuple

from memcensus.archive import ranges
from memcensus.archive.manifest import File, Precision
from memcensus.archive.ranges import Ranges
from memcensus.archive.tables import DERIVED, Table
from memcensus.archive.uncommitted import Drafts
from memcensus.core import sql
from memcensus.core.sql import literal

MINUTE = 60_000_000
_GRAINS = (MINUTE, 1_000_000, 1_000)
# Files of two shapes are exports of one log if this share of their rows agree where both have any.
_AGREEMENT = 0.9


class Extent(NamedTuple):
    """What a part has of a table."""

    rows: int
    first_at: datetime | None
    last_at: datetime | None
    shape: Precision


@dataclass
class Matched:
    extents: dict[int, Extent]
    # By part: the archive's rows that it holds, and how many of them it was the first to bring.
    rows: dict[int, Ranges] = field(default_factory=lambda: defaultdict(list))
    new: Counter[int] = field(default_factory=Counter)
    # Whether any row is in the table `held`.
    has_held: bool = False


def extents(db: sql.Connection, table: Table, rows: str) -> dict[int, Extent]:
    time = table.time or "null::timestamp"
    names = sorted({*table.key, *table.strict_key})
    coarsest = " ".join(f"when bool_and(epoch_us({time}) % {x} = 0) then {x}" for x in _GRAINS)
    found = db.execute(f"""
        select part, count(*), min({time}), max({time}),
            case {coarsest} when count({time}) > 0 then 1 end,
            {", ".join(f"count({DERIVED.get(name, name)})" for name in names)}
        from {rows} group by part order by part
    """).fetchall()
    result = {}
    for part, count, first_at, last_at, grain, *counts in found:
        filled = tuple(name for name, given in zip(names, counts, strict=True) if given)
        result[part] = Extent(count, first_at, last_at, Precision(grain=grain, filled=filled))
    return result


def _overlapping(spans: dict[int, tuple[datetime, datetime]]) -> set[int]:
    found: set[int] = set()
    latest = None
    for part in sorted(spans, key=spans.__getitem__):
        if latest is not None and spans[part][0] <= spans[latest][1]:
            found |= {part, latest}
        if latest is None or spans[part][1] > spans[latest][1]:
            latest = part
    return found


def _hash(names: tuple[str, ...] | list[str], time: str | None) -> str:
    # 64 bits, so that joins hold one number and not whole rows.
    values = [DERIVED.get(name, name) for name in names] + [time or "0"]
    return f"hash({', '.join(values)})"


def runs(db: sql.Connection, pairs: str) -> list[tuple[int, int, int]]:
    """A query's parts and numbers, as a part with the start and the end of each run."""
    return db.execute(f"""
        select part, min(number), max(number) + 1 from (
            select *, number - dense_rank() over (partition by part order by number) as run
            from ({pairs}) as pairs(part, number)
        ) group by part, run
    """).fetchall()


class Matcher:
    """Match the rows of one kind of source. Stored rows in `passed_over` are never matched."""

    def __init__(self, drafts: Drafts, kind: str, passed_over: Ranges, *, stores: bool) -> None:
        self.drafts = drafts
        self.kind = kind
        self.stores = stores
        self._db = drafts.db
        self._passed_over = passed_over

    def pool(self, table: Table, listed: list[File]) -> str:
        own = [file for file in listed if file.source in (None, self.kind)]
        rows = f"select * from {self.drafts.rows(table, own)} where source = {literal(self.kind)}"
        if unwanted := ranges.common(self._passed_over, ranges.union(*(x.numbers for x in own))):
            rows += f" and number not in ({ranges.as_sql(unwanted)})"
        return f"({rows})"

    def add(self, table: Table, staged: str, ready: Mapping[int, Path] = {}) -> Matched:
        """Store the new rows, and fill the table `held` with the `number` of each other one.

        A part with no such row keeps its `ready` file. A row there `is_as_stored` if an earlier
        load has it with the same request id and time.
        """
        result = Matched(extents(self._db, table, staged))
        self._db.execute("create or replace temp table held (number bigint, is_as_stored boolean)")
        groups: dict[Precision, dict[int, Extent]] = defaultdict(dict)
        for part, extent in result.extents.items():
            groups[extent.shape][part] = extent
        # The most detailed first, so that it is the one that is stored.
        for shape in sorted(groups, key=lambda x: (x.grain or MINUTE + 1, -len(x.filled))):
            rows = staged
            if len(groups) > 1:
                rows = f"(select * from {staged} where part in {list(groups[shape])})"
            self._add_group(table, rows, groups[shape], ready, result)
        return result

    def _add_group(
        self,
        table: Table,
        rows: str,
        parts: dict[int, Extent],
        ready: Mapping[int, Path],
        result: Matched,
    ) -> None:
        shape = next(iter(parts.values())).shape
        new = Counter({part: extent.rows for part, extent in parts.items()})
        order = ""
        if has_twins := self._find_twins(table, rows, parts):
            result.has_held = True
            self._db.execute("insert into held select number, is_as_stored from twins")
            new.subtract(
                dict(self._db.execute("select part, count(*) from twins group by 1").fetchall())
            )
            rows, order = (
                f"(select * from {rows} anti join twins using (number))",
                "order by number",
            )
        start = self.drafts.next_row
        found: dict[int, list[tuple[int, int]]] = defaultdict(list)
        if has_twins:
            pairs = "select part, twin from twins where twin is not null"
            if self.stores and sql.count(self._db, "twins where twin is null"):
                pairs += f"""
                    union all select twins.part, stored.place from twins join (
                        select number, {start - 1} + row_number() over (order by number) as place
                        from {rows}
                    ) as stored on twins.first_number = stored.number where twins.twin is null
                """
            for part, *run in runs(self._db, pairs):
                found[part].append((run[0], run[1]))
        if self.stores:
            result.new += new
            whole = [] if has_twins else [part for part in parts if part in ready]
            listed = [self.drafts.add(table, ready[x], new[x], is_log=True) for x in whole]
            if new.total() > sum(new[part] for part in whole):
                rest = f"{rows} where part not in {[-1, *whole]} {order}"
                query = f"select *, {literal(self.kind)} as source from {rest}"
                listed += filter(None, [self.drafts.write(table, query, is_log=True)])
            for file in listed:
                file.source, file.shape = self.kind, shape
            for part in dict.fromkeys([*whole, *parts]):
                found[part].append((start, start + new[part]))
                start += new[part]
        result.rows |= {part: ranges.union(each) for part, each in found.items()}

    def _find_twins(self, table: Table, rows: str, parts: dict[int, Extent]) -> bool:
        """Fill `twins` with the rows that are stored as `twin`, or staged as `first_number`."""
        spans = {
            part: (each.first_at or datetime.min, each.last_at or datetime.max)
            for part, each in parts.items()
        }
        slack = timedelta(microseconds=MINUTE)
        first = max(min(x for x, _ in spans.values()), datetime.min + slack) - slack
        last = min(max(x for _, x in spans.values()), datetime.max - slack) + slack
        listed = self.drafts.files(table, (first, last))
        listed = [x for x in listed if x.source in (None, self.kind) and not x.follows_serves]
        crowded = _overlapping(spans)
        if not listed and not crowded:
            return False

        # Rows outside the stored times are new, unless two parts share their time.
        wanted = [f"part in {sorted(crowded)}"] if crowded else []
        in_span = "true"
        if listed and table.time and all(x.first_at for x in listed):
            start, end = (
                min(x.first_at or first for x in listed),
                max(x.last_at or last for x in listed),
            )
            wanted.append(
                f"coalesce({table.time} between {literal(start)} and {literal(end)}, true)"
            )
            in_span = f"coalesce({table.time} between {literal(first)} and {literal(last)}, true)"
        elif listed:
            wanted.append("true")
        key = _hash(table.strict_key or table.key, table.time)
        request = "hash(request_id)" if "request_id" in table.columns else "0"
        first_number = (
            "min(staged.number) over (partition by key, copy)" if crowded else "staged.number"
        )
        self._db.execute(f"""
            create or replace temp table twins as
            with stored as (
                select {key} as key, {request} as request, number,
                    row_number() over (partition by {key} order by number) as copy
                from {self.pool(table, listed)} where {in_span}
            ),
            staged as (
                select {key} as key, {request} as request, part, number,
                    row_number() over (partition by part, {key} order by number) as copy
                from {rows} where {" or ".join(wanted)}
            )
            from (
                select staged.part, staged.number, stored.number as twin,
                    {first_number} as first_number,
                    staged.request = stored.request and stored.number < {self.drafts.first_row}
                        as is_as_stored
                from staged left join stored using (key, copy)
            ) where twin is not null or first_number < number
        """)
        shape, total = next(iter(parts.values())).shape, sum(x.rows for x in parts.values())
        others: dict[Precision, list[File]] = defaultdict(list)
        for file in listed if sql.count(self._db, "twins") < total else ():
            others[file.shape or self._shape_of(table, file)].append(file)
        for other, files in others.items():
            if other != shape:
                pool = f"(select * from {self.pool(table, files)} where {in_span})"
                self._match_loosely(table, rows, shape, pool, other)
        return sql.count(self._db, "twins") > 0

    def _shape_of(self, table: Table, file: File) -> Precision:
        rows = f"(select *, 0 as part from {self.drafts.rows(table, [file])})"
        file.shape = extents(self._db, table, rows)[0].shape
        return file.shape

    def _match_loosely(
        self, table: Table, rows: str, shape: Precision, pool: str, other: Precision
    ) -> None:
        """Add the twins that agree in all that both shapes have, at the coarser of their grains."""
        names = [name for name in table.key if name in shape.filled and name in other.filled]
        if not table.time and ("log" in shape.filled) == ("log" in other.filled):
            return
        time = f"epoch_us({table.time})" if shape.grain and other.grain else "0"
        grain = max(shape.grain or 1, other.grain or 1)
        # Without ids, a few events may well share a minute.
        instants = 3 if grain == MINUTE and not {"logged_id", "request_id"} & {*names} else 1
        # An export may cut a time short, or round it.
        for shift in {0: None, grain // 2 if shape.grain != other.grain else 0: None}:
            tick = f"({time} + {shift}) // {grain}"
            numbered = f"""
                {_hash(names, tick)} as key, {tick} as tick, number,
                row_number() over (partition by {_hash(names, tick)} order by number) as copy
            """
            self._db.execute(f"""
                create or replace temp table loose as
                with staged as materialized (
                    select part, {numbered} from {rows} anti join twins using (number)
                ),
                stored as materialized (
                    select {numbered} from {pool} as pool
                    anti join twins on pool.number = twins.twin
                ),
                pairs as materialized (
                    select staged.part, staged.number, staged.tick, stored.number as twin
                    from staged join stored using (key, copy)
                ),
                found as (
                    select part, count(*) as agreeing, min(tick) as first, max(tick) as last
                    from pairs group by part having count(distinct tick) >= {instants}
                )
                select part, number, twin from pairs join found using (part)
                where {not table.time} or agreeing >= {_AGREEMENT} * least(
                    (select count(*) from staged
                        where staged.part = found.part and staged.tick between first and last),
                    (select count(*) from stored where stored.tick between first and last)
                );
                update twins set twin = loose.twin from loose
                where twins.first_number = loose.number;
                insert into twins select part, number, twin, number, false from loose
            """)
