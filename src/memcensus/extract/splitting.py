"""Dividing the sources' changed logs into parts of about one size."""

import uuid
from collections.abc import Iterator
from itertools import groupby, pairwise
from typing import NamedTuple

from pydantic import BaseModel

from memcensus.archive import ranges
from memcensus.archive.ranges import Ranges
from memcensus.archive.store import Archive
from memcensus.config import Config, source_kinds
from memcensus.config.sources import SourceSpec
from memcensus.core.formatting import things
from memcensus.core.home import Home
from memcensus.core.progress import Progress, log
from memcensus.errors import MemcensusError
from memcensus.extract.reading import Reader
from memcensus.plan import Request
from memcensus.readers.streams import File
from memcensus.readers.tables import cuts
from memcensus.sources import discovery

MAX_PARTS = 64
# Parsing costs as if a compressed file were this much larger, and any file this many bytes more.
_PACKING = {"packed": 8, "parquet": 4}
_BYTES_A_FILE = 50_000


class Description(BaseModel):
    """One part. Files go by their places in a source's listing, so that many take little room."""

    id: str
    source: int
    files: Ranges
    # For a part of one file: a range of its bytes, its size, and its form.
    span: tuple[int, int, int, cuts.Form] | None = None


class _File(NamedTuple):
    source: int
    kind: str
    at: int
    size: int
    form: cuts.Form
    most_pieces: int | None

    @property
    def cost(self) -> int:
        return self.size * _PACKING.get(self.form, 1) + _BYTES_A_FILE


def files_of(spec: SourceSpec) -> dict[int, SourceSpec]:
    """Those files of a source that can be parsed ahead, by their places in its listing."""
    if spec.url or (source_kinds.is_kind(spec.kind) and not source_kinds.get(spec.kind).splits):
        return {}
    listed = enumerate(discovery.listing(spec).files)
    return {at: x for at, x in listed if not x.url and source_kinds.get(x.kind).splits}


def split(config: Config, request: Request, progress: Progress = log) -> list[str]:
    """Describe the parts for `read_part`. There are none if the changed logs are small."""
    if request.backfill:
        return []
    size = config.limits.part_mb * 1e6
    try:
        files = _changed(config, 2 * size, progress)
    except (MemcensusError, OSError) as error:
        # Extract meets the same fault, and reports it as in any other run.
        progress(f"not split: {error}")
        return []
    size = max(size, sum(each.cost for each in files) / MAX_PARTS)
    while len(parts := list(_parts(files, size))) > MAX_PARTS and size < sum(x.cost for x in files):
        size *= 1.1
    parts = parts[:MAX_PARTS] if len(parts) > 1 else []
    progress(f"{things(len(parts), 'part')} to read ahead")
    return [each.model_dump_json(exclude_none=True) for each in parts]


def _changed(config: Config, least_cost: float, progress: Progress) -> list[_File]:
    found = {}
    for source, spec in enumerate(config.sources):
        for at, each in files_of(spec).items():
            if (form := cuts.form_of(file := File.of(each))) != "database":
                size, most = each.path.stat().st_size, cuts.most_pieces(file, form)
                found[_File(source, each.kind, at, size, form, most)] = each
    if sum(each.cost for each in found) < least_cost:
        return []
    home = Home(config.home)
    with home.scratch() as scratch:
        reader = Reader(config, Archive(home.archive).open(config.name), scratch, progress)
        unchanged = reader.unchanged([config.sources[at] for at in {x.source for x in found}])
    changed = [file for file, spec in found.items() if (spec.kind, spec.path) not in unchanged]
    return changed if sum(each.cost for each in changed) >= least_cost else []


def _parts(files: list[_File], size: float) -> Iterator[Description]:
    for (source, _), of_kind in groupby(sorted(files), key=lambda x: x[:2]):
        held: list[_File] = []
        cost = 0
        for file in of_kind:
            count = round(file.cost / size)
            if (count := min(count, file.most_pieces or count)) > 1:
                for start, stop in pairwise(file.size * x // count for x in range(count + 1)):
                    yield _described(source, [file], (start, stop, file.size, file.form))
                continue
            if held and cost + file.cost / 2 > size:
                yield _described(source, held)
                held, cost = [], 0
            held.append(file)
            cost += file.cost
        if held:
            yield _described(source, held)


def _described(
    source: int, files: list[_File], span: tuple[int, int, int, cuts.Form] | None = None
) -> Description:
    places = ranges.union([(x.at, x.at + 1) for x in files])
    return Description(id=uuid.uuid4().hex, source=source, files=places, span=span)
