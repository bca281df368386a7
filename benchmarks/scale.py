"""Time whole audits against the floor and the baseline, for the tables of docs/design/speed.md.

python -m benchmarks.scale [--scales 1 10 100] [--year-scale 10] [--repeats 3] [--folder DIR]
"""

import argparse
import json
import math
import shutil
import sqlite3
import sys
import tempfile
from collections.abc import Iterable
from contextlib import closing
from dataclasses import dataclass
from pathlib import Path

from benchmarks import measure
from benchmarks.measure import Measured, module
from benchmarks.stores import Store

STEPS = ("extract", "transform", "replay", "validate", "publish")
_REPEATED_UP_TO = 10  # larger stores take minutes, which evens out the noise by itself


@dataclass(frozen=True)
class Row:
    label: str
    audit: Measured
    floor: Measured
    baseline: Measured


def _median(runs: Iterable[Measured]) -> Measured:
    ordered = sorted(runs, key=lambda each: each.seconds)
    return ordered[len(ordered) // 2]


def _memcensus(command: str, store: Store, home: Path, *flags: object) -> Measured:
    source, as_of = f"nox-mem:{store.path}", f"{store.as_of.isoformat()}Z"
    # 1 is a published report with a failed check, as replay's is on these stores.
    arguments = (command, source, "--home", home, "--as-of", as_of, *flags)
    return module("memcensus", *arguments, exit_codes=(0, 1))


def _last_log_id(store: Store) -> int:
    with closing(sqlite3.connect(store.path)) as db:
        return int(db.execute("select max(id) from brief_log").fetchone()[0])


def _require_agreement(home: Path, store: Store, baseline: Measured) -> None:
    report = json.loads((home / "reports" / str(store.last_week) / "report.json").read_text())
    for name, expected in json.loads(baseline.output).items():
        found = report["figures"][name]["value"]
        if found is None or not math.isclose(found, expected, rel_tol=1e-12):
            sys.exit(f"{name} is {found} in the report, and {expected} by the baseline")


def _audit(label: str, store: Store, home: Path, repeats: int, read_up_to: int = 0) -> Row:
    """Audit the store's last week, each time from the home as it is now."""
    before = home.with_name("before")
    home.mkdir(exist_ok=True)
    home.rename(before)

    def in_turn() -> tuple[Measured, Measured, Measured]:
        """So that a machine's slow spell falls on all three."""
        shutil.rmtree(home, ignore_errors=True)
        shutil.copytree(before, home)
        floor = module("benchmarks.floor", "--stack", "--nox", store.path, "--after", read_up_to)
        audit = _memcensus("run", store, home, "--week", store.last_week)
        return audit, floor, module("benchmarks.baseline", store.path, store.last_week)

    row = Row(label, *map(_median, zip(*(in_turn() for _ in range(repeats)), strict=True)))
    shutil.rmtree(before)
    _require_agreement(home, store, row.baseline)
    print(f"{label}: {row.audit.seconds:.1f} s", file=sys.stderr)
    return row


def _next_week(label: str, store: Store, home: Path, repeats: int) -> Row:
    read_up_to = _last_log_id(store)
    store.add_week()
    return _audit(label, store, home, repeats, read_up_to)


def first_and_next(folder: Path, scale: float, repeats: int) -> list[Row]:
    store, home = Store(folder / "memory.db", scale).create(), folder / "home"
    size = f"{scale:g}\N{MULTIPLICATION SIGN}"
    first = _audit(f"{size}, first", store, home, repeats)
    return [first, _next_week(f"{size}, next week", store, home, repeats)]


def year(folder: Path, scale: float, repeats: int) -> list[Row]:
    """Every week is extracted. Those before the two that are timed are audited too."""
    store, home = Store(folder / "memory.db", scale).create(weeks=1), folder / "home"
    size, rows = f"{scale:g}\N{MULTIPLICATION SIGN}", []
    for timed in (2, 52):
        while store.weeks < timed - 1:
            store.add_week()
            if store.weeks < timed - 1:
                _memcensus("extract", store, home)
        _memcensus("run", store, home, "--week", store.last_week)
        rows.append(_next_week(f"{size}, week {timed}", store, home, repeats))
    return rows


def _table(headings: Iterable[str], lines: Iterable[Iterable[str]]) -> None:
    measure.heading(*headings)
    for line in lines:
        measure.row(*line)


def show(rows: list[Row]) -> None:
    def steps(row: Row) -> list[str]:
        times = [*(row.audit.steps[name] for name in STEPS), row.audit.seconds]
        return [row.label, *(f"{each:.1f}" for each in times), f"{row.audit.peak_mb:,.0f}"]

    def ratios(row: Row) -> list[str]:
        cells = [row.label]
        for other in (row.floor, row.baseline):
            cells += [f"{other.seconds:.1f}", f"{row.audit.seconds / other.seconds:.2f}"]
        return cells

    _table(["Run", *map(str.capitalize, STEPS), "Whole run", "Peak MB"], map(steps, rows))
    _table(["Run", "Floor", "Run / floor", "Baseline", "Run / baseline"], map(ratios, rows))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--scales", type=float, nargs="*", default=[1, 10, 100])
    parser.add_argument("--year-scale", type=float, default=10, help="0 skips the year")
    parser.add_argument("--repeats", type=int, default=3)
    parser.add_argument("--folder", type=Path, help="where stores are made; 100 needs 25 GB")
    given = parser.parse_args()
    cases = [(first_and_next, scale) for scale in given.scales]
    cases += [(year, given.year_scale)] if given.year_scale else []
    rows = []
    for case, scale in cases:
        with tempfile.TemporaryDirectory(dir=given.folder) as folder:
            rows += case(Path(folder), scale, given.repeats if scale <= _REPEATED_UP_TO else 1)
    show(rows)
    usage = _median(module("memcensus", "--help") for _ in range(11))
    print(f"\nmemcensus --help: {usage.seconds:.2f} s")


if __name__ == "__main__":
    main()
