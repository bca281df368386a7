"""A project's dbt seeds, which every run's new warehouse needs before its models."""

from pathlib import Path

from memcensus.config import Config
from memcensus.core.progress import Progress
from memcensus.project import folders
from memcensus.transform import dbt


def load(config: Config, warehouse: Path, progress: Progress) -> None:
    if config.project is None:
        return
    folder = folders.folder("dbt_project", config.project)
    if not any(folder.rglob("*.csv")):
        return
    manifest = dbt.parsed(config)
    for node in manifest.nodes.values():
        if node.resource_type == "seed":
            # dbt's parse cache remembers the folder of an earlier run, which is gone.
            is_own = node.package_name == manifest.metadata.project_name
            node.root_path = str(folder if is_own else folder / "dbt_packages" / node.package_name)
    dbt.run(["seed"], warehouse, config, progress)
