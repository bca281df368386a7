"""Time `memcensus extract` on logs in files, each beside the process that it is measured against.

python -m benchmarks.extraction [--rows 2000000] [--files 1000] [--items 300000]
    [--reads 200000] [--repeats 3] [--folder DIR]
"""

import argparse
import itertools
import json
import shutil
import statistics
import sys
import tempfile
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path
from uuid import uuid4

import duckdb

_ROWS_A_FILE = 50
_FEW_ROWS, _FEW_READS, _NEW_ROWS = 10, 56, 1000
_AS_OF = "2026-03-02T00:00:00Z"
_FORMATS = {"csv": "CSV", "jsonl": "JSON Lines", "parquet": "Parquet"}
# Briefs of four slots, one every two seconds, over 20,000 items.
_LOG = """
select 'r' || (n // 4) as request_id,
    timestamptz '2026-01-05 00:00:00+00' + to_milliseconds(n // 4 * 2001) as ts,
    'agent-' || (n // 4 % 7) as agent,
    'item-' || (n * 7919 % 20000) as item_id,
    n % 4 + 1 as rank
from range({start}, {stop}) as numbers(n)"""


def write_log(db: duckdb.DuckDBPyConnection, file: Path, start: int, stop: int) -> Path:
    query = _LOG.format(start=start, stop=stop)
    if file.suffix != ".parquet":
        query = f"select * replace (strftime(ts, '%Y-%m-%dT%H:%M:%S.%gZ') as ts) from ({query})"
    form = "json" if file.suffix == ".jsonl" else file.suffix[1:]
    file.parent.mkdir(parents=True, exist_ok=True)
    db.execute(f"copy ({query}) to ? (format {form})", [str(file)])
    return file


def _copy(source: Path, target: Path) -> None:
    duckdb.execute("copy (from query_table($1)) to $2 (format parquet)", [str(source), str(target)])


def _seconds(module: str, *arguments: object) -> tuple[float, float]:
    # Imported here, so that the process that only copies does not pay for it.
    from benchmarks.measure import module as run

    measured = run(module, *arguments)
    return measured.seconds, measured.peak_mb


def _extract(source: Path, home: Path, rows: int, *, is_first: bool = True) -> tuple[float, float]:
    if is_first:
        shutil.rmtree(home, ignore_errors=True)
    took = _seconds("memcensus", "extract", f"serves:{source}", "--home", home, "--as-of", _AS_OF)
    files = [str(each) for each in (home / "archive" / "serves").rglob("*.parquet")]
    found = duckdb.read_parquet(files).shape[0] if files else 0
    if found != rows:
        sys.exit(f"the archive of {source} has {found:,} serves, not {rows:,}")
    return took


def _grown(
    db: duckdb.DuckDBPyConnection, log: Path, home: Path, starts: Iterator[int]
) -> tuple[float, float]:
    start = next(starts)
    more = write_log(db, log.with_name("more.csv"), start, start + _NEW_ROWS)
    with log.open("a") as file:
        file.write(more.read_text().partition("\n")[2])
    return _extract(log, home, start + _NEW_ROWS, is_first=False)


def _compare(
    repeats: int,
    work: tuple[str, Callable[[], tuple[float, float]]],
    against: tuple[str, Callable[[], tuple[float, float]]],
) -> None:
    # In turns, so that a busy moment slows both.
    pairs = [(work[1](), against[1]()) for _ in range(repeats)]
    ours, theirs = (statistics.median(pair[side][0] for pair in pairs) for side in (0, 1))
    peak = statistics.median(pair[0][1] for pair in pairs)
    cells = (work[0], f"{ours:.2f}", f"{peak:,.0f}", against[0], f"{theirs:.2f}")
    print(f"| {' | '.join(cells)} | {ours / theirs:.1f}\N{MULTIPLICATION SIGN} |", flush=True)


def _timed(name: str, *arguments: object) -> tuple[str, Callable[[], tuple[float, float]]]:
    return name, partial(_seconds, "memcensus", "extract", *arguments)


def _corpus_and_log(folder: Path, items: int, repeats: int) -> None:
    from benchmarks import many_users

    many_users.generate(folder, items, items // 10, items * 10)
    sources = f"items:{folder / 'items.csv'}", f"serves:{folder / 'serves.jsonl'}"
    homes = (folder / f"many {number}" for number in range(repeats))
    name = f"Extract {items:,} items of CSV and {items * 10:,} slots of JSON Lines"
    floor = "DuckDB's copy to Parquet", partial(_seconds, "benchmarks.floor", "--copy", folder)
    extract = partial(_seconds, "memcensus", "extract", *sources, "--home")
    _compare(repeats, (name, lambda: extract(next(homes))), floor)


def _recorder(folder: Path, reads: int, repeats: int) -> None:
    from benchmarks import source_files

    flags = {}
    for count in (_FEW_READS, reads):
        (own := folder / f"recorder {count}").mkdir()
        flags[count] = f"recorder:{source_files.recorder(own, count)}", "--home", own / "home"
    few = _timed(f"An extract of {_FEW_READS} reads", *flags[_FEW_READS])
    _compare(1, _timed(f"Extract a recorder's folder of {reads:,} reads", *flags[reads]), few)
    again = _timed("Extract it again, with nothing new", *flags[reads])
    _compare(repeats, again, few)
    last = max((folder / f"recorder {reads}/reads").iterdir())
    read = next(x for x in map(json.loads, last.read_text().splitlines()) if x["event"] == "read")

    def grown() -> tuple[float, float]:
        with last.open("a") as file:
            file.writelines(json.dumps(read | {"id": uuid4().hex}) + "\n" for _ in range(_NEW_ROWS))
        return again[1]()

    _compare(repeats, (f"Extract it with {_NEW_ROWS:,} new reads", grown), few)


def _measure(folder: Path, rows: int, files: int, repeats: int) -> None:
    db, home = duckdb.connect(), folder / "home"
    db.execute("set timezone = 'UTC'")
    few = write_log(db, folder / "few.csv", 0, _FEW_ROWS)
    small = f"An extract of {_FEW_ROWS} rows", partial(_extract, few, folder / "few", _FEW_ROWS)
    print("| Work | Seconds | Peak MB | Against | Seconds | Ratio |")
    print("|---|--:|--:|---|--:|--:|")
    for suffix, name in _FORMATS.items():
        log = write_log(db, folder / f"log.{suffix}", 0, rows)
        copy = partial(_seconds, "benchmarks.extraction", "--copy", log, folder / "copy.parquet")
        first = f"Extract {rows:,} rows of {name}", partial(_extract, log, home, rows)
        _compare(repeats, first, ("DuckDB's copy to Parquet", copy))
        if suffix == "csv":
            again = partial(_extract, log, home, rows, is_first=False)
            _compare(repeats, ("Extract them again, with nothing new", again), small)
            grown = partial(_grown, db, log, home, itertools.count(rows, _NEW_ROWS))
            _compare(repeats, (f"Extract them with {_NEW_ROWS:,} new rows", grown), small)
    for count in filter(None, (files // 2, files)):
        logs, total = folder / f"{count} files", count * _ROWS_A_FILE
        for start in range(0, total, _ROWS_A_FILE):
            write_log(db, logs / f"{start:09}.csv", start, start + _ROWS_A_FILE)
        work = f"Extract {total:,} rows in {count:,} files", partial(_extract, logs, home, total)
        _compare(repeats, work, small)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rows", type=int, default=2_000_000)
    parser.add_argument("--files", type=int, default=1000)
    parser.add_argument("--items", type=int, default=300_000)
    parser.add_argument("--reads", type=int, default=200_000)
    parser.add_argument("--repeats", type=int, default=3)
    parser.add_argument("--folder", type=Path, help="where to make the logs and the homes")
    parser.add_argument("--copy", type=Path, nargs=2, help=argparse.SUPPRESS)
    given = parser.parse_args()
    if given.copy:
        _copy(*given.copy)
        return
    with tempfile.TemporaryDirectory(dir=given.folder) as folder:
        _measure(Path(folder), given.rows, given.files, given.repeats)
        _corpus_and_log(Path(folder), given.items, given.repeats)
        _recorder(Path(folder), given.reads, given.repeats)


if __name__ == "__main__":
    main()
