"""The store's items as they are now, with their texts. Nothing is archived or written."""

from collections.abc import Mapping
from contextlib import closing
from pathlib import Path
from tempfile import TemporaryDirectory

import pyarrow as pa

from memcensus.archive.intake import Intake, in_nfc
from memcensus.archive.tables import TABLES
from memcensus.config import Config, source_kinds
from memcensus.config.source_kinds import Capability
from memcensus.config.sources import OWN_TABLE
from memcensus.core.progress import Progress
from memcensus.extract.reading import listed
from memcensus.sources import discovery

_KEPT = ("items", "index_entries")


class InMemory(Intake):
    keeps_text = True
    kept: Mapping[str, list[pa.Table]] = {}

    def write(self, table: str, rows: pa.Table) -> None:
        self.kept.get(table, []).append(rows)

    def expect(self, table: str, rows: int) -> None:
        self.read[table] += rows


def read(config: Config, progress: Progress) -> dict[str, pa.Table]:
    specs = [spec for spec in config.sources if spec.kind != OWN_TABLE]
    for spec in specs:
        discovery.require_present(spec)
    files = [file for _, own in listed(specs) for file in own]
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
