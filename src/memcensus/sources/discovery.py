"""From the config's sources to the files that are read."""

from collections.abc import Iterable
from contextlib import suppress
from typing import NamedTuple

from memcensus.config import source_kinds
from memcensus.config.sources import AUTO, SourceSpec
from memcensus.core import globs
from memcensus.errors import InputError
from memcensus.sources.recognition import recognise


def require_present(spec: SourceSpec) -> None:
    if spec.url or spec.path.exists():
        return
    what = "source" if spec.kind == AUTO else f"{spec.kind} source"
    takes_patterns = spec.kind == AUTO or source_kinds.get(spec.kind).reads != "path"
    if not takes_patterns or not globs.is_pattern(spec.path):
        raise InputError(f"{what} {spec.path} does not exist")
    if not globs.matches(spec.path):
        raise InputError(f"{what} {spec.path} matches no file")


def recognised(spec: SourceSpec) -> list[SourceSpec]:
    """The source itself, or when it has no kind, the sources that its path holds."""
    require_present(spec)
    return recognise(spec.path) if spec.kind == AUTO else [spec]


def with_kinds(specs: Iterable[SourceSpec]) -> list[SourceSpec]:
    """Each source once, with its kind where its path holds just one. Reading reports any fault."""
    found: list[SourceSpec] = []
    for spec in specs:
        with suppress(InputError):
            spec = parts[0] if len(parts := recognised(spec)) == 1 else spec
        found += [] if spec in found else [spec]
    return found


class Listing(NamedTuple):
    """What a source of a known kind holds. Files may overlap: the archive matches their rows."""

    files: list[SourceSpec]
    # The reason for each file that is not read, by its name.
    left_out: dict[str, str]
    # Those of them that may well hold rows, such as a zip file.
    unopened: list[str]


def listing(spec: SourceSpec) -> Listing:
    return Listing(_by_file(spec), {}, [])


def expand(spec: SourceSpec) -> list[SourceSpec]:
    """One spec for each file."""
    return [part for each in recognised(spec) for part in listing(each).files]


def _by_file(spec: SourceSpec) -> list[SourceSpec]:
    kind = source_kinds.get(spec.kind)
    if spec.url or kind.reads == "path" or spec.path.is_file():
        return [spec]
    found = globs.matches(spec.path)
    if kind.reads == "recognised_files" and spec.path.is_dir():
        found = {name: file for name, file in found.items() if kind.recognise(file)}
    if not found:
        raise InputError(f"{spec.path} holds no file that can be read as {spec.kind}")
    return [spec.of_file(name, file) for name, file in found.items()]
