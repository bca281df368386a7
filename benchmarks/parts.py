"""Time the extraction of a large log in parts, on several processes, against one process.

python -m benchmarks.parts [--rows 8000000] [--processes 2] [--repeats 3] [--folder DIR]

Each step is a new process, as an Airflow task is. It stops if the two archives differ.
"""

import argparse
import gzip
import json
import shutil
import statistics
import sys
import tempfile
import time
from concurrent.futures import ThreadPoolExecutor
from datetime import datetime
from pathlib import Path

import duckdb

from benchmarks.extraction import write_log
from benchmarks.measure import module

_FILES = 16


def _step(name: str, settings: str, *given: str) -> None:
    from memcensus import pipeline
    from memcensus.config import Config
    from memcensus.plan import Request

    config, request = Config.model_validate_json(settings), Request(as_of=datetime(2026, 3, 2))
    messages: list[str] = []
    if name == "split":
        print(json.dumps(pipeline.split(config, request, messages.append)))
    elif name == "read_part":
        print(pipeline.read_part(config, given[0], messages.append), end="")
    else:
        pipeline.run_step("extract", config, request, messages.append, parts=given)
        print(next((each for each in messages if "staged" in each), ""), end="")


def _timed(settings: dict[str, object], processes: int) -> tuple[list[float], str]:
    """The seconds of split, of all the parts, and of the load. One process has only the last."""

    def run(name: str, *given: str) -> str:
        return module("benchmarks.parts", "--step", name, json.dumps(settings), *given).output

    shutil.rmtree(str(settings["home"]), ignore_errors=True)
    times = [time.perf_counter()]
    parts = json.loads(run("split")) if processes > 1 else []
    times.append(time.perf_counter())
    with ThreadPoolExecutor(processes) as pool:
        receipts = list(pool.map(lambda part: run("read_part", part), parts))
    times.append(time.perf_counter())
    used = run("extract", *receipts)
    times.append(time.perf_counter())
    return [times[at + 1] - times[at] for at in range(3)], used


def contents(home: Path) -> list[object]:
    query = "select count(*), sum(hash(rows)) from read_parquet(?, file_row_number = true) as rows"
    tables = sorted(x for x in (home / "archive").iterdir() if x.is_dir())
    return [(x.name, duckdb.execute(query, [f"{x}/*.parquet"]).fetchall()) for x in tables]


def _logs(folder: Path, rows: int) -> dict[str, tuple[Path, float]]:
    """Each log, with the megabytes that `split` takes it for."""
    db, found = duckdb.connect(), {}
    db.execute("set timezone = 'UTC'")
    for suffix, name, weight in (
        ("jsonl", "JSON Lines", 1),
        ("csv", "CSV", 1),
        ("parquet", "Parquet", 4),
    ):
        log = write_log(db, folder / f"log.{suffix}", 0, rows)
        found[name] = log, log.stat().st_size * weight / 1e6
    size = 0
    for at in range(_FILES):
        plain = folder / "rotated" / f"{at:02}.jsonl"
        write_log(db, plain, rows * at // _FILES, rows * (at + 1) // _FILES)
        size += plain.with_suffix(".jsonl.gz").write_bytes(gzip.compress(plain.read_bytes(), 1))
        plain.unlink()
    return found | {f"JSON Lines in {_FILES} gzip files": (folder / "rotated", size * 8 / 1e6)}


def _measure(folder: Path, rows: int, processes: int, repeats: int) -> None:
    print(f"| {rows:,} rows of | One process | Split | Parts | Load | All three | Gain | Pieces |")
    print("|---|--:|--:|--:|--:|--:|--:|---|")
    for name, (log, megabytes) in _logs(folder, rows).items():
        # One part for each process.
        shared = {"sources": [f"serves:{log}"], "limits": {"part_mb": megabytes / processes}}
        alone, mapped = ({"home": str(folder / x), **shared} for x in ("alone", "mapped"))
        # In turns, so that a busy moment slows both.
        pairs = [(_timed(alone, 1), _timed(mapped, processes)) for _ in range(repeats)]
        if contents(folder / "alone") != contents(folder / "mapped"):
            sys.exit(f"the archives of {name} differ")
        one, all_three = (statistics.median(sum(x[side][0]) for x in pairs) for side in (0, 1))
        steps = [statistics.median(x[1][0][at] for x in pairs) for at in range(3)]
        cells = " | ".join(f"{x:.1f}" for x in (one, *steps, all_three))
        gain = f"{one / all_three:.2f}\N{MULTIPLICATION SIGN}"
        print(f"| {name} | {cells} | {gain} | {pairs[-1][1][1]} |", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rows", type=int, default=8_000_000)
    parser.add_argument("--processes", type=int, default=2)
    parser.add_argument("--repeats", type=int, default=3)
    parser.add_argument("--folder", type=Path, help="where to make the logs and the homes")
    parser.add_argument("--step", nargs="+", help=argparse.SUPPRESS)
    given = parser.parse_args()
    if given.step:
        _step(*given.step)
        return
    with tempfile.TemporaryDirectory(dir=given.folder) as folder:
        _measure(Path(folder), given.rows, given.processes, given.repeats)


if __name__ == "__main__":
    main()
