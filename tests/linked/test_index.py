"""A retrieval index beside a corpus that has no links."""

import sys
from types import SimpleNamespace

from memcensus import sources
from tests.stores import checks, values


def read(spec, intake):
    intake.observe("corpus", "snapshot")
    intake.expect("items", 4)
    intake.expect("index_entries", 4)
    for name in ("fine", "edited", "plain", "missed"):
        intake.add("items", item_id=name, content_hash="now")
    for name in ("fine", "edited", "plain", "gone"):
        intake.add(
            "index_entries",
            index_name="retrieval",
            item_id=name,
            chunks=3,
            content_hash="before" if name == "edited" else "now",
            has_vector=name != "plain",
        )


def test_a_retrieval_index_is_compared_with_its_corpus(monkeypatch, tmp_path, audit):
    monkeypatch.setitem(sys.modules, "indexed_corpus", SimpleNamespace(read=read))
    monkeypatch.setitem(sources.KINDS, "indexed", "indexed_corpus")
    report = audit(f"indexed:{tmp_path}")
    expected = {
        "store.unindexed": 1,
        "store.index_dangling": 1,
        "store.index_stale": 1,
        "store.index_beyond_cap": None,
        "index.files": 4,
        "index.chunks": 12,
        "index.without_vector": 1,
    }
    assert {name: values(report)[name] for name in expected} == expected
    assert checks(report)["index_in_sync"]["observed"] == (
        "The index is out of step for 4 records: 1 changed since indexing, 1 indexed but gone, "
        "1 with no vector, 1 not in the index."
    )
    assert checks(report)["index_links_resolve"]["status"] == "skipped"
