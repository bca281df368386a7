"""A load's spans on disk, by trace. Spans come in any order, and a trace may be in many files."""

import hashlib
import pickle
import sqlite3
from collections.abc import Callable, Container, Iterable, Iterator
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from memcensus.archive.intake import Intake
from memcensus.config import source_kinds
from memcensus.config.sources import SourceSpec
from memcensus.errors import InputError
from memcensus.readers.json_values import Fault, Place
from memcensus.readers.streams import File
from memcensus.readers.values import Unreadable
from memcensus.sources.otlp.files import Limit, Spans
from memcensus.sources.otlp.protobuf import MAX_BATCH_BYTES
from memcensus.sources.otlp.results import is_reranker, is_retrieval
from memcensus.sources.otlp.trace import Node, node_of

_DAY_SECONDS = 86_400
_SAMPLED_TRACES = 100
_SCHEMA = """
    pragma synchronous = off;
    create table if not exists files (
        file integer primary key, key text unique, stamp text, kind text, encoding text, is_cut
    );
    create table if not exists spans (
        file, trace, span, preference, search_name, start, end, node, row_id
    );
    create table if not exists limits (file, what, is_page, next_id, first_row, last_row);
    create table if not exists faults (file, place, text, reason, is_open);
    create table if not exists horizons (day);
    create table if not exists pauses (pause);
    create index if not exists by_trace on spans (trace);
    create index if not exists by_end on spans (end);
    create index if not exists by_file on spans (file) where search_name is not null;
    create index if not exists by_row on spans (row_id) where row_id is not null;
    create index if not exists by_name on spans (search_name) where search_name is not null;
"""


class Indexed(NamedTuple):
    number: int
    guessed_encoding: str | None
    is_cut_short: bool


class Trace(NamedTuple):
    nodes: dict[str, Node]
    # By span: the kind of source that counts it, and the files that hold it.
    kinds: dict[str, str]
    files: dict[str, set[int]]


def _reader(kind: str) -> Callable[[SourceSpec, File, Path], Spans] | None:
    return getattr(source_kinds.module(kind), "spans_of", None)


def _digest(text: str) -> str:
    return hashlib.sha256(ascii(text).encode()).hexdigest()


def _key(spec: SourceSpec) -> str:
    return _digest(f"{spec.url and spec.url.get_secret_value()} {spec!r}")


def _status(spec: SourceSpec) -> tuple[float, int] | None:
    with suppress(OSError):
        return None if spec.url else ((status := spec.path.stat()).st_mtime, status.st_size)
    return None


def have_spans(specs: Iterable[SourceSpec]) -> list[SourceSpec]:
    return [each for each in specs if _reader(each.kind)]


class Index:
    @classmethod
    def of(cls, intake: Intake) -> "Index":
        """The files of one load share an index."""
        return cls(intake.folder.parent if intake.beside else intake.folder)

    def __init__(self, folder: Path) -> None:
        self._folder = folder
        self._db = sqlite3.connect(folder / "spans.sqlite")
        self._db.executescript(_SCHEMA)

    def close(self) -> None:
        self._db.close()

    def add(self, spec: SourceSpec, *, may_be_stale: bool = False) -> Indexed:
        """Read a file, unless this load has read it as it is now."""
        key, stamp = _key(spec), str(_status(spec))
        query = "select file, encoding, is_cut, stamp from files where key = ?"
        known = self._db.execute(query, [key]).fetchone()
        if known and (may_be_stale or known[3] == stamp):
            return Indexed(*known[:3])
        read = _reader(spec.kind)
        assert read
        file = File(
            spec.path, spec.encoding, spec.max_decompressed_mb, max_line_characters=MAX_BATCH_BYTES
        )
        with self._db:
            for table in ("files", "spans", "faults", "limits") if known else ():
                self._db.execute(f"delete from {table} where file = ?", known[:1])
            self._db.execute("delete from pauses")
            insert = "insert into files (key, stamp, kind) values (?, ?, ?)"
            number = self._db.execute(insert, [key, stamp, spec.kind]).lastrowid or 0
            self._store(number, spec.kind, read(spec, file, self._folder))
            found = Indexed(number, file.guessed_encoding, file.is_cut_short)
            update = "update files set encoding = ?, is_cut = ? where file = ?"
            self._db.execute(update, [*found[1:], number])
        return found

    def _store(self, file: int, kind: str, spans: Spans) -> None:
        # Of a span's copies, every file gives the same one, so that the archive can match them.
        order = 2 * source_kinds.names().index(kind)
        first_row = self._last_row() + 1
        for each in spans:
            if isinstance(each, Fault):
                self._store_fault(file, each)
                continue
            if isinstance(each, Limit):
                limit = file, *each, first_row, self._last_row()
                self._db.execute("insert into limits values (?, ?, ?, ?, ?, ?)", limit)
                continue
            place, span = each
            try:
                node = node_of(span)
            except Unreadable as error:
                with suppress(Unreadable):
                    if is_retrieval(span) or is_reranker(span):
                        text = place.text + span.label if isinstance(place, Place) else ""
                        at = Place.of(f"{place}, {span.label}", text)
                        self._store_fault(file, Fault(at, str(error)))
                continue
            ids = span.ids[0], node.span_id, order + (not span.has_nanoseconds)
            name = ascii(node.name) if node.call else None
            row = file, *ids, name, node.start, node.end, pickle.dumps(node), span.row_id
            self._db.execute("insert into spans values (?, ?, ?, ?, ?, ?, ?, ?, ?)", row)

    def _last_row(self) -> int:
        return int(self._db.execute("select max(rowid) from spans").fetchone()[0] or 0)

    def _store_fault(self, file: int, fault: Fault) -> None:
        text = fault.place.text if isinstance(fault.place, Place) else ""
        row = file, str(fault.place), text and _digest(text), fault.reason, fault.is_open
        self._db.execute("insert into faults values (?, ?, ?, ?, ?)", row)

    def add_context(self, own: Indexed, spec: SourceSpec, beside: Iterable[SourceSpec]) -> None:
        """Read the load's other traces, but for files last written well before these searches."""
        query = "select min(start) from spans where file = ? and search_name is not null"
        if not (first := self._db.execute(query, [own.number]).fetchone()[0]):
            return
        written = _status(spec)
        day = min(first / 1e9, written[0] if written else first) // _DAY_SECONDS - 1
        self.add_all(beside, day)

    def add_all(self, specs: Iterable[SourceSpec], day: float = 0) -> None:
        """Read those that were last written on that day since 1970, or later."""
        if self._db.execute("select 1 from horizons where day <= ?", [day]).fetchone():
            return
        for other in have_spans(specs):
            status = _status(other)
            if not status or status[0] >= day * _DAY_SECONDS:
                with suppress(InputError):  # its own reading will say so
                    self.add(other, may_be_stale=True)
        with self._db:
            self._db.execute("insert into horizons values (?)", [day])

    def faults(self, file: Indexed) -> Iterator[Fault]:
        query = "select place, text, reason, is_open from faults where file = ? order by rowid"
        for place, text, reason, is_open in self._db.execute(query, [file.number]):
            yield Fault(Place.of(place, text), reason, bool(is_open))

    def limit(self, file: Indexed) -> tuple[Limit, int, int] | None:
        """With the ends of its first and last spans, unless the next page has been read."""
        query = "select what, is_page, next_id, first_row, last_row from limits where file = ?"
        if not (row := self._db.execute(query, [file.number]).fetchone()):
            return None
        limit, query = Limit(*row[:3]), "select 1 from spans where row_id = ?"
        if self._db.execute(query, [limit.next_id]).fetchone():
            return None
        query = "select end from spans where rowid between ? and ? and end > 0 order by rowid"
        if not (ends := [end for (end,) in self._db.execute(query, row[3:])]):
            return None
        first, last = min(ends), max(ends)
        if not limit.is_page or ends[0] >= ends[-1]:
            first, last = last, first
        if limit.is_page and not limit.next_id and self._goes_on(file, last, first < last):
            return None
        return limit, first, last

    def _goes_on(self, file: Indexed, end: int, is_rising: bool) -> bool:
        """Whether another file has a span past this time, within the longest pause in any file."""
        if not (pause := self._db.execute("select pause from pauses").fetchone()):
            query = """
                insert into pauses select coalesce(max(pause), 0) from (
                    select end - lag(end) over (partition by file order by end) as pause
                    from spans where end > 0
                ) returning pause
            """
            with self._db:
                (pause,) = self._db.execute(query).fetchall()
        span = (end + 1, end + pause[0]) if is_rising else (end - pause[0], end - 1)
        query = "select 1 from spans where end between ? and ? and file <> ?"
        return bool(self._db.execute(query, [*span, file.number]).fetchone())

    def traces_of(self, file: Indexed) -> Iterator[Trace]:
        """Those in which the file has a retrieval span, in the file's order."""
        query = """
            select trace from spans where file = ? and search_name is not null
            group by trace order by min(rowid)
        """
        return (self._trace(trace) for (trace,) in self._db.execute(query, [file.number]))

    def traces_with(self, name: str) -> Iterator[Trace]:
        """A sample of those with a retrieval span of this name: the first and the last."""
        query = "select trace from spans where search_name = ? order by rowid {} limit ?"
        ends = (
            self._db.execute(query.format(way), [ascii(name), _SAMPLED_TRACES]).fetchall()
            for way in ("asc", "desc")
        )
        return map(self._trace, {trace for rows in ends for (trace,) in rows})

    def traces_of_spans(self, span_ids: Container[str]) -> Iterator[Trace]:
        listed = self._db.execute("select trace, span from spans order by rowid")
        return map(self._trace, dict.fromkeys(trace for trace, span in listed if span in span_ids))

    def last_end(self) -> int:
        return int(self._db.execute("select max(end) from spans").fetchone()[0] or 0)

    def _trace(self, trace_id: str) -> Trace:
        trace = Trace({}, {}, {})
        query = """
            select span, file, kind, node from spans join files using (file)
            where trace = ? order by preference, spans.rowid
        """
        for span, file, kind, node in self._db.execute(query, [trace_id]):
            if span not in trace.nodes:
                # Nobody but this load writes the index.
                trace.nodes[span], trace.kinds[span] = pickle.loads(node), kind
            trace.files.setdefault(span, set()).add(file)
        return trace
