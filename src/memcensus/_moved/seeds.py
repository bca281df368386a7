from pathlib import Path

from memcensus.config import Config
from memcensus.core.progress import Progress
from memcensus.transform import dbt


def load(config: Config, warehouse: Path, progress: Progress) -> None:
    dbt.run(["seed"], warehouse, config, progress)
