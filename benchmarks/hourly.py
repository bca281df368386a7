"""Extract a growing store every hour, and time `extract` and `check` as the loads add up.

python -m benchmarks.hourly [--loads 2 168 336]
"""

import argparse
import json
import random
import tempfile
from datetime import datetime, timedelta
from pathlib import Path

from benchmarks import many_users
from benchmarks.measure import heading, module, row
from memcensus import load_config, pipeline

_ITEMS, _USERS, _SEARCHES = 2000, 200, 20
_HOUR = timedelta(hours=1)


def _add_hour(folder: Path, start: datetime, rng: random.Random) -> None:
    with (folder / "items.csv").open("a") as items:
        items.write(f"n{start:%j%H},u1,fact,A note that was written at {start},{start},\n")
    with (folder / "serves.jsonl").open("a") as log:
        for at in (start + _HOUR * x / _SEARCHES for x in range(_SEARCHES)):
            user = rng.randrange(_USERS)
            ids = [f"m{x}" for x in rng.sample(range(user, _ITEMS, _USERS), 5)]
            search = {"request_id": f"r{at:%j%H%M}", "surface": "search", "user_id": f"u{user}"}
            log.write(json.dumps(search | {"ts": str(at), "item_ids": ids}) + "\n")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--loads", type=int, nargs="+", default=[2, 168, 336])
    timed, rng = parser.parse_args().loads, random.Random(0)
    heading("Loads", "`extract`", "`check`", "Manifest MB")
    with tempfile.TemporaryDirectory() as name:
        many_users.generate(folder := Path(name), _ITEMS, _USERS, 100)
        (folder / "serves.jsonl").write_text("")
        sources = [{"kind": x, "path": next(folder.glob(f"{x}.*"))} for x in ("items", "serves")]
        settings = {"home": folder / "home", "sources": sources}
        (config := folder / "memcensus.yml").write_text(json.dumps(settings, default=str))
        now = datetime.combine(many_users.WEEK, datetime.min.time())

        def timed_hour(command: str) -> str:
            nonlocal now
            _add_hour(folder, now, rng)
            now += _HOUR
            flags = "--config", config, "--as-of", f"{now.isoformat()}Z"
            return f"{module('memcensus', command, *flags, exit_codes=(0, 1)).seconds:.1f}"

        loads = 0
        for due in timed:
            for _ in range(due - loads - 1):
                _add_hour(folder, now, rng)
                now += _HOUR
                pipeline.archive(load_config(config), now)
            times, loads = [timed_hour("extract"), timed_hour("check")], due + 1
            size = (folder / "home/archive/manifest.json").stat().st_size / 1e6
            row(str(due), *times, f"{size:.2f}")


if __name__ == "__main__":
    main()
