"""A home that is extracted every hour stays small, and counts as any other does."""

import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from memcensus.archive import active_rows, gathered, ranges
from memcensus.archive.manifest import Load, Manifest, Reading, Source
from tests.support.operation import System, briefs
from tests.support.stores import AS_OF, at

LOADS = 7


@pytest.fixture
def system(tmp_path):
    """Two logs and a corpus, which all grow with each load."""
    system = System(tmp_path)
    for load in range(1, LOADS + 1):
        system.corpus = system.items(range(200 + load))
        system.logs = [
            system.log(f"{x}.csv", briefs(range(8 * load), agent=x, request_id=f"{x}{{}}".format))
            for x in "ab"
        ]
        system.extract(*system.logs, as_of=at(days=load))
    return system


def test_a_load_stores_only_the_ranges_that_a_log_gained(system):
    stored = json.loads(system.archive.manifest_path.read_bytes())["loads"]
    assert max(len(x["rows"]) for load in stored for x in load["readings"]) == 2
    manifest = system.archive.open(None)
    sizes = [ranges.size(x.rows) for x in manifest.readings() if x.name == "a.csv"]
    assert sizes == [32 * load for load in range(1, LOADS + 1)]


@pytest.mark.parametrize(("retracted", "days"), [((), 7), ((3,), 7), ((7,), 6), ((4, 6, 7), 5)])
@pytest.mark.parametrize("fewest", [4, 100], ids=["gathered", "files"])
def test_rows_count_while_a_load_that_saw_them_does(retracted, days, fewest, system, monkeypatch):
    monkeypatch.setattr(gathered, "FEWEST_FILES", fewest)
    for load in retracted:
        system.retract(load)
    figures = system.audit()
    assert figures("brief.slots")[0] == 2 * 32 * days
    listed = figures.db.sql("select count(*) from duckdb_tables() where table_name ^@ 'gathered'")
    assert listed.fetchall() == [(3 * (fewest == 4),)]


def as_ranges(numbers):
    return ranges.union([(x, x + 1) for x in numbers])


SOME = st.sets(st.integers(0, 30), max_size=3)


@given(st.lists(st.tuples(SOME, SOME | st.just(set()), SOME, st.integers(0, 2)), max_size=12))
def test_readings_that_follow_others_keep_their_rows(steps):
    """Each follows one of the last three, gains some rows, and may lose or replace others."""
    loads, held, counted = [], [], set()
    for number, (gained, lost, replaced, back) in enumerate(steps):
        earlier = number - 1 - back
        rows = held[earlier] - lost if earlier >= 0 else set()
        held.append(rows | {10 * number + x for x in gained})
        counted = counted - replaced | held[-1]
        replaces = {"old": as_ranges(replaced)} if replaced else {}
        reading = Reading(number=number, name="a", rows=as_ranges(held[-1]), replaces=replaces)
        if earlier >= 0:
            reading.follow(loads[earlier].readings[0])
        source = Source(kind="serves", label="a", readings=[(number, number + 1)])
        times = {"extracted_at": AS_OF, "as_of": AS_OF}
        loads.append(Load(load_id=number + 1, sources=[source], readings=[reading], **times))
    made = Manifest(system="a", loads=loads)
    for manifest in (made, Manifest.model_validate(made.model_dump(mode="json"))):
        assert [[*x.rows] for x in manifest.readings()] == [*map(as_ranges, held)]
        assert active_rows.counted(manifest) == as_ranges(counted)
