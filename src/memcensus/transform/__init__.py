"""Step 2: build the run's warehouse from the archive, with dbt."""

import shutil
from collections.abc import Mapping
from contextlib import closing

import duckdb

from memcensus import warehouse
from memcensus.archive.store import Archive
from memcensus.config import Config
from memcensus.core.home import Home
from memcensus.core.progress import Progress, log
from memcensus.errors import StepError
from memcensus.plan import Plan
from memcensus.transform import dbt, project_lint, unfed
from memcensus.warehouse import lineage, rollup

_BUILD = ["build", "--resource-type", "seed", "--resource-type", "model"]
# Apart from the build, where a failed test would skip models that the other checks need.
_TEST = ["test", "--select", "tag:integrity", "--indirect-selection", "empty"]


def transform(
    config: Config,
    plan: Plan,
    progress: Progress = log,
    select: str | None = None,
    what_if: Mapping[str, float] | None = None,
) -> None:
    project_lint.check_files(config.project)
    archive = Archive(Home(config.home).archive)
    manifest = archive.open(plan.system).up_to(plan.load_id)
    path = warehouse.path_for(config, plan)
    shutil.rmtree(path.parent, ignore_errors=True)  # a retry starts clean
    path.parent.mkdir(parents=True)
    progress("reading the dbt project")
    try:
        warehouse.prepare(path, config, plan, manifest, what_if)
        with closing(warehouse.open_built(config, plan, read_only=False)) as db:
            empty = unfed.create_empty(db, config.project)
        chosen = ["--select", select] if select else []
        left_out = ["--exclude", " ".join(empty)] if empty else []
        built = dbt.run([*_BUILD, *chosen, *left_out], path, config, progress)
    except (StepError, duckdb.Error):
        for partial in path.parent.glob(f"{path.name}*"):  # it may be what filled the disk
            shutil.rmtree(partial) if partial.is_dir() else partial.unlink()
        archive.require_intact(manifest)  # a damaged file is the clearer cause, if there is one
        raise
    if not select:
        tests = dbt.run(_TEST, path, config, progress)
        with closing(warehouse.open_built(config, plan, read_only=False)) as db:
            warehouse.add_test_results(
                db, [(x.node.name, x.status.value, x.failures) for x in tests]
            )
        project_lint.check_marts(config.project, path)
        rollup.draft(path, config, plan, manifest)
        lineage.write(config, path, dbt.docs)
    progress(f"{len(built)} models built")
