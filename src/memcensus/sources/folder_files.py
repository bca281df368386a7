"""Which of a folder's files belong to a source, and why each of the others does not."""

import re
from collections.abc import Collection, Iterable, Mapping, Sequence
from contextlib import closing, suppress
from functools import cache, cached_property
from itertools import islice
from pathlib import Path
from typing import NamedTuple

from memcensus.config import source_kinds
from memcensus.config.source_kinds import Capability
from memcensus.config.sources import SourceSpec
from memcensus.core import globs
from memcensus.errors import InputError
from memcensus.readers import decoding, sqlite
from memcensus.readers.streams import File, UnreadableFileError
from memcensus.readers.tables.formats import open_rows
from memcensus.readers.tables.guess import guess, kind_by_name
from memcensus.readers.tables.layout import Layout, column_key
from memcensus.readers.tables.rows import HEADER_WITHIN_ROWS, Row
from memcensus.readers.tables.shapes import SHAPES

_PACKED = r"\.(gz|bz2|xz|zstd?)"
_PACKED_TABLE = re.compile(rf"{globs.DATA_SUFFIX}{_PACKED}$", re.I)
_ROTATION = re.compile(rf"{_PACKED}$|\.(old|bak)\b|[\d_-]+(T(?=\d))?", re.I)
_JSON_KEY = re.compile(r'"[^"]*"\s*:')
_NEVER_DATA = {
    "is a lock file": re.compile(r"\.(lock|lck|pid)$", re.I),
    "is an editor's backup": re.compile(r"(~|\.swp)$"),
    "is a document": re.compile(r"^(readme|licen[cs]e|changelog)\b|\.(md|rst|html?|pdf)$", re.I),
    "is code or settings": re.compile(r"\.(pyc?|[cm]?js|ts|css|sh|sql|ya?ml|toml|ini|conf)$", re.I),
}
_UNSUPPORTED_NAME = re.compile(r"\.(zip|tar|7z|rar|lz4|lzma|br|gpg|age|pb|binpb|avro|orc)$", re.I)
_UNSUPPORTED = {
    "a zip archive": re.compile(rb"PK\x03\x04"),
    "a tar archive": re.compile(rb".{257}ustar[\0 ]", re.S),
    "a 7z archive": re.compile(rb"7z\xbc\xaf"),
    "a rar archive": re.compile(rb"Rar!\x1a"),
    "compressed with lz4": re.compile(rb"\x04\x22\x4d\x18|\x02\x21\x4c\x18"),
    "compressed in another way": re.compile(rb"\x1f\x9d|LZIP\x01|\x89LZO|\xff\x06\0\0sNaPpY"),
    "compressed twice": re.compile(rb"\x1f\x8b|BZh\d1AY|\xfd7zXZ|\x28\xb5\x2f\xfd"),
    "an old Excel file": re.compile(rb"\xd0\xcf\x11\xe0"),
}
_LEVELS = {"level", "levelname", "loglevel", "lvl", "severity"}
_MESSAGES = {"msg", "message", "event"}
# Any application's log has a time, and many have an `id`, a `path` or a duration.
_TELLING_FIELDS = {"item_id", "item_ids", "mode_requested", "mode_used", "result_count"}


class LeftOut(NamedTuple):
    reason: str
    may_hold_rows: bool = False


class _Opening(NamedTuple):
    """What the start of a file shows of one kind of table."""

    # No names if it is not such a table.
    names: tuple[str, ...] = ()
    # Most of its rows fit, by a column that other tables are unlikely to have.
    is_telling: bool = False

    @property
    def keys(self) -> frozenset[str]:
        return frozenset(map(column_key, self.names))


def _family(file: Path) -> str:
    """The words that a name starts with: `serves`, of serves-20260105.log.2.xz."""
    return re.sub(r"[\W\d_]+", " ", file.name.partition(".")[0]).strip().lower()


def _stem(file: Path) -> str:
    """What rotation leaves of a name: `serves.log`, of serves-20260105.log.2.xz."""
    return ".".join(filter(None, _ROTATION.sub("", file.name).split(".")))


def stems(logs: Iterable[Path]) -> set[str]:
    """The stems that a rotated file of one of these logs may have."""
    return {each for stem in map(_stem, logs) for each in (stem, stem.partition(".")[0])}


def first_line(file: Path) -> str:
    """What the files of one log have in common: a header, or the first JSON object's keys."""
    line = File(file).head(4096).partition(b"\n")[0].decode(errors=decoding.ESCAPE)
    return "".join(_JSON_KEY.findall(line)) if line.startswith("{") else line


def never_read(file: Path, kind: str | None = None) -> LeftOut | None:
    """Why a file that is not named as data is no source of this kind, or of any."""
    for reason, pattern in _NEVER_DATA.items():
        if pattern.search(file.name):
            return LeftOut(reason)
    if found := _not_a_table(file):
        # A kind that picks its own files may have a binary format.
        for each in map(source_kinds.get, [kind] if kind else source_kinds.names()):
            with suppress(InputError):
                if each.reads == "recognised_files" and each.recognise(file):
                    return None
    return found


def _not_a_table(file: Path) -> LeftOut | None:
    opened = File(file)
    try:
        head = opened.head(512)
    except UnreadableFileError as error:
        return LeftOut(error.reason, may_hold_rows=True)
    for what, magic in _UNSUPPORTED.items():
        if magic.match(head) and not (head.startswith(b"PK") and ".xlsx" in file.name.lower()):
            return LeftOut(f"is {what}, which is not read; unpack or convert it", True)
    if _UNSUPPORTED_NAME.search(file.name):
        return LeftOut("is in a format that is not read; unpack or convert it", True)
    if head.startswith(sqlite.MAGIC):
        return LeftOut("is a database; name it as a source of its own")
    if not head and not opened.is_cut_short:
        return LeftOut("is empty")
    if b"\0" in head and not head.startswith((b"PAR1", b"PK")):
        # A log that was truncated under its writer starts with NUL bytes.
        return LeftOut("is a binary file") if "\0" in decoding.decode(head).strip("\0") else None
    return None


def unrecognised(file: Path, log_stems: Collection[str]) -> LeftOut:
    """For a file that no kind takes, in a folder whose logs have these stems."""
    if found := never_read(file):
        return found
    if _is_cut_before_any_row(file):
        return LeftOut("is cut short before its first row", may_hold_rows=True)
    reason = "is not recognised as one of the folder's sources"
    return LeftOut(reason, _stem(file) in log_stems)


def left_out(spec: SourceSpec, files: Mapping[str, Path]) -> dict[str, LeftOut]:
    """A file that is named as data is read whatever it holds, so that a wrong one is an error."""
    kind = source_kinds.get(spec.kind)
    named = {name: file for name, file in files.items() if globs.has_data_name(file)}
    if kind.reads == "recognised_files":
        named = {name: file for name, file in named.items() if kind.recognise(file)}
    judge = Judge(spec, list(named.values()))
    found = {name: judge.left_out(file) for name, file in files.items() if name not in named}
    reasons = {name: why for name, why in found.items() if why}
    if Capability.HAS_CORPUS not in kind.capabilities:
        # A rotated file that does not fit, as for want of a header, still holds the log's rows.
        read = stems(file for name, file in files.items() if name not in reasons)
        for name, why in reasons.items():
            if why == judge.not_of_kind and _stem(files[name]) in read:
                reasons[name] = why._replace(may_hold_rows=True)
    return reasons


def _is_cut_before_any_row(file: Path) -> bool:
    opened = File(file)
    with suppress(UnreadableFileError):
        return not opened.head(1) and opened.is_cut_short
    return False


class Judge:
    """Tells whether a file belongs with those of a source that are `named` as data."""

    def __init__(self, spec: SourceSpec, named: Sequence[Path]) -> None:
        self.not_of_kind = LeftOut(f"is not recognised as {spec.kind}")
        self._spec = spec
        self._kind = source_kinds.get(spec.kind)
        self._named = named
        self._families = set(map(_family, named))
        self._unpacked = {re.sub(f"{_PACKED}$", "", str(file)) for file in named}
        self._by_first_line: dict[str, _Opening] = {}
        self._is_another_kind = cache(self._guess_another_kind)

    def left_out(self, file: Path) -> LeftOut | None:
        if Capability.HAS_CORPUS in self._kind.capabilities:
            return self._of_corpus(file)
        if found := never_read(file, self._spec.kind):
            return found
        if file.is_symlink() and file.resolve().parent == file.parent.resolve():
            return LeftOut("is a link to a file beside it")
        if _is_cut_before_any_row(file):
            return None  # reading it reports the cut
        try:
            if self._spec.kind in SHAPES:
                return self._of_table(file)
            return None if self._kind.recognise(file) else self.not_of_kind
        except UnreadableFileError as error:
            return LeftOut(error.reason, may_hold_rows=True)

    def _of_corpus(self, file: Path) -> LeftOut | None:
        """A corpus is not rotated, so content cannot tell a part of it from a stale copy."""
        if not _PACKED_TABLE.search(file.name):
            return never_read(file) or LeftOut("is not named as a table, so it may be an old copy")
        is_copy = str(file.with_suffix("")) in self._unpacked
        return LeftOut(f"is a compressed copy of {file.stem}") if is_copy else None

    def _of_table(self, file: Path) -> LeftOut | None:
        opening, name = self._opening(file), _family(file)
        # `log` and `access` are in the names of many other logs.
        says = kind_by_name(re.sub(r"logs?|access", "", name))
        is_of_family = name in self._families
        if not opening.names or (not is_of_family and self._is_another_kind(says, opening.names)):
            return self.not_of_kind
        is_named = is_of_family or says == self._spec.kind
        is_diagnostic = bool(opening.keys & _LEVELS and opening.keys & _MESSAGES)
        signs = is_named + opening.is_telling
        if signs > is_diagnostic or opening.keys in self._known_columns:
            return None
        what = "looks like an application's log" if is_diagnostic else "has too few known columns"
        advice = f"if it holds {self._spec.kind}, name it or match it with a glob"
        return LeftOut(f"{what}; {advice}", opening.is_telling)

    def _guess_another_kind(self, says: str | None, names: tuple[str, ...]) -> bool:
        with suppress(InputError):
            kinds = {keys["kind"] for keys in guess(says or "", names)}
            if says in ("serves", "deliveries", "uses", "outcomes") and says != self._spec.kind:
                return self._spec.kind not in kinds
            return kinds == {"items"} and not self._spec.columns
        return False

    @cached_property
    def _known_columns(self) -> set[frozenset[str]]:
        known = set()
        for file in self._named:
            with suppress(UnreadableFileError):  # reading it will say so
                known.add(self._opening(file).keys)
        return known

    def _opening(self, file: Path) -> _Opening:
        first = first_line(file)
        opening = self._by_first_line.get(first) or self._read_opening(file)
        # A log's many files share one header, which is slow to find.
        if opening.names and all(name in first for name in opening.names):
            self._by_first_line[first] = opening
        return opening

    def _read_opening(self, file: Path) -> _Opening:
        layout = Layout(SHAPES[self._spec.kind], self._spec.columns, file.name)
        # Only the start is read here, so only the start decides the encoding.
        encoding = self._spec.encoding or decoding.detect([File(file).head()], may_be_cut=True)
        spec = self._spec.model_copy(update={"path": file, "encoding": encoding})
        headers: list[tuple[str, ...]] = []
        try:
            with closing(open_rows(spec, layout)) as rows:
                opening = islice(rows, HEADER_WITHIN_ROWS)
                headers.extend(row.names for row in opening if isinstance(row, Row))
        except UnreadableFileError:
            raise
        except InputError:
            pass  # the header, if one was found, still tells
        headers = headers or [layout.header]
        fits = cache(layout.score)
        if not (fitting := list(filter(fits, headers))):
            return _Opening()
        is_telling = any(
            column.is_mapped or column_key(column.name) not in ("id", "ids", "path", "mode")
            for name, column in layout.likeliest(fitting[0]).items()
            if name in _TELLING_FIELDS
        )
        return _Opening(fitting[0], is_telling and 2 * len(fitting) >= len(headers))
