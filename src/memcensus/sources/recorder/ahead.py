"""What a read in any file may depend on: the writes before it, and its delivery."""

import sys
from contextlib import suppress
from datetime import datetime
from pathlib import Path

import numpy as np

from memcensus.readers import values
from memcensus.readers.bookmark import Bookmark
from memcensus.readers.json_values import Value, json_line
from memcensus.readers.jsonl import Fields
from memcensus.readers.lines import Lines, chunks
from memcensus.readers.streams import File, UnreadableFileError
from memcensus.sources.recorder.folder import Listed, deleted_until
from memcensus.sources.recorder.writers import Writers


class Ahead:
    """Faults are left for the reading proper to report."""

    def __init__(self, folder: Path, files: list[Listed]) -> None:
        self.writers = Writers()
        self.delivered: dict[str, tuple[str, ...]] = {}
        for each in files:
            self._take(File(each.path, "utf-8"), '"write"')
            # A delivery is written after its read.
            if not each.earlier or each.earlier.size != each.size:
                self._take(File(each.path, "utf-8", bookmark=Bookmark(each.earlier)), '"delivery"')
        if until := deleted_until(folder):
            self.writers.lose(datetime.min, until)

    def _take(self, file: File, pattern: str) -> None:
        with suppress(UnreadableFileError):
            for lines in map(Lines, chunks(file)):
                for at in np.flatnonzero(lines.matching(pattern)).tolist():
                    found = json_line(file, at, lines[at])
                    if isinstance(found, Value) and isinstance(found.value, dict):
                        with suppress(values.Unreadable):
                            self._note(Fields(found.value))

    def _note(self, line: Fields) -> None:
        event = line.require(values.text, "event")
        if event == "delivery":
            ids = map(sys.intern, line.require(values.identifiers, "ids"))
            self.delivered.setdefault(line.require(values.identifier, "id"), tuple(ids))
        elif event == "write":
            self.writers.add(line.require(values.instant, "at"), line)
        elif event == "dropped" and line.get(values.text, "of") == "write":
            self.writers.lose(*(line.require(values.instant, x) for x in ("at", "until")))
