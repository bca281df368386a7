"""Replacing the ids of forgotten users and notes, in stored rows and in new ones alike.

The manifest has only salted hashes of those ids, so a value is searched by hashing each stretch of
it that has the length of one, and neither begins nor ends inside a word.
"""

import hashlib
import json
import re
import secrets
from collections.abc import Collection, Iterable, Iterator
from functools import cache, lru_cache
from pathlib import Path, PurePosixPath
from typing import Any
from unicodedata import normalize

import pyarrow as pa
import pyarrow.parquet as pq

from memcensus.archive.manifest import Manifest, Pseudonym, Reading, Source

USER_COLUMNS = ("user_id", "owner_id", "writer_id")
# The archive's other columns hold numbers, hashes, or words from a fixed list.
MAY_NAME = re.compile(
    r".*_ids?|path|kind|target|agent|scope|caller|event|attributes|file|location|reason"
    r"|name|title|description"
)
OF_A_USER = re.compile(r"(example_|other_)?(user|owner|writer|recipient)(_id)?")
_OF_A_CALLER = re.compile(r"session_id|agent|scope")
# A note's name in one of these is text, which redaction.py replaces.
_TEXT = ("target", "name", "title", "description")
_FEW = 100
_STARTS, _ENDS = re.compile(r"(?<![^\W_])"), re.compile(r"(?![^\W_])")
# An id of digits alone is told from a count, a date or another id by what is around it.
_BEFORE_NUMBER = re.compile(r"(?i)([^\W\d][./]|\b(user|owner)[ :=_-])$")
_AFTER_NUMBER = re.compile(r"[./][^\W\d]")
# The hash in an assigned request id is of its scope and items, so a guess could be tested by it.
_ASSIGNED = re.compile(r"(?<=\dZ-)[0-9a-f]{8}\b")


@cache
def _of_length(length: int) -> re.Pattern[str]:
    return re.compile(f"{_STARTS.pattern}(?=(.{{{length}}}){_ENDS.pattern})", re.S)


def naming(ids: Collection[str], *others: str) -> re.Pattern[str]:
    """Finds these ids, and whatever JSON, CSV or Unicode may spell in another way."""
    whole = (re.escape(each) + _ENDS.pattern for each in ids)
    return re.compile("|".join([*whole, *others, r'[^\t\n -\[\]-~]|""']))


class Pseudonyms:
    def __init__(self, manifest: Manifest) -> None:
        self._manifest, self._rules = manifest, manifest.pseudonyms
        self._lengths: set[int] = set()
        # By the hash of an id, the places of its rules.
        self._sought: dict[str, list[int]] = {}
        self._has_owners = False
        for at in range(len(self._rules)):
            self._index(at)
        self.text = lru_cache(100_000)(self._text)

    def _index(self, at: int) -> None:
        rule = self._rules[at]
        self._lengths.update(rule.ids.values())
        self._has_owners |= rule.is_owner
        for digest in rule.ids:
            self._sought.setdefault(digest, []).append(at)

    def __bool__(self) -> bool:
        return bool(self._rules)

    def _digest(self, text: str) -> str:
        data = (self._manifest.salt + text).encode(errors="surrogatepass")
        return hashlib.blake2s(data, digest_size=12).hexdigest()

    def _hashed(self, texts: Iterable[str]) -> dict[str, int]:
        return {self._digest(x): len(x) for x in (normalize("NFC", each) for each in texts)}

    def add_owner(self, spellings: Collection[str], others: Collection[str]) -> str:
        """Give all of one user's ids one pseudonym. `others` are the ids of other users."""
        names = {self.text(each, "user_id") for each in spellings}
        known = (x.name for x in self._rules if x.is_owner and x.name in names)
        name = next(known, _new_name())
        # An earlier pseudonym may have taken the place of a part of this id.
        forms = {*names, *(self.text(each, "item_id") for each in spellings)} - {name}
        self._add(name, forms, others, is_owner=True)
        return name

    def add_note(self, item_id: str, others: Collection[str]) -> None:
        """Its folder and its suffix stay, since figures group by those."""
        if all(rule.name != item_id for rule in self._rules):
            path = PurePosixPath(item_id)
            name = item_id.removesuffix(path.name) + _new_name() + path.suffix
            self._add(name, {item_id}, others, is_owner=False)

    def _add(self, name: str, ids: set[str], others: Collection[str], *, is_owner: bool) -> None:
        if not ids:
            return
        self._manifest.salt = self._manifest.salt or secrets.token_hex(16)
        inside = re.compile(f"{_STARTS.pattern}({'|'.join(map(re.escape, ids))}){_ENDS.pattern}")
        spared = self._hashed(x for x in others if x not in ids and inside.search(x))
        rule = Pseudonym(name=name, is_owner=is_owner, ids=self._hashed(ids), spared=spared)
        self._rules.append(rule)
        self._index(len(self._rules) - 1)
        self.text.cache_clear()

    def _stretches(self, text: str, lengths: Collection[int]) -> Iterator[tuple[int, int, str]]:
        for length in lengths:
            for found in _of_length(length).finditer(text):
                yield *found.span(1), self._digest(found[1])

    def suspects(self, whole: str) -> re.Pattern[str]:
        """Only the parts of a long text in which this is found can change."""
        stretches = {x for each in self._lengths for x in _of_length(each).findall(whole)}
        ids = [x for x in stretches if self._digest(x) in self._sought]
        return naming(ids, *[_ASSIGNED.pattern] * self._has_owners)

    def _text(self, value: str, column: str, in_prose: bool = False) -> str:
        """Rules apply in their order, so a stored row ends as the same row does when read again."""
        if column == "attributes":
            return self.json(value)
        if self._has_owners and (in_prose or column == "request_id"):
            value = _ASSIGNED.sub(lambda found: "x" + self._digest(found[0])[:7], value)
        text = composed = normalize("NFC", value)
        last = -1
        while due := [
            at
            for _, _, digest in self._stretches(text, self._lengths)
            for at in self._sought.get(digest, ())
            if at > last
        ]:
            rule = self._rules[last := min(due)]
            found = self._stretches(text, {*rule.ids.values(), *rule.spared.values()})
            spans = [(a, b, x) for a, b, x in found if x in rule.ids or x in rule.spared]
            done, parts = 0, list[str]()
            for start, end, digest in sorted(spans, key=lambda span: (span[0], -span[1])):
                is_inner = any(a <= start and end <= b and b - a > end - start for a, b, _ in spans)
                is_free = digest in rule.ids and start >= done and not is_inner
                if is_free and _is_meant(rule, column, text, start, end, in_prose):
                    parts += text[done:start], rule.name
                    done = end
            text = "".join(parts) + text[done:]
        return value if text == composed else text

    def json(self, text: str) -> str:
        try:
            data = json.loads(text)
        except ValueError:
            return self.text(text, "")
        return text if (new := self.data(data)) == data else json.dumps(new)

    def data(self, value: Any, key: str = "", in_prose: bool = False) -> Any:
        """Lists and mappings, in which each text's key stands for its column."""
        if isinstance(value, dict):
            return {name: self.data(each, name, in_prose) for name, each in value.items()}
        if isinstance(value, list) and len(value) > _FEW:
            is_suspect = self.suspects("\n".join(x for x in value if isinstance(x, str))).search
            return [
                x if isinstance(x, str) and not is_suspect(x) else self.data(x, key, in_prose)
                for x in value
            ]
        if isinstance(value, list):
            return [self.data(each, key, in_prose) for each in value]
        return self.text(value, key, in_prose) if isinstance(value, str) else value

    def rows(self, rows: pa.Table, *, is_own: bool = False) -> pa.Table:
        """The same object, if nothing changes. Any column of a user's own table may hold an id."""
        for at, name in enumerate(rows.column_names if self else ()):
            kind = rows[name].type
            is_list = pa.types.is_list(kind)
            inner = kind.value_type if is_list else kind
            if inner in (pa.string(), pa.large_string()) and (is_own or MAY_NAME.fullmatch(name)):
                column = rows[name].combine_chunks()
                coded = None if is_list else column.dictionary_encode()
                old = (column if coded is None else coded.dictionary).to_pylist()
                if (new := self.data(old, name)) != old:
                    column = pa.array(new, kind)
                    column = column if coded is None else column.take(coded.indices)
                    rows = rows.set_column(at, rows.field(at), column)
        return rows

    def file(self, path: Path, draft: Path, *, is_own: bool = False) -> Path:
        """A copy at `draft`, with the rows in their order. `path` itself if no row changes."""
        is_changed = False
        with (
            pq.ParquetFile(path) as source,
            pq.ParquetWriter(draft, source.schema_arrow, compression="zstd") as writer,
        ):
            for batch in source.iter_batches():
                new = self.rows(old := pa.Table.from_batches([batch]), is_own=is_own)
                is_changed |= new is not old
                writer.write_table(new)
        return draft if is_changed else path

    def label(self, sources: Iterable[Source], readings: Iterable[Reading]) -> None:
        """A log file or a folder may be named for its user."""
        for source in sources if self else ():
            source.label, source.unopened = self.data([source.label, source.unopened], "file")
            source.left_out = dict(self.data([*map(list, source.left_out.items())], "file"))
        for reading in readings if self else ():
            reading.name = self.text(reading.name, "file")
            for gap in reading.gaps:
                gap.reason = self.text(gap.reason, "", True)


def _new_name() -> str:
    """Random, so that no guess at the id can be confirmed from a report."""
    return f"forgotten-{secrets.token_hex(5)}"


def _is_meant(
    rule: Pseudonym, column: str, text: str, start: int, end: int, in_prose: bool
) -> bool:
    is_whole = end - start == len(text)
    if not rule.is_owner:
        return in_prose or (is_whole and column not in _TEXT)
    if column in USER_COLUMNS:
        return is_whole
    if not text[start:end].isdigit() or OF_A_USER.fullmatch(column):
        return True
    is_segment = _AFTER_NUMBER.match(text, end) and not text[:start].strip()
    return bool(_OF_A_CALLER.fullmatch(column) or is_segment or _BEFORE_NUMBER.search(text[:start]))
