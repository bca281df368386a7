"""One version of the config and the project for a whole run, whatever is edited meanwhile."""

import shlex
import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import TypeVar

from pydantic import BaseModel

from memcensus.archive.pseudonyms import Pseudonyms
from memcensus.archive.store import Archive
from memcensus.config import Config
from memcensus.errors import InputError, StepError
from memcensus.plan import Plan
from memcensus.project import assembly, folders, overlay
from memcensus.storage import urls
from memcensus.storage.home import Home

_NAMED = 5
_Model = TypeVar("_Model", bound=BaseModel)
# A plan is shown in Airflow's UI, and these may hold secrets. No figure depends on them.
_NOT_HELD = {
    "sources": True,
    "alerts": True,
    "canary": {"command", "url", "body", "headers", "probes", "queries"},
}


def _copy_in(home: Home, digest: str) -> Path:
    return home.work(f"project-{digest[:16]}")


def _store(home: Home, copy: Path) -> None:
    """As one object, since a project has hundreds of files."""
    packed = home.work(f"{copy.name}-packed")
    shutil.make_archive(str(packed / "project"), "gztar", copy)
    home.put_work(packed.name)


def _fetch(home: Home, copy: Path) -> None:
    packed = home.get_work(f"{copy.name}-packed") / "project.tar.gz"
    if packed.exists():
        with TemporaryDirectory() as folder, home.locked_here():
            shutil.unpack_archive(packed, folder, filter="data")
            assembly.keep(Path(folder), copy)


def home(config: Config, plan: Plan) -> Home:
    """The home that the run began in."""
    return Home(urls.home_path(plan.settings["home"]) if plan.settings else config.home)


def with_pseudonyms(config: Config) -> Config:
    """The config may still name a forgotten user or note, and must go on meaning them."""
    if not (names := Pseudonyms(Archive(Home(config.home).archive).open(config.name))):
        return config
    owners, probes = config.owners, config.probes
    aliases = names.data([*map(list, owners.aliases.items())], "user_id")
    new = {"shared": names.data(owners.shared, "owner_id"), "aliases": dict(aliases)}
    checks = {}
    for check, override in config.checks.items():
        column = "user" if check.startswith("owner") else ""
        exceptions = [
            each.model_copy(update={k: names.data(x, column, True) for k, x in each})
            for each in override.exceptions
        ]
        checks[check] = _updated(override, exceptions=exceptions)
    ids = names.data(probes.request_ids, "request_id")
    probes = _updated(probes, request_ids=ids, agents=names.data(probes.agents, "agent"))
    return _updated(config, owners=_updated(owners, **new), probes=probes, checks=checks)


def _updated(model: _Model, **fields: object) -> _Model:
    """A field that keeps its value stays unset."""
    return model.model_copy(update={k: x for k, x in fields.items() if x != getattr(model, k)})


def held(config: Config, plan: Plan, *, one_machine: bool = False) -> Plan:
    """The plan with the config's settings in it. A user's project is copied into the home."""
    project = config.project and assembly.assemble(config.project)
    digest, own = folders.digest_in_use(project), Home(config.home)
    if project:
        with own.locked_here():
            assembly.keep(project, _copy_in(own, digest))
            if own.url and not one_machine:
                _store(own, _copy_in(own, digest))
    renamed = with_pseudonyms(config)
    settings = renamed.model_dump(mode="json", exclude_unset=True, exclude=_NOT_HELD)  # type: ignore[arg-type]
    settings["home"] = str(own)
    return with_conflict_notes(config, plan).model_copy(
        update={"settings": settings, "project_digest": digest}
    )


def restored(config: Config, plan: Plan) -> Config:
    """The config that the run began with, but with the present sources and alert targets."""
    if plan.settings is None:
        return config
    project = None
    if origin := plan.settings.get("project"):
        own = home(config, plan)
        project = _copy_in(own, plan.project_digest)
        if own.url and not project.exists():
            _fetch(own, project)
        # The clean-up of old work may have removed the copy.
        project = project if project.exists() else Path(origin)
    if folders.digest_in_use(project) != plan.project_digest:
        raise InputError(
            "the project or memcensus has changed since this run began; start again from extract"
        )
    then = Config.model_validate(plan.settings | {"project": project})
    then = then.with_flags(config.flags()) if then.home == config.home else then
    return then.model_copy(update={"sources": config.sources, "alerts": config.alerts})


def _conflict_notes(config: Config) -> list[str]:
    folder = config.project and assembly.origin(config.project)
    names = overlay.compare(folder).conflicts if folder else []
    if not names:
        return []
    listed = ", ".join(names[:_NAMED]) + (" and more" if len(names) > _NAMED else "")
    update = f"memcensus project update {shlex.quote(str(folder))}"
    return [
        f"Both the project and this release of memcensus changed {listed}. "
        f"The project's version is used; run `{update}`, and merge them."
    ]


def with_conflict_notes(config: Config, plan: Plan) -> Plan:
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
