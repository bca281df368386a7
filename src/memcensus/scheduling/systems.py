"""Finding the configured systems. Airflow calls this at parse time, so it stays light."""

import os
import re
from contextlib import suppress
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from memcensus.config import Config, load_config, salvage_config
from memcensus.core.yaml_models import read_mapping
from memcensus.errors import InputError, describe


@dataclass(frozen=True)
class System:
    file: Path
    # Used in the DAG ids and in the reports' URL.
    slug: str
    # Only what parsing needs. Tasks read the whole file, so a broken one fails when it runs.
    outline: Config
    fault: str | None = None

    @property
    def dag_id(self) -> str:
        return f"memcensus_{self.slug}"

    @property
    def has_canary(self) -> bool:
        # From the file as written: its URL may be a secret that only workers can fill in.
        with suppress(InputError):
            canary = read_mapping(self.file).get("canary")
            return isinstance(canary, dict) and bool(canary.get("command") or canary.get("url"))
        return False

    def dag_settings(self) -> dict[str, Any]:
        """The fields of `graph.Outline`."""
        return {
            "dag_id": self.dag_id,
            "schedule": self.outline.schedule,
            "extract_schedule": self.outline.extract_schedule,
            "task_minutes": self.outline.limits.task_minutes,
            "has_canary": self.has_canary,
        }

    def config(self) -> Config:
        if self.fault:
            raise InputError(self.fault)
        return load_config(self.file)


def _config_files(place: Path) -> list[Path]:
    if place.is_file():
        return [place]
    return sorted(file for file in place.glob("[!.]*") if file.suffix in (".yml", ".yaml"))


def system_of(file: Path) -> System:
    try:
        outline, fault = salvage_config(file, connections=False), None
    except Exception as error:  # whatever it is, the other systems keep their DAGs
        outline, fault = Config(), f"{file}: {describe(error)}"
    return System(file, re.sub(r"[^\w-]", "_", outline.name or file.stem), outline, fault)


def config_place() -> Path:
    default = Path(os.environ.get("AIRFLOW_HOME", "~/airflow"), "memcensus")
    return Path(os.environ.get("MEMCENSUS_CONFIG") or default).expanduser()


def find_systems(place: Path | None = None) -> list[System]:
    place = place or config_place()
    if not (files := _config_files(place)):
        # A DAG that says what is missing is easier to act on than no DAG at all.
        fault = f"{place} holds no config; put one there, or set MEMCENSUS_CONFIG"
        return [System(place, "unconfigured", Config(), fault)]
    systems: list[System] = []
    # If two configs have one name, the file with that name keeps its DAG.
    for system in sorted(map(system_of, files), key=lambda s: s.slug != s.file.stem):
        for other in systems:
            same_home = system.outline.home == other.outline.home and not other.fault
            if system.slug == other.slug or same_home:
                fault = f"{system.file} has the name or the home of {other.file}"
                system = replace(system, fault=fault)
        while system.slug in (other.slug for other in systems):
            system = replace(system, slug=f"{system.slug}_again")
        systems.append(system)
    return systems
