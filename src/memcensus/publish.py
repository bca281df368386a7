"""Step 4: write the report, and make the run's warehouse the home's."""

import shutil
from contextlib import closing
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from memcensus import database, files, warehouse
from memcensus.archive.store import Archive
from memcensus.config import Config
from memcensus.home import Home
from memcensus.plan import Plan
from memcensus.progress import Progress, log
from memcensus.report import build, render
from memcensus.validate import passed_results


@dataclass(frozen=True)
class Published:
    report: dict[str, Any]
    html_path: Path

    @property
    def exit_code(self) -> int:
        return 1 if self.report["status"] == "fail" else 0


def publish(config: Config, plan: Plan, progress: Progress = log) -> Published:
    home = Home(config.home)
    results = passed_results(config, plan)
    built = warehouse.path_for(config, plan)
    manifest = Archive(home.archive).open(plan.system).up_to(plan.load_id)
    with closing(database.connect(built, read_only=True)) as db:
        report = build.build_report(db, config, plan, manifest, results)
    progress("drawing charts")
    # Everything is written before anything is replaced, so a full disk leaves the last report.
    drafts = []
    for name, text in render.week_files(report).items():
        drafts.append(built.with_name(name))
        drafts[-1].write_text(text, encoding="utf-8")

    folder = home.reports / plan.week.isoformat()
    with home.locked():
        for draft in drafts:
            files.move_into_place(draft, folder / draft.name)
        files.write_atomically(home.reports / "index.html", render.index_page(home.reports))
        files.move_into_place(built, home.warehouse)
    shutil.rmtree(built.parent, ignore_errors=True)
    progress(f"report for the week of {plan.week}")
    return Published(report, folder / "report.html")
