"""A week's audit with its home in a bucket, against a local home: docs/design/speed.md's table.

python -m benchmarks.bucket [--scale 10] [--repeats 3]

Times are the medians of runs that go straight to SeaweedFS on loopback. Requests and bytes are
counted in one more run, through a relay. With `--repeats 0` they are only counted.
"""

import argparse
import json
import os
import shutil
import sys
import tempfile
from pathlib import Path
from statistics import median

from benchmarks.measure import module
from benchmarks.stores import Store
from memcensus.storage import places
from tests.support.s3 import running_s3
from tests.support.s3_proxy import Proxy

CASES = ("Local home", "Bucket, warm cache", "Bucket, empty cache")


def _run(store: Store, home: object) -> float:
    flags = ("--home", home, "--week", store.last_week, "--as-of", f"{store.as_of.isoformat()}Z")
    return module("memcensus", "run", f"nox-mem:{store.path}", *flags, exit_codes=(0, 1)).seconds


def _figures(store: Store, home: object) -> object:
    report = json.loads(places.Folder(home).read(f"reports/{store.last_week}/report.json"))
    return {name: figure["value"] for name, figure in report["figures"].items()}


def _next_week(case: str, store: Store, first: Path, url: str, relay: Proxy | None) -> float:
    """Audit the store's last week, from a copy of the home as the week before left it."""
    home, cache = first.with_name("home"), first.with_name("cache")
    for folder in (home, cache):
        shutil.rmtree(folder, ignore_errors=True)
    os.environ["MEMCENSUS_CACHE"] = str(cache)
    if case == CASES[0]:
        shutil.copytree(first, home)
        return _run(store, home)
    module("memcensus", "move", first, url)  # which leaves the cache as a run would
    if case == CASES[2]:
        shutil.rmtree(cache)
    direct = os.environ["AWS_ENDPOINT_URL"]
    os.environ["AWS_ENDPOINT_URL"] = relay.endpoint if relay else direct
    seconds = _run(store, url)
    os.environ["AWS_ENDPOINT_URL"] = direct
    return seconds


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--scale", type=float, default=10)
    parser.add_argument("--repeats", type=int, default=3)
    given = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder, running_s3() as server, Proxy(server) as relay:
        os.environ |= server.environment
        store, first = Store(Path(folder, "memory.db"), given.scale).create(), Path(folder, "first")
        _run(store, first)
        store.add_week()
        times: dict[str, list[float]] = {case: [] for case in CASES}
        counts, expected = {CASES[0]: "| | |"}, None
        for _ in range(given.repeats):  # in turn, so that a slow spell falls on all three
            for case in CASES:
                times[case].append(_next_week(case, store, first, server.url(), None))
                expected = expected or _figures(store, first.with_name("home"))
        for case in CASES[1:]:
            relay.calls.clear()
            _next_week(case, store, first, url := server.url(), relay)
            down, up = (sum(x[at] for x in relay.calls) / 1e6 for at in (3, 2))
            counts[case] = f"| {len(relay.calls)} | {down:,.2f} | {up:,.1f}"
            if _figures(store, url) != (expected := expected or _figures(store, url)):
                sys.exit(f"{case}: the figures differ")
    print("| Run | Seconds | Against local | Requests | MB down | MB up |\n|---|" + "---:|" * 5)
    for case in CASES:
        timed = "|"
        if given.repeats:
            seconds = median(times[case])
            timed = f"{seconds:.1f} | {seconds / median(times[CASES[0]]):.2f}"
        print(f"| {case} | {timed} {counts[case]} |")


if __name__ == "__main__":
    main()
