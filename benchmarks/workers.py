"""Time the extraction of a large log on two Celery workers, mapped against in one task.

python -m benchmarks.workers [--rows 8000000] [--repeats 3] [--folder DIR]

It starts the cluster of `make test-live`, and keeps each worker to a half of the cores, as if it
had a machine of its own. The log and the homes are in the bucket. It stops if two archives differ.
"""

import argparse
import os
import shutil
import statistics
import sys
import tempfile
from datetime import datetime
from pathlib import Path
from typing import Any

import duckdb

from benchmarks.extraction import write_log
from benchmarks.parts import contents
from tests.live.cluster import WORKERS, Cluster, prepared
from tests.support.s3 import BUCKET

_TASKS = ("split", "read", "extract")
_NEVER = "0 0 29 2 *"


def _seconds(spans: list[dict[str, Any]]) -> float:
    starts, ends = (
        [datetime.fromisoformat(x[k]) for x in spans] for k in ("start_date", "end_date")
    )
    return (max(ends) - min(starts)).total_seconds() if spans else 0.0


def _run(cluster: Cluster, name: str) -> tuple[list[float], list[object]]:
    """The seconds of each task and of the whole DAG run, and a digest of the archive."""
    dag, files = f"memcensus_{name}.extract", cluster.s3.files()
    count = len(cluster.runs(dag))
    cluster.trigger(dag)
    run = cluster.finished(dag, count + 1)[-1]
    done = [x for x in cluster.tasks(run).values() if x["state"] == "success"]
    if run["state"] != "success":
        sys.exit(f"{dag} failed: {cluster.logs(run, 'extract')}")
    times = [_seconds([x for x in done if x["task_id"] == task]) for task in _TASKS]
    with tempfile.TemporaryDirectory(dir=cluster.folder) as home:
        files.get(f"{BUCKET}/homes/{name}/archive", home, recursive=True)
        digest = contents(Path(home))
    # Every run is a first one, with nothing in a cache.
    files.rm(f"{BUCKET}/homes/{name}", recursive=True)
    for worker in WORKERS:
        shutil.rmtree(cluster.folder / worker / "cache", ignore_errors=True)
    return [*times, _seconds([run])], digest


def _measure(cluster: Cluster, rows: int, repeats: int) -> None:
    db = duckdb.connect()
    db.execute("set timezone = 'UTC'")
    log = write_log(db, cluster.folder / "log.jsonl", 0, rows)
    megabytes = log.stat().st_size / 1e6
    cluster.s3.files().put_file(str(log), f"{BUCKET}/log.jsonl")
    log.unlink()
    sizes = {"whole": 2 * megabytes, "mapped": megabytes / 2}
    for name, size in sizes.items():
        settings = {"extract_schedule": _NEVER, "limits": {"part_mb": size}}
        cluster.add_config(
            {"name": name, "sources": [f"serves:s3://{BUCKET}/log.jsonl"], **settings}
        )
    cluster.start()
    cores = sorted(os.sched_getaffinity(0))
    for at, name in enumerate(WORKERS[:2]):
        for process in (worker := cluster.processes[name], *worker.children(recursive=True)):
            process.cpu_affinity(cores[at::2] or cores)
    for name in sizes:
        cluster.pause(f"memcensus_{name}.extract", False)
    # In turns, so that a busy moment slows both.
    turns = [{name: _run(cluster, name) for name in sizes} for _ in range(repeats)]
    if len({str(digest) for turn in turns for _, digest in turn.values()}) != 1:
        sys.exit("the archives differ")
    print(f"| {rows:,} rows, {megabytes:,.0f} MB | Split | Read | Extract | DAG run |")
    print("|---|--:|--:|--:|--:|")
    totals = []
    for name, label in zip(sizes, ("One task", "Mapped over two workers"), strict=True):
        medians = [statistics.median(turn[name][0][at] for turn in turns) for at in range(4)]
        totals.append(medians[-1])
        print(f"| {label} | {' | '.join(f'{x:.1f}' for x in medians)} |")
    print(f"Gain: {totals[0] / totals[1]:.2f}\N{MULTIPLICATION SIGN}. The archives are equal.")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rows", type=int, default=8_000_000)
    parser.add_argument("--repeats", type=int, default=3)
    parser.add_argument(
        "--folder", type=Path, help="where to make the log and the workers' folders"
    )
    given = parser.parse_args()
    with tempfile.TemporaryDirectory(dir=given.folder) as folder, prepared(Path(folder)) as cluster:
        _measure(cluster, given.rows, given.repeats)


if __name__ == "__main__":
    main()
