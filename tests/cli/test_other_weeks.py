"""export and explain, of a week that is not the published warehouse's."""

import json
import re
import shlex
from datetime import timedelta

import pytest

from tests.support.stores import AS_OF, WEEK, at, write_lines

pytestmark = pytest.mark.slow


def test_last_weeks_printed_command_gives_last_weeks_rows_and_publishes_nothing(
    tmp_path, home, command
):
    def audit(week, as_of, stored):
        items = [{"id": x, "importance": 0.9, "created_at": str(at(days=-30))} for x in stored]
        write_lines(tmp_path / "items.jsonl", items)
        sources = "items:items.jsonl", "serves:serves.jsonl"
        return command("run", *sources, "--home", "home", "--week", week, "--as-of", as_of).stdout

    serves = [("a", 1), ("b", 8)]
    write_lines(
        tmp_path / "serves.jsonl",
        [
            {"request_id": x, "ts": str(at(days=day)), "surface": "search", "item_id": x}
            for x, day in serves
        ],
    )
    flags = shlex.split(re.search("Add to each command: (.*)", audit(WEEK, AS_OF, "abc"))[1])
    assert flags == ["--home", str(home)]
    flags += ["--week", str(WEEK)]
    export, explain = ["export", "important_no_record", *flags], ["explain", "ITEM", *flags]
    then = command(*export)
    assert "transform" not in then.stderr
    audit(WEEK + timedelta(weeks=1), AS_OF + timedelta(weeks=1), "abd")

    def contents():
        kept = [home / "warehouse.duckdb", *home.glob("reports/**/*"), *home.glob("archive/**/*")]
        return {file: file.read_bytes() for file in kept if file.is_file()}

    before = contents()
    again, latest = command(*export), command(*export[:-2])
    assert again.stdout == then.stdout and f"week of {WEEK}" in again.stderr
    assert [[x[1] for x in each.stdout.splitlines()[1:]] for each in (again, latest)] == [
        ["b", "c"],
        ["d"],
    ]
    said = json.loads(command(*(x.replace("ITEM", "c") for x in explain), "--json").stdout)
    assert (said["week"], said["item"]["state"]) == (str(WEEK), "live")
    future = command(*export[:-1], "2031-01-06")
    assert future.returncode == 2 and "has not begun" in future.stderr
    assert contents() == before and not list(home.glob("work/*"))
