import json

import pytest

from memcensus.archive.store import Archive
from memcensus.errors import InputError, IntegrityError
from tests.support.stores import NoxStore, archived, at, fingerprint

pytestmark = pytest.mark.fast


@pytest.fixture
def store(tmp_path):
    store = NoxStore(tmp_path / "m.db").chunks([1, 2, 3])
    for hour in range(5):
        store.brief(f"b{hour}", at(hours=hour), [1, 2])
    return store


def test_a_later_run_reads_and_stores_only_new_rows(store, home, load):
    load(store.source)
    load(store.brief("new", at(hours=9), [3]).source)
    line = Archive(home / "archive").open(None).loads[1].ledger[0]
    # The last brief is read again, since it might have been half written.
    assert (line.table, line.read, line.archived, line.held) == ("serves", 3, 1, 2)
    assert len(archived(home, "serves")) == 11


def test_a_snapshot_stores_only_changes(store, home, load):
    load(store.source)
    load(store.chunk(2, access_count=5).chunk(4).sql("delete from chunks where id = 3").source)
    load(store.chunk(3).source)
    assert archived(home, "items", "load_id, item_id, change")[3:] == [
        (2, "2", "changed"),
        (2, "3", "removed"),
        (2, "4", "added"),
        (3, "3", "added"),
    ]


def test_a_load_that_dies_before_its_manifest_is_invisible(store, home, load, monkeypatch):
    load(store.source)
    store.brief("new", at(hours=9), [3])
    with monkeypatch.context() as patch:
        patch.setattr(Archive, "save", lambda *_: 1 / 0)
        with pytest.raises(ZeroDivisionError):
            load(store.source)
    assert len(archived(home, "serves")) == 10
    load(store.source)
    assert len(archived(home, "serves")) == 11


def test_a_system_is_known_by_name_and_not_by_path(store, home, load, tmp_path):
    load(store.source, name="acme")
    load(f"nox-mem:{store.path.rename(tmp_path / 'moved.db')}")
    assert len(archived(home, "serves")) == 10
    before = fingerprint(home)
    with pytest.raises(InputError, match="is the home of 'acme', not 'other'"):
        load(f"nox-mem:{tmp_path / 'moved.db'}", name="other")
    assert fingerprint(home) == before


def test_a_newer_format_is_refused(store, home, load):
    load(store.source)
    file = home / "archive" / "manifest.json"
    file.write_text(json.dumps(json.loads(file.read_text()) | {"format_version": 99}))
    with pytest.raises(InputError, match=r"format 99.*upgrade"):
        load(store.source)


@pytest.mark.parametrize("victim", ["manifest.json", "serves/*"])
@pytest.mark.parametrize("harm", ["truncate", "delete"])
def test_a_damaged_archive_is_not_added_to(victim, harm, store, home, load):
    load(store.source)
    file = next((home / "archive").glob(victim))
    file.unlink() if harm == "delete" else file.write_bytes(file.read_bytes()[:-9])
    before = fingerprint(home)
    with pytest.raises(IntegrityError, match=file.name):
        load(store.source)
    assert fingerprint(home) == before
