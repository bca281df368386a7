"""Source kinds. Each is a module with `read(spec, intake)`, imported only when it is used."""

from collections.abc import Callable
from functools import cache
from importlib import import_module
from types import ModuleType
from typing import TYPE_CHECKING, cast

from memcensus.errors import InputError

if TYPE_CHECKING:
    from memcensus.archive.intake import Intake
    from memcensus.config.sources import SourceSpec

KINDS = {
    "nox-mem": "memcensus.sources.nox_mem",
    "nox-shadow-log": "memcensus.sources.nox_shadow_log",
    "markdown": "memcensus.sources.markdown",
    "claude-code": "memcensus.sources.claude_code",
    "canary": "memcensus.sources.canary",
    "openclaw": "memcensus.sources.openclaw",
    "mcp-memory-service": "memcensus.sources.mcp_memory_service",
    "mem0": "memcensus.sources.mem0",
    "otlp": "memcensus.sources.otlp",
    "items": "memcensus.sources.items",
    "serves": "memcensus.sources.serves",
    "deliveries": "memcensus.sources.deliveries",
    "searches": "memcensus.sources.searches",
    "index": "memcensus.sources.index",
}
TABLE_KINDS = ("items", "serves", "deliveries", "searches")
ENTRY_POINT_GROUP = "memcensus.sources"


@cache
def plugins() -> dict[str, str]:
    """The kinds that other installed packages add, with their modules."""
    from importlib.metadata import entry_points

    found = entry_points(group=ENTRY_POINT_GROUP)
    return {each.name: each.module for each in found if each.name not in KINDS}


def is_kind(name: str) -> bool:
    return name in KINDS or name in plugins()


def module(kind: str) -> ModuleType:
    if kind in KINDS:
        return import_module(KINDS[kind])
    try:
        return import_module(plugins()[kind])
    except ImportError as error:
        raise InputError(f"the package that adds source kind {kind!r} is broken: {error}") from None


def reader(kind: str) -> Callable[["SourceSpec", "Intake"], None]:
    return cast(Callable[["SourceSpec", "Intake"], None], module(kind).read)
