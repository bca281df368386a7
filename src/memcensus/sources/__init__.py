"""Source kinds. Each is a module with `read(spec, intake)`, imported only when it is used."""

from collections.abc import Callable
from importlib import import_module
from typing import TYPE_CHECKING, cast

if TYPE_CHECKING:
    from memcensus.archive.intake import Intake
    from memcensus.sources.spec import SourceSpec

KINDS = {
    "nox-mem": "memcensus.sources.nox_mem",
    "nox-shadow-log": "memcensus.sources.nox_shadow_log",
    "deliveries": "memcensus.sources.deliveries",
    "markdown": "memcensus.sources.markdown",
    "claude-code": "memcensus.sources.claude_code",
    "canary": "memcensus.sources.canary",
}


def reader(kind: str) -> Callable[["SourceSpec", "Intake"], None]:
    return cast(Callable[["SourceSpec", "Intake"], None], import_module(KINDS[kind]).read)
