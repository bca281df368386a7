"""A home in format 1."""

import json
import shutil
from pathlib import Path

import pytest

from memcensus.archive import gaps, retract_and_repair
from memcensus.archive.store import Archive
from memcensus.config import load_config
from memcensus.core import files
from memcensus.extract import extract_only
from memcensus.storage.home import Home
from tests.support.operation import COLUMNS, System, briefs
from tests.support.stores import AS_OF, archived, at

pytestmark = pytest.mark.slow

FIXTURE = Path(__file__).parents[1] / "fixtures/archive-format-1"
ROWS = json.loads((FIXTURE / "expected.json").read_text())["rows"]


class Killed(BaseException):
    pass


@pytest.fixture
def archive(home):
    return Archive(shutil.copytree(FIXTURE / "archive", home / "archive"))


def counts(home):
    return {table: len(archived(home, table)) for table in ROWS}


def test_a_migration_that_is_killed_at_any_write_loses_nothing(archive, home, write, monkeypatch):
    log = write("calls.csv", "ts,latency_ms\n2026-01-19T00:00:00Z,5\n")
    config, move = load_config(None, sources=[f"searches:{log}"], home=home), files.move_into_place
    versions = []
    for allowed in range(4):
        moves = iter(range(allowed))

        def dying(source, target, moves=moves):
            if next(moves, None) is None:
                raise Killed
            move(source, target)

        monkeypatch.setattr(files, "move_into_place", dying)
        try:
            extract_only(config, at(weeks=2))
        except Killed:
            assert counts(home) == ROWS
        versions.append(json.loads(archive.manifest_path.read_text())["format_version"])
    assert versions == [1, 1, 1, 3]
    assert counts(home) == ROWS | {"searches": ROWS["searches"] + 1}


def test_an_entry_that_was_lost_before_the_migration_fails_verify(archive, home, command):
    data = json.loads(archive.manifest_path.read_text())
    listed = data["loads"][0]["files"]
    listed.remove(next(file for file in listed if file["table"] == "serves"))
    archive.manifest_path.write_text(json.dumps(data))
    assert command("verify", "--home", home).returncode == 3
    assert "rows of serves" in command("repair", "--home", home).stdout
    assert "damaged" in {gap.cause for gap in gaps.find(archive.open(None), AS_OF)}


def test_retracting_a_load_whose_rows_later_ones_relied_on_leaves_a_gap(archive, home):
    assert not gaps.find(archive.open(None), AS_OF)
    retract_and_repair.retract(Home(home), None, 1)
    assert {gap.cause for gap in gaps.find(archive.open(None), AS_OF)} == {"retracted"}
    retract_and_repair.retract(Home(home), None, 1, undo=True)
    assert counts(home) == ROWS


def test_the_first_run_adds_users_to_the_rows_that_the_log_still_has(tmp_path):
    system = System(tmp_path)
    system.extract(system.log("serves.csv", briefs()))
    data = system.archive.open(None).model_dump(mode="json") | {"format_version": 1}
    (load,) = data["loads"]
    del load["sources"], load["readings"]
    for file in load["files"]:
        del file["source"], file["shape"], file["follows_serves"]
    system.archive.manifest_path.write_text(json.dumps(data))
    figures = system.audit(system.log("serves.csv", briefs(user="ann"), (*COLUMNS, "user")))
    assert figures.counts == [(224, "exact"), (224, "exact"), (56, "exact")]
    assert archived(system.home.root, "requests", "distinct user_id") == [("ann",)]
