"""Adding the files to a week, and removing them from old weeks to bound their disk."""

import json
import shutil
from collections import Counter
from pathlib import Path

from memcensus.config import Config
from memcensus.core import files
from memcensus.core.sql import Connection
from memcensus.report import render
from memcensus.report.items import lists, page, rows
from memcensus.report.view import Report
from memcensus.storage.home import Home

_MB = 1_000_000
_GONE = "This week's items page and CSV lists {}."
_NOT_KEPT = "are not kept, to stay within report.keep_items_weeks and report.keep_items_mb"
_TOO_LARGE = "Left out to stay within report.keep_items_mb: {}."


def add(
    db: Connection, config: Config, report: Report, draft: Path, texts: rows.Texts | None = None
) -> None:
    """Write the files into a week's draft, and name them in its report."""
    if not (config.report.keep_items_mb and config.report.keep_items_weeks):
        return
    listings = lists.write(db, config, report, draft)
    found = rows.read(db, config, report, listings, texts)
    report["items_page"] = {"file": page.NAME, "items": found.items, "total": found.total}

    def write_page() -> None:
        text = page.text(db, config, report, listings, found)
        (draft / page.NAME).write_text(text, encoding="utf-8")

    write_page()
    # One week alone may be too large. Its longest lists go first, and then the page.
    most, dropped = config.report.keep_items_mb * _MB, []
    for each in sorted(listings, key=lambda x: -(draft / x.entry["file"]).stat().st_size):
        if _size(draft) > most:
            dropped.append(each.entry.pop("file"))
            (draft / dropped[-1]).unlink()
    if _size(draft) > most:
        shutil.rmtree(draft / lists.FOLDER)
        (draft / page.NAME).write_text(_withdrawn(report, _NOT_KEPT), encoding="utf-8")
    elif dropped:
        report["notes"].append(_TOO_LARGE.format(", ".join(dropped)))
        write_page()


def prune(home: Home, config: Config) -> None:
    """Keep the files of the newest weeks that fit the limits. Call it under the home's lock."""
    # A week with the folder and no list in it still has its page.
    sizes = Counter({each.parent: 0 for each in home.in_each_week(lists.FOLDER)})
    for file, size in home.in_each_week(f"{lists.FOLDER}/*").items():
        sizes[file.parent.parent] += size
    pages, used = home.in_each_week(page.NAME), 0
    for number, week in enumerate(sorted(sizes, reverse=True), 1):
        used += sizes[week] + pages.get(week / page.NAME, 0)
        if number > config.report.keep_items_weeks or used > config.report.keep_items_mb * _MB:
            remove(home, week, config.project)


def remove(home: Home, week: Path, project: Path | None, why: str = _NOT_KEPT) -> None:
    """The pages change first and the lists' folder goes last, so a killed run is finished later."""
    try:
        report = json.loads(home.fetch(week / "report.json").read_bytes())
        notice = _withdrawn(report, why)
        for name, text in render.week_files(report, project, home).items():
            files.write_atomically(week / name, text)
        files.write_atomically(week / page.NAME, notice)
    except (FileNotFoundError, ValueError, LookupError, TypeError):
        # Reports can be rebuilt, so a damaged old one must not stop this week's.
        home.remove(week / page.NAME)
    home.remove(week / lists.FOLDER)


def _withdrawn(report: Report, why: str) -> str:
    """Take the files out of the report, and give the page that stays in their place."""
    report.pop("items_page", None)
    own = (each["list"] for each in report.get("findings", []) if "list" in each)
    for entry in (*report["table_info"].values(), *report["checks"], *own):
        entry.pop("file", None)
    if (note := _GONE.format(why)) not in report["notes"]:
        report["notes"].append(note)
    return page.without_items(report, note)


def _size(week: Path) -> int:
    found = [*week.glob(page.NAME), *week.glob(f"{lists.FOLDER}/*")]
    return sum(each.stat().st_size for each in found)
