"""An id is the same id in any Unicode form, whenever it was archived."""

from contextlib import closing

import pytest

from memcensus.archive import intake
from memcensus.archive.forget import MARK, forget
from memcensus.archive.store import Archive
from memcensus.config import source_kinds
from memcensus.storage.home import Home
from tests.support import models
from tests.support.stores import at

pytestmark = pytest.mark.slow

COMPOSED, DECOMPOSED = "caf\xe9.md", "cafe\u0301.md"


@pytest.fixture
def source(monkeypatch, tmp_path):
    """A source that gives ids as they are written, and serves the first of them."""

    def read(spec, rows):
        ids = spec.path.read_text().split()
        rows.observe("corpus", "snapshot")
        rows.observe("search", "events")
        rows.expect("items", len(ids))
        for item_id in ids:
            rows.add("items", item_id=item_id, title="private")
        rows.expect("serves", 1)
        request = {"request_id": DECOMPOSED, "surface": "search", "id_origin": "logged"}
        rows.add("serves", item_id=DECOMPOSED, served_at=at(hours=1), **request)

    monkeypatch.setattr(source_kinds.module("index"), "SOURCE", source_kinds.SourceKind(read))

    def write(*ids):
        (tmp_path / "ids").write_text(" ".join(ids))
        return f"index:{tmp_path / 'ids'}"

    return write


@pytest.fixture
def load_as_written(load, home, monkeypatch):
    """Archive as release 0.1.0 did."""

    def run(source):
        with monkeypatch.context() as patch:
            patch.setattr(intake, "in_nfc", lambda ids: ids)
            load(source, week=at(weeks=-1).date(), as_of=at(), report={"titles": True})
        archive = Archive(home / "archive")
        manifest = archive.open(None)
        for file in manifest.files():
            file.has_nfc_ids = False
        archive.save(manifest)

    return run


def census(folder, source):
    with closing(models.extracted(folder, source, report={"titles": True})) as db:
        exposed = models.run("item_exposure", db).select("item_id, is_exposed, title").fetchall()
        counts = [len(db.sql(f"from archive.{name}")) for name in ("items", "serves", "requests")]
    return sorted(exposed), counts


def test_a_decomposed_id_joins_a_composed_one(source, tmp_path):
    assert census(tmp_path, source(COMPOSED)) == ([(COMPOSED, True, "private")], [1, 1, 1])


def test_an_archived_id_joins_and_is_not_archived_again(source, load_as_written, tmp_path):
    load_as_written(source(DECOMPOSED))
    assert census(tmp_path, source(DECOMPOSED)) == ([(COMPOSED, True, "private")], [1, 1, 1])


def test_an_archived_id_can_be_forgotten(source, load_as_written, tmp_path, home):
    load_as_written(source(DECOMPOSED))
    forget(Home(home), None, COMPOSED)
    assert census(tmp_path, source(DECOMPOSED)) == ([(COMPOSED, True, MARK)], [1, 1, 1])


def test_two_archived_items_that_differ_in_form_never_share_a_key(
    source, load_as_written, tmp_path
):
    load_as_written(source(COMPOSED, DECOMPOSED))
    assert census(tmp_path, source(COMPOSED)) == ([(COMPOSED, True, "private")], [3, 1, 1])
