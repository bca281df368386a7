"""Time each command that a user waits for, on a small and a large many-user store.

python -m benchmarks.commands [--items 200 100000]
"""

import argparse
import json
import sys
import tempfile
from collections.abc import Iterator
from datetime import timedelta
from functools import partial
from pathlib import Path
from unittest import mock

from benchmarks import many_users
from benchmarks.measure import Measured, heading, module, ratio, row
from memcensus.tools.demo.airflow import EmbeddedAirflow

WEEK = many_users.WEEK
_AS_OF = f"{WEEK + timedelta(7)}T00:00:00Z"
# A search that answers at once, so that the time is the canary's own.
_SEARCH = """import sys
for line in sys.stdin: print('{"ids": []}', flush=True)"""


def _timed(folder: Path, items: int) -> Iterator[tuple[str, Measured, Measured]]:
    many_users.generate(folder, items, items // 10, items * 10)
    files = {"items": str(folder / "items.csv"), "serves": str(folder / "serves.jsonl")}
    settings = {
        "name": "bench",
        "home": str(folder / "home"),
        "sources": [{"kind": kind, "path": path} for kind, path in files.items()],
    }
    (config := folder / "memcensus.yml").write_text(json.dumps(settings))
    canary = {"command": [sys.executable, "-S", "-c", _SEARCH], "stream": True}
    (probing := folder / "canary.yml").write_text(json.dumps(settings | {"canary": canary}))
    stack = module("benchmarks.floor", "--stack", "--copy", folder)
    data = module("benchmarks.floor", "--copy", folder, "--read", config)
    # 1 is a failed check, which the generator's leak gives.
    memcensus = partial(module, "memcensus", exit_codes=(0, 1))

    def run(command: str, *flags: object) -> Measured:
        return memcensus(command, "--config", config, *flags)

    yield "`init`", memcensus("init", *files.values(), "--config", folder / "new.yml"), data
    yield "`run`", run("run", "--week", WEEK, "--as-of", _AS_OF), stack
    yield "`check`", run("check", "--as-of", f"{WEEK + timedelta(8)}T00:00:00Z"), stack
    yield "`explain`", run("explain", "m1"), data
    yield "`export`", run("export", "item_status", "-o", folder / "status.csv"), data
    yield "`what-if`", run("what-if", "--k", 3), stack
    yield (
        "`what-if`, refused",
        memcensus("what-if", "--config", config, "--slots", 3, exit_codes=(2,)),
        data,
    )
    yield "`preview`", run("preview"), stack
    yield "`backfill`", run("backfill", "--from", WEEK, "--to", WEEK), stack
    airflow = EmbeddedAirflow(folder / "airflow", config)
    airflow.migrate()
    with mock.patch.dict("os.environ", airflow.environment):
        given = json.dumps({"week": str(WEEK), "as_of": _AS_OF})
        dag = module(
            "airflow", "dags", "test", "memcensus_bench", "--conf", given, exit_codes=(0, 1)
        )
    if (folder / f"home/reports/{WEEK}/report.json").stat().st_mtime < airflow.log.stat().st_mtime:
        sys.exit(f"the DAG published no report:\n{dag.output[-2000:]}")
    yield "The DAG", dag, stack
    yield "`canary`", memcensus("canary", "--config", probing), data
    yield "`forget ITEM`", run("forget", "m1"), stack
    yield "`forget --owner`", run("forget", "--owner", "u2"), stack


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--items", type=int, nargs="+", default=[200, 100_000])
    sizes, cells = parser.parse_args().items, {}
    for items in sizes:
        with tempfile.TemporaryDirectory() as folder:
            for name, took, floor in _timed(Path(folder), items):
                print(f"{name}, {items:,} items: {took.seconds:.1f} s", file=sys.stderr)
                found = f"{took.seconds:.1f}", f"{floor.seconds:.1f}", ratio(took, floor)
                cells.setdefault(name, []).extend(found)
    heading("Command", *(x for items in sizes for x in (f"{items:,} items", "Floor", "Ratio")))
    for name, found in cells.items():
        row(name, *found)


if __name__ == "__main__":
    main()
