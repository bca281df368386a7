"""What a new load's rows show of rows that are missing, or that may count twice."""

from collections.abc import Iterator
from datetime import datetime, timedelta
from itertools import permutations

from memcensus.archive import active_rows, ranges
from memcensus.archive.intake import Intake
from memcensus.archive.manifest import Gap, Reading
from memcensus.archive.matching import runs
from memcensus.archive.ranges import Ranges
from memcensus.archive.source_files import SourceParts
from memcensus.archive.tables import SURFACES, TABLES
from memcensus.archive.uncommitted import Drafts
from memcensus.core import sql
from memcensus.core.sql import literal
from memcensus.errors import InputError


def subjects(reading: Reading) -> list[str]:
    """The logs that it is a reading of."""
    seen = [str(x.subject) for x in reading.observations if x.evidence == "events"]
    return [*dict.fromkeys(seen), *["searches"] * ("searches" in reading.counts | reading.spans)]


def hull(readings: list[Reading]) -> tuple[datetime, datetime] | None:
    spans = [span for each in readings for span in each.spans.values()]
    return (min(x.first_at for x in spans), max(x.last_at for x in spans)) if spans else None


def is_same_log(new: Reading, old: Reading) -> bool:
    if not old.spans:
        return new.name == old.name or bool(new.digest and new.digest == old.digest)
    # The old rows may be in a file that was lost.
    begins_alike = any(
        x.first_at == old.spans[y].first_at for y, x in new.spans.items() if y in old.spans
    )
    return ranges.overlap(new.rows, old.rows) or (begins_alike and new.name == old.name)


def rejected_rows(drafts: Drafts, intake: Intake, reading: Reading, rejects: Ranges) -> list[Gap]:
    """A row that was rejected for the first time lies in the part of its file that is new."""
    if not (new := ranges.common(rejects, [(drafts.first_row, drafts.next_row)])):
        return []
    table = TABLES["rejects"]
    listed = [x for x in drafts.load.files if x.table == table.name]
    lost = drafts.db.execute(f"""
        select distinct table_name from {drafts.rows(table, listed)}
        where number in ({ranges.as_sql(new)}) and not is_row_kept and reason not like '%not data'
    """).fetchall()
    first_at = last_at = None
    if span := hull([reading]):
        pause = max(each.pause for each in reading.spans.values())
        earlier = active_rows.fullest(drafts.before.readings())
        known = hull([x for x in earlier if ranges.overlap(x.rows, reading.rows)])
        first_at = known[1] if known and known[0] <= span[0] else span[0] - pause
        last_at = max(span[1] + pause, first_at)
    reason = f"{reading.name} has rows that could not be read."
    return [
        Gap(
            cause="rejected",
            reason=reason,
            source=intake.kind,
            subject=subject,
            first_at=first_at,
            last_at=last_at or drafts.load.as_of,
            rows=new,
        )
        for subject in subjects(reading)
        if any(subject in TABLES[name].subjects for (name,) in lost if name in TABLES)
    ]


def _sharing(
    now: list[Reading], before: list[Reading], first_row: int
) -> Iterator[tuple[Reading, Reading]]:
    """Pairs whose common rows may be two events each. A log's later version is no such pair."""
    owner, end = None, 0
    for start, stop, at in sorted((*run, at) for at, x in enumerate(now) for run in x.rows):
        if owner is not None and start < end and owner != at:
            yield now[owner], now[at]
        if stop > end:
            owner, end = at, stop
    for new in (x for x in now if x.rows and x.rows[0][0] < first_row < x.rows[-1][1]):
        for old in (x for x in before if x.name != new.name):
            shared = ranges.size(ranges.common(new.rows, old.rows))
            if shared and (ours := hull([new])) and (theirs := hull([old])):
                # Another export of the same log would hold all of its rows from their common time.
                common = min(ours[1], theirs[1]) - max(ours[0], theirs[0])
                if shared * (theirs[1] - theirs[0]) < ranges.size(old.rows) * common / 4:
                    yield old, new


def shared_rows(drafts: Drafts, sources: list[SourceParts]) -> list[Gap]:
    """Equal rows of two files count once. With no request id, nothing proves that one is a copy."""
    now = [x.reading for each in sources for x in each.parts if x.reading.lacks_request_ids]
    last = [x for load in drafts.before.active[-1:] for x in load.sources if x.id]
    before = active_rows.readings_of(last, drafts.before.readings())
    gaps: dict[tuple[str, str], Gap] = {}
    for one, other in _sharing(now, before, drafts.first_row):
        for subject in set(subjects(other)) & one.spans.keys() & other.spans.keys():
            spans = one.spans[subject], other.spans[subject]
            first_at, last_at = max(x.first_at for x in spans), min(x.last_at for x in spans)
            kind = next((x.source for x in other.observations), None)
            reason = (
                f"{one.name} and {other.name} hold equal rows with no request id. They count once, "
                "but may be two requests. Log a request id."
            )
            gap = Gap(
                cause="shared",
                reason=reason,
                source=kind,
                subject=subject,
                first_at=first_at,
                last_at=last_at,
            )
            known = gaps.setdefault((kind or "", subject), gap)
            known.first_at = min(first_at, known.first_at or first_at)
            known.last_at = max(last_at, known.last_at or last_at)
    return list(gaps.values())


def restored(drafts: Drafts) -> dict[str, Ranges]:
    """The new rows that stand in for those of each lost file: of its source, and of its time."""
    found, every = {}, [*drafts.before.readings(), *drafts.load.readings]
    earlier = [source for load in drafts.before.loads for source in load.sources]
    for lost in drafts.before.lost_files():
        table = TABLES[lost.table]
        listed = [x for x in drafts.load.files if x.table == lost.table and x.numbers]
        if not listed or not lost.numbers or lost.follows_serves:
            continue
        read = ((x, each) for x in earlier for each in active_rows.readings_of([x], every))
        had = [source for source, each in read if ranges.overlap(lost.numbers, each.rows)]
        places = {source.place for source in drafts.load.sources}
        moved = {source.kind for source in had if source.place not in places}
        same = {source.place for source in had}
        heirs = [x for x in drafts.load.sources if x.place in same or x.kind in moved]
        query = f"select 0, number from {drafts.rows(table, listed)}"
        if lost.first_at and lost.last_at:
            # Either export may have cut its times short.
            grain = max((x.shape and x.shape.grain) or 1 for x in (lost, *listed))
            ends = (
                f"epoch_us({literal(x)}::timestamp) // {grain}"
                for x in (lost.first_at, lost.last_at)
            )
            query += f" where epoch_us({table.time}) // {grain} between {' and '.join(ends)}"
        rows = ranges.union([(start, end) for _, start, end in runs(drafts.db, query)])
        if rows := ranges.common(rows, active_rows.rows_of(active_rows.readings_of(heirs, every))):
            found[lost.path] = rows
    return found


def check_kinds(drafts: Drafts, sources: list[SourceParts], counting: Ranges) -> None:
    """Refuse one log that two kinds of source read. One that an earlier kind read is replaced."""
    declared = (seen for load in (*drafts.before.loads, drafts.load) for seen in load.observations)
    logs = (x for x in declared if x.subject in SURFACES and x.evidence == "events")
    kinds = {x.source for x in logs if not x.is_copy}
    seen = active_rows.rows_of(part.reading for each in sources for part in each.parts)
    for kind, other in permutations(sorted(kinds), 2):
        own = [each for each in sources if each.source.kind == kind]
        parsed = [part.reading for each in own for part in each.parts if part.intake]
        replaced = (rows for x in drafts.load.readings for rows in x.replaces.values())
        theirs = ranges.union(seen, ranges.minus(counting, ranges.union(*replaced)))
        same = _coinciding(drafts, kind, parsed, other, theirs)
        calls = ranges.minus(_same_calls(drafts, kind, parsed, other, theirs), seen)
        if not same and not calls:
            continue
        if ranges.overlap(same, seen):
            labels = [
                next(x.source.label for x in sources if x.source.kind == k) for k in (kind, other)
            ]
            raise InputError(
                f"{labels[0]} ({kind}) and {labels[1]} ({other}) hold the same log: "
                f"{ranges.size(same):,} rows have the same item and time, and would count twice; "
                "give it as one source"
            )
        next(x for x in parsed if x.rows).replaces[other] = ranges.union(same, calls)


def _same_calls(
    drafts: Drafts, kind: str, parsed: list[Reading], other: str, theirs: Ranges
) -> Ranges:
    """The other kind's searches and empty requests that have the id and the time of one of ours."""
    found, span = [], hull(parsed)
    for table in (TABLES["requests"], TABLES["searches"]) if span else ():
        listed = [x for x in drafts.files(table, span) if not x.follows_serves]
        if all(any(x.source in (None, name) for x in listed) for name in (kind, other)):
            rows = f"(select *, {table.time} as called_at from {drafts.rows(table, listed)})"
            pairs = f"""
                select 0, old.number from {rows} as old semi join {rows} as new
                    on old.request_id = new.request_id and new.source = {literal(kind)}
                    and abs(epoch_us(old.called_at) - epoch_us(new.called_at)) < 1000
                where old.source = {literal(other)}
            """
            found += [(start, end) for _, start, end in runs(drafts.db, pairs)]
    return ranges.common(ranges.union(found), theirs)


def _coinciding(
    drafts: Drafts, kind: str, parsed: list[Reading], other: str, theirs: Ranges
) -> Ranges:
    table = TABLES["serves"]
    if not (span := hull(parsed)):
        return []
    span = span[0] - timedelta(seconds=1), span[1] + timedelta(seconds=1)
    listed = drafts.files(table, span)
    sides = []
    for name, numbers in ((kind, active_rows.rows_of(parsed)), (other, theirs)):
        own = [x for x in listed if x.source in (None, name)]
        if not own:
            return []
        unwanted = ranges.minus(ranges.union(*(x.numbers for x in own)), numbers)
        sides.append(f"""(
            select number, surface, item_id, date_trunc('second', served_at) as at_second
            from {drafts.rows(table, own)}
            where source = {literal(name)} and number not in ({ranges.as_sql(unwanted)})
                and served_at between {literal(span[0])} and {literal(span[1])}
        )""")
    drafts.db.execute(f"""
        create or replace temp table coinciding as
        with theirs as materialized {sides[1]},
        ours as materialized (
            from {sides[0]}
            where at_second between (select min(at_second) from theirs)
                and (select max(at_second) from theirs)
        ),
        both_have as materialized (from theirs semi join ours using (item_id, at_second))
        select number from both_have
        where (select count(*) from both_have)
                > least((select count(*) from ours), (select count(*) from theirs)) / 2
            -- A brief and a search may well share an item and a second.
            and ((select count(distinct at_second) from both_have) > 2
                or surface in (select surface from ours))
    """)
    if not sql.count(drafts.db, "coinciding"):
        return []
    return ranges.union([(a, b) for _, a, b in runs(drafts.db, "select 0, number from coinciding")])
