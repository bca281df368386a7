"""A project's dbt seeds, which every run's new warehouse needs before its models."""

from pathlib import Path

from memcensus import dbt_runner, resources
from memcensus.config import Config
from memcensus.progress import Progress


def load(config: Config, warehouse: Path, progress: Progress) -> None:
    if config.project is None:
        return
    folder = resources.folder("dbt_project", config.project)
    if not any(folder.rglob("*.csv")):
        return
    manifest = dbt_runner.parsed(config)
    for node in manifest.nodes.values():
        if node.resource_type == "seed":
            # dbt's parse cache remembers the folder of an earlier run, which is gone.
            is_own = node.package_name == manifest.metadata.project_name
            node.root_path = str(folder if is_own else folder / "dbt_packages" / node.package_name)
    dbt_runner.run(["seed"], warehouse, config, progress)
