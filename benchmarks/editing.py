"""A data engineer's loop on the demo: edit one model and see its rows, then preview the edit."""

import statistics
import tempfile
from pathlib import Path

from benchmarks.measure import module

MOST_SECONDS = 10
REPEATS = 5


def main() -> None:
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        module("memcensus", "demo", "--home", folder / "home")
        module("memcensus", "project", "copy", folder / "project")
        config = folder / "home/simulated-fleet/memcensus.yml"
        config.write_text(f"{config.read_text()}project: {folder / 'project'}\n")
        model = next(folder.glob("project/dbt_project/models/**/exposure_by_kind.sql"))
        shipped, seconds = model.read_text(), []
        for least in range(1, REPEATS + 2):
            model.write_text(f"from ({shipped}) where items >= {least}")
            shown = module("memcensus", "dbt", "--config", config, "show", "--select", model.stem)
            if "kind" not in shown.output:
                raise SystemExit(f"dbt showed no rows:\n{shown.output}")
            seconds.append(shown.seconds)
        # The first command also copies the warehouse, and parses every file.
        first, later = seconds[0], statistics.median(seconds[1:])
        print(f"first command {first:.1f} s, later edits {later:.1f} s (limit {MOST_SECONDS} s)")
        for command in ("preview", "run"):
            week = ["--week", max(folder.glob("home/reports/2*")).name]
            took = module("memcensus", command, "--config", config, *week, exit_codes=(0, 1))
            print(f"{command} {took.seconds:.1f} s")
    if later > MOST_SECONDS:
        raise SystemExit("an edit took too long")


if __name__ == "__main__":
    main()
