"""A run of a user's project: one version of it throughout, and word of any conflict."""

from collections.abc import Iterator
from contextlib import contextmanager

from memcensus.config import Config
from memcensus.errors import StepError
from memcensus.plan import Plan
from memcensus.project import assembly, overlay

_NAMED = 5


def pinned(config: Config) -> Config:
    """The config with its project as it is now, whatever is edited while the run lasts."""
    if config.project is None:
        return config
    return config.model_copy(update={"project": assembly.assemble(config.project)})


def _conflict_notes(config: Config) -> list[str]:
    names = overlay.compare(assembly.origin(config.project)).conflicts if config.project else []
    if not names:
        return []
    listed = ", ".join(names[:_NAMED]) + (" and more" if len(names) > _NAMED else "")
    return [
        f"Both the project and this release of memcensus changed {listed}. "
        "The project's version is used; run `memcensus project update`, and merge them."
    ]


def noted(config: Config, plan: Plan) -> Plan:
    """Have the report say so where an old edit hides what the release changed."""
    return plan.model_copy(update={"notes": plan.notes + _conflict_notes(config)})


@contextmanager
def naming_conflicts(config: Config) -> Iterator[None]:
    try:
        yield
    except StepError as error:
        for note in _conflict_notes(config):
            error.add_note(note)
        raise
