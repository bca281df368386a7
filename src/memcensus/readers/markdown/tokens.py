"""A record's unique token: a declared id, or else words that no other record has."""

from collections import Counter
from collections.abc import Collection, Iterator, Sequence
from functools import cached_property
from typing import Literal, NamedTuple

import numpy as np
from numpy.typing import NDArray

from memcensus.readers.markdown import words
from memcensus.readers.markdown.names import caseless
from memcensus.readers.markdown.records import Record
from memcensus.readers.markdown.words import Words

RUN = 4
# Shorter text, such as "TODO", may be unique today but tells no record from another.
SHORTEST_BYTES = 12


class Token(NamedTuple):
    kind: Literal["id", "text"]
    value: str


class _RunIndex:
    """Which texts hold each run of words: one sorted array of hashes with the holder packed in."""

    def __init__(self, texts: Sequence[Words], size: int) -> None:
        self._size = size
        self._low = np.uint64(2 ** len(texts).bit_length() - 1)
        self._keys = np.empty(sum(max(0, len(text) - size + 1) for text in texts), np.uint64)
        start = 0
        for number, text in enumerate(texts):
            keys = words.runs(text, size) & ~self._low | np.uint64(number)
            self._keys[start : start + len(keys)] = keys
            start += len(keys)
        self._keys.sort()

    def spans(self, text: Words) -> Iterator[tuple[int, int]]:
        """Where each run lies in the array. Most callers need only the first few."""
        hashes = words.runs(text, self._size) & ~self._low
        for part in (hashes[:4], hashes[4:]):
            starts = self._keys.searchsorted(part).tolist()
            ends = self._keys.searchsorted(part | self._low, "right").tolist()
            yield from zip(starts, ends, strict=True)

    def holders(self, start: int, end: int) -> NDArray[np.uint64]:
        return self._keys[start:end] & self._low

    def is_only_in(self, span: tuple[int, int], own: Collection[int]) -> bool:
        start, end = span
        while start < end:
            key = self._keys[start]
            if int(key & self._low) not in own:
                return False
            start = (
                end if key == self._keys[end - 1] else int(self._keys.searchsorted(key, "right"))
            )
        return True

    def candidates(self, text: Words) -> Iterator[int]:
        """Texts that may hold all of `text`. The first few settle it for boilerplate."""
        (start, end), *others = sorted(self.spans(text), key=lambda span: span[1] - span[0])
        yield from self.holders(start, min(end, start + 4)).tolist()
        left = self.holders(start + 4, end)
        for first, last in others:
            if len(left) < 8:
                break
            held = self._keys[first:last]
            wanted = held[0] & ~self._low | left
            left = left[held[np.minimum(held.searchsorted(wanted), len(held) - 1)] == wanted]
        yield from left.tolist()


class TokenIndex:
    """Records by number. `own` is a record with its other versions, which may share its token."""

    def __init__(self, records: Sequence[Record], id_field: str) -> None:
        self.records = records
        self.ids = [record.value(id_field) for record in records]
        self._id_counts = Counter(caseless(each) for each in self.ids if each)
        self.bodies: list[Words] = []
        self._texts: list[Words] = []
        self._line_counts: Counter[int] = Counter()
        for record in records:
            self._line_counts.update(set(map(hash, record.body.split("\n"))))
            header = words.split(record.text[: len(record.text) - len(record.body)])
            text = words.numbered(header + words.split(record.body))
            self._texts.append(text)
            self.bodies.append(text[len(header) :])

    @cached_property
    def _by_run(self) -> _RunIndex:
        return _RunIndex(self._texts, RUN)

    @cached_property
    def _by_word(self) -> _RunIndex:
        return _RunIndex(self._texts, 1)

    def token(self, number: int, own: Collection[int]) -> Token | None:
        if declared := self.ids[number]:
            ours = sum(caseless(self.ids[each] or "") == caseless(declared) for each in own)
            if self._id_counts[caseless(declared)] == ours:
                return Token("id", declared)
        text = next(self.distinctive(number, own), None)
        return Token("text", text) if text else None

    def distinctive(self, number: int, own: Collection[int]) -> Iterator[str]:
        """Runs of words that no other record has; for a line with none, the line if none has it."""
        for line in self.records[number].body.split("\n"):
            if self._line_counts[hash(line)] > len(own):
                continue  # boilerplate, which is most of a store written from a template
            spelt = words.split(line)
            if len(whole := b" ".join(spelt)) < SHORTEST_BYTES:
                continue
            text = words.numbered(spelt)
            has_run = False
            for start, span in enumerate(self._by_run.spans(text)):
                run = b" ".join(spelt[start : start + RUN])
                if len(run) >= SHORTEST_BYTES and self._by_run.is_only_in(span, own):
                    has_run = True
                    yield run.decode()
            if not has_run and all(each in own for each in self._holding(text)):
                yield whole.decode()

    def holding(self, phrase: str) -> Iterator[int]:
        """The records that have these words in this order."""
        return self._holding(words.numbered(words.split(phrase)))

    def _holding(self, text: Words) -> Iterator[int]:
        if not len(text):
            return
        seen = set()
        for number in (self._by_run if len(text) >= RUN else self._by_word).candidates(text):
            if number not in seen and text.tobytes() in self._texts[number].tobytes():
                yield number
            seen.add(number)
