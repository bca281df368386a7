"""Whether an export stops at a limit. Phoenix gives the newest spans first, and does not say so."""

import re
from base64 import b64decode
from contextlib import suppress

from memcensus.readers.json_values import Fault
from memcensus.readers.streams import File
from memcensus.sources.otlp.files import Limit, Spans

_CURSOR = re.compile(r'"next_cursor"\s*:\s*(?:null|"([^"]{0,500})")\s*(?:\}|,\s*"data")')
_CHUNK, _OVERLAP = 1_000_000, 1000
# `get_spans` returns 100 by default, and `get_spans_dataframe` 1,000. People set round limits too.
_SMALLEST, _ROUND = 100, 500


def _last_page(file: File) -> re.Match[str] | None:
    found, text = None, ""
    with file.text() as stream:
        while more := stream.read(_CHUNK):
            text = text[-_OVERLAP:] + more
            found = [found, *_CURSOR.finditer(text)][-1]
    return found


def _is_row_id(cursor: str) -> bool:
    """It is not where the pages are sorted by time."""
    with suppress(ValueError):
        return b64decode(cursor).startswith(b"Span:")
    return False


def with_limit(spans: Spans, pages: File | None = None) -> Spans:
    count, has_row_ids = 0, False
    for each in spans:
        yield each
        count += 1
        has_row_ids |= not isinstance(each, Fault | Limit) and bool(each[1].row_id)
    if page := pages and _last_page(pages):
        if cursor := page[1]:
            what = "ends in a page with a next_cursor, and the page after it is missing. Fetch "
            next_id = cursor if has_row_ids and _is_row_id(cursor) else None
            yield Limit(f"{what}pages until next_cursor is null", is_page=True, next_id=next_id)
    elif count and (count == _SMALLEST or count % _ROUND == 0):
        yield Limit(
            f"has exactly {count:,} spans, so the export's limit may have left out older ones. "
            "get_spans_dataframe() stops at 1,000 by default: export again with a larger limit"
        )
