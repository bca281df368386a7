"""Fixtures that run one source's reader, with no archive."""

import itertools
from collections import defaultdict
from contextlib import closing

import pyarrow.parquet as pq
import pytest

from memcensus.archive.intake import Intake
from memcensus.config import source_kinds
from memcensus.config.sources import SourceSpec
from memcensus.readers.signature import Signer
from memcensus.sources import discovery


class Reading:
    def __init__(self):
        self.tables = defaultdict(list)
        self.observed = {}
        self.deferred = 0

    def __call__(self, table, columns):
        rows = [tuple(row[name] for name in columns.split()) for row in self.tables[table]]
        return rows if " " in columns else [row[0] for row in rows]

    @property
    def rejects(self):
        return self("rejects", "location reason")


@pytest.fixture
def reading(tmp_path_factory):
    """Run one source's reader alone, which is much quicker than a load."""
    scratch, numbers = tmp_path_factory.mktemp("intake"), itertools.count()

    def run(kind, path=None, **keys):
        found = Reading()
        spec = SourceSpec.model_validate({"kind": kind, "path": path, **keys})
        parts, folder = discovery.expand(spec), scratch / str(next(numbers))
        for part in parts:
            intake = Intake(kind, part.label, folder / str(next(numbers)), {}, lambda _: None)
            intake.beside, intake.sign = parts, Signer()
            with closing(intake):
                source_kinds.get(kind).read(part, intake)
            for table, staged in intake.staged.items():
                rows = pq.read_table(staged).to_pylist()
                found.tables[table] += rows
                left_out = intake.rejected[table] + intake.deferred[table]
                assert table == "rejects" or intake.read[table] == len(rows) + left_out
            found.observed |= {(x.subject, x.evidence): x.is_complete for x in intake.observations}
            found.deferred += intake.deferred.total()
        return found

    return run


@pytest.fixture
def write(tmp_path):
    def run(name, content):
        file = tmp_path / name
        file.parent.mkdir(parents=True, exist_ok=True)
        file.write_bytes(content if isinstance(content, bytes) else content.encode())
        return file

    return run
