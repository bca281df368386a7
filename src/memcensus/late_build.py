"""Step 4: build and test the user's models that read replay's tables, or the week's figures."""

from contextlib import closing

from memcensus import warehouse
from memcensus.archive.store import Archive
from memcensus.config import Config
from memcensus.core.formatting import things
from memcensus.core.progress import Progress, log
from memcensus.plan import Plan
from memcensus.report import build, history, summaries
from memcensus.storage.home import Home
from memcensus.transform import BUILD, data_tests, dbt, definitions
from memcensus.warehouse import models, own_tests


def has_work(config: Config, plan: Plan) -> bool:
    """The shipped late models are views, which need no second build."""
    if config.project is None:
        return False
    with closing(warehouse.open_built(config, plan, read_only=False)) as db:
        is_tested = any(each.is_late for each in own_tests.read(db))
        return is_tested or any(x.is_late and x.own_edits for x in models.read(db).values())


def late_build(config: Config, plan: Plan, progress: Progress = log) -> None:
    if not has_work(config, plan):
        progress("skipped. No model or test of yours reads replay or the week's figures.")
        return
    home, path = Home(config.home), warehouse.path_for(config, plan)
    manifest = Archive(home.archive).open(plan.system).up_to(plan.load_id)
    of_replay, of_figures = definitions.LATE
    # A figure may come from a model that reads replay, and a model may read that figure.
    first = [*BUILD, "--select", of_replay, "--exclude", of_figures]
    built = dbt.run(first, path, config, progress)
    with closing(warehouse.open_built(config, plan, read_only=False)) as db:
        report = build.build_report(db, config, plan, manifest, [])
        history.record(db, [*summaries.read(home), report], config.project)
        tests = own_tests.read(db)
    built += dbt.run([*BUILD, "--select", of_figures], path, config, progress)
    data_tests.run_own(config, plan, tests, progress, late=True)
    progress(f"{things(len(built), 'model')} built")
