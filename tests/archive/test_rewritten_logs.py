"""Whatever a source does to its log, each event that was ever read is archived once."""

import random

import pytest

from memcensus.archive.store import Archive
from tests.support.stores import NoxStore, archived, at, write_lines

pytestmark = pytest.mark.slow

EVENT = "item_id, served_at, agent"


@pytest.mark.parametrize("seed", range(8))
def test_weekly_loads_equal_one_big_load(seed, tmp_path, home, load):
    chance = random.Random(seed)
    has_ids = seed % 2 == 0
    live = NoxStore(tmp_path / "live.db", brief_id=has_ids).chunk(1)
    (tmp_path / "big").mkdir()
    whole = NoxStore(tmp_path / "big" / "whole.db", brief_id=has_ids).chunk(1)
    live.sql("create table backup as select * from brief_log")
    second = 0
    for week in range(7):
        match chance.choice(["prune", "reset", "restore", "back up", "nothing"]):
            case "prune":
                live.sql("delete from brief_log where id <= ?", chance.randint(1, 12))
            case "reset":
                live.sql("delete from brief_log")
            case "restore":
                live.sql("delete from brief_log").sql("insert into brief_log select * from backup")
            case "back up":
                live.sql("delete from backup").sql("insert into backup select * from brief_log")
        for number in range(chance.randint(1, 5)):
            # Briefs share seconds and items, and some are logged late.
            second += 10 if number == 0 else chance.choice([0, 0, 3])
            late = -1000 * (week * 5 + number + 1) if chance.random() < 0.2 else 0
            brief = f"{week}-{number}", at(seconds=second + late), [1, *chance.sample([2, 3, 4], 2)]
            live.brief(*brief)
            whole.brief(*brief)
        load(live.source)
    load(whole.source, home="big/home")
    for table, columns in (("serves", EVENT), ("requests", "requested_at, agent")):
        assert archived(home, table, columns) == archived(tmp_path / "big/home", table, columns)
    for line in (x for each in Archive(home / "archive").open(None).loads for x in each.ledger):
        assert line.read == line.archived + line.held


def test_overlapping_exports_count_nothing_twice(tmp_path, home, load):
    records = [{"brief_id": n, "ts": str(at(hours=n)), "item_ids": [1, 2]} for n in range(9)]
    exports = [records[:5], records[3:7], records[6:]]
    first, second, third = (
        f"deliveries:{write_lines(tmp_path / f'{n}.jsonl', rows)}" for n, rows in enumerate(exports)
    )
    load(first, second)
    load(third, first)
    assert len(archived(home, "deliveries")) == 18


def test_an_edited_row_is_noticed_and_the_original_kept(tmp_path, home, load):
    store = NoxStore(tmp_path / "m.db").chunk(1)
    load(store.brief("a", at(hours=1), [1]).brief("b", at(hours=2), [1]).source)
    load(store.sql("update brief_log set chunk_id = 2 where id = 1").source)
    assert Archive(home / "archive").open(None).loads[1].ledger[0].is_edited
    assert archived(home, "serves", "item_id") == [("1",), ("1",)]
