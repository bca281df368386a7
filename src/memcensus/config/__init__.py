"""One system's settings. Airflow imports this at parse time, so it stays light."""

import os
import re
from collections.abc import Sequence
from contextlib import nullcontext, suppress
from datetime import date
from pathlib import Path
from typing import Any, Literal

from pydantic import Field, PrivateAttr, ValidationInfo, field_serializer, field_validator

from memcensus.config.alerts import Alerts
from memcensus.config.changes import Change
from memcensus.config.owners import Owners
from memcensus.config.policy import Policy
from memcensus.config.privacy import Privacy
from memcensus.config.replay import Replay
from memcensus.config.retrieval import Canary, Retrieval
from memcensus.config.sources import SourceSpec
from memcensus.config.store import Store
from memcensus.config.substitution import substitute
from memcensus.core.files import absolute
from memcensus.core.yaml_models import Strict, read_mapping, validated
from memcensus.errors import InputError
from memcensus.project import assembly, overlay
from memcensus.project.checks import Check, Override, catalog, check_names, check_overrides
from memcensus.storage import urls

UNNAMED = "default"
_WEEKLY_CRON = re.compile(r"[0-5]?\d ([01]?\d|2[0-3]) \* \* ([0-7]|mon|tue|wed|thu|fri|sat|sun)")


class Probes(Strict):
    without_agent: bool = Field(False, description="Requests with no agent are probes.")
    request_ids: list[str] = Field([], description="These requests are probes.")
    agents: list[str] = Field([], description="Requests from these agents are probes.")


class Outcomes(Strict):
    name: str | None = Field(
        None,
        description="The [outcome](../guides/usefulness.md#outcomes) to analyse, where "
        "there are several.",
    )
    better: Literal["higher", "lower"] = Field("higher", description="Which values are better.")


class Experiment(Strict):
    since: date | None = Field(
        None,
        description="Analyse only the tasks from this day on, as after mending a broken "
        "[experiment](../guides/usefulness.md).",
    )
    smallest_effect: float | None = Field(
        None,
        gt=0,
        allow_inf_nan=False,
        description="The effect for which a holdout's remaining weeks are forecast. Without it, "
        "0.05 for a yes-or-no outcome, and else a tenth of the outcome's standard deviation.",
    )
    treatment_share: float = Field(
        0.5, gt=0, lt=1, description="The share of units that your own trial assigns to treatment."
    )


class Limits(Strict):
    max_rejected_share: float = Field(
        0.25,
        ge=0,
        le=1,
        description="The run stops when more than this share of a table's rows is unreadable, "
        "and those are over 10 rows or all of them.",
    )
    memory_mb: int = Field(
        2048, ge=128, description="Memory for DuckDB, which spills to the home folder beyond it."
    )
    task_minutes: float = Field(180, gt=0, description="The timeout of each Airflow task.")


class Report(Strict):
    titles: bool = Field(False, description="Show items' titles beside their ids and paths.")
    text: bool = Field(
        False,
        description="Put the start of each named item's text on the items page, with secrets "
        "masked. It is read from the store when the report is published.",
    )
    fleet_url: str | None = Field(
        None,
        pattern=r"^(https?://|file://|/)",
        description="The address of the [fleet page](../guides/operations.md#the-fleet), for a "
        "link back to it. Pages that Airflow serves have that link without it.",
    )
    prefix_depth: int = Field(2, ge=1, description="How many folders make a path prefix.")
    max_items: int = Field(
        100_000,
        ge=1,
        description="The most items that a week's "
        "[items page](../start/report.md#the-items-page) holds.",
    )
    keep_items_weeks: int = Field(
        53, ge=0, description="How many of the newest weeks keep their items page and CSV lists."
    )
    keep_items_mb: float = Field(
        1000,
        ge=0,
        description="The most disk for the items pages and CSV lists of all weeks together. "
        "The oldest weeks lose theirs first.",
    )


class Judge(Strict):
    model: str | None = Field(
        None,
        description="An entailment model, by its name on Hugging Face or a folder. It turns on "
        "[the search for conflicts](../guides/contents.md#conflicts-and-paraphrases).",
    )
    max_pairs: int = Field(2000, ge=1, description="How many new pairs one run may judge.")

    def relative_to(self, folder: Path) -> "Judge":
        is_folder = self.model and (place := absolute(folder, Path(self.model))).is_dir()
        return self.model_copy(update={"model": str(place)}) if is_folder else self


class Config(Strict):
    name: str | None = Field(
        None,
        description="The system's name. A home belongs to one name. Without it, the home's own "
        f"name is used, or `{UNNAMED}`.",
    )
    home: Path = Field(
        Path("memcensus-home/NAME"),
        description="The folder, or [`s3://` URL](../guides/deployment.md#object-storage), for "
        "archive, warehouse and "
        "reports. `MEMCENSUS_HOMES` in the environment replaces the default's first part.",
    )
    sources: list[SourceSpec] = Field([], description="What to read, each as `KIND:PATH`.")
    project: Path | None = Field(
        None,
        description="A folder with your own `dbt_project/` and `expectations/`, which "
        "`memcensus project copy` makes. See [Extending](../guides/extending.md).",
    )
    simulated: bool = Field(False, description="Label the reports as simulated data.")
    schedule: str = Field(
        "0 3 * * mon",
        description="When the DAG runs: a weekly cron line, in UTC. Its weekday starts the week.",
    )
    extract_schedule: str | None = Field(
        None,
        description="A cron line, in UTC, for a second DAG that extracts and looks for leaks. Set "
        "it where users share a system, logs expire, or items come and go within a week.",
    )
    alerts: Alerts = Alerts()
    probes: Probes = Probes()
    owners: Owners = Owners()
    outcomes: Outcomes = Outcomes()
    experiment: Experiment = Experiment()
    policy: Policy = Policy()
    replay: Replay = Replay()
    store: Store = Store()
    retrieval: Retrieval = Retrieval()
    canary: Canary = Canary()
    judge: Judge = Judge()
    checks: dict[str, Override] = Field(
        {}, description="`threshold`, `severity` and `exceptions` of health checks, by id."
    )
    changes: list[Change] = Field(
        [],
        description="What you changed in the system, to "
        "[mark on the trends](../start/report.md#marks).",
    )
    limits: Limits = Limits()
    report: Report = Report()
    privacy: Privacy = Privacy()
    _flags: dict[str, str | None] = PrivateAttr({})

    def flags(self) -> dict[str, str | None]:
        """The flags that give this config to a command, from any folder."""
        return self._flags or {"--home": urls.shown(self.home.absolute())}

    def with_flags(self, flags: dict[str, str | None]) -> "Config":
        copy = self.model_copy()
        copy._flags = flags
        return copy

    def read_paths(self) -> list[Path]:
        """The files, folders and patterns that the audit reads."""
        found = [self.replay.candidates, self.replay.rankings, self.canary.queries]
        for spec in self.sources:
            found += [] if spec.url else [spec.path, spec.workspace, *spec.exports]
        return list(filter(None, found))

    def threshold(self, check: str) -> float | None:
        """A check's threshold: the config's, or else the one in the check's own file."""
        own = self.checks.get(check, Override()).threshold
        return catalog(self.project)[check].threshold if own is None else own

    def require_checks(self, tests: dict[str, Check]) -> None:
        """Refuse the names that had to wait until the project's dbt tests were known."""
        try:
            check_overrides(self.checks, self.project, tests)
            check_names(self.alerts.named_checks, self.project, tests)
        except ValueError as error:
            raise InputError(f"in the config: {error}") from None

    @field_validator("home")
    @classmethod
    def _mirror_of_url(cls, home: Path) -> Path:
        return urls.home_path(home)

    @field_serializer("home", when_used="json")
    def _url_of_mirror(self, home: Path) -> str:
        return urls.shown(home)

    @field_validator("name")
    @classmethod
    def _usable_name(cls, name: str | None) -> str | None:
        if name is not None and not re.fullmatch(r"\w[\w .-]{0,79}", name):
            raise ValueError("use up to 80 letters, digits, spaces, dots, dashes or underscores")
        return name

    @field_validator("schedule")
    @classmethod
    def _weekly(cls, schedule: str) -> str:
        if not _WEEKLY_CRON.fullmatch(schedule.lower()):
            raise ValueError(f"{schedule!r} is not a weekly cron line such as '0 3 * * mon'")
        return schedule

    @field_validator("extract_schedule")
    @classmethod
    def _cron(cls, schedule: str | None) -> str | None:
        if schedule is not None:
            from croniter import croniter

            if not croniter.is_valid(schedule):
                raise ValueError(f"{schedule!r} is not a cron line such as '0 2 * * *'")
        return schedule

    @field_validator("checks")
    @classmethod
    def _known_checks(
        cls, checks: dict[str, Override], info: ValidationInfo
    ) -> dict[str, Override]:
        project = info.data.get("project") if checks else None
        with assembly.reading(project) if project else nullcontext() as folder:
            check_overrides(checks, folder)
        return checks


def load_config(
    file: Path | None = None,
    *,
    sources: Sequence[str] = (),
    home: Path | str | None = None,
    name: str | None = None,
    probes_without_agent: bool = False,
) -> Config:
    """Read a config file, if any, and apply the flags on top. Paths are made absolute."""
    data = substitute(read_mapping(file), file) if file else {}
    if name is not None:
        data["name"] = name
    config = _with_absolute_paths(data, file, home, sources)
    # Not in the model: a misspelt name must not keep salvage_config from sending alerts.
    try:
        check_names(config.alerts.named_checks, config.project)
    except ValueError as error:
        raise InputError(f"{file}: alerts.targets: {error}") from None
    flags: dict[str, str | None] = {"--config": str(absolute(Path.cwd(), file))} if file else {}
    if home or "home" not in data:
        flags["--home"] = urls.shown(config.home)
    if file and name is not None:
        flags["--name"] = name
    if probes_without_agent:
        flags["--probes-without-agent"] = None
        probes = config.probes.model_copy(update={"without_agent": True})
        config = config.model_copy(update={"probes": probes})
    return config.with_flags(flags)


def salvage_config(file: Path, *, connections: bool) -> Config:
    """The name, home, schedules, limits and alerts of a config whose rest may be broken.

    That is enough to keep its DAG scheduled, and to send an alert when it fails.
    """
    data: dict[str, Any] = {}
    with suppress(InputError):
        data = substitute(read_mapping(file), file, lenient=True, connections=connections)
    kept: dict[str, Any] = {}
    for key in ("name", "home", "schedule", "extract_schedule", "limits", "alerts"):
        with suppress(KeyError, InputError):
            validated(Config, {key: data[key]}, file)
            kept[key] = data[key]
    return _with_absolute_paths(kept, file, None, ())


def _with_absolute_paths(
    data: dict[str, Any], file: Path | None, home: Path | str | None, sources: Sequence[str]
) -> Config:
    here = Path.cwd()
    folder = absolute(here, file).parent if file else here
    if isinstance(data.get("project"), str):  # first, because it says which checks there are
        data = data | {"project": absolute(folder, Path(data["project"]))}
        overlay.require_project(data["project"])
    config = validated(Config, data, file)
    specs = [validated(SourceSpec, text, None).relative_to(here) for text in sources]
    specs = specs or [spec.relative_to(folder) for spec in config.sources]
    homes = os.environ.get("MEMCENSUS_HOMES") or "memcensus-home"
    own_home = config.home if "home" in data else Path(homes, config.name or UNNAMED)
    place = absolute(here, urls.home_path(home)) if home else None
    update: dict[str, Any] = {
        "sources": [spec for index, spec in enumerate(specs) if spec not in specs[:index]],
        "replay": config.replay.relative_to(folder),
        "canary": config.canary.relative_to(folder),
        "judge": config.judge.relative_to(folder),
        "alerts": config.alerts.with_prometheus(None, folder),
        "home": place or absolute(folder, urls.home_path(own_home)),
    }
    return config.model_copy(update=update)
