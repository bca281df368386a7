"""A verdict for each incoming file."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property

from memcensus.readers.markdown import words
from memcensus.readers.markdown.names import caseless
from memcensus.readers.markdown.records import Record
from memcensus.readers.markdown.tokens import Token, TokenIndex
from memcensus.tools.gate.inputs import Incoming, Merge

VERDICTS = ("new", "unchanged", "update", "conflict", "unresolved")
PASSING = ("new", "unchanged", "update", "survived")
# Two writers do not arrive at a whole distinctive line of this many words independently.
DISTINCTIVE_LINE_WORDS = 8
NO_TOKEN = "it declares no id, and has no text of its own that sets it apart; --stamp adds an id"


@dataclass
class Decision:
    incoming: Incoming
    verdict: str
    token: Token | None = None
    reason: str | None = None
    # The store's version of the record.
    held: Record | None = None


def claims(record: Record, id_field: str) -> Iterator[tuple[str, str]]:
    """What no two records may share."""
    named = {"path": record.item_id, "id": record.value(id_field), "name": record.name}
    return ((what, caseless(value)) for what, value in named.items() if value)


def phrase(text: str) -> bytes:
    """Text in which `in` finds whole words only."""
    return b" " + b" ".join(words.split(text)) + b" "


class Judge:
    def __init__(self, merge: Merge, id_field: str, base: Sequence[Record] | None = None) -> None:
        self._merge = merge
        self._id_field = id_field
        self._base = None if base is None else {record.item_id: record for record in base}
        # The store's records come first, and then the incoming ones.
        self._first = len(merge.store)
        self._records = [*merge.store, *(each.record for each in merge.incoming)]
        self._corpus = TokenIndex(self._records, id_field)
        self._held = {record.item_id: number for number, record in enumerate(merge.store)}
        self._unread = {caseless(path): reason for path, reason in merge.unread.items()}
        self._claimants: dict[tuple[str, str], list[int]] = defaultdict(list)
        for number, record in enumerate(self._records):
            for claim in claims(record, id_field):
                self._claimants[claim].append(number)

    @cached_property
    def _store(self) -> TokenIndex:
        return TokenIndex(self._merge.store, self._id_field)

    def decisions(self) -> list[Decision]:
        return [self._decide(number) for number in range(self._first, len(self._records))]

    def _decide(self, number: int) -> Decision:
        incoming, record = self._merge.incoming[number - self._first], self._records[number]
        target = self._held.get(record.item_id)
        held = None if target is None else self._records[target]
        # The version that it replaces, and the same file from another writer, are not rivals.
        own = {
            each
            for each in self._claimants["path", caseless(record.item_id)]
            if self._records[each].item_id == record.item_id
            if each == target or self._records[each].text == record.text
        } | {number}
        token = self._corpus.token(number, own)
        verdict, reason = self._verdict(record, own, target, token)
        return Decision(incoming, verdict, token, reason, held)

    def _verdict(
        self, record: Record, own: set[int], target: int | None, token: Token | None
    ) -> tuple[str, str | None]:
        if rival := self._rival(record, own):
            return "conflict", rival
        if record.problem:
            return "unresolved", f"it {record.problem}"
        if blocked := self._blocked(record.item_id):
            return "unresolved", blocked
        verdict, reason = ("new", None) if target is None else self._succession(record, target)
        if token is None and verdict != "conflict":
            return "unresolved", NO_TOKEN
        return verdict, reason

    def _rival(self, record: Record, own: set[int]) -> str | None:
        for what, value in claims(record, self._id_field):
            for each in self._claimants[what, value]:
                if each in own:
                    continue
                other = self._records[each]
                who = f"the store's {other.item_id}"
                if each >= self._first:
                    who = self._merge.incoming[each - self._first].label
                if what != "path":
                    return f"{who} claims the {what} {value!r} too"
                if other.item_id != record.item_id:
                    return f"{who} has the same path but for letter case"
                return f"{who} is another version of the same file"
        return None

    def _blocked(self, path: str) -> str | None:
        parts = caseless(path).split("/")
        for depth in range(1, len(parts) + 1):
            place = "/".join(parts[:depth])
            if reason := self._unread.get(place) or self._unread.get(place + "/"):
                return f"the store's {place} {reason}"
        return None

    def _succession(self, record: Record, target: int) -> tuple[str, str | None]:
        """Whether the file continues the record that it would replace."""
        held = self._records[target]
        if held.text == record.text and held.content_hash:
            return "unchanged", None
        if self._base is not None:
            started_from = self._base.get(record.item_id)
            if started_from is None or started_from.text != held.text:
                return "conflict", "the store's version was written after this writer took its copy"
        if held.updated_at and record.updated_at and record.updated_at < held.updated_at:
            return "conflict", "the store's version says that it was modified later than this one"

        theirs, ours = held.value(self._id_field), record.value(self._id_field)
        if theirs:
            if ours and caseless(ours) == caseless(theirs):
                return "update", "it has the id of the store's version"
            has = f"has the id {ours!r}" if ours else "has none"
            return "conflict", f"it would overwrite the record with the id {theirs!r}, and {has}"
        if held.problem and not held.text:
            return "unresolved", f"the store's version {held.problem}"
        text = phrase(record.body)
        if phrase(held.body).strip() in text:
            return "update", "it keeps all the text of the store's version"
        marks = list(self._store.distinctive(target, {target}))
        if not marks:
            return "unresolved", "the store's version has no token to show that this continues it"
        kept = [mark for mark in marks if phrase(mark) in text]
        lines = [phrase(line) for line in held.body.split("\n") if not line.startswith("#")]
        whole = b"\n".join(
            x for x in lines if len(x.split()) >= DISTINCTIVE_LINE_WORDS and x in text
        )
        if 2 * len(kept) >= len(marks) or any(phrase(mark) in whole for mark in kept):
            return "update", "it keeps the text that sets the store's version apart"
        return "conflict", "it would overwrite a record whose distinctive text it does not keep"
