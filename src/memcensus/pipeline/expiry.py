"""What the retention period takes from a home once an audit is published."""

import json
from contextlib import suppress
from datetime import date, timedelta
from pathlib import Path

from memcensus.archive.manifest import Manifest
from memcensus.archive.pseudonyms import Pseudonyms
from memcensus.archive.store import Archive
from memcensus.config import Config
from memcensus.core import files
from memcensus.plan import Plan
from memcensus.report import renaming, render
from memcensus.report.items import weeks
from memcensus.storage.home import Home

_WHY = "are deleted, and its users have pseudonyms, by privacy.retention_days"
# Marks a week that is done, so that no later run has to fetch it.
_DONE = "expired.txt"


def finish(config: Config, plan: Plan) -> None:
    """The new warehouse reads none of the files that extract replaced. A backfill makes none."""
    home = Home(config.home)
    archive = Archive(home.archive)
    if not (before := archive.open(None).expired_before):
        return
    with home.locked():
        manifest = archive.open(None)

        old = [] if plan.is_backfill else archive.unlisted(manifest)
        for file in manifest.lost_files():
            if file.first_at and file.first_at < before:
                old += archive.damaged.glob(f"{file.path.replace('/', '-')}*")
        for path in old:
            path.unlink()
        kept = home.in_each_week("*")
        for week in {file.parent for file in kept}:
            is_past = date.fromisoformat(week.name) + timedelta(days=7) <= before.date()
            if is_past and week / _DONE not in kept:
                _anonymise(home, week, config.project)
        render.write_navigation(home, config.project)


def _anonymise(home: Home, week: Path, project: Path | None) -> None:
    # A damaged report must not fail this week's run.
    with suppress(FileNotFoundError, ValueError, LookupError):
        report = json.loads(home.fetch(week / "report.json").read_bytes())
        users, names = set(renaming.users_in(report)), Pseudonyms(Manifest(system=""))
        # The longest first, since one id may hold another.
        for user in sorted(filter(str.strip, users), key=len, reverse=True):
            names.add_owner([user], ())
        renaming.in_report(report, names)
        files.write_atomically(week / "report.json", json.dumps(report))
    weeks.remove(home, week, project, _WHY)
    files.write_atomically(week / _DONE, f"This week's items page and CSV lists {_WHY}.\n")
