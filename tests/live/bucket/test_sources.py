"""Sources in a bucket."""

import json

import pytest

from memcensus import pipeline
from tests.support.s3_site import log, served
from tests.support.stores import NoxStore, archived, at

pytestmark = pytest.mark.slow


@pytest.mark.parametrize("place", ["logs", "logs/", "logs/*.jsonl", "**/[ab].jsonl"])
def test_a_source_s_folder_or_pattern_follows_the_bucket(site, place):
    data = f"{site.url}-data"

    def put(name, where="logs"):
        site.files.put_file(log(site.folder, name)[7:], f"{data}/{where}/{name}.jsonl")

    put("a"), put("z", "logs-old")
    site.configure([f"serves:{data}/{place}"])
    pipeline.run_extract(site.config, None)
    put("b"), site.calls("GET")
    pipeline.run_extract(site.config, None)
    assert site.calls("GET") == {f"{data[5:]}/logs/b.jsonl"}
    site.files.rm_file(f"{data}/logs/a.jsonl")
    pipeline.run_extract(site.config, None)
    site.machine()
    pipeline.run_extract(site.config, None)
    loads = json.loads(site.read("archive/manifest.json"))["loads"]
    assert len({load["sources"][0]["id"] for load in loads}) == 1
    assert [sum(z - a for a, z in x["sources"][0]["readings"]) for x in loads] == [1, 2, 1, 1]
    assert served(site) == sorted("ab" * 3)
    assert site.names(data) == {"logs/b.jsonl", "logs-old/z.jsonl"}


def test_a_sqlite_source_is_read_with_its_log_into_a_local_home(site, command):
    store = NoxStore(site.folder / "memory.db", wal=True).chunks([1, 2]).brief("b", at(), [1, 2])
    for name in ("memory.db", "memory.db-wal"):
        site.files.put_file(str(store.path.with_name(name)), f"{site.url}/{name}")
    assert command("init", f"{site.url}/memory.db", "--config", "new.yml").returncode == 0
    assert f'path: "{site.url}/memory.db"' in (site.folder / "new.yml").read_text()
    assert command("extract", "--config", "new.yml", "--home", "home").returncode == 0
    assert archived(site.folder / "home", "serves", "item_id") == [("1",), ("2",)]
    missing = command("extract", f"{site.url}/other.db", "--home", "home")
    assert f"source {site.url}/other.db does not exist" in missing.stderr
