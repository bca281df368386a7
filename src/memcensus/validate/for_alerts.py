"""What a failed check's alert may say: counts and dates, and none of the users' text."""

import hashlib
import re
from collections.abc import Mapping
from contextlib import suppress
from typing import Any

from memcensus.core import clock, formatting
from memcensus.project.checks import Check

Row = dict[str, Any]
# A private-use character and a number stand for each text, so that equal texts stay equal.
_MARK = "\ue000"
_HIDDEN = re.compile(f"{_MARK}\\d*")
_SENTENCE_END = re.compile(r"(?<=\.)\s+")


def _masked(rows: list[Row], public: set[str]) -> list[Row]:
    numbers: dict[str, int] = {}

    def mask(name: str, value: Any) -> Any:
        if name in public or value in (None, ""):
            return value
        if isinstance(value, bool | float | int) and not name.endswith("_id"):
            return value
        is_time = isinstance(value, str) and not name.endswith("_id") and clock.from_iso(value)
        return value if is_time else f"{_MARK}{numbers.setdefault(repr(value), len(numbers))}"

    return [{name: mask(name, value) for name, value in row.items()} for row in rows]


def counts(
    check: Check, rows: list[Row], threshold: float | None, words: Mapping[str, str]
) -> str | None:
    """The first sentence of `seen` with its quotes hidden, and the others that quote nothing."""
    if not check.seen or not rows:
        return None
    try:
        said = check.describe(_masked(rows, {"surface", *check.public}), threshold, words)
    except Exception:  # a user's template may do anything with its texts
        return f"It found {formatting.things(len(rows), 'faulty row')}."
    first, *rest = _SENTENCE_END.split(said.strip())
    return " ".join([_HIDDEN.sub("[hidden]", first), *(x for x in rest if _MARK not in x)])


def problem(
    check: Check, rows: list[Row], threshold: float | None, words: Mapping[str, str]
) -> str | None:
    """The title of the check's finding, which its alert has too."""
    with suppress(Exception):  # as in `counts`, and an expectation may fail with no row
        said = check.describe(_masked(rows, set(check.public)), threshold, words, "problem")
        return _HIDDEN.sub("[hidden]", said) or None
    return None


def subjects(check: Check, rows: list[Row]) -> list[str]:
    own = [check.subject] if check.alerts_per_subject and check.subject else []
    columns = check.alerts_per or own
    found = {ascii([row.get(name) for name in columns]) for row in rows if columns}
    return sorted(hashlib.sha256(each.encode()).hexdigest()[:12] for each in found)
