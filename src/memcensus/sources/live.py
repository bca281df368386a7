"""The store's items as they are now, with their texts. Nothing is archived or written."""

from collections.abc import Collection, Mapping
from contextlib import closing
from pathlib import Path
from tempfile import TemporaryDirectory

import pyarrow as pa
import pyarrow.compute as pc

from memcensus.archive.intake import Intake, in_nfc
from memcensus.archive.tables import TABLES
from memcensus.config import Config, source_kinds
from memcensus.config.source_kinds import Capability
from memcensus.config.sources import OWN_TABLE
from memcensus.content import secrets
from memcensus.core.formatting import clip
from memcensus.core.progress import Progress
from memcensus.errors import InputError
from memcensus.sources import discovery
from memcensus.storage import source_copies

_KEPT = ("items", "index_entries")


class InMemory(Intake):
    kept: Mapping[str, list[pa.Table]] = {}

    def write(self, table: str, rows: pa.Table) -> None:
        self.kept.get(table, []).append(rows)

    def expect(self, table: str, rows: int) -> None:
        self.read[table] += rows


def read(config: Config, progress: Progress) -> dict[str, pa.Table]:
    specs = [spec for spec in config.sources if spec.kind != OWN_TABLE]
    if not specs:
        raise InputError("the items' text is read from the store, so give its config with --config")
    source_copies.fetch(config.read_paths())
    for spec in specs:
        discovery.require_present(spec)
    files = [file for spec in discovery.joined(specs) for file in discovery.listing(spec).files]
    kept = {name: [InMemory.schema(name).empty_table()] for name in _KEPT}
    with TemporaryDirectory(prefix="memcensus-") as scratch:
        for number, spec in enumerate(files):
            if source_kinds.has(spec.kind, Capability.HAS_CORPUS) or spec.kind == "index":
                progress(f"reading {spec.label}")
                intake = InMemory(spec.kind, spec.label, Path(scratch, str(number)), {}, progress)
                intake.kept, intake.store, intake.beside = kept, config.store, files
                with closing(intake):
                    source_kinds.get(spec.kind).read(spec, intake)
    tables = {x: pa.concat_tables(kept[x], promote_options="permissive") for x in _KEPT}
    for name, rows in tables.items():
        for column in TABLES[name].ids:
            rows = rows.set_column(rows.column_names.index(column), column, in_nfc(rows[column]))
        tables[name] = rows
    return tables


def texts(config: Config, item_ids: Collection[str], longest: int) -> pa.Table:
    """These items' `item_id`, `owner_id` and the start of their `text`, with secrets masked."""
    items = read(config, lambda _: None)["items"].select(["item_id", "owner_id", "text"])
    is_wanted = pc.is_in(items["item_id"], pa.array(item_ids, pa.string()))
    # Of a ledger and its store, only the store knows the owner.
    rows = items.filter(is_wanted).to_pylist()
    rows.sort(key=lambda row: row["owner_id"] is not None)
    shown = {
        row["item_id"]: row | {"text": clip(" ".join(secrets.masked(row["text"]).split()), longest)}
        for row in rows
        if row["text"] is not None
    }
    return pa.Table.from_pylist([*shown.values()], items.schema)
