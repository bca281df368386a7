"""The DAGs of an Airflow that has memcensus installed. Each step runs in its task's process."""

from functools import partial
from pathlib import Path
from typing import Any
from urllib.parse import quote

from airflow.sdk import DAG, conf

from memcensus.core import gc_tuning
from memcensus.scheduling.graph import Context, Outline, dags_of
from memcensus.scheduling.systems import System, find_systems


def build_dags() -> dict[str, DAG]:
    """The DAGs of every configured system, by id."""
    dags: dict[str, DAG] = {}
    for system in find_systems():
        dags |= dags_of(Outline(**system.dag_settings()), partial(in_process, system))
    return dags


def in_process(system: System, name: str, given: dict[str, Any], _: Context) -> dict[str, Any]:
    # Imported here, so that parsing stays quick.
    from memcensus.scheduling.steps import answer

    gc_tuning.collect_rarely()
    if Path(conf.get("core", "plugins_folder"), "memcensus_plugin.py").is_file():
        root = (conf.get("api", "base_url", fallback="") or "").rstrip("/")
        given = given | {"report_url": f"{root}/memcensus/{quote(system.slug)}"}
    return answer(system, name, given)
