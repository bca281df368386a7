"""Adding a snapshot of the corpus to a load, as its changes from the one stored before."""

from collections import Counter
from collections.abc import Sequence
from contextlib import closing, suppress

import duckdb
import pyarrow as pa

from memcensus.archive import changes, redaction
from memcensus.archive.forget import replacing, without_text
from memcensus.archive.intake import Intake
from memcensus.archive.manifest import LedgerLine, Manifest
from memcensus.archive.source_files import SourceParts, staged
from memcensus.archive.store import Archive
from memcensus.archive.tables import SNAPSHOTS, TABLES, Table
from memcensus.archive.uncommitted import Drafts
from memcensus.config.source_kinds import Capability, has
from memcensus.core import sql
from memcensus.core.sql import literal
from memcensus.errors import InputError


def _same(columns: list[str], left: str, right: str) -> str:
    return " and ".join(f"{left}.{name} is not distinct from {right}.{name}" for name in columns)


def _queried(archive: Archive, manifest: Manifest, name: str, query: str) -> pa.Table | None:
    """For work that need not be done again. The load itself refuses a damaged file."""
    files = manifest.files(name)
    if files and all((archive.root / each.path).exists() for each in files):
        with suppress(duckdb.Error), closing(sql.connect(None, read_only=False)) as db:
            rows = archive.rows(TABLES[name], files)
            return db.sql(f"from {rows} {query}").to_arrow_table().combine_chunks()
    return None


def latest(archive: Archive, manifest: Manifest, name: str) -> pa.Table | None:
    """A table's rows in the last snapshot."""
    last = f"load_id = max(load_id) over (partition by {', '.join(TABLES[name].key)})"
    return _queried(archive, manifest, name, f"qualify {last} and change <> 'removed'")


def signatures(archive: Archive, manifest: Manifest) -> pa.Table | None:
    key = "xor(try_cast('0x' || content_hash[:16] as ubigint), try_cast(size as ubigint))"
    query = f"select distinct {key} as key, signature where signature is not null"
    return _queried(archive, manifest, "items", f"{query} and key is not null order by key")


class Snapshot:
    def __init__(self, drafts: Drafts, *, titles: bool) -> None:
        self._titles = titles
        self._drafts = drafts
        self._db = drafts.db
        self._manifest = drafts.before
        self.load = drafts.load

    def add(self, sources: list[SourceParts], derived: Sequence[Intake] = ()) -> None:
        """The corpus is all sources' items. `derived` has rows that were worked out from them."""
        parts = [
            part
            for each in sources
            for part in each.parts
            if part.reading.counts.keys() & SNAPSHOTS
        ]
        if not any("items" in part.reading.counts for part in parts):
            return
        digests = [part.reading.digest or "" for part in parts] + [""] * len(derived)
        last = [load for load in self._manifest.loads if load.snapshot][-1:]
        if last and last[0].snapshot_of == digests and not last[0].is_snapshot_lost:
            self.load.snapshot, self.load.snapshot_of = last[0].snapshot, digests
            self.load.ledger += [
                line.model_copy(update={"archived": 0, "held": line.read})
                for line in last[0].ledger
                if line.table in SNAPSHOTS
            ]
            return
        intakes = [part.intake or part.parse() for part in parts] + [*derived]
        for table in SNAPSHOTS.values():
            having = [intake for intake in intakes if table.name in intake.staged]
            if having or self._manifest.files(table.name):
                self._add_changes(table, having)
        if any(intake.written["rejects"] for intake in intakes):
            # These belong to one snapshot, so they disappear once the source's row is fixed.
            table = TABLES["rejects"]
            rows = f"(from {self._staged(table, intakes)} where table_name in {[*SNAPSHOTS]})"
            self._drafts.write(table, without_text(table, rows, self._manifest.forgotten))
        elif all(digests):
            self.load.snapshot_of = digests

    def _write(self, table: Table, query: str) -> None:
        hashed = redaction.hashed(table.name, titles=self._titles)
        self._drafts.write(table, replacing(hashed, f"({query})"))

    def _staged(self, table: Table, intakes: list[Intake]) -> str:
        kinds = ", ".join(literal(each.kind) for each in intakes)
        return f"""(
            select * exclude (number, place), ([{kinds}]::varchar[])[part + 1] as source
            from {staged(intakes, table, self._drafts.scratch)}
        )"""

    def _add_changes(self, table: Table, parts: list[Intake]) -> None:
        keys = list(table.key)
        seen = without_text(table, self._staged(table, parts), self._manifest.forgotten)
        self._db.execute(f"create or replace temp view seen as {seen}")
        read = self._by_part("seen")
        if table.name in ("items", "text_marks") and len({part.kind for part in parts}) > 1:
            self._join_shared_items(table, seen, parts)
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
            self._to_ledger(
                part,
                table.name,
                archived=(new := rows[index] - same[index]),
                held=read[index] - new,
            )
        self.load.snapshot[table.name] = rows.total()

    def _join_shared_items(self, table: Table, seen: str, parts: list[Intake]) -> None:
        """A ledger and the store beside it describe the same items. The store has today's state,
        and the ledger adds what that lacks, such as deletions."""
        ledgers = [at for at, x in enumerate(parts) if has(x.kind, Capability.SHARES_ITEMS)]
        if len(ledgers) == 1:
            rest = (x for x in table.columns if x not in table.key)
            merged = ", ".join(
                f"coalesce(store.{x}, ledger.{x}) as {x}" for x in (*rest, "source", "part")
            )
            self._db.execute(f"""
                create or replace temp view seen as
                select {", ".join(table.key)}, {merged}
                from (from ({seen}) where part <> {ledgers[0]}) as store
                full join (from ({seen}) where part = {ledgers[0]}) as ledger
                    using ({", ".join(table.key)})
            """)

    def _by_part(self, rows: str) -> Counter[int]:
        counts = self._db.execute(f"select part, count(*) from {rows} group by part")
        return Counter(dict(counts.fetchall()))

    def _differences(self, table: Table) -> str:
        """A query for the rows of `seen` that are new or changed, and the keys that are gone."""
        keys, held = list(table.key), self._drafts.rows(table, self._manifest.files(table.name))
        listed = ", ".join(keys)
        digest = f"{changes.digest(table, titles=self._titles)} as digest"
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
                {changes.label("seen.digest", "previous.digest")} as change,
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
            )
        )
