"""Lists of ids in a table's cells."""

import csv
import json
import re
from collections.abc import Callable

from memcensus.readers import values
from memcensus.readers.tables.ambiguity import Ambiguous
from memcensus.readers.values import Unreadable, identifier

ID_KEYS = ("item_id", "chunk_id", "memory_id", "id", "doc_id", "document_id", "path")


def _entry(value: object) -> str:
    if isinstance(value, dict):
        named = {re.sub(r"(?<=[a-z])I[dD]$", "_id", key).lower(): x for key, x in value.items()}
        value = next((named[key] for key in ID_KEYS if named.get(key) is not None), value)
    return identifier(value)


def split(text: str, separator: str | None) -> list[object]:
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
    # Spaces separate ids such as 12 and doc-7, but belong to a name such as "my notes.md".
    words = text.split()
    return [*words] if all(re.search(r"\d", word) for word in words) else [text]


def many(value: object, separator: str | None = None) -> list[str]:
    if value == "NULL":
        raise Unreadable("is missing")
    if isinstance(value, str):
        value = split(value.strip(), separator) if value.strip() else []
    return values.identifiers(value, _entry) if isinstance(value, list) else [identifier(value)]


def one_or_many(value: object, separator: str | None = None) -> str | list[str]:
    """For a column named in the singular, where only brackets or a set separator make a list."""
    if isinstance(value, str):
        text = value.strip()
        is_bracketed = text.startswith("[") and text.endswith("]") and not text.startswith("[[")
        if not is_bracketed and not (separator and separator in text):
            return identifier(value)
    elif not isinstance(value, list):
        return identifier(value)
    return many(value, separator)


def one_if_unambiguous(value: object, column: str) -> str | list[str]:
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


def many_if_unambiguous(value: object, column: str, has_lists: Callable[[], bool]) -> list[str]:
    """For a column with a name such as `results`, which may as well hold a count or texts."""
    advice = f"if these are ids, set columns: {{item_ids: {column}}} on the source"
    if not isinstance(value, list) and str(value).strip().isdigit() and not has_lists():
        raise Ambiguous(f"has single numbers, which could be counts; {advice}")
    found = many(value)
    if any(len(each.split()) > 3 and not each.endswith(".md") for each in found):
        raise Unreadable(f"holds sentences; {advice}")
    return found
