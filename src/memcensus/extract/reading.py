"""Reading the config's sources: each file that has changed, under today's settings."""

import hashlib
import itertools
import json
from collections import defaultdict
from contextlib import closing, suppress
from datetime import timedelta
from functools import partial
from pathlib import Path
from typing import NamedTuple

from memcensus import __version__
from memcensus.archive import active_rows, gap_detection, ranges, snapshots
from memcensus.archive.intake import Intake
from memcensus.archive.manifest import Manifest, Reading, Resume, Source
from memcensus.archive.pseudonyms import Pseudonyms
from memcensus.archive.source_files import Part, SourceParts, reading_of
from memcensus.archive.store import Archive
from memcensus.config import Config, source_kinds
from memcensus.config.source_kinds import Capability
from memcensus.config.sources import SourceSpec
from memcensus.content.marks import Marks
from memcensus.content.vectors import Vectors
from memcensus.core.progress import Progress
from memcensus.errors import InputError
from memcensus.readers.signature import Signer
from memcensus.readers.sqlite import MAGIC
from memcensus.sources import discovery
from memcensus.storage import urls
from memcensus.storage.home import Home

FEW_ROWS = 10
# Small files are staged in memory, up to a total.
_SMALL_FILE_ROWS, _ROWS_IN_MEMORY = 10_000, 1_000_000
# The keys that change what a row means. The manifest keeps them, so none may hold a secret.
_SETTINGS = {
    *("columns", "delimiter", "list_separator", "decimal", "date_order", "timezone", "encoding"),
    "surface",
}
_SINCE_FORMAT_2 = {"user_id", "session_id", "score"}
# How far a corrected time zone can move a row.
_SHIFT = timedelta(days=2)


def _digest(*facts: object) -> str:
    return hashlib.sha256(json.dumps(facts, sort_keys=True, default=str).encode()).hexdigest()[:16]


def identified(spec: SourceSpec, kind: str, label: str) -> Source:
    url = spec.url and spec.url.get_secret_value()
    # Without the user and the password, so that changing those makes no new source.
    where = url.rpartition("@")[2].partition("?")[0] if url else urls.shown(spec.path)
    place = _digest(where, spec.table, spec.sheet)
    settings = spec.model_dump(include=_SETTINGS, exclude_defaults=True)
    source_id = _digest(kind, place, settings)
    return Source(
        kind=kind,
        label=label,
        place=place,
        id=source_id,
        settings=settings,
        capabilities=list(source_kinds.get(kind).capabilities),
    )


def _has_corpus(kind: str) -> bool:
    return source_kinds.has(kind, Capability.HAS_CORPUS)


def _listed(specs: list[SourceSpec]) -> list[tuple[Source, list[SourceSpec]]]:
    """Each source with its files. A path with no kind is one source for each kind that it holds."""
    found, taken = [], set()
    for spec in discovery.joined(specs):
        listing = discovery.listing(spec)
        by_kind = defaultdict(list)
        for file in listing.files:
            # A folder and a file in it may both be named.
            key = file.path, file.url, file.model_dump_json(exclude={"path", "url"})
            if key not in taken:
                taken.add(key)
                by_kind[file.kind].append(file)
        own = []
        for kind, files in by_kind.items():
            named = files[0] if len(by_kind) > 1 and len(files) == 1 else spec
            own.append((identified(spec, kind, named.label), files))
        logs = [x for x, _ in own if not _has_corpus(x.kind)]
        for source in logs[:1] or [x for x, _ in own[:1]]:
            source.left_out, source.unopened = listing.left_out, listing.unopened
        found += own
    return found


def _stamp(path: Path) -> tuple[int, ...] | None:
    with suppress(OSError):
        return (status := path.stat()).st_ino, status.st_size, status.st_mtime_ns
    return None


class _Corrected(NamedTuple):
    source: Source
    # Those that have rows left to replace.
    readings: list[Reading]
    # No load has tried the correction yet.
    is_untried: bool


class _Known(NamedTuple):
    by_digest: dict[str | None, Reading]
    # Those of logs that can be read from where they were left.
    by_name: dict[str, Reading]


def _content_digest(spec: SourceSpec, how: tuple[object, ...]) -> str | None:
    if spec.url or source_kinds.get(spec.kind).reads == "path":
        return None
    with suppress(OSError), spec.path.open("rb") as stream:
        # A database's newest rows may be in another file.
        if not stream.peek(len(MAGIC)).startswith(MAGIC):
            return _digest(hashlib.file_digest(stream, "sha256").hexdigest(), *how)
    return None


class Reader:
    def __init__(
        self, config: Config, manifest: Manifest, scratch: Path, progress: Progress
    ) -> None:
        self._config = config
        self._manifest = manifest
        self._pseudonyms = Pseudonyms(manifest)
        self._folders = (scratch / str(number) for number in itertools.count())
        self._progress = progress
        self._rows_in_memory = 0
        self._files: list[SourceSpec] = []
        self._readings = manifest.readings()
        self._archive = Archive(Home(config.home).archive)
        self._signer = Signer(partial(snapshots.signatures, self._archive, manifest))
        self._counting = active_rows.counted(manifest, with_retracted=True)

    def read(self, specs: list[SourceSpec]) -> list[SourceParts]:
        sources, found = _listed(specs), []
        self._files = [file for _, files in sources for file in files]
        replay = self._config.replay
        for source, files in sources:
            for file in filter(None, (replay.candidates, replay.rankings)):
                source.left_out.pop(file.name, None)
            earlier = self._earlier_versions(source, [each for each, _ in sources])
            known = self._reusable(source)
            found.append(
                SourceParts(source, [self._part(x, source, known, earlier) for x in files])
            )
        return found

    def _earlier_versions(self, source: Source, present: list[Source]) -> list[_Corrected]:
        """The sources that this one may be a correction of."""
        loads = self._manifest.loads
        with_this = [load for load in loads if any(x.id == source.id for x in load.sources)]
        others = {x.id for load in with_this for x in load.sources} | {x.id for x in present}
        last = {x.id: (x, load.load_id) for load in loads for x in load.sources if x.id}
        found = []
        for old, load_id in (each for id_, each in last.items() if id_ not in others):
            is_related = old.place == source.place or old.kind == source.kind
            if not is_related or (old.kind, old.settings) == (source.kind, source.settings):
                continue
            own = (x for load in loads for x in load.sources if x.id == old.id)
            readings = {x.number: x for x in active_rows.readings_of(own, self._readings)}.values()
            left = [x for x in readings if ranges.overlap(x.rows, self._counting)]
            if left and source_kinds.is_kind(old.kind):
                is_untried = not with_this or with_this[-1].load_id < load_id
                found.append(_Corrected(old, left, is_untried))
        return found

    def _reusable(self, source: Source) -> _Known:
        """The source's last readings, if all of their rows are still at hand."""
        loads = self._manifest.loads
        earlier = [(load, x) for load in loads for x in load.sources if x.id == source.id]
        if not earlier or source.kind in self._manifest.must_reread:
            return _Known({}, {})
        load, last = earlier[-1]
        usable = ranges.minus(self._counting, active_rows.lost(self._manifest))
        readings = active_rows.readings_of([last], self._readings)
        readings = [x for x in readings if not ranges.minus(x.rows, usable)]
        return _Known(
            {x.digest: x for x in readings if x.digest},
            {x.name: x for x in readings if x.resume and not load.is_retracted},
        )

    def _part(
        self,
        spec: SourceSpec,
        source: Source,
        known: _Known,
        earlier: list[_Corrected],
    ) -> Part:
        how = self._how(spec, source)
        settings = _digest(*how)
        parse = partial(self._checked, spec, settings)
        stamp, digest = _stamp(spec.path), _content_digest(spec, how)
        if any(each.is_untried for each in earlier):
            known = _Known({}, {})
        if digest in known.by_digest:
            return Part(known.by_digest[digest], parse)
        last = known.by_name.get(spec.label)
        intake = (last and self._new_rows(spec, last, settings)) or parse()
        follows = last if intake.earlier else None
        if follows and intake.resume == intake.earlier and not intake.read.total():
            return Part(follows, parse)
        reading = reading_of(intake, digest if stamp == _stamp(spec.path) else None)
        part = Part(reading, parse, intake, follows=follows)
        if intake.has_new_rules and self._follows_format_1(source):
            part.as_before[""] = self._parsed(spec, is_as_format_1=True)
        elif intake.filled & _SINCE_FORMAT_2 and self._follows_format_1(source):
            # Its rows replace their copies there, which lack those columns.
            part.as_before[""] = intake
        for old, left, is_untried in earlier:
            span, times = gap_detection.hull(left), intake.times
            is_near = (
                span and times and min(times) - _SHIFT < span[1] and span[0] < max(times) + _SHIFT
            )
            if is_untried or is_near:
                keys = {name: getattr(SourceSpec.model_construct(), name) for name in _SETTINGS}
                before = spec.model_copy(update=keys | old.settings | {"kind": old.kind})
                # What the old settings cannot read, they never archived.
                with suppress(InputError):
                    part.as_before[old.id] = self._parsed(before, must_reread=True)
        return part

    def _follows_format_1(self, source: Source) -> bool:
        ids = {x.id for load in self._manifest.loads for x in load.sources if x.kind == source.kind}
        return "" in ids and source.id not in ids

    def _how(self, spec: SourceSpec, source: Source) -> tuple[object, ...]:
        """All but a file's content that its rows depend on."""
        keys = spec.complete, spec.since, spec.options, self._keeps_one_liners(spec)
        titles = [True] * (self._config.report.titles and _has_corpus(spec.kind))
        return source.id, __version__, keys, self._config.limits.max_rejected_share, *titles

    def _keeps_one_liners(self, spec: SourceSpec) -> bool:
        return self._config.replay.needs_one_liners(self._config.policy, spec.kind)

    def _parsed(
        self,
        spec: SourceSpec,
        *,
        must_reread: bool = False,
        is_as_format_1: bool = False,
        earlier: Resume | None = None,
    ) -> Intake:
        cursor = self._manifest.cursors.get(spec.kind, {})
        folder = next(self._folders)
        intake = Intake(
            spec.kind,
            spec.label,
            folder,
            cursor,
            self._progress,
            rows_in_memory=min(_SMALL_FILE_ROWS, max(0, _ROWS_IN_MEMORY - self._rows_in_memory)),
            load_id=self._manifest.next_load_id,
            pseudonyms=self._pseudonyms,
            expired_before=self._manifest.expired_before,
        )
        intake.must_reread = must_reread or spec.kind in self._manifest.must_reread
        intake.keeps_one_liners = self._keeps_one_liners(spec)
        intake.store, intake.earlier = self._config.store, earlier
        intake.beside, intake.is_as_format_1 = self._files, is_as_format_1
        vectors = partial(snapshots.latest, self._archive, self._manifest, "vectors")
        intake.marks, intake.vectors = Marks(), Vectors(vectors, self._progress)
        intake.sign = self._signer
        with closing(intake):
            source_kinds.get(spec.kind).read(spec, intake)
            intake.add_facts()
        self._rows_in_memory += sum(intake.written[table] for table in intake.in_memory)
        return intake

    def _new_rows(self, spec: SourceSpec, last: Reading, settings: str) -> Intake | None:
        """None if the log must be read whole, as for the right line number of a bad row."""
        if last.resume and last.resume.settings == settings:
            with suppress(InputError):
                intake = self._parsed(spec, earlier=last.resume)
                if intake.resume and not intake.written["rejects"]:
                    intake.resume.settings = settings
                    return intake
        return None

    def _checked(self, spec: SourceSpec, settings: str) -> Intake:
        intake = self._parsed(spec)
        if intake.resume:
            intake.resume.settings = settings
        for table, rejected in intake.rejected.items():
            read = intake.read[table] - intake.deferred[table]
            is_too_many = rejected / read > self._config.limits.max_rejected_share
            if is_too_many and (rejected > FEW_ROWS or rejected == read):
                raise InputError(
                    f"{intake.label}: {rejected:,} of {read:,} rows are unreadable as "
                    f"{intake.kind} ({intake.first_reject[table]}); fix them or raise "
                    "limits.max_rejected_share"
                )
        return intake
