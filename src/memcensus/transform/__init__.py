"""Step 2: build the run's warehouse from the archive, with dbt."""

import shutil
from collections.abc import Mapping
from contextlib import closing

import duckdb

from memcensus import warehouse
from memcensus.archive.manifest import Manifest
from memcensus.archive.store import Archive
from memcensus.config import Config
from memcensus.core.progress import Progress, log
from memcensus.errors import StepError
from memcensus.plan import Plan
from memcensus.project import checks, own_sources, suites
from memcensus.storage.home import Home
from memcensus.transform import compiled, data_tests, dbt, definitions, project_lint, skip_empty
from memcensus.warehouse import lineage, models, own_tables, rollup

BUILD = ["build", "--resource-type", "seed", "--resource-type", "model"]
_ROWS_A_MB = 2500


def _urgent_models(config: Config) -> str:
    by_check = suites.load(config.project)
    tables = (table for check in checks.urgent(config.project) for table in by_check[check])
    return " ".join(f"+{each}" for each in ("tag:urgent", *tables))


def _is_large(config: Config, manifest: Manifest, plan: Plan) -> bool:
    """Whether two models at once could take more memory than DuckDB can free by spilling."""
    recent = (x for x in manifest.files("serves") if (x.last_at or plan.as_of) >= plan.week_start)
    rows = sum(x.rows for x in (*recent, *manifest.files("items")))
    return rows > _ROWS_A_MB * config.limits.memory_mb


def warm_up(config: Config) -> None:
    """What needs no archive, and so can be done while extract runs."""
    compiled.models(config.project)
    dbt.parsed(config.project)


def transform(
    config: Config,
    plan: Plan,
    progress: Progress = log,
    select: str | None = None,
    what_if: Mapping[str, float] | None = None,
) -> None:
    project_lint.check_files(config.project)
    select = _urgent_models(config) if plan.is_check else select
    archive = Archive(Home(config.home).archive)
    manifest = archive.open(plan.system).up_to(plan.load_id)
    path = warehouse.path_for(config, plan)
    shutil.rmtree(path.parent, ignore_errors=True)  # a retry starts clean
    path.parent.mkdir(parents=True)
    progress("reading the dbt project")
    try:
        warehouse.prepare(path, config, plan, manifest, what_if)
        # A selection is too small to repay the search for empty models.
        known = {} if select else compiled.models(config.project)
        parsed = dbt.parsed(config.project)
        defined, own = definitions.of(parsed, config)
        tests = data_tests.declared(config, own)
        with closing(warehouse.open_built(config, plan, read_only=False)) as db:
            models.save(db, defined)
            own_tables.attach(db, archive, manifest, plan, own_sources.read_in(parsed))
            empty = skip_empty.create_empty(db, known)
        chosen = ["--select", select] if select else []
        chosen += ["--threads", "1"] * _is_large(config, manifest, plan)
        built = dbt.run([*BUILD, *chosen], path, config, progress, without=empty)
    except (StepError, duckdb.Error):
        for partial in path.parent.glob(f"{path.name}*"):  # it may be what filled the disk
            shutil.rmtree(partial) if partial.is_dir() else partial.unlink()
        archive.require_intact(manifest)  # a damaged file is the clearer cause, if there is one
        raise
    if not select:
        data_tests.run_keys(config, plan, progress)
        data_tests.run_own(config, plan, tests, progress, late=False)
        project_lint.check_marts(config.project, path)
        rollup.draft(path, config, plan, manifest)
        lineage.write(config, path, dbt.docs)
    progress(f"{len(built)} models built")
