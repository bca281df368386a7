"""Run the commands that a report prints."""

import re
import shlex
from contextlib import closing

from typer.main import get_command

from memcensus.cli import app
from memcensus.core import sql

_NAMES = "|".join(get_command(app).commands)
_PLACEHOLDERS = {"ITEM", "FILE", "STORE", "DIR", "PATH", "TEXT", "ID"}


def commands_in(text):
    """Each command's arguments. One outside backticks would never be completed."""
    assert not re.findall(rf"(?<!`)\bmemcensus (?:{_NAMES})\b", text)
    return [shlex.split(each) for each in re.findall("`memcensus ([^`]*)`", text)]


def run_all(command, home, done=None):
    """Run those of the home's last report, except for the forms in `done`. Give the forms."""
    done = set() if done is None else done
    week = max(home.glob("reports/2*"))
    text = re.sub(r"\\(.)", r"\1", (week / "report.md").read_text())
    for arguments in commands_in(text):
        assert {each for each in arguments if each.isupper()} <= _PLACEHOLDERS
        if arguments[0] == "init":  # it writes a config, and is of no week
            continue
        is_live = "--query" in arguments  # it asks the search as it is now
        assert is_live or arguments[-2:] == ["--week", week.name]
        form = " ".join(arguments[: arguments.index("--config")])
        if form not in done:
            done.add(form)
            item = _an_item(home) if "ITEM" in arguments else None
            given = {"ITEM": item, "TEXT": "a tent", "ID": "ana"}
            ran = command(*(given.get(each, each) for each in arguments))
            assert ran.returncode == 0, (form, ran.stderr)
            assert is_live or week.name in ran.stdout + ran.stderr, form
    return done


def _an_item(home):
    with closing(sql.connect(home / "warehouse.duckdb", read_only=True)) as db:
        return db.sql("select min(item_id) from item_exposure").fetchall()[0][0]
