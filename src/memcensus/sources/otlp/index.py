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
from memcensus.sources.otlp.files import Spans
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
    create table if not exists spans (file, trace, span, preference, search_name, start, end, node);
    create table if not exists faults (file, place, text, reason, is_open);
    create table if not exists horizons (day);
    create index if not exists by_trace on spans (trace);
    create index if not exists by_end on spans (end);
    create index if not exists by_file on spans (file) where search_name is not null;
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
            for table in ("files", "spans", "faults") if known else ():
                self._db.execute(f"delete from {table} where file = ?", known[:1])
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
        for each in spans:
            if isinstance(each, Fault):
                self._store_fault(file, each)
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
            row = file, *ids, name, node.start, node.end, pickle.dumps(node)
            self._db.execute("insert into spans values (?, ?, ?, ?, ?, ?, ?, ?)", row)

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
        if self._db.execute("select 1 from horizons where day <= ?", [day]).fetchone():
            return
        for other in have_spans(beside):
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
