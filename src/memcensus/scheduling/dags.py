"""Between the DAG file and an Airflow that has memcensus installed."""

import sys
from collections.abc import Callable, Mapping
from functools import partial
from importlib.util import module_from_spec, spec_from_file_location
from pathlib import Path
from typing import Any
from urllib.parse import quote

from airflow.sdk import DAG, conf

from memcensus.core import bundle, gc_tuning
from memcensus.scheduling.systems import System, find_systems


def systems() -> list[tuple[dict[str, Any], Callable[..., dict[str, Any]]]]:
    """What shapes each system's DAGs, and the runner of its steps."""
    return [(each.dag_settings(), partial(in_process, each)) for each in find_systems()]


def build_dags() -> dict[str, DAG]:
    """The DAGs of every configured system, by id."""
    spec = spec_from_file_location("memcensus_shipped_dags", bundle.DAG_FILE)
    assert spec and spec.loader
    module = sys.modules[spec.name] = module_from_spec(spec)
    spec.loader.exec_module(module)
    return {name: each for name, each in vars(module).items() if isinstance(each, DAG)}


def in_process(
    system: System, name: str, given: dict[str, Any], _: Mapping[str, Any]
) -> dict[str, Any]:
    # Imported here, so that parsing stays quick.
    from memcensus.scheduling.steps import answer

    gc_tuning.collect_rarely()
    if Path(conf.get("core", "plugins_folder"), "memcensus_plugin.py").is_file():
        root = (conf.get("api", "base_url", fallback="") or "").rstrip("/")
        given = given | {"report_url": f"{root}/memcensus/{quote(system.slug)}"}
    return answer(system, name, given)
