"""One system's settings. Airflow imports this at parse time, so it stays light."""

import os
import re
from collections.abc import Sequence
from pathlib import Path
from typing import Any, Literal

from pydantic import Field, field_validator

from memcensus.checks import Override, check_overrides
from memcensus.errors import InputError
from memcensus.files import absolute
from memcensus.linked.settings import Store
from memcensus.policy import Policy
from memcensus.retrieval.settings import Canary, Retrieval
from memcensus.sources.spec import SourceSpec
from memcensus.yaml_files import Strict, read_mapping, validated

UNNAMED = "default"
_VARIABLE = re.compile(r"\$\{(\w+)\}")
_WEEKLY_CRON = re.compile(r"[0-5]?\d ([01]?\d|2[0-3]) \* \* ([0-7]|mon|tue|wed|thu|fri|sat|sun)")


class Probes(Strict):
    without_agent: bool = Field(False, description="Requests with no agent are probes.")
    request_ids: list[str] = Field([], description="These requests are probes.")
    agents: list[str] = Field([], description="Requests from these agents are probes.")


class Replay(Strict):
    states: int | Literal["all"] = Field(350, description="Reserved for replay; no effect yet.")
    candidates: Path | None = Field(None, description="Reserved for replay; no effect yet.")
    seed: str | None = Field(None, description="Reserved for replay; no effect yet.")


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


class Report(Strict):
    titles: bool = Field(False, description="Show items' titles beside their ids and paths.")
    prefix_depth: int = Field(2, ge=1, description="How many folders make a path prefix.")


class Config(Strict):
    name: str | None = Field(
        None,
        description="The system's name. A home belongs to one name. Without it, the home's own "
        f"name is used, or `{UNNAMED}`.",
    )
    home: Path = Field(
        Path("memcensus-home/NAME"), description="The folder for archive, warehouse and reports."
    )
    sources: list[SourceSpec] = Field([], description="What to read, each as `KIND:PATH`.")
    simulated: bool = Field(False, description="Label the reports as simulated data.")
    schedule: str = Field(
        "0 3 * * mon",
        description="When the DAG runs: a weekly cron line, in UTC. Its weekday starts the week.",
    )
    probes: Probes = Probes()
    policy: Policy = Policy()
    replay: Replay = Replay()
    store: Store = Store()
    retrieval: Retrieval = Retrieval()
    canary: Canary = Canary()
    checks: dict[str, Override] = Field(
        {}, description="`threshold`, `severity` and `exceptions` of health checks, by id."
    )
    limits: Limits = Limits()
    report: Report = Report()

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

    @field_validator("checks")
    @classmethod
    def _known_checks(cls, checks: dict[str, Override]) -> dict[str, Override]:
        check_overrides(checks)
        return checks


def _substitute(value: Any, file: Path) -> Any:
    def look_up(match: re.Match[str]) -> str:
        if match[1] not in os.environ:
            raise InputError(f"{file}: the environment variable {match[1]} is not set")
        return os.environ[match[1]]

    if isinstance(value, str):
        return _VARIABLE.sub(look_up, value)
    if isinstance(value, list):
        return [_substitute(item, file) for item in value]
    if isinstance(value, dict):
        return {key: _substitute(item, file) for key, item in value.items()}
    return value


def load_config(
    file: Path | None = None,
    *,
    sources: Sequence[str] = (),
    home: Path | None = None,
    name: str | None = None,
    probes_without_agent: bool = False,
) -> Config:
    """Read a config file, if any, and lay the flags over it. Paths come out absolute."""
    data = _substitute(read_mapping(file), file) if file else {}
    if name is not None:
        data["name"] = name
    config = validated(Config, data, file)

    here = Path.cwd()
    folder = absolute(here, file).parent if file else here
    specs = [validated(SourceSpec, text, None).relative_to(here) for text in sources]
    specs = specs or [spec.relative_to(folder) for spec in config.sources]
    own_home = config.home if "home" in data else Path("memcensus-home", config.name or UNNAMED)
    update: dict[str, Any] = {
        "sources": [spec for index, spec in enumerate(specs) if spec not in specs[:index]],
        "home": absolute(here, home) if home else absolute(folder, own_home),
    }
    if probes_without_agent:
        update["probes"] = config.probes.model_copy(update={"without_agent": True})
    return config.model_copy(update=update)
