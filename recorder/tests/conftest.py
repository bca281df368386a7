"""These tests run beside the real libraries, in the environment of `make test-recorder`."""

import json
import os
import tempfile

import pytest

import memcensus_recorder

# Before any of the libraries is imported.
_MEM0_HOME = tempfile.TemporaryDirectory()
os.environ.update(
    MEM0_DIR=_MEM0_HOME.name,
    MEM0_TELEMETRY="False",
    ANONYMIZED_TELEMETRY="False",
    LANGSMITH_TRACING="false",
    LANGCHAIN_TRACING_V2="false",
)


class Folder:
    """A recorder's folder, read back."""

    def __init__(self, path):
        self.path = path

    def __fspath__(self):
        return str(self.path)

    @property
    def files(self):
        assert memcensus_recorder.flush(30)
        return sorted(self.path.glob("*.jsonl"))

    @property
    def text(self):
        return "".join(file.read_text() for file in self.files)

    def events(self, kind):
        return [x for x in map(json.loads, self.text.splitlines()) if x["event"] == kind]

    def reads(self, fields):
        rows = [tuple(x.get(name) for name in fields.split()) for x in self.events("read")]
        return rows if " " in fields else [row[0] for row in rows]

    def drops(self):
        total = {}
        for each in self.events("dropped"):
            total[each["reason"]] = total.get(each["reason"], 0) + each["count"]
        return total


@pytest.fixture
def log(tmp_path):
    return Folder(tmp_path / "reads")
