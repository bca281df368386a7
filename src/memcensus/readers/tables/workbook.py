"""Excel workbooks."""

import itertools
import warnings
import zlib
from collections.abc import Iterator
from contextlib import closing
from typing import Any, BinaryIO
from xml.etree.ElementTree import ParseError
from zipfile import BadZipFile, ZipFile

import openpyxl

from memcensus.core.yaml_models import suggestion
from memcensus.errors import InputError
from memcensus.readers.streams import File
from memcensus.readers.tables.layout import Layout, column_key
from memcensus.readers.tables.rows import HEADER_WITHIN_ROWS, Row, Rows, best_header
from memcensus.readers.values import SPREADSHEET_DIGITS


def _value(cell: Any) -> Any:
    value = cell.value
    if type(value) is not int:
        return "" if value is None else value
    if abs(value) >= 10**SPREADSHEET_DIGITS:
        return float(value)  # which says that it is not exact
    # The format 000 shows 7 as 007, and that is the id that its owner knows.
    shown = cell.number_format or ""
    return str(value).zfill(len(shown)) if len(shown) > 1 and set(shown) == {"0"} else value


def _cells(sheet: Any) -> Iterator[list[Any]]:
    sheet.reset_dimensions()  # some writers state them wrongly
    return ([_value(cell) for cell in row] for row in sheet.iter_rows())


def _header(sheet: Any, layout: Layout) -> tuple[int, tuple[str, ...]]:
    opening = itertools.islice(_cells(sheet), HEADER_WITHIN_ROWS)
    candidates = [tuple(map(str, cells)) for cells in opening] or [()]
    at, _ = best_header(layout, [[names] for names in candidates])
    return at + 1, candidates[at]


def _choose_sheet(book: Any, layout: Layout, asked: str | None) -> Any:
    sheets = {sheet.title: sheet for sheet in book.worksheets}
    if asked is not None:
        if asked not in sheets:
            raise InputError(f"{layout.label} has no sheet {asked!r}; {suggestion(asked, sheets)}")
        return sheets[asked]
    headers = {title: _header(sheet, layout)[1] for title, sheet in sheets.items()}
    fitting = [title for title, names in headers.items() if layout.score(names)]
    fitting = [title for title in fitting if column_key(title) == layout.shape.kind] or fitting
    if len(fitting) > 1:
        raise InputError(
            f"{layout.label}: sheets {', '.join(map(repr, fitting))} could each hold "
            f"{layout.shape.kind}; set sheet on the source"
        )
    likeliest = max(headers, key=lambda title: layout.resemblance(headers[title]))
    return sheets[fitting[0] if fitting else likeliest]


def read(file: File, stream: BinaryIO, layout: Layout, sheet_name: str | None) -> Rows:
    try:
        members = ZipFile(stream).infolist()
        file.check_size(sum(x.compress_size for x in members), sum(x.file_size for x in members))
        with warnings.catch_warnings(action="ignore"):  # of styles and extensions that it skips
            book = openpyxl.load_workbook(stream, read_only=True, data_only=True)
        with closing(book):
            sheet = _choose_sheet(book, layout, sheet_name)
            header_row, names = _header(sheet, layout)
            layout.require(names)
            for number, cells in itertools.islice(enumerate(_cells(sheet), 1), header_row, None):
                cells = (cells + [""] * len(names))[: len(names)]
                if any(str(cell).strip() for cell in cells) and tuple(cells) != names:
                    yield Row(f"sheet {sheet.title}, row {number}", names, cells)
    except (BadZipFile, KeyError, ValueError, ParseError, EOFError, OSError, zlib.error):
        raise InputError(f"{file.path} is damaged, or is not an xlsx workbook") from None
