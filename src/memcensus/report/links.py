"""Addresses from a week's pages to its items page and its CSV files."""

import re
from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import Any, NamedTuple
from urllib.parse import quote

from memcensus.core import formatting
from memcensus.core.words import PLURALS, reword
from memcensus.report.model import Row
from memcensus.warehouse.failing_rows import item_column

_LISTED = re.compile(r"(.+_)?item_id")
_ONE_ID = ("keep_id", "twin_id", "latest_id", "target_id", "exposed_neighbour", "stored_example")
_JOINED_IDS = ("dropped_ids", "unlogged_ids", "only_logged", "only_replayed")
_BETWEEN_IDS = ", "


class Part(NamedTuple):
    text: str
    address: str | None = None


class Linked(str):
    """Text that knows which of its parts are links."""

    parts: list[Part]

    @classmethod
    def of(cls, parts: Iterable[Part]) -> "Linked":
        kept = [each for each in parts if each.text]
        text = cls("".join(each.text for each in kept))
        text.parts = kept
        return text


class FullListLinks(NamedTuple):
    """Where all of a list is."""

    items: str | None = None
    csv: str | None = None


def names_item(column: str) -> bool:
    return column in _ONE_ID or bool(_LISTED.fullmatch(column))


@dataclass(frozen=True)
class Links:
    items_page: str | None = None
    # A longer address is left out, so that long ids cannot outgrow the page's size limit.
    longest: int = 2000
    # Where items have no owners, such a column holds the users of requests.
    has_owners: bool = False
    # The system's own.
    words: dict[str, str] = field(default_factory=dict)

    def to(self, key: str, value: object) -> str | None:
        """The items page, opened on an `item`, a `list` or a filter."""
        if self.items_page is None:
            return None
        address = f"{quote(self.items_page)}#{key}={quote(str(value), errors='replace')}"
        return address if len(address) <= self.longest else None

    def whole(self, name: str, about: dict[str, Any], rows: list[Row]) -> FullListLinks:
        """`about` is a check, or a table's entry in `table_info`."""
        has_items = any(row.get(item_column(row) or "") is not None for row in rows)
        file = about.get("file")
        return FullListLinks(
            self.to("list", name) if has_items else None, quote(file) if file else None
        )

    def heading(self, column: str) -> str:
        """For a column that has no heading of its own."""
        text = column.removesuffix("_id").removesuffix("_at").replace("_", " ")
        return reword(text.capitalize(), self.words)

    def cell(self, value: Any, column: str, characters: int, unit: str | None = None) -> str:
        if column == "surface" and value in PLURALS:
            return self.words.get(value, str(value))
        if value is not None and names_item(column):
            text = formatting.clip(formatting.plain(str(value)), characters)
            return Linked.of([Part(text, self.to("item", value))])
        text = formatting.clip(formatting.cell(value, column, unit), characters)
        if value and (column == "kind" or (self.has_owners and column in ("owner", "owner_id"))):
            return Linked.of([Part(text, self.to(column.removesuffix("_id"), value))])
        if not value or column not in _JOINED_IDS:
            return text
        # An id that was cut or escaped is not among these, and stays text.
        ids = set(str(value).split(_BETWEEN_IDS))
        pieces = re.split(f"({_BETWEEN_IDS})", text)
        return Linked.of(Part(x, self.to("item", x) if x in ids else None) for x in pieces)

    def sentence(self, text: str, rows: list[Row]) -> str:
        """A sentence about the rows, with a link on each of their ids that it quotes."""
        text = formatting.prose(text)
        named = (str(row[x]) for row in rows for x in row if names_item(x) and row[x] is not None)
        ids = {shown: each for each in named if (shown := formatting.plain(each)) in text}
        if not any(ids):
            return text
        either = "|".join(map(_quoted, sorted(filter(None, ids), key=len, reverse=True)))
        pieces = re.split(rf"(?<![^\s(“])({either})(?=[.,:;)”]*(?:\s|$))", text)
        return Linked.of(
            Part(x, self.to("item", ids[x]) if at % 2 else None) for at, x in enumerate(pieces)
        )


def _quoted(item_id: str) -> str:
    # An id such as 3 or "index" could as well be one of the sentence's own numbers or words.
    is_ordinary = item_id.isalpha() or not any(map(str.isalpha, item_id))
    return ("(?<=such as )" if is_ordinary else "") + re.escape(item_id)


def of(report: dict[str, Any], longest: int = Links.longest) -> Links:
    owners = report.get("figures", {}).get("owners.count", {}).get("value")
    page = (report.get("items_page") or {}).get("file")
    return Links(page, longest, bool(owners), report.get("words") or {})


NONE, NOWHERE = Links(), FullListLinks()
