"""Whether a CSV log's last line, which has all its fields but no line end, was cut in the last.

Many finished files end that way too, so the line is deferred only on a sign of a cut.
"""

import re
import time
from pathlib import Path

import pyarrow as pa

_RECENT_SECONDS = 300
_REMEMBERED = 100_000
# Times and UUIDs, which keep one length.
_MADE_BY_PROGRAM = re.compile(r"[\da-fA-FTZ:.+/ -]+")
_FIXED_WIDTH_FROM = 8


class OpenEnd:
    def __init__(self, path: Path) -> None:
        self._path = path
        self._size = path.stat().st_size
        self._earlier: set[str] = set()

    @property
    def _takes_notes(self) -> bool:
        return len(self._earlier) < _REMEMBERED

    def note(self, last_cell: str) -> None:
        if self._takes_notes and len(last_cell) < 200:
            self._earlier.add(last_cell)

    def note_all(self, last_cells: pa.Array) -> None:
        if self._takes_notes:
            for cell in last_cells.unique().to_pylist():
                self.note(cell)

    def looks_cut(self, last_cell: str) -> bool:
        status = self._path.stat()
        if status.st_size != self._size:
            return True
        if not self._earlier or last_cell in self._earlier:
            return False
        widths = set(map(len, self._earlier))
        is_short = len(widths) == 1 and len(last_cell) < min(widths) >= _FIXED_WIDTH_FROM
        if is_short and _MADE_BY_PROGRAM.fullmatch(last_cell):
            return True
        # A weaker sign, so it holds only while the file is fresh, and no row waits for ever.
        is_fresh = time.time() - status.st_mtime < _RECENT_SECONDS
        return is_fresh and last_cell != "" and any(x.startswith(last_cell) for x in self._earlier)
