"""Whether a CSV export ends in mid-row, as one does that was half copied.

A sign of a cut stops the run, and many whole files lack a final line end. So the signs are
stricter than those of `open_end`, which only make a log's last row wait.
"""

import csv
import re
from pathlib import Path

from memcensus.readers.decoding import UNDECODED
from memcensus.readers.streams import is_ended
from memcensus.readers.tables.layout import Layout
from memcensus.readers.tables.rows import is_totals

_IF_WHOLE = "if the file is whole, add a line end"
_FOOTER = re.compile(
    r"(?:#|//|--|/\*|```|~~~|<!--|\x1a|\\\.|[=*_]{3}).*"
    r"|\W*(?:\d[\d,.]* (?:row|record|item|entr)|(?:totals?|count|rows|records|end|eof)\W*$).*"
    r"|(?:total\b[\w ]*|count|rows|records)\W+\d[\d,.]*\W*",
    re.I,
)
_REMEMBERED = 1000
_FEWEST_ALIKE = 3
_FEWEST_ROWS_A_WORD = 10
_AS_ZEROS = str.maketrans("123456789abcdefABCDEF", "0" * 21)
# Times, UUIDs and hashes, with each digit as 0.
_FIXED_FORM = re.compile(r"0000-00-00(?:[T ][0:.Z+-]+)?|0{8}(?:-0{4}){3}-0{12}|0{32,}")
# A shorter time that a writer may have chosen: a day, or a fraction without its zeros.
_WHOLE_TIME = re.compile(r"0000-00-00(?:[T ]00:00:00(?:\.0+)?)?")


class CutExport:
    def __init__(self, path: Path, layout: Layout, names: tuple[str, ...], delimiter: str) -> None:
        self._path = path
        self._size = path.stat().st_size
        self._names = names
        self._delimiter = delimiter
        self._width = max(at for at, name in enumerate(names, 1) if name.strip())
        columns = layout.likeliest(names).values()
        self._ends_in_time = any(
            x.position == self._width - 1 and x.field.type == "time" for x in columns
        )
        self._rows = 0
        self._last_cells: set[str] = set()
        self._forms: set[str] = set()
        self._initials: set[str] = set()
        self._first_has_spaces = self._first_has_letters = False
        self._spans_lines = self._is_quoted = self._is_lax = False

    def note(self, lines: list[str], cells: list[str], *, is_well_formed: bool) -> None:
        """Learn from a whole row how the file's writer writes."""
        self._first_has_spaces |= " " in cells[0].strip()
        self._first_has_letters |= not cells[0].isdigit()
        self._initials.add(lines[0][0])
        self._spans_lines |= len(lines) > 1
        self._is_lax |= not is_well_formed
        self._is_quoted = self._is_quoted or f'{self._delimiter}"' in lines[0]
        if last := cells[self._width - 1][:200]:
            self._rows += 1
            if len(self._last_cells) < _REMEMBERED:
                self._last_cells.add(last)
                self._forms.add(last.translate(_AS_ZEROS))

    def sign(self, lines: list[str], cells: list[str], *, is_in_quote: bool) -> str | None:
        """What shows that the file was cut in the row that has these lines, if anything does."""
        if is_in_quote:
            cause = "a quote never closes; if the file is whole, close it"
            return cause if self._is_cut_in_quote(lines) else None
        if is_ended(lines[-1]) or not cells or not lines[0].strip() or self._is_footer(lines[0]):
            return None
        if self._path.stat().st_size != self._size:
            return "the file is still being written"
        if UNDECODED.match(lines[-1][-1]) and not UNDECODED.search(lines[-1][:-3]):
            return f"its last character is incomplete; {_IF_WHOLE}"
        if len(cells) < self._width:
            is_blank = not "".join(cells).strip()
            cause = f"it has {len(cells)} of {self._width} fields; {_IF_WHOLE}"
            return None if is_blank or self._is_remark(cells[0]) else cause
        if len(cells) == self._width and self._is_start_of_value(cells[-1]):
            return f"its {self._names[self._width - 1].strip()} is incomplete; {_IF_WHOLE}"
        return None

    def _split(self, line: str) -> list[str]:
        return next(csv.reader([line.rstrip("\r\n")], delimiter=self._delimiter), [])

    def _is_footer(self, line: str) -> bool:
        # A mark such as # begins no comment where rows begin with it too.
        may_be_row = line[0] in self._initials and not line[0].isalnum()
        is_comment = not may_be_row and _FOOTER.fullmatch(line.strip())
        return bool(is_comment) or is_totals(self._split(line))

    def _is_remark(self, first_cell: str) -> bool:
        """Whether a short line begins unlike every row: with a phrase, or a word for a number."""
        if not self._initials:
            return False
        is_phrase = " " in first_cell.strip() and not self._first_has_spaces
        return is_phrase or (first_cell.isalpha() and not self._first_has_letters)

    def _is_cut_in_quote(self, lines: list[str]) -> bool:
        """A stray quote also runs to the end of the file, but over whole rows."""
        if self._is_footer(lines[0]):
            return False
        later = [x for x in lines[1:_REMEMBERED] if x.strip() and not self._is_footer(x)]
        whole = sum(len(self._split(x)) == self._width for x in later)
        if self._spans_lines:
            return whole < max(len(later), _FEWEST_ALIKE)
        if len(lines) > 1:
            return 2 * whole < len(later)
        # Tab-separated files are often written with no quoting at all.
        is_unquoted = self._delimiter == "\t" and (self._is_lax or not self._is_quoted)
        is_whole = is_unquoted and lines[0].count("\t") + 1 >= self._width
        return not is_ended(lines[0]) and not is_whole

    def _is_start_of_value(self, cell: str) -> bool:
        if cell in ("", "0") or cell in self._last_cells or self._rows < _FEWEST_ALIKE:
            return False
        if len(self._forms) == 1:
            (usual,), form = self._forms, cell.translate(_AS_ZEROS)
            is_epoch = self._ends_in_time and re.fullmatch("0{10,}", usual)
            if (is_epoch or _FIXED_FORM.fullmatch(usual)) and usual[:-1].startswith(form):
                has_zone = re.search(r"Z$|:00.*[+-]", usual) and len(form) > len("0000-00-00")
                is_seconds = is_epoch and len(form) in (10, 13, 16)
                return not is_seconds and bool(has_zone or not _WHOLE_TIME.fullmatch(form))
        # A column of a few words, such as a kind, and the start of one of them.
        if self._rows < max(2, len(self._last_cells)) * _FEWEST_ROWS_A_WORD or len(cell) < 2:
            return False
        rests = [x.removeprefix(cell) for x in self._last_cells if x.startswith(cell)]
        is_few = len(self._last_cells) < _REMEMBERED
        return is_few and cell[-1].isalpha() and any(x[0].islower() and x != "s" for x in rests)
