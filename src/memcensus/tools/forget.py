"""Removing an item's text from the archive, and from everything derived from it."""

import shutil
from datetime import date
from pathlib import Path

from memcensus import pipeline
from memcensus.archive.forget import MARK, forget
from memcensus.archive.store import Archive
from memcensus.config import Config
from memcensus.core import files
from memcensus.core.home import Home
from memcensus.plan import Request
from memcensus.readers.markdown.names import composed
from memcensus.report import render, summaries


def forget_everywhere(config: Config, item_id: str, step: pipeline.Step) -> None:
    home = Home(config.home)
    with step("forget") as progress:
        progress(f"archive files rewritten: {forget(home, config.name, item_id)}")
        with home.locked():
            _blank_titles(home, item_id, config.project)
            # A DuckDB file keeps old blocks, so warehouses are removed and not edited.
            had_warehouse = home.warehouse.exists()
            home.warehouse.unlink(missing_ok=True)
            shutil.rmtree(home.root / "work", ignore_errors=True)
    pins = Archive(home.archive).open(config.name).pins
    published = [date.fromisoformat(each["week"]) for each in summaries.read(home.reports)]
    if had_warehouse and (weeks := [week for week in published if week in pins]):
        pipeline.rebuild_warehouse(config, Request(weeks[-1], backfill=True), step)


def _blank_titles(home: Home, item_id: str, project: Path | None) -> None:
    for report in render.published(home.reports):
        rows = [row for table in report["tables"].values() for row in table]
        rows += [row for check in report["checks"] for row in check.get("sample", [])]
        titled = [row for row in rows if row.get("title") and _is_same(row.get("item_id"), item_id)]
        for row in titled:
            row["title"] = MARK
        if titled:
            for name, text in render.week_files(report, project, home.reports).items():
                files.write_atomically(home.reports / report["week"] / name, text)


def _is_same(shown: object, item_id: str) -> bool:
    return composed(str(shown)) == composed(item_id)
