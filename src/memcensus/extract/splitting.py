"""Dividing the sources' changed logs into parts of about one size.

Nothing here decides what is archived, so it goes by names, sizes and dates, and reads little.
"""

import uuid
from collections.abc import Iterator
from datetime import UTC
from itertools import groupby, pairwise
from pathlib import Path
from typing import NamedTuple

from pydantic import BaseModel, Field

from memcensus.archive import counted, ranges
from memcensus.archive.manifest import Manifest
from memcensus.archive.ranges import Ranges
from memcensus.archive.store import Archive
from memcensus.config import Config, source_kinds
from memcensus.config.sources import AUTO, SourceSpec
from memcensus.core import urls
from memcensus.core.formatting import things
from memcensus.core.home import Home
from memcensus.core.progress import Progress, log
from memcensus.errors import MemcensusError
from memcensus.extract import log_files
from memcensus.extract.log_files import LogFile
from memcensus.extract.reading import identified
from memcensus.plan import Request
from memcensus.readers.streams import File
from memcensus.readers.tables import cuts
from memcensus.sources import discovery

MAX_PARTS = 64
# Parsing costs as if a compressed file were this much larger, and any file this many bytes more.
_PACKING = {**dict.fromkeys((".gz", ".zst", ".bz2", ".xz", ".xlsx"), 8), ".parquet": 4}
_BYTES_A_FILE = 50_000

# A range of a file's bytes, the file's size, and its form.
Span = tuple[int, int, int, cuts.Form]


class Description(BaseModel):
    """One part. Files go by their places in `log_files.listed`, so that many take little room."""

    id: str = Field(pattern="^[0-9a-f]{32}$")
    source: int
    kind: str
    files: Ranges
    # Set if the part is a stretch of one file.
    span: Span | None = None


class _Log(NamedTuple):
    source: int
    kind: str
    at: int
    file: LogFile
    form: cuts.Form = "whole"
    most_pieces: int = 1

    @property
    def cost(self) -> int:
        return self.file.size * _PACKING.get(self.file.path.suffix.lower(), 1) + _BYTES_A_FILE


def split(config: Config, request: Request, progress: Progress = log) -> list[str]:
    """Describe the parts for `read_part`. There are none if the changed logs are small."""
    size = config.limits.part_mb * 1e6
    try:
        logs = [] if request.backfill else _worth_splitting(config, size)
    except (MemcensusError, OSError) as error:
        # Extract meets the same fault, and reports it as in any other run.
        progress(f"not split: {urls.shown(error)}")
        return []
    total = sum(each.cost for each in logs)
    size = max(size, total / MAX_PARTS)
    while len(parts := list(_parts(logs, size))) > MAX_PARTS and size < total:
        size *= 1.1
    parts = parts[:MAX_PARTS] if len(parts) > 1 else []
    progress(f"{things(len(parts), 'part')} to read ahead")
    return [each.model_dump_json(exclude_none=True) for each in parts]


def _worth_splitting(config: Config, size: float) -> list[_Log]:
    def if_large(logs: list[_Log]) -> list[_Log]:
        return logs if sum(each.cost for each in logs) >= 2 * size else []

    logs = [each for at, spec in enumerate(config.sources) for each in _logs(at, spec)]
    if not if_large(logs):
        return []
    home = Home(config.home)
    home.refresh(rows=False)
    manifest, changed = Archive(home.archive).open(config.name), []
    for (source, kind), of_kind in groupby(sorted(logs, key=lambda x: x[:3]), lambda x: x[:2]):
        names, read_at = _last_read(manifest, config.sources[source], kind)
        changed += [
            x for x in of_kind if x.file.path.name not in names or x.file.modified > read_at
        ]
    with home.scratch() as scratch:
        logs = [_examined(x, config, scratch) if x.cost > size else x for x in if_large(changed)]
    return if_large([each for each in logs if each.form != "database"])


def _logs(source: int, spec: SourceSpec) -> list[_Log]:
    """The source's files that can be parsed ahead."""
    is_remote = bool(urls.source_url(spec.path))
    # To recognise a source in a bucket, it would have to be downloaded.
    if spec.url or (is_remote if spec.kind == AUTO else not source_kinds.get(spec.kind).splits):
        return []
    if is_remote:
        return [_Log(source, spec.kind, *each) for each in enumerate(log_files.listed(spec))]
    read = discovery.listing(spec).files
    kinds = {x.path: x.kind for x in read if source_kinds.get(x.kind).splits}
    files = enumerate(log_files.listed(spec) if kinds else ())
    return [_Log(source, kinds[x.path], at, x) for at, x in files if x.path in kinds]


def _last_read(manifest: Manifest, spec: SourceSpec, kind: str) -> tuple[set[str], float]:
    """The names of the files that the source's last load read to their ends, and its time."""
    source_id = identified(spec, kind, spec.label).id
    for load in reversed(manifest.active):
        if sources := [each for each in load.sources if each.id == source_id]:
            readings = counted.readings_of(sources, manifest.readings())
            names = {Path(each.name).name for each in readings if each.digest}
            return names, load.extracted_at.replace(tzinfo=UTC).timestamp()
    return set(), 0


def _examined(each: _Log, config: Config, scratch: Path) -> _Log:
    form = cuts.form_of(File(each.file.on_disk(scratch), config.sources[each.source].encoding))
    with each.file.open() as stream:
        return each._replace(form=form, most_pieces=cuts.most_pieces(stream, form) or MAX_PARTS)


def _parts(logs: list[_Log], size: float) -> Iterator[Description]:
    for _, of_kind in groupby(logs, lambda x: x[:2]):
        held: list[_Log] = []
        cost = 0
        for each in of_kind:
            if (count := min(round(each.cost / size), each.most_pieces)) > 1:
                for start, stop in pairwise(each.file.size * x // count for x in range(count + 1)):
                    yield _described([each], (start, stop, each.file.size, each.form))
                continue
            if held and cost + each.cost / 2 > size:
                yield _described(held)
                held, cost = [], 0
            held.append(each)
            cost += each.cost
        if held:
            yield _described(held)


def _described(logs: list[_Log], span: Span | None = None) -> Description:
    places, first = ranges.union([(x.at, x.at + 1) for x in logs]), logs[0]
    return Description(
        id=uuid.uuid4().hex, source=first.source, kind=first.kind, files=places, span=span
    )
