"""Ids and lists of ids in a table's cells. An id is text, and is never rounded."""

import csv
import json
import re
from collections.abc import Callable
from decimal import Decimal
from unicodedata import normalize
from uuid import UUID

from memcensus.readers import values
from memcensus.readers.tables.ambiguity import Ambiguous
from memcensus.readers.values import Unreadable

# A spreadsheet keeps 15 digits of a number, and shows 12 or more like this.
SPREADSHEET_DIGITS = 15
_ROUNDED = re.compile(r"\d(?:[.,]\d+)?E\+(?:1[1-9]|[2-9]\d)", re.I)
_CELL_ERRORS = {"#N/A", "#REF!", "#VALUE!", "#NAME?", "#DIV/0!", "#NUM!", "#NULL!", "\\N"}
_ID_KEYS = ("item_id", "chunk_id", "memory_id", "id", "doc_id", "document_id", "path")
_WAS_ROUNDED = "is a long number that was rounded when saved; export the column as text"
MAX_ID_CHARACTERS = 2000


def one(value: object) -> str:
    if isinstance(value, str):
        found = value.strip()
        if found.isascii() and found.isalnum() and len(found) <= MAX_ID_CHARACTERS:
            return found
        if _ROUNDED.fullmatch(found):
            raise Unreadable(_WAS_ROUNDED)
        if found in _CELL_ERRORS:
            raise values.refuse(found, "an id")
        if len(found) > MAX_ID_CHARACTERS:
            raise Unreadable(f"is over {MAX_ID_CHARACTERS:,} characters long")
        return normalize("NFC", values.identifier(found.rstrip("\0")))
    if isinstance(value, UUID):
        return str(value)
    if isinstance(value, Decimal) and value.is_finite():
        return str(int(value)) if value == int(value) else str(value)
    if isinstance(value, float) and abs(value) >= 10**SPREADSHEET_DIGITS:
        raise Unreadable(_WAS_ROUNDED)
    if isinstance(value, bytes):
        try:
            return one(value.decode())
        except UnicodeDecodeError:
            return value.hex()
    return values.identifier(value)


def _entry(value: object) -> str:
    if isinstance(value, dict):
        named = {re.sub(r"(?<=[a-z])I[dD]$", "_id", key).lower(): x for key, x in value.items()}
        value = next((named[key] for key in _ID_KEYS if named.get(key) is not None), value)
    return one(value)


def _split(text: str, separator: str | None) -> list[object]:
    if text[0] + text[-1] in ("[]", "{}"):
        try:
            if isinstance(parsed := json.loads(text), list):
                return parsed
        except RecursionError:
            raise Unreadable("is nested too deeply") from None
        except ValueError:
            pass
        # As Postgres, Python and NumPy print their lists.
        inner = text[1:-1].strip().replace("\n", " ").replace("\r", " ")
        if inner.startswith(("{", "[")) or '":' in inner or "':" in inner:
            raise Unreadable("is not a list of ids")
        quote = "'" if inner.startswith("'") else '"'
        mark = "," if "," in inner or text[0] == "{" else " "
        cells = csv.reader(
            [inner], delimiter=mark, quotechar=quote, escapechar="\\", skipinitialspace=True
        )
        return list(next(cells))
    if text.startswith(("[", "{")):
        raise Unreadable("is a list that does not close")
    separator = separator or next((mark for mark in "\n|;," if mark in text), None)
    if separator:
        return [part for part in text.split(separator) if part.strip()]
    # Spaces part ids such as 12 and doc-7, but belong to a name such as "my notes.md".
    words = text.split()
    return [*words] if all(re.search(r"\d", word) for word in words) else [text]


def many(value: object, separator: str | None = None) -> list[str]:
    if isinstance(value, bytes):
        value = value.decode(errors="surrogateescape")
    if value == "NULL":
        raise Unreadable("is missing")
    if isinstance(value, str):
        value = _split(value.strip(), separator) if value.strip() else []
    if not isinstance(value, list):
        return [one(value)]
    try:
        return [_entry(each) for each in value]
    except Unreadable as error:
        raise Unreadable(f"has an entry that {error}") from None


def one_or_many(value: object, separator: str | None = None) -> str | list[str]:
    """For a column named in the singular, where only brackets or a set separator make a list."""
    if isinstance(value, str):
        text = value.strip()
        is_bracketed = text.startswith("[") and text.endswith("]") and not text.startswith("[[")
        if not is_bracketed and not (separator and separator in text):
            return one(value)
    elif not isinstance(value, list):
        return one(value)
    return many(value, separator)


def one_for_sure(value: object, column: str) -> str | list[str]:
    """For a column that was only recognised: 1,2 may be two ids, or one with a comma in it."""
    found = one_or_many(value)
    if isinstance(found, str) and (mark := re.search("[,;|]", found)):
        parts = [part.strip() for part in found.split(mark[0])]
        if all(" " not in part and re.search(r"[\d/.]", part) for part in parts):
            raise Ambiguous(
                f"has {found!r:.60}, which could be one id or several; on the source, set "
                f'list_separator: "{mark[0]}" for several, '
                f"or columns: {{item_id: {column}}} for one"
            )
    return found


def many_for_sure(value: object, column: str, has_lists: Callable[[], bool]) -> list[str]:
    """For a column with a name such as `results`, which may as well hold a count or texts."""
    settled = f"if these are ids, set columns: {{item_ids: {column}}} on the source"
    if not isinstance(value, list) and str(value).strip().isdigit() and not has_lists():
        raise Ambiguous(f"has single numbers, which could be counts; {settled}")
    found = many(value)
    if any(len(each.split()) > 3 and not each.endswith(".md") for each in found):
        raise Unreadable(f"holds sentences; {settled}")
    return found
