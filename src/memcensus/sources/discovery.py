"""From the config's sources to the files that are read."""

from collections.abc import Iterable
from contextlib import suppress
from typing import NamedTuple

from memcensus.config import source_kinds
from memcensus.config.sources import AUTO, SourceSpec
from memcensus.core import globs
from memcensus.errors import InputError
from memcensus.sources import folder_files, recognition
from memcensus.sources.folder_files import LeftOut


def require_present(spec: SourceSpec) -> None:
    if spec.url or spec.path.exists():
        return
    what = "source" if spec.kind == AUTO else f"{spec.kind} source"
    kind = None if spec.kind == AUTO else source_kinds.get(spec.kind)
    takes_patterns = kind is None or kind.reads != "path" or kind.join
    if not takes_patterns or not globs.is_pattern(spec.path):
        raise InputError(f"{what} {spec.path} does not exist")
    if not globs.matches(spec.path):
        raise InputError(f"{what} {spec.path} matches no file")


def recognised(spec: SourceSpec) -> list[SourceSpec]:
    """The source itself, or when it has no kind, the sources that its path holds."""
    require_present(spec)
    if spec.kind != AUTO:
        return [spec]
    if spec.url:
        return [recognition.recognise_server(spec, spec.url.get_secret_value())]
    return recognition.recognise(spec.path)


def with_kinds(specs: Iterable[SourceSpec]) -> list[SourceSpec]:
    """Each source once, with its kind where its path holds just one. Reading reports any fault."""
    found: list[SourceSpec] = []
    for spec in specs:
        with suppress(InputError):
            spec = parts[0] if len(parts := recognised(spec)) == 1 else spec
        found += [] if spec in found else [spec]
    return recognition.joined(found)


def _joins(spec: SourceSpec) -> bool:
    if spec.kind != AUTO:
        return bool(source_kinds.get(spec.kind).join)
    kinds = map(source_kinds.get, source_kinds.names())
    return spec.path.is_file() and any(x.join and x.recognise(spec.path) for x in kinds)


def joined(specs: list[SourceSpec]) -> list[SourceSpec]:
    """The sources as given, but those that are views of one store as one."""
    if len(specs) < 2 or not any(map(_joins, specs)):
        return specs
    known = (with_kinds([spec])[0] for spec in specs)
    return recognition.joined([x if _joins(x) else y for x, y in zip(known, specs, strict=True)])


class Listing(NamedTuple):
    """What a source holds. Files may overlap: the archive matches their rows."""

    files: list[SourceSpec]
    # The reason for each file that is not read, by its name.
    left_out: dict[str, str]
    # Those of them that may well hold rows, such as a zip file.
    unopened: list[str]


def listing(spec: SourceSpec) -> Listing:
    """For a source with no kind, what is left out is what none of its kinds reads."""
    if spec.kind == AUTO:
        return _of_any_kind(spec)
    if spec.url or source_kinds.get(spec.kind).reads == "path" or spec.path.is_file():
        return Listing([spec], {}, [])
    found = globs.contents(spec.path)
    is_folder = spec.path.is_dir()
    left_out = folder_files.left_out(spec, found.files) if is_folder else {}
    files = [spec.of_file(name, file) for name, file in found.files.items() if name not in left_out]
    if not files:
        likeliest = max(left_out, key=lambda name: left_out[name].may_hold_rows, default=None)
        cause = f"; {likeliest} {left_out[likeliest].reason}" if likeliest else ""
        raise InputError(f"{spec.path} holds no file that can be read as {spec.kind}{cause}")
    return _listing(files, found, left_out)


def expand(spec: SourceSpec) -> list[SourceSpec]:
    """One spec for each file."""
    return [part for each in recognised(spec) for part in listing(each).files]


def _listing(files: list[SourceSpec], found: globs.Contents, more: dict[str, LeftOut]) -> Listing:
    reasons = found.left_out | {name: each.reason for name, each in more.items()}
    unopened = found.unopened + [name for name, each in more.items() if each.may_hold_rows]
    return Listing(files, dict(sorted(reasons.items())), sorted(unopened))


def _of_any_kind(spec: SourceSpec) -> Listing:
    parts = recognised(spec)
    if len(parts) == 1 and parts[0].path == spec.path:
        return listing(parts[0])
    files = [file for part in parts for file in listing(part).files]
    read = {path for file in files for path in (file.path, *file.exports)}
    # A file, or a store's own folder, which only its source understands.
    if spec.path.is_file() or any(path.is_dir() for path in read):
        return Listing(files, {}, [])
    found = globs.contents(spec.path)
    logs = [x for x in files if not source_kinds.has(x.kind, source_kinds.Capability.HAS_CORPUS)]
    stems = folder_files.stems(log.path for log in logs)
    others = {name: file for name, file in found.files.items() if file not in read}
    left_out = {name: folder_files.unrecognised(file, stems) for name, file in others.items()}
    return _listing(files, found, left_out)
