"""Adding the sources' logs to a load, and recording which rows each file held."""

from collections import Counter, defaultdict
from datetime import timedelta

from memcensus.archive import active_rows, gap_detection, ranges, requests, resumed, rounding
from memcensus.archive.forget import without_text
from memcensus.archive.intake import Intake
from memcensus.archive.manifest import LedgerLine, Reading, Span
from memcensus.archive.matching import Matched, Matcher
from memcensus.archive.ranges import Ranges
from memcensus.archive.source_files import Part, SourceParts, ready_files, staged
from memcensus.archive.tables import SNAPSHOTS, SURFACE_LOGS, TABLES
from memcensus.archive.uncommitted import Drafts
from memcensus.core import sql
from memcensus.core.sql import literal

# Serves and requests are matched together, and sessions give a span of their own.
_OTHER_LOGS = [x for x in TABLES if TABLES[x].time and x not in (*SURFACE_LOGS, "sessions")]


class _Batch:
    """The parsed files of one kind of source, matched together so that many cost little more."""

    def __init__(self, matcher: Matcher, intakes: list[Intake], readings: list[Reading]) -> None:
        self._matcher = matcher
        self._drafts = matcher.drafts
        self._db = matcher.drafts.db
        self.intakes = intakes
        self.readings = readings
        # By part: the rows stored of each table, and the requests that it gave no row for.
        self.new: list[Counter[str]] = [Counter() for _ in intakes]
        self.implied: Counter[int] = Counter()
        self._is_rounded = False

    def _rows(self, name: str) -> str:
        rows = staged(self.intakes, TABLES[name], self._drafts.scratch)
        return rounding.as_archived(TABLES[name], rows) if self._is_rounded else rows

    def _has(self, *names: str) -> bool:
        return any(each.written[name] for each in self.intakes for name in names)

    def _add(self, name: str, rows: str) -> Matched:
        ready = ready_files(self.intakes, TABLES[name], self._drafts.load.load_id)
        found = self._matcher.add(TABLES[name], rows, ready)
        for at, held in found.rows.items():
            self.readings[at].rows = ranges.union(self.readings[at].rows, held)
            self.new[at][name] = found.new[at]
        return found

    def add_events(self) -> None:
        if any(each.may_round_times for each in self.intakes):
            self._is_rounded = rounding.find(self._matcher, self._rows("searches"))
        if self._has(*SURFACE_LOGS):
            self._add_requests()
        for name in filter(self._has, _OTHER_LOGS):
            for at, extent in self._add(name, self._rows(name)).extents.items():
                reading = self.readings[at]
                if TABLES[name].is_of_calls and "request_id" not in extent.shape.filled:
                    reading.lacks_request_ids = True
                if extent.first_at and extent.last_at:
                    reading.spans[name] = Span(first_at=extent.first_at, last_at=extent.last_at)
        if self._has("sessions"):
            sessions = self._rows("sessions")
            self._add("sessions", sessions)
            self._add_spans(f"""(
                select part, 'sessions' as surface, seen_at as requested_at, seen_at as ended_at,
                    'logged' as id_origin
                from {sessions}
            )""")

    def _add_requests(self) -> None:
        serves = self._rows("serves")
        has_held = self._add("serves", serves).has_held
        requests.stage(self._matcher, serves, self._rows("requests"), has_held=has_held)
        if sql.count(self._db, "calls where slots = 0"):
            empty = "select *, first_number as number from calls where slots = 0 order by number"
            self._db.execute(f"create or replace temp table empty_calls as {empty}")
            self._add("requests", "empty_calls")
        wanted = "from calls where is_wanted"
        query = f"select *, {literal(self._matcher.kind)} as source {wanted} order by first_number"
        if self._matcher.stores and (
            file := self._drafts.write(TABLES["requests"], query, is_log=True)
        ):
            file.source, file.follows_serves = self._matcher.kind, True
            minute = "hash(surface, request_id, date_trunc('minute', requested_at))"
            marks = f"count(*) filter (where is_probe) > 0 or count(*) > count(distinct {minute})"
            ((file.has_marks,),) = self._db.execute(f"select {marks} {wanted}").fetchall()
            for at, rows in self._db.execute(
                f"select part, count(*) {wanted} group by 1"
            ).fetchall():
                self.new[at]["requests"] += rows
        self._add_spans("calls")
        implied = self._db.execute("select part, count(*) from calls where is_implied group by 1")
        self.implied.update(dict(implied.fetchall()))

    def _add_spans(self, calls: str) -> None:
        # A row dated far in the future says nothing of how far its log reaches.
        load = self._drafts.load
        horizon = literal(max(load.as_of, load.extracted_at) + timedelta(days=1))
        found = self._db.execute(f"""
            with timed as (
                select *, requested_at
                    - lag(requested_at) over (partition by part, surface order by requested_at)
                    as pause
                from {calls} where requested_at <= {horizon}
            ),
            days as (
                select part, surface, (requested_at - pause)::date as day, max(pause) as pause,
                    min(requested_at) as first_at, max(ended_at) as last_at,
                    bool_or(id_origin is distinct from 'logged') as lacks_ids
                from timed group by part, surface, day
            )
            select part, surface, min(first_at), max(last_at), bool_or(lacks_ids),
                list((day, pause)) filter (where day is not null)
            from days group by all
        """)
        for at, surface, first_at, last_at, lacks_ids, pauses in found.fetchall():
            span = resumed.span_of(first_at, last_at, dict(pauses or ()))
            self.readings[at].spans[surface] = span
            self.readings[at].lacks_request_ids |= lacks_ids

    def add_rejects(self, earlier: list[Reading]) -> dict[int, Ranges]:
        """Store each reject once for its log, whatever the file is called. Gives their rows."""
        if not self._has("rejects"):
            return {}
        known = active_rows.fullest(each for each in earlier if each.log is not None)
        for intake, reading in zip(self.intakes, self.readings, strict=True):
            if intake.written["rejects"]:
                same = (each.log for each in known if gap_detection.is_same_log(reading, each))
                reading.log = next(same, reading.number)
                known.append(reading)
        rows = without_text(TABLES["rejects"], self._rows("rejects"), self._drafts.before.forgotten)
        logs = [each.log or 0 for each in self.readings]
        self._db.execute(f"""
            create or replace temp table log_rejects as
            select * replace (min(number) as number, ({logs}::bigint[])[min(part) + 1] as log)
            from ({rows}) where table_name not in {[*SNAPSHOTS]}
            group by all order by min(number)
        """)
        return (
            self._add("rejects", "log_rejects").rows if sql.count(self._db, "log_rejects") else {}
        )


def _unchanged(read: int, rejected: int) -> dict[str, int]:
    return {"read": read, "held": read - rejected, "rejected": rejected}


class Logs:
    def __init__(self, drafts: Drafts, sources: list[SourceParts]) -> None:
        self._drafts = drafts
        self._load = drafts.load
        self._sources = sources
        self._earlier = drafts.before.readings()
        self._parsed = [part for each in sources for part in each.parts if part.intake]
        # The batch that each parsed file is in, by the number of its reading.
        self._places: dict[int, tuple[_Batch, int]] = {}

    def add(self) -> None:
        self._number_readings()
        counting = active_rows.counted(self._drafts.before, with_retracted=True)
        passed_over = self._replace_earlier(counting)
        groups: dict[tuple[str, int | None], list[tuple[Intake, Reading]]] = defaultdict(list)
        for part in self._parsed:
            assert part.intake
            # A file's new rows are other events than its earlier ones, even if they are equal.
            after = part.follows.number if part.follows and not part.intake.may_repeat else None
            groups[part.intake.kind, after].append((part.intake, part.reading))
        for (kind, after), pairs in groups.items():
            own = [] if after is None else self._earlier[after].rows
            matcher = Matcher(self._drafts, kind, ranges.union(passed_over, own), stores=True)
            batch = _Batch(matcher, [x for x, _ in pairs], [x for _, x in pairs])
            self._places |= {each.number: (batch, at) for at, each in enumerate(batch.readings)}
            batch.add_events()
        for part in self._parsed:
            if part.follows:
                resumed.inherit(part.reading, part.follows)
        gap_detection.check_kinds(self._drafts, self._sources, counting)
        self._load.gaps += gap_detection.shared_rows(self._drafts, self._sources)
        for batch in dict.fromkeys(batch for batch, _ in self._places.values()):
            self._resume(batch)
            for at, rows in batch.add_rejects(self._earlier).items():
                intake, reading = batch.intakes[at], batch.readings[at]
                self._load.gaps += gap_detection.rejected_rows(self._drafts, intake, reading, rows)
        self._load.expired_rows += sum(x.intake.expired.total() for x in self._parsed if x.intake)
        self._load.restored = gap_detection.restored(self._drafts)
        for each in self._sources:
            self._to_ledger(each)
            earlier = {x.name: x for x in self._last_readings(each)}
            for part in (x for x in each.parts if x.intake and x.reading.name in earlier):
                part.reading.follow(earlier[part.reading.name])

    def _last_readings(self, each: SourceParts) -> list[Reading]:
        own = [x for load in self._drafts.before.loads for x in load.sources]
        last = [x for x in own if x.id == each.source.id][-1:]
        return active_rows.readings_of(last, self._earlier)

    def _number_readings(self) -> None:
        for part in self._parsed:
            part.reading.number = len(self._earlier) + len(self._load.readings)
            self._load.readings.append(part.reading)
        seen = (
            x for each in self._sources for part in each.parts for x in part.reading.observations
        )
        self._load.observations += dict.fromkeys(seen)
        for each in self._sources:
            numbers = (part.reading.number for part in each.parts)
            each.source.readings = ranges.union([(x, x + 1) for x in numbers])
            for old in self._last_readings(each):
                if not ranges.overlap([(old.number, old.number + 1)], each.source.readings):
                    old.resume = None
            self._load.sources.append(each.source)

    def _replace_earlier(self, counting: Ranges) -> Ranges:
        """Find the rows that earlier settings gave. Gives all that a new reading must not match."""
        uncounted = ranges.minus([(0, self._drafts.first_row)], counting)
        for source_id in dict.fromkeys(x for part in self._parsed for x in part.as_before):
            parts = [part for part in self._parsed if source_id in part.as_before]
            intakes = [part.as_before[source_id] for part in parts]
            readings = [Reading(name=part.reading.name, number=-1) for part in parts]
            old = (
                x for load in self._drafts.before.loads for x in load.sources if x.id == source_id
            )
            own = ranges.common(
                active_rows.rows_of(active_rows.readings_of(old, self._earlier)), counting
            )
            others = ranges.minus([(0, self._drafts.first_row)], own)
            matcher = Matcher(self._drafts, intakes[0].kind, others, stores=False)
            batch = _Batch(matcher, intakes, readings)
            batch.add_events()
            batch.add_rejects(self._earlier)
            for part, reading in zip(parts, readings, strict=True):
                if reading.rows:
                    part.reading.replaces[source_id] = reading.rows
        present = {each.source.id for each in self._sources}
        before = (
            rows for x in self._earlier for id_, rows in x.replaces.items() if id_ not in present
        )
        now = (rows for part in self._parsed for rows in part.reading.replaces.values())
        return ranges.union(ranges.common(ranges.union(*before), uncounted), *now)

    def _resume(self, batch: _Batch) -> None:
        """A reading that skipped rows by its cursor holds what the reading before it did."""
        for intake, reading in zip(batch.intakes, batch.readings, strict=True):
            if not any(each.get("skipped") for each in intake.continuity.values()):
                continue
            sources = [x for load in self._drafts.before.active for x in load.sources]
            own = [x for x in sources if x.kind == intake.kind]
            # In format 1 a reading's rows are those of the whole load.
            readings = active_rows.readings_of([x for x in own[-1:] if x.id], self._earlier)
            if readings:
                resumed.inherit(reading, readings[-1])

    def _to_ledger(self, each: SourceParts) -> None:
        lines: dict[tuple[str, str | None], LedgerLine] = {}
        for part in each.parts:
            for table, counts in self._counts(part).items():
                key = table, part.reading.guessed_encoding
                empty = LedgerLine(source=each.source.kind, table=table, guessed_encoding=key[1])
                line = lines.setdefault(key, empty)
                for name, value in counts.items():
                    known = getattr(line, name)
                    setattr(line, name, known + value if known else value)
        self._load.ledger += lines.values()

    def _counts(self, part: Part) -> dict[str, dict[str, int]]:
        intake, reading = part.intake, part.reading
        if not intake:
            return {
                table: _unchanged(read, rejected)
                for table, (read, rejected) in reading.counts.items()
                if table not in SNAPSHOTS
            }
        batch, at = self._places[reading.number]
        counts = {}
        for table in dict.fromkeys([*intake.staged, *["requests"] * bool(batch.implied[at])]):
            implied = batch.implied[at] if table == "requests" else 0
            if table != "rejects":
                finished = intake.read[table] + implied - intake.deferred[table]
                reading.counts[table] = finished, intake.rejected[table]
            if table not in (*SNAPSHOTS, "rejects"):
                known = intake.written[table] + intake.expired[table] + implied
                counts[table] = {
                    "read": intake.read[table] + implied,
                    "archived": batch.new[at][table],
                    "held": known - batch.new[at][table],
                    "rejected": intake.rejected[table],
                    "deferred": intake.deferred[table],
                    **intake.continuity.get(table, {}),
                }
        for table, (read, rejected) in part.follows.counts.items() if part.follows else ():
            now = reading.counts.get(table, (0, 0))
            reading.counts[table] = now[0] + read, now[1] + rejected
            for name, count in _unchanged(read, rejected).items():
                line = counts.setdefault(table, {})
                line[name] = line.get(name, 0) + count
        return counts
