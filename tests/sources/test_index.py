"""A retrieval index beside its store."""

import hashlib

from tests.support.notes import write
from tests.support.stores import checks, values


def test_a_retrieval_index_is_compared_with_its_store(tmp_path, audit):
    write(tmp_path / "s", {f"{name}.md": "now" for name in ("fine", "edited", "plain", "missed")})
    now, before = (hashlib.sha256(text).hexdigest() for text in (b"now", b"before"))
    chunks = [f"./fine.md,{now},true", f"edited.md,{before},true", f"gone.md,{now},true"] * 3
    chunks += [f"plain.md,{now},{flag}" for flag in ("true", "false", "true")]
    write(tmp_path, {"chunks.csv": "\n".join(["path,file_hash,has_vector", *chunks, ""])})
    write(tmp_path / "s", {"drafts/ignored.md": "x"})
    report = audit("markdown:s", "index:chunks.csv", store={"ignore": ["drafts"]})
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
        "The index is out of step for 4 notes: 1 changed since indexing, 1 indexed but gone, "
        "1 with no vector, 1 missing from it."
    )
    assert checks(report)["index_links_resolve"]["status"] == "skipped"
