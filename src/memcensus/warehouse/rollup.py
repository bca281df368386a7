"""The totals of old serves, carried from one published run to the next.

They are a cache. Unless the file is whole, and was made by this project from rows that this run
also counts, it is passed over and dbt totals the whole log.
"""

import hashlib
import io
from contextlib import closing
from datetime import datetime
from pathlib import Path
from typing import NamedTuple

import pyarrow as pa
import pyarrow.parquet as pq

from memcensus import __version__
from memcensus.archive import active_rows, ranges
from memcensus.archive.manifest import Manifest
from memcensus.archive.tables import parse_columns
from memcensus.config import Config
from memcensus.core import files, sql
from memcensus.core.sql import Connection
from memcensus.plan import Plan
from memcensus.project import folders
from memcensus.storage.home import Home

_FILE = "serve-rollup"
_COLUMNS = parse_columns("""source surface agent item_id is_named_probe:boolean slots:bigint
    first_served_at:timestamp last_served_at:timestamp""")


class Totals(NamedTuple):
    """Those of the serves that are before an instant, and in the loads up to one."""

    before: datetime
    load_id: int
    parquet: bytes

    def stamp(self, config: Config, manifest: Manifest) -> str:
        """A hash of the totals, and of all that they depend on."""
        project = folders.digest_in_use(config.project)
        listed = manifest.up_to(self.load_id).files("serves")
        counting = active_rows.counted(manifest)
        rows = [(file.sha256, ranges.common(file.numbers, counting)) for file in listed]
        # The canary's calls take their own rows out of the totals, whichever load brings them.
        calls = [x for x in manifest.files("searches") if (x.first_at or self.before) < self.before]
        canary = [x.sha256 for x in calls if x.source == "canary"]
        facts = (self[:2], __version__, project, config.probes.request_ids, rows, canary)
        return hashlib.sha256(repr(facts).encode() + self.parquet).hexdigest()


def _usable(config: Config, plan: Plan, manifest: Manifest) -> Totals | None:
    try:
        heading, _, parquet = (Home(config.home).cache / _FILE).read_bytes().partition(b"\n")
        before, load_id, stamp = heading.decode().split()
        totals = Totals(datetime.fromisoformat(before), int(load_id), parquet)
    except (OSError, ValueError):
        return None
    is_valid = stamp == totals.stamp(config, manifest)
    is_within = is_valid and totals.before <= plan.week_start and totals.load_id <= plan.load_id
    return totals if is_within else None


def carry(db: Connection, config: Config, plan: Plan, manifest: Manifest) -> None:
    """Make the two tables that dbt starts from."""
    columns = ", ".join(f"{name} {kind}" for name, kind in _COLUMNS.items())
    db.execute(f"create table audit.rolled_serves ({columns})")
    db.execute("create table audit.rollup (rolled_before timestamp, rolled_load_id bigint)")
    totals = _usable(config, plan, manifest) or Totals(datetime.min, 0, b"")
    db.execute("insert into audit.rollup values (?, ?)", [totals.before, totals.load_id])
    if totals.parquet:
        rows = pq.ParquetFile(pa.BufferReader(totals.parquet)).read()
        db.from_arrow(rows).insert_into("audit.rolled_serves")


def draft(warehouse: Path, config: Config, plan: Plan, manifest: Manifest) -> None:
    """Write the run's totals beside its warehouse. They are kept only if it is published."""
    parquet = io.BytesIO()
    with closing(sql.connect(warehouse, read_only=True)) as db:
        rows = db.sql(f"select {', '.join(_COLUMNS)} from int_serve_rollup")
        pq.write_table(rows.to_arrow_table(), parquet)
    totals = Totals(plan.week_start, plan.load_id, parquet.getvalue())
    heading = f"{totals.before.isoformat()} {totals.load_id} {totals.stamp(config, manifest)}\n"
    warehouse.with_name(_FILE).write_bytes(heading.encode() + totals.parquet)


def publish(home: Home, warehouse: Path) -> None:
    if (file := warehouse.with_name(_FILE)).exists():
        files.move_into_place(file, home.cache / _FILE)
