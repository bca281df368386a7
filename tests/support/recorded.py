"""A recorder's folder, written without the recorder."""

import json
from datetime import UTC

from tests.support.operation import System
from tests.support.stores import at


def line(event, time, **fields):
    return json.dumps({"v": 1, "event": event, "at": time.isoformat(), **fields}) + "\n"


class App:
    """One process a day, which makes six reads of two items."""

    def __init__(self, folder):
        self.system = System(folder)
        self.folder = folder / "reads"
        self.folder.mkdir()
        self.source = {"kind": "recorder", "path": self.folder, "complete": True}

    def file(self, day):
        return self.folder / f"memcensus-{at(days=day):%Y%m%dT%H%M%SZ}-{day + 99:012x}-000001.jsonl"

    def run(self, *days, reads=6, more="", is_closed=True):
        for day in days:
            lines = [line("running", at(days=day))]
            for n in range(reads):
                fields = {"id": f"{day}-{n}", "user": "ana", "ids": [f"m{n}", f"m{n + 1}"]}
                lines.append(line("read", at(days=day, hours=n + 1), **fields))
            end = line("closed", at(days=day, hours=23)) if is_closed else ""
            self.file(day).write_text("".join(lines) + more + end)

    def rotate(self, *days):
        for day in days:
            self.file(day).unlink()
        until = at(days=max(days), hours=23).replace(tzinfo=UTC).timestamp()
        (self.folder / f"memcensus-deleted-until-{int(until * 1e6):017d}").touch()

    def audit(self, **when):
        return self.system.audit(self.source, **when)
