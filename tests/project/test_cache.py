"""What is kept for each version of a project, outside any home."""

import os
from unittest.mock import patch

import pytest

from memcensus.extract import extract
from memcensus.plan import Request
from memcensus.project import cache, overlay
from memcensus.storage import urls
from memcensus.transform import dbt, transform
from tests.support.stores import AS_OF, WEEK, write_lines


@pytest.fixture
def root(tmp_path, monkeypatch):
    monkeypatch.setenv("MEMCENSUS_CACHE", str(tmp_path / "cache"))
    return tmp_path / "cache/projects"


def test_only_a_folder_that_is_the_users_alone_is_used(root):
    cache.write("1", "file", b"kept")
    assert cache.read("1", "file") == b"kept" and cache.read("2", "file") is None
    assert root.stat().st_mode & 0o777 == 0o700
    root.chmod(0o777)
    assert cache.read("1", "file") is None


def test_a_cache_that_cannot_be_written_holds_nothing(root):
    root.parent.write_text("a file is in the way")
    cache.write("1", "file", b"kept")
    assert cache.read("1", "file") is None


def test_the_versions_that_were_used_last_stay(root):
    for number in range(30):
        cache.write(str(number), "file", b"kept")
        os.utime(root / str(number), (number, number))
        assert cache.read("0", "file")
    assert {int(each.name) for each in root.iterdir()} == {0, *range(11, 30)}


@pytest.mark.slow
def test_a_second_home_parses_no_file_and_makes_no_page(tmp_path, configure):
    from dbt.parser.manifest import ManifestLoader

    def page_of(name):
        (folder := tmp_path / name).mkdir()
        overlay.write(folder / "own", {"dbt_project/models/cached.sql": b"select 1 as one"})
        items = write_lines(folder / "items.csv", ["id,kind", f"{name}-item,{name}-kind"])
        config = configure(folder, [f"items:{items}"], project="own", name=f"{name}-system")
        transform(config, extract(config, Request(WEEK, AS_OF)))
        return config, next(config.home.rglob("lineage.html")).read_bytes()

    config, first = page_of("quokka")
    kept = urls.cache_folder() / "projects" / cache.version_of(config.project)
    files = list(kept.iterdir())
    assert len(files) == 2 and not any(b"quokka" in x.read_bytes() for x in files)
    with (
        patch.object(ManifestLoader, "parse_project", side_effect=AssertionError),
        patch.object(dbt, "docs", side_effect=AssertionError),
    ):
        assert page_of("numbat")[1] == first and b"model.memcensus.cached" in first

    (kept / "partial_parse.msgpack").write_bytes(b"damaged")
    assert page_of("dunnart")[1] == first
