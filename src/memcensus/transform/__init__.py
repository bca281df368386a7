"""Step 2: build the run's warehouse from the archive, with dbt."""

import shutil

import duckdb

from memcensus import warehouse
from memcensus.archive.store import Archive
from memcensus.config import Config
from memcensus.core.home import Home
from memcensus.core.progress import Progress, log
from memcensus.errors import StepError
from memcensus.plan import Plan
from memcensus.transform import dbt, project_lint, seeds
from memcensus.warehouse import lineage, rollup


def transform(
    config: Config, plan: Plan, progress: Progress = log, select: str | None = None
) -> None:
    project_lint.check_files(config.project)
    home = Home(config.home)
    archive = Archive(home.archive)
    manifest = archive.open(plan.system).up_to(plan.load_id)
    path = warehouse.path_for(config, plan)
    shutil.rmtree(path.parent, ignore_errors=True)  # a retry starts clean
    path.parent.mkdir(parents=True)
    command = ["run", *(["--select", select] if select else [])]
    try:
        warehouse.prepare(path, config, plan, manifest)
        seeds.load(config, path, progress)
        built = dbt.run(command, path, config, progress)
    except (StepError, duckdb.Error):
        for partial in path.parent.glob(f"{path.name}*"):  # it may be what filled the disk
            shutil.rmtree(partial) if partial.is_dir() else partial.unlink()
        archive.require_intact(manifest)  # a damaged file is the clearer cause, if there is one
        raise
    if not select:
        project_lint.check_marts(config.project, path)
        rollup.draft(path, config, plan, manifest)
        lineage.draft(config, path, lambda: dbt.parsed(config))
    progress(f"{len(built)} models built")
