"""Released functions whose code is gone, in terms of what replaced it."""

from collections.abc import Callable
from pathlib import Path

from memcensus.config import Config, source_kinds
from memcensus.project.assembly import assemble
from memcensus.transform import dbt
from memcensus.warehouse import lineage

KINDS = {kind: source_kinds.module(kind).__name__ for kind in source_kinds.BUILT_IN}
TABLE_KINDS = ("items", "serves", "deliveries", "searches")


def reader(kind: str) -> Callable[..., None]:
    return source_kinds.get(kind).read


def pinned(config: Config) -> Config:
    return config.model_copy(update={"project": config.project and assemble(config.project)})


def draft(config: Config, warehouse: Path, parsed: object) -> None:
    lineage.write(config, warehouse, dbt.docs)
