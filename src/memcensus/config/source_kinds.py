"""What each kind of source declares about itself, and where those declarations are found."""

from collections.abc import Callable, Collection, Mapping
from dataclasses import dataclass, field
from enum import StrEnum, auto
from functools import cache
from importlib import import_module
from pathlib import Path
from types import ModuleType
from typing import Any, Literal

from memcensus.errors import InputError

# Recognition tries them in this order, after the plug-ins.
BUILT_IN = (
    *("nox-mem", "mcp-memory-service", "mem0", "langgraph", "chroma"),
    *("qdrant", "pgvector", "mcp-memory"),
    *("openclaw", "claude-code", "markdown", "otlp", "phoenix", "recorder"),
    *("nox-shadow-log", "canary", "items", "serves", "deliveries", "searches", "index"),
    *("uses", "outcomes", "table"),
)
ENTRY_POINT_GROUP = "memcensus.sources"
Part = Literal[
    "briefs",
    "ranked_briefs",
    "ranked_search",
    "separate_delivery",
    "growing_log",
    "importance",
    "expiry",
    "supersession",
    "tombstones",
]


class Capability(StrEnum):
    """What the audit may assume of a source. docs/guides/extending.md gives the effect of each."""

    HAS_CORPUS = auto()
    HAS_SHADOW_LOG = auto()
    KEEPS_TOMBSTONES = auto()
    HIDES_OWNERS = auto()
    GUESSES_MARKS = auto()
    COUNTS_RESULTS = auto()
    HASHES_IDS = auto()
    MOVES_FILES = auto()
    KEEPS_RECALL_STORE = auto()
    LOGS_IN_ORDER = auto()
    FOLLOWS_DEFAULT_POLICY = auto()
    IS_RECORD_STORE = auto()
    CAPS_INDEX = auto()
    DELIVERS_WHOLE_INDEX = auto()
    ALLOWS_UNWRITTEN_LINKS = auto()
    IS_CANARY = auto()
    WRAPS_STORE = auto()
    SHARES_ITEMS = auto()


@dataclass(frozen=True)
class Proposal:
    keys: Mapping[str, Any]
    # A sentence by which the user can check them.
    reason: str


@dataclass(frozen=True)
class SourceKind:
    """A source's descriptor, which its module has as `SOURCE`."""

    # Takes a SourceSpec and an Intake.
    read: Callable[[Any, Any], None]
    # Whether a path is such a source. It may instead return a source's path inside it.
    recognise: Callable[[Path], bool | Path] = lambda _: False
    # The config keys that it takes besides `kind` and `path`, or None for all.
    keys: Collection[str] | None = ()
    # What its `url` may begin with.
    schemes: Collection[str] = ("postgres", "postgresql")
    # Lines that `memcensus init` offers in the config, each with its comment.
    hints: Mapping[str, str] = field(default_factory=dict)
    # What is read of a folder or a pattern: the path itself, each file, or each recognised file.
    reads: Literal["path", "files", "recognised_files"] = "path"
    capabilities: Collection[Capability] = ()
    # A sentence on what it cannot observe, keyed by the figures that it affects.
    blind_spots: Mapping[Literal["brief", "search", "empty_searches", "unlogged", "other"], str] = (
        field(default_factory=dict)
    )
    # Where a record store has its Markdown files, below the source's path if that is there.
    records_folder: str = ""
    # Whether a server is such a source, from the columns of each of its tables.
    recognise_tables: Callable[[Mapping[str, set[str]]], bool] = lambda _: False
    # Takes this kind's SourceSpecs, and makes one of those that are views of one store.
    join: Callable[[list[Any]], list[Any]] | None = None
    # For `memcensus init`. Takes a SourceSpec and the users in the logs, and guesses config keys.
    propose: Callable[[Any, Collection[str]], Proposal | None] = lambda *_: None
    # For `memcensus init`. Takes an application's code files, and says where else its store is.
    elsewhere: Callable[[list[Path]], str] = lambda _: ""
    # The same, for a place outside the application's folder that is to be read.
    default_place: Callable[[list[Path]], Path | None] = lambda _: None
    # For a store inside an application: what its code calls the object that the recorder wraps.
    wrapped_as: str = ""
    # For `memcensus init`. Takes a SourceSpec and whether its items have owners, and gives the
    # settings of `answer_canary` as Python code.
    searched_with: Callable[[Any, bool], str] | None = None
    # The system's own words for the report, keyed as `core.words.USUAL` is.
    words: Mapping[str, str] = field(default_factory=dict)
    # Parts that a store's system does not have, so that no check or figure of them is missed.
    lacks: Collection[Part] = ()


@cache
def plugins() -> dict[str, str]:
    """The kinds that other installed packages add, with their modules."""
    from importlib.metadata import entry_points

    found = entry_points(group=ENTRY_POINT_GROUP)
    return {each.name: each.module for each in found if each.name not in BUILT_IN}


def names() -> list[str]:
    return [*plugins(), *BUILT_IN]


def is_kind(name: str) -> bool:
    return name in BUILT_IN or name in plugins()


def module(kind: str) -> ModuleType:
    if kind in BUILT_IN:
        return import_module(f"memcensus.sources.{kind.replace('-', '_')}")
    try:
        return import_module(plugins()[kind])
    except ImportError as error:
        raise InputError(f"the package that adds source kind {kind!r} is broken: {error}") from None


def get(kind: str) -> SourceKind:
    found = module(kind)
    if isinstance(declared := getattr(found, "SOURCE", None), SourceKind):
        return declared
    # A plug-in may have only `read`, and perhaps `recognise` and `CANNOT_SEE`. It takes any key.
    recognise = getattr(found, "recognise", lambda _: False)
    return SourceKind(
        found.read,
        lambda path: bool(recognise(path)),
        keys=None,
        blind_spots={"other": found.CANNOT_SEE} if hasattr(found, "CANNOT_SEE") else {},
    )


def has(kind: str, capability: Capability) -> bool:
    return is_kind(kind) and capability in get(kind).capabilities
