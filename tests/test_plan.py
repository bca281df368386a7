from datetime import date
from functools import partial

import pytest

from memcensus.core import clock
from memcensus.errors import InputError
from tests.support.stores import AS_OF, WEEK, NoxStore, at


@pytest.fixture
def store(tmp_path):
    return NoxStore(tmp_path / "m.db").chunk(1).brief("a", at(days=1), [1])


@pytest.mark.parametrize(
    ("as_of", "week"),
    [(at(days=2), WEEK), (at(days=7), WEEK), (at(days=13), WEEK), (at(days=14), date(2026, 1, 12))],
)
def test_the_default_week_is_the_last_full_one_unless_only_this_one_has_events(
    as_of, week, store, load
):
    assert load(store.source, week=None, as_of=as_of).week == week


def test_a_closed_week_keeps_its_snapshot_until_refreshed(store, load):
    first = load(store.source, refresh=False)
    store.chunk(2)
    for as_of in (None, at(days=9)):
        again = load(store.source, as_of=as_of, refresh=False)
        assert (again.snapshot_id, again.as_of) == (first.snapshot_id, AS_OF)
    assert "not the 2026-01-14T00:00:00Z asked for" in again.notes[0]
    fresh = load(store.source, as_of=at(days=9), refresh=True)
    assert (fresh.snapshot_id, fresh.as_of) == (fresh.load_id, at(days=9))


def test_other_sources_replace_the_pin_of_the_latest_week_alone(store, load, tmp_path, monkeypatch):
    first = load(store.source, refresh=False)
    for name, days, is_replaced in (("b.db", 9, True), ("c.db", 15, False)):
        monkeypatch.setattr(clock, "now", partial(at, days=days))
        other = NoxStore(tmp_path / name).chunk(1).chunk(2).brief("a", at(days=1), [1])
        again = load(other.source, as_of=None, refresh=False)
        assert (again.snapshot_id == again.load_id) == is_replaced
        assert again.snapshot_id != first.snapshot_id and again.as_of == at(days=9)


def test_an_open_week_is_not_pinned(store, load):
    assert load(store.source, as_of=at(days=3), refresh=False).is_partial
    closed = load(store.source, refresh=False)
    assert (closed.snapshot_id, closed.as_of, closed.is_partial) == (2, AS_OF, False)


def test_a_past_week_uses_its_own_snapshot_or_says_which_it_used(store, load, monkeypatch):
    load(store.source, week=date(2026, 1, 12), as_of=at(days=8))
    monkeypatch.setattr(clock, "now", lambda: at(days=60))
    own = load(store.source, as_of=None, refresh=False)
    assert (own.snapshot_id, own.as_of, own.notes) == (1, at(days=8), [])
    borrowed = load(store.source, week=date(2026, 1, 19), as_of=None, refresh=False)
    assert "No snapshot was archived for this week" in borrowed.notes[0]
    assert "2026-03-06" in borrowed.notes[0]


def test_a_week_after_as_of_is_refused(store, home, load):
    with pytest.raises(InputError, match="has not begun"):
        load(store.source, week=date(2026, 1, 12))
    assert not home.exists()


def test_a_pinned_week_cannot_be_refreshed_to_before_its_start(store, load):
    load(store.source)
    with pytest.raises(InputError, match="has not begun"):
        load(store.source, as_of=at(days=-1), refresh=True)
