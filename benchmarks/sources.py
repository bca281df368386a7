"""Time `memcensus extract` on every kind of source, small and large, beside its floor.

python -m benchmarks.sources [--records 50000] [--large-only] [KIND ...]
"""

import argparse
import json
import sys
import tempfile
from contextlib import ExitStack
from pathlib import Path

from benchmarks import source_files
from benchmarks.measure import heading, module, ratio, row
from memcensus.config import source_kinds
from tests.support.postgres import running_postgres

SMALL = 100


def _timed(kind: str, count: int, folder: Path) -> list[str]:
    with ExitStack() as stack:
        if kind == "pgvector":
            place = stack.enter_context(running_postgres())
            source_files.fill_pgvector(place, count)
            source = {"url": place, "table": "mem0"}
        else:
            place = str(source_files.KINDS[kind][1](folder, count))
            source = {"path": place} | ({"name": "own"} if kind == "table" else {})
        config = {"home": str(folder / "home"), "sources": [{"kind": kind, **source}]}
        if kind == "index":  # which is archived only beside a corpus
            (corpus := folder / "items.csv").write_text("id\nm1\n")
            config["sources"].append({"kind": "items", "path": str(corpus)})
        (file := folder / "memcensus.yml").write_text(json.dumps(config))
        floor = module("benchmarks.floor", "--read", place)
        first = module("memcensus", "extract", "--config", file)
        (load,) = json.loads((folder / "home/archive/manifest.json").read_text())["loads"]
        is_whole = max((x["rows"] for x in load["files"]), default=0) >= count
        if not is_whole or any(x["rejected"] for x in load["ledger"]):
            sys.exit(f"{kind}: the archive lacks some of the {count:,} records: {load['ledger']}")
        cells = [f"{first.seconds:.1f}", f"{floor.seconds:.1f}", ratio(first, floor)]
        if count > SMALL:
            again = module("memcensus", "extract", "--config", file)
            return [f"{count:,}", *cells, f"{again.seconds:.1f}"]
        return cells


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("kinds", nargs="*", default=source_kinds.names())
    parser.add_argument("--records", type=int, default=50_000)
    parser.add_argument("--large-only", action="store_true")
    given = parser.parse_args()
    small = [] if given.large_only else [f"{SMALL} records", "Floor", "Ratio"]
    heading("Kind", *small, "Records", "Extract", "Floor", "Ratio", "Again")
    for kind in given.kinds:
        share = 0.4 if kind == "pgvector" else source_files.KINDS[kind][0]
        cells = []
        for count in [SMALL] * bool(small) + [max(SMALL + 1, round(given.records * share))]:
            with tempfile.TemporaryDirectory() as folder:
                cells += _timed(kind, count, Path(folder))
        row(f"`{kind}`", *cells)


if __name__ == "__main__":
    main()
