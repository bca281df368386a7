"""Turning staged rows into a load: drop those already archived, then commit atomically."""

import uuid
from collections import Counter
from datetime import datetime
from pathlib import Path

from memcensus.archive.forget import without_text
from memcensus.archive.intake import Intake
from memcensus.archive.manifest import File, LedgerLine, Load, Manifest
from memcensus.archive.store import PARQUET, Archive, relation
from memcensus.archive.tables import TABLES, Table
from memcensus.core import clock, files, sql
from memcensus.core.sql import Connection, literal, read_parquet
from memcensus.errors import InputError


def _keyed(table: Table, rows: str) -> str:
    keys = ", ".join(f"{key} as key_{index}" for index, key in enumerate(table.key))
    return f"(select *, {keys} from {rows})"


def _keys(table: Table) -> list[str]:
    return [f"key_{index}" for index in range(len(table.key))]


def _same(columns: list[str], left: str, right: str) -> str:
    return " and ".join(f"{left}.{name} is not distinct from {right}.{name}" for name in columns)


class LoadBuilder:
    """Build one load on top of a manifest. The caller holds the home's lock."""

    def __init__(
        self, archive: Archive, manifest: Manifest, db: Connection, scratch: Path, as_of: datetime
    ) -> None:
        self._archive = archive
        self._manifest = manifest
        self._db = db
        self._scratch = scratch
        self._drafts: dict[str, Path] = {}
        self._cursors = dict(manifest.cursors)
        load_id = manifest.loads[-1].load_id + 1 if manifest.loads else 1
        self.load = Load(load_id=load_id, extracted_at=clock.now(), as_of=as_of)

    @property
    def manifest(self) -> Manifest:
        """The manifest as it would be with this load."""
        loads = [*self._manifest.loads, self.load]
        return self._manifest.model_copy(update={"loads": loads, "cursors": self._cursors})

    def add_logs(self, intake: Intake) -> None:
        self.load.observations += intake.observations
        if intake.cursor:
            self._cursors[intake.kind] = intake.cursor
        new_serves = None
        for name, path in intake.staged.items():
            table = TABLES[name]
            if table.is_snapshot or name == "rejects":
                continue
            file, held = self._append(table, read_parquet([path]), intake.kind)
            self._to_ledger(intake, name, archived=file.rows if file else 0, held=held)
            if name == "serves":
                new_serves = file
        if new_serves:
            self._add_requests_of(new_serves, intake)
        self._add_rejects(intake, of_snapshot=False)

    def add_snapshot(self, intakes: list[Intake]) -> None:
        """Store how the corpus differs from the last snapshot. The corpus is all sources' items."""
        if not any("items" in intake.staged for intake in intakes):
            return
        for table in TABLES.values():
            parts = [intake for intake in intakes if table.name in intake.staged]
            if table.is_snapshot and (parts or self._manifest.files(table.name)):
                self._add_changes(table, parts)
        for intake in intakes:
            self._add_rejects(intake, of_snapshot=True)

    def commit(self, manifest: Manifest) -> None:
        if not self._archive.manifest_path.exists():
            # Saved first, so that Parquet files with no manifest mean damage, never a crash.
            self._archive.save(self._manifest)
        for path, draft in self._drafts.items():
            files.move_into_place(draft, self._archive.root / path)
        self._archive.save(manifest)

    def _held(self, table: Table, span: tuple[datetime, datetime] | None = None) -> str:
        listed = self.manifest.files(table.name)
        if span:
            listed = [
                file
                for file in listed
                if file.first_at and file.last_at
                if file.first_at <= span[1] and file.last_at >= span[0]
            ]
        return self._archive.rows(table, listed, self._drafts)

    def _append(self, table: Table, staged: str, source: str) -> tuple[File | None, int]:
        """Write the staged rows that the archive lacks; also count those it has.

        Identical rows in one read are separate events, so the nth copy of a row is new only
        when the archive holds fewer than n. Overlapping reads then count nothing twice.
        """
        own = f"source = {literal(source)}"
        overlaps = "true"
        held = f"(select * from {self._held(table)} where {own})"
        if table.time:
            first, last = self._span(table, staged)
            if first is None or last is None:
                return None, 0
            held = (
                f"(select * from {self._held(table, (first, last))} where {own} "
                f"and {table.time} between {literal(first)} and {literal(last)})"
            )
            # Rows outside the archived time range must be new. Skipping them avoids a large sort.
            first, last = self._span(table, held)
            overlaps = "false"
            if first and last:
                overlaps = f"{table.time} between {literal(first)} and {literal(last)}"

        keys = ", ".join(_keys(table))
        order = "order by log_order" if "log_order" in table.columns else "order by 1"
        is_held = "had.copies is not null or copy > 1" if table.is_unique else "copy <= had.copies"
        self._db.execute(f"""
            create or replace temp table matched as
            with candidates as (
                select *, row_number() over (partition by {keys} {order}) as copy
                from {_keyed(table, staged)} where {overlaps}
            ),
            had as (
                select {keys}, count(*) as copies
                from {_keyed(table, held)} as old
                semi join candidates on {_same(_keys(table), "old", "candidates")}
                group by all
            )
            select candidates.*, coalesce({is_held}, false) as is_held
            from candidates left join had on {_same(_keys(table), "candidates", "had")}
        """)
        columns = ", ".join(table.columns)
        in_order = f"order by {table.time}" if table.time else ""
        new = f"select {columns} from {staged} where not ({overlaps})"
        # DuckDB buffers a union in memory to keep its order, so use one only when needed.
        if sql.count(self._db, "matched where not is_held"):
            new = f"(select {columns} from matched where not is_held {in_order}) union all {new}"
        new = f"select *, {literal(source)} as source from ({new})"
        return self._write(table, new), sql.count(self._db, "matched where is_held")

    def _add_requests_of(self, serves: File, intake: Intake) -> None:
        """Derive requests from the serves, where the source gave no row for them."""
        table = TABLES["requests"]
        given = relation(table, [intake.staged["requests"]] if "requests" in intake.staged else [])
        self._db.execute(f"""
            create or replace temp table implied as
            select request_id, min(served_at) as requested_at, surface, min(agent) as agent,
                min(scope) as scope, min(id_origin) as id_origin, null::boolean as is_probe
            from {read_parquet([self._drafts[serves.path]])} anti join {given}
                using (surface, request_id)
            group by surface, request_id order by requested_at
        """)
        if read := sql.count(self._db, "implied"):
            file, held = self._append(table, "implied", intake.kind)
            line = LedgerLine(source=intake.kind, table="requests", read=read, held=held)
            line.archived = file.rows if file else 0
            self.load.ledger.append(line)

    def _add_rejects(self, intake: Intake, *, of_snapshot: bool) -> None:
        if "rejects" not in intake.staged:
            return
        names = ", ".join(literal(t.name) for t in TABLES.values() if t.is_snapshot == of_snapshot)
        staged = read_parquet([intake.staged["rejects"]])
        rows = f"(select * from {staged} where table_name in ({names}))"
        if of_snapshot:
            # These belong to one snapshot, so they disappear once the source's row is fixed.
            self._write(
                TABLES["rejects"], f"select *, {literal(intake.kind)} as source from {rows}"
            )
        else:
            self._append(TABLES["rejects"], rows, intake.kind)

    def _add_changes(self, table: Table, parts: list[Intake]) -> None:
        columns = ", ".join(table.columns)
        keys = list(table.key)
        readings = [f"select {columns}, source, 0 as part from {relation(table, [])}"] + [
            f"select *, {literal(part.kind)}, {index} "
            f"from {read_parquet([part.staged[table.name]])}"
            for index, part in enumerate(parts)
        ]
        seen = without_text(table, f"({' union all '.join(readings)})", self._manifest.forgotten)
        self._db.execute(f"create or replace temp view seen as {seen}")
        twice = f"select {', '.join(keys)} from seen group by all having count(*) > 1 limit 1"
        if repeated := self._db.execute(twice).fetchone():
            names = " and ".join(part.label for part in parts)
            raise InputError(f"{names}: {', '.join(keys)} {repeated[0]!r} occurs more than once")

        rows = self._by_part("seen")
        if self._manifest.files(table.name):
            self._write(table, self._differences(table))
            same = self._by_part("compared where change is null")
        else:
            self._write(table, "select *, 'added' as change from seen")
            same = Counter()
        for index, part in enumerate(parts):
            self._to_ledger(part, table.name, archived=rows[index] - same[index], held=same[index])
        self.load.snapshot[table.name] = rows.total()

    def _by_part(self, rows: str) -> Counter[int]:
        counts = self._db.execute(f"select part, count(*) from {rows} group by part")
        return Counter(dict(counts.fetchall()))

    def _differences(self, table: Table) -> str:
        """A query for the rows of `seen` that are new or changed, and the keys that are gone."""
        keys, held = list(table.key), self._held(table)
        listed = ", ".join(keys)
        # Rows are compared by a 64-bit digest, so that the join holds keys and not whole rows.
        digest = f"hash({', '.join(table.columns)}) as digest"
        self._db.execute(f"""
            create or replace temp table compared as
            with previous as (
                select {listed}, source, {digest} from {held} as held
                anti join (
                    select {listed}, max(load_id) as load_id from {held}
                    where load_id > (select min(load_id) from {held})
                    group by all
                ) as later on {_same(keys, "held", "later")} and held.load_id < later.load_id
                where change <> 'removed'
            )
            select seen.part, previous.source as last_source,
                case
                    when previous.digest is null then 'added'
                    when seen.digest is null then 'removed'
                    when seen.digest <> previous.digest then 'changed'
                end as change,
                {", ".join(f"coalesce(seen.{key}, previous.{key}) as {key}" for key in keys)}
            from (select {listed}, part, {digest} from seen) as seen
            full join previous on {_same(keys, "seen", "previous")};
            create or replace temp table differing as from compared where change is not null
        """)
        return f"""
            select seen.*, differing.change
            from seen join differing on {_same(keys, "seen", "differing")}
            union all by name
            select {listed}, last_source as source, change from differing where change = 'removed'
        """

    def _to_ledger(self, intake: Intake, table: str, *, archived: int, held: int) -> None:
        self.load.ledger.append(
            LedgerLine(
                source=intake.kind,
                table=table,
                read=intake.read[table],
                archived=archived,
                held=held,
                rejected=intake.rejected[table],
                deferred=intake.deferred[table],
                guessed_encoding=intake.guessed_encoding,
                **intake.continuity.get(table, {}),
            )
        )

    def _span(self, table: Table, rows: str) -> tuple[datetime | None, datetime | None]:
        if table.time is None:
            return None, None
        query = f"select min({table.time}), max({table.time}) from {rows}"
        first, last = self._db.execute(query).fetchall()[0]
        return first, last

    def _write(self, table: Table, query: str) -> File | None:
        name = f"{self.load.load_id:06d}-{uuid.uuid4().hex[:8]}.parquet"
        draft = self._scratch / name
        columns = ", ".join(f"{col}::{kind} as {col}" for col, kind in table.stored_columns.items())
        rows = self._db.execute(f"""
            copy (select {columns} from (select *, {self.load.load_id} as load_id from ({query})))
            to {literal(draft)} ({PARQUET})
        """).fetchall()[0][0]
        if not rows:
            return None
        first_at, last_at = self._span(table, read_parquet([draft]))
        file = File(
            table=table.name,
            path=f"{table.name}/{name}",
            rows=rows,
            sha256=files.sha256(draft),
            first_at=first_at,
            last_at=last_at,
            has_nfc_ids=True,
        )
        self._drafts[file.path] = draft
        self.load.files.append(file)
        return file
