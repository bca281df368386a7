"""Removing an item's text from the archive, and from everything derived from it.

Each stage leaves a usable home, and can be repeated, so a killed command is simply run again.
"""

from memcensus import pipeline
from memcensus.alerts.outbox import Outbox
from memcensus.archive import forget
from memcensus.archive.traces import Traces
from memcensus.config import Config
from memcensus.core import files, source_copies
from memcensus.core.home import Home
from memcensus.errors import MemcensusError
from memcensus.plan import Plan
from memcensus.report import render
from memcensus.tools import forget_reports
from memcensus.warehouse import published


def forget_everywhere(config: Config, item_id: str, step: pipeline.Step) -> None:
    home = Home(config.home)
    with step("forget") as progress:
        limit = f"{config.limits.memory_mb}MB"
        found = forget.find(home, config.name, item_id, memory_limit=limit)
        # These come first, while the archive can still say what the text is.
        with home.locked():
            deleted = forget_reports.blank(home.reports, found, config.project)
            if deleted:
                render.write_navigation(home.reports, config.project)
        _blank_alerts(home, found)
        rewritten = forget.rewrite(home, config.name, found.entries)
        progress(f"archive files rewritten: {rewritten}; ids: {', '.join(found.item_ids)}")
    # A DuckDB file keeps old blocks, so the warehouse is replaced and not edited.
    if home.warehouse.exists():
        try:
            pipeline.rebuild_warehouse(config, _plan_of_warehouse(config), step)
        except MemcensusError as error:
            error.add_note(
                f"The home still holds the text. Mend this or delete {home.warehouse}, "
                "and run `memcensus forget` again."
            )
            raise
    with step("clean up") as progress:
        deleted += forget.remove_old_files(home, config.name)
        with home.locked():
            home.warehouse.with_suffix(".duckdb.wal").unlink(missing_ok=True)
            home.drop_work()
        source_copies.drop(config.read_paths())
        names = ", ".join(str(path.relative_to(home.root)) for path in deleted)
        progress(f"deleted, as damaged files cannot be rewritten: {names}" if names else "done")


def _plan_of_warehouse(config: Config) -> Plan:
    """The same week, load and snapshot, even of a week that has no pin."""
    with published.opened(config) as db:
        (run,) = published.rows(db, "from audit.run")
    return Plan.model_validate(run | {"week": run["week_start"].date(), "is_backfill": True})


def _blank_alerts(home: Home, found: Traces) -> None:
    path = home.root / "alerts.json"
    with home.locked("alerts"):
        for draft in home.root.glob(f".{path.name}.*"):
            draft.unlink()
        try:
            outbox = Outbox.model_validate_json(path.read_bytes())
        except (FileNotFoundError, ValueError):
            path.unlink(missing_ok=True)  # the next alert would replace a damaged one anyway
            return
        # An error may quote a row that never reached the archive, so no text is known to be safe.
        for notice in outbox.pending:
            if notice.kind != "recovery":
                notice.text = "The details were removed when an item was forgotten."
        texts = {old: new for (_, old), new in found.replacements.items()}
        for problem in outbox.checks.values():
            problem.subjects = [texts.get(each, each) for each in problem.subjects]
        files.write_atomically(path, outbox.model_dump_json(indent=1))
