"""A weekly audit of which stored memories ever reach an AI agent.

The names in `__all__` are the public API (docs/reference/commands.md). All else is private.
"""

from importlib import import_module
from typing import Any

__version__ = "0.3.0"
# Each is imported on first use, so that --help and Airflow's parsing stay quick.
_PUBLIC = {
    "archive.intake": ("Intake",),
    "config": ("Config", "load_config", "SourceSpec"),
    "config.source_kinds": ("Capability", "SourceKind"),
    "errors": ("MemcensusError", "InputError", "StepError", "IntegrityError"),
    "pipeline": ("run", "run_step", "Request", "Plan", "Published"),
    "scheduling.dags": ("build_dags",),
}
__all__ = [name for names in _PUBLIC.values() for name in names]


def __getattr__(name: str) -> Any:
    for module, names in _PUBLIC.items():
        if name in names:
            return getattr(import_module(f"memcensus.{module}"), name)
    raise AttributeError(f"module 'memcensus' has no attribute {name!r}")
