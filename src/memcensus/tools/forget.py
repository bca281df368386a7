"""Removing an item's text, a user, or all text from the archive and from all that is derived.

Each stage leaves a usable home, and can be repeated, so a killed command is simply run again.
"""

import re
from collections.abc import Callable

from memcensus import pipeline
from memcensus.alerts.outbox import Outbox
from memcensus.archive import forget, forget_targets, redaction
from memcensus.archive.forget_targets import Traces
from memcensus.archive.manifest import Manifest
from memcensus.archive.pseudonyms import Pseudonyms
from memcensus.archive.store import Archive
from memcensus.config import Config
from memcensus.config.owners import USER, Owners
from memcensus.core import files
from memcensus.core.sql import Connection
from memcensus.errors import InputError, MemcensusError
from memcensus.pipeline import project_version
from memcensus.plan import Plan
from memcensus.report import render
from memcensus.storage import source_copies
from memcensus.storage.home import Home
from memcensus.tools import forget_reports
from memcensus.warehouse import published


def forget_everywhere(config: Config, item_id: str, step: pipeline.Step) -> None:
    _everywhere(config, step, lambda db, manifest: forget_targets.of_item(db, manifest, item_id))


def forget_owner(config: Config, user: str, step: pipeline.Step) -> str:
    """Gives the pseudonym that takes the user's place."""
    home, ids = Home(config.home), spellings(user, config.owners)

    def find(db: Connection, manifest: Manifest) -> Traces:
        # The archive's rows may have expired.
        if not forget_targets.has_owner(db, manifest, ids) and not forget_reports.name(home, ids):
            raise InputError(f"nothing in {home} names a user {user!r}; nothing was changed")
        return forget_targets.of_owner(db, manifest, ids)

    if not user.strip():
        raise InputError("--owner needs a user's id")
    return _everywhere(config, step, find).text(user, "user_id")


def forget_text(config: Config, step: pipeline.Step) -> None:
    """Leave an old home with no more text than this release would have archived."""

    def find(db: Connection, _: Manifest) -> Traces:
        ids = [] if config.report.titles else db.sql("select item_id from items").fetchall()
        return Traces({x for (x,) in ids}, columns=(*redaction.TEXT_COLUMNS, "shared"))

    _everywhere(config, step, find, titles=config.report.titles)


def spellings(user: str, owners: Owners) -> set[str]:
    """The id, whether of the logs or of the store, and all that the config maps it to or from."""
    before, _, after = owners.pattern.partition(USER)
    is_owner = user.startswith(before) and user.endswith(after) and len(user) > len(before + after)
    if user in owners.aliases:
        owner = owners.aliases[user]
    else:
        owner = user if is_owner or user in owners.aliases.values() else before + user + after
    found = {user, owner, *(x for x, its in owners.aliases.items() if its == owner)}
    if owner.startswith(before) and owner.endswith(after):
        # One that has an alias is another owner's.
        found |= {owner[len(before) : len(owner) - len(after)]} - {"", *owners.aliases}
    return found


def _everywhere(
    config: Config,
    step: pipeline.Step,
    find: Callable[[Connection, Manifest], Traces],
    *,
    titles: bool = True,
) -> Pseudonyms:
    home = Home(config.home)
    with step("forget") as progress:
        limit = f"{config.limits.memory_mb}MB"
        with forget_targets.searching(home, config.name, memory_limit=limit) as (db, manifest):
            found = find(db, manifest)
        # These come first, while the archive can still say what the text is.
        with home.locked():
            deleted = forget_reports.blank(home, found, config.project)
        _blank_alerts(home)
        rewritten = forget.rewrite(home, config.name, found.enter, titles=titles)
        names = Pseudonyms(Archive(home.archive).open(config.name))
        with home.locked():
            if names:
                deleted += forget_reports.rename(home, names, config.project)
                _rename_canary(home, names)
            render.write_navigation(home, config.project)
        ids = f"; ids: {', '.join(found.item_ids)}" if isinstance(found.item_ids, list) else ""
        progress(f"archive files rewritten: {rewritten}{ids}")
    # A DuckDB file keeps old blocks, so the warehouse is replaced and not edited.
    if home.has(home.warehouse):
        try:
            renamed = project_version.with_pseudonyms(config)
            pipeline.rebuild_warehouse(renamed, _plan_of_warehouse(config), step)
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
            (home.cache / "serve-rollup").unlink(missing_ok=True)
            home.drop_work()
        source_copies.drop(config.read_paths())
        listed = ", ".join(str(path.relative_to(home.root)) for path in deleted)
        progress(f"deleted, as damaged files cannot be rewritten: {listed}" if listed else "done")
    return names


def _plan_of_warehouse(config: Config) -> Plan:
    """The same week, load and snapshot, even of a week that has no pin."""
    with published.opened(config) as db:
        (run,) = published.rows(db, "from audit.run")
    return Plan.model_validate(run | {"week": run["week_start"].date(), "is_backfill": True})


def _rename_canary(home: Home, names: Pseudonyms) -> None:
    if (file := home.fetch(home.root / "canary.jsonl")).exists():
        calls = file.read_text(encoding="utf-8").splitlines()
        files.write_atomically(file, "".join(names.json(each) + "\n" for each in calls))


def _blank_alerts(home: Home) -> None:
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
            notice.details = None
            if notice.kind != "recovery":
                notice.text = "The details were removed by `memcensus forget`."
        for problem in outbox.checks.values():
            # Subjects are hashes. In a home of an earlier release, they may be ids or text.
            problem.subjects = [x for x in problem.subjects if re.fullmatch("[0-9a-f]{12}", x)]
        files.write_atomically(path, outbox.model_dump_json(indent=1))
