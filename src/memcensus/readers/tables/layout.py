"""Which of a table's columns holds each field."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import lru_cache
from typing import Literal, NamedTuple
from unicodedata import normalize

from memcensus.core.yaml_models import suggestion
from memcensus.errors import InputError

Type = (
    Literal["id", "id_or_ids", "ids", "request", "time", "real", "whole", "count"]
    | Literal["milliseconds", "seconds", "scores", "entry_scores", "share", "outcome"]
    | Literal["label", "keyword", "switch", "surface", "content", "vector", "error", "unread"]
)
_SHOWN_COLUMNS = 20
_CACHED_HEADERS = 1000
_PUNCTUATION = re.compile(r"[\W_]+")
_A_KEY = re.compile(r"([_ -](?i:ids?|ref|key)|Ids?)\s*$")
# Columns that name something other than an item.
_OTHER_IDS = re.compile(r"(user|session|conversation|thread|tenant|org|project|run|trace|span)id")
_MAPPED, _OWN, _USUAL, _POSSIBLE = range(4)


@lru_cache(maxsize=4096)
def column_key(name: str) -> str:
    """`Chunk ID`, `chunkId` and `chunk_id` are one name."""
    return _PUNCTUATION.sub("", normalize("NFKC", name).casefold()).removesuffix("utc")


@dataclass(frozen=True)
class Field:
    name: str
    type: Type
    # Other names for it, best first. Those that are only possible often mean something else.
    usual: str = ""
    possible: str = ""
    # A row whose value here is unreadable is left out. Elsewhere only the value is.
    is_vital: bool = False


@dataclass(frozen=True)
class Shape:
    """What one kind of table holds."""

    kind: str
    fields: tuple[Field, ...]
    # A table must have one field of each group.
    needs: tuple[tuple[str, ...], ...]
    is_log: bool = True
    # The columns of a CSV file that has no header, if it may have none.
    default_header: tuple[str, ...] = ()
    # What a row must have a value for, if that is less than `needs`.
    row_needs: tuple[tuple[str, ...], ...] = ()
    # Columns that hold no field matter too, since they tell rows apart.
    reads_every_column: bool = False


class Column(NamedTuple):
    field: Field
    position: int
    name: str
    # Keys into a cell that holds JSON.
    inside: tuple[str, ...] = ()
    # The config names it, so nothing about it is a guess.
    is_mapped: bool = False

    @property
    def is_declared(self) -> bool:
        """Whether the config or its own name says which field it is."""
        return self.is_mapped or column_key(self.name) == column_key(self.field.name)


@lru_cache
def _known_keys(shape: Shape) -> set[str]:
    names = " ".join(f"{x.name} {x.usual} {x.possible}" for x in shape.fields)
    return set(map(column_key, names.split()))


class Layout:
    def __init__(self, shape: Shape, mapped: Mapping[str, str | None], label: str) -> None:
        self.shape = shape
        self.label = label
        # The header that was last examined, even if no row follows it.
        self.header: tuple[str, ...] = ()
        # For a shape with no fields: whether there is text above the header.
        self.lines_above = False
        self.mapped = {name: column for name, column in mapped.items() if column is not None}
        known = [field.name for field in shape.fields]
        for name in mapped:
            if name not in known:
                hint = suggestion(name, known)
                raise InputError(f"{label}: columns: {shape.kind} has no field {name!r}; {hint}")
        self._fields = [f for f in shape.fields if f.name in self.mapped or f.name not in mapped]
        asked = [x for name in self.mapped.values() for x in (name, name.partition(".")[0])]
        self._keys = _known_keys(shape) | {column_key(each) for each in asked}
        self._matches = lru_cache(_CACHED_HEADERS)(self._find)

    def score(self, names: Sequence[str]) -> int:
        """How many fields these names give; 0 if one that is needed is not among them."""
        found = self._match(names)[0]
        return 0 if self.lacking(found) else len(found)

    def resemblance(self, names: Sequence[str]) -> int:
        return len(self.likeliest(names))

    def likeliest(self, names: Sequence[str]) -> dict[str, Column]:
        return self._match(names)[0]

    def lacking(self, found: Mapping[str, object]) -> str | None:
        groups = (group for group in self.shape.needs if not any(x in found for x in group))
        return next((group[0] for group in groups), None)

    def columns(self, names: Sequence[str]) -> dict[str, Column]:
        found, ambiguity = self._match(names)
        if ambiguity and not self.lacking(found):
            raise InputError(f"{self.label}: {ambiguity}")
        return found

    def require(self, names: Sequence[str]) -> None:
        """Refuse a header that lacks a needed or a mapped column."""
        self.header = tuple(names)
        found = self.columns(names)
        # With no header, these would be a row of data. Long cells may be memory text.
        short = [name.strip() for name in names if name.strip() and len(name) <= 30]
        has = f"its columns are {', '.join(short[:_SHOWN_COLUMNS]) or 'unnamed'}"
        for name, column in self.mapped.items():
            if name not in found:
                raise InputError(f"{self.label} has no column {column!r} for {name}; {has}")
        if lacking := self.lacking(found):
            raise InputError(
                f"{self.label} has no column that is recognised as {lacking}; {has}. "
                f"Name it on the source, as columns: {{{lacking}: COLUMN}}"
            )

    def _match(self, names: Sequence[str]) -> tuple[dict[str, Column], str | None]:
        # Of the lines that are tried as a header, most are data and name nothing.
        if self._keys.isdisjoint(map(column_key, names)):
            return {}, None
        found, ambiguity = self._matches(tuple(names))
        return dict(found), ambiguity

    def _find(self, names: tuple[str, ...]) -> tuple[dict[str, Column], str | None]:
        places: dict[str, list[int]] = {}
        for position, name in enumerate(names):
            places.setdefault(column_key(name), []).append(position)
        places.pop("", None)
        found: dict[str, Column] = {}
        tiers: dict[str, int] = {}
        ambiguities = []
        for tier in (_MAPPED, _OWN, _USUAL, _POSSIBLE):
            for field in self._fields:
                rival = {"item_id": "item_ids", "item_ids": "item_id"}.get(field.name)
                if field.name in found or (tier != _MAPPED and rival in found):
                    continue
                taken = {column.position for column in found.values() if not column.inside}
                options = self._options(field, tier, names, places)
                options = [
                    each for each in options if tier == _MAPPED or each.position not in taken
                ]
                if not options:
                    continue
                best = found[field.name] = options[0]._replace(is_mapped=tier == _MAPPED)
                tiers[field.name] = tier
                is_key = tier == _USUAL and field.name in ("item_id", "item_ids")
                rivals = [x.name for x in options if is_key or x.name.strip() == best.name.strip()]
                if len(rivals) > 1 and field.type == "scores" and tier != _MAPPED:
                    del found[field.name]  # a log is worth reading without them
                elif len(rivals) > 1:
                    ambiguities.append((field.name, rivals))

        guessed_as_id = [
            x for x in found if tiers[x] == _POSSIBLE and column_key(found[x].name) == "id"
        ]
        # In a log with a row for each item, `id` is as often the row's own number.
        if guessed_as_id == ["request_id"] and "item_id" in found:
            del found["request_id"]
        elif guessed_as_id == ["item_id"] and self.shape.is_log:
            taken = {column.position for column in found.values()}
            free = (name for position, name in enumerate(names) if position not in taken)
            others = [
                x for x in free if _A_KEY.search(x) and not _OTHER_IDS.fullmatch(column_key(x))
            ]
            ambiguities += [("item_id", [found["item_id"].name, *others])] if others else []
        if not ambiguities:
            return found, None
        name, rivals = ambiguities[0]
        return found, (
            f"{' or '.join(repr(each.strip()) for each in rivals)} could be {name}; "
            f"choose on the source, as columns: {{{name}: {rivals[-1].strip()}}}"
        )

    def _options(
        self, field: Field, tier: int, names: Sequence[str], places: dict[str, list[int]]
    ) -> list[Column]:
        if (tier == _MAPPED) != (field.name in self.mapped):
            return []
        if tier == _MAPPED:
            asked = self.mapped[field.name]
            exact = [position for position, name in enumerate(names) if name.strip() == asked]
            if positions := exact or places.get(column_key(asked)):
                return [Column(field, position, names[position]) for position in positions]
            outer, *inside = asked.split(".")
            positions = places.get(column_key(outer), []) if inside else []
            return [Column(field, position, asked, tuple(inside)) for position in positions]
        wanted = {_OWN: field.name, _USUAL: field.usual, _POSSIBLE: field.possible}[tier].split()
        return [
            Column(field, position, names[position])
            for each in wanted
            # `id` goes before `_id`, which has the same key.
            for position in sorted(places.get(column_key(each), []), key=lambda x: names[x] != each)
        ]
