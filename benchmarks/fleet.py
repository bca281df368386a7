"""`memcensus fleet` over many homes, from the start of its process to its page."""

import argparse
import json
import statistics
import tempfile
from datetime import timedelta
from pathlib import Path

from benchmarks import measure
from memcensus.core import clock
from memcensus.project import checks
from memcensus.report import layout, summaries
from tests.report import reports

RUNS = 3


def write_homes(folder: Path, homes: int, weeks: int) -> None:
    """Summaries of full size, with every figure and check. Each tenth system has stopped."""
    figures = {each.id: 0.5 for each in layout.figures()}
    report = reports.draft(figures, dict.fromkeys(checks.catalog(), "pass"))
    summary = summaries.of(report | {"findings": [{"id": "example", "title": "A finding"}]}, 0)
    today = clock.now().date()
    monday = today - timedelta(days=today.weekday())
    for home in range(homes):
        for back in range(weeks):
            end = monday - timedelta(weeks=back + 3 * (home % 10 == 0))
            week, as_of = str(end - clock.WEEK), clock.iso(clock.midnight(end))
            own = {"system": f"system-{home}", "week": week, "as_of": as_of}
            own["provenance"] = {"generated_at": as_of}
            file = folder / f"system-{home}" / "reports" / week / summaries.NAME
            file.parent.mkdir(parents=True)
            file.write_text(summaries.text(summary | own))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--homes", type=int, default=200)
    parser.add_argument("--weeks", type=int, default=52)
    asked = parser.parse_args()
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        write_homes(folder / "homes", asked.homes, asked.weeks)
        command = ["fleet", *(folder / "homes").iterdir(), "--json", "--html", folder / "all.html"]
        runs = [measure.module("memcensus", *command, exit_codes=(1,)) for _ in range(RUNS)]
    counts = json.loads(runs[0].output)["counts"]
    assert counts["overdue"] + counts["pass"] == asked.homes, counts
    seconds = statistics.median(each.seconds for each in runs)
    print(f"{asked.homes} homes of {asked.weeks} weeks: {seconds:.1f} s, {runs[0].peak_mb:.0f} MB")


if __name__ == "__main__":
    main()
