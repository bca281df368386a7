"""A kind of source from another package, with no edit outside its own module."""

import sys

import pytest

from memcensus.config import source_kinds
from memcensus.errors import InputError
from memcensus.plan import Request
from tests.support.models import quick_audit, quick_run
from tests.support.stores import WEEK, archived, checks

READ = """
from datetime import datetime

def read(spec, intake):
    intake.observe("corpus", "snapshot")
    intake.observe("brief", "events")
    for word in spec.path.read_text().split():
        intake.expect("items", 1)
        intake.add("items", item_id=word)
        intake.expect("serves", 24)
        for hour in range(24):
            request = {"request_id": str(hour), "surface": "brief", "id_origin": "logged"}
            intake.add("serves", item_id=word, served_at=datetime(2026, 1, 6, hour), **request)

def recognise(path):
    return path.suffix == ".words"
"""
DESCRIPTOR = """
from memcensus import Capability, SourceKind

SOURCE = SourceKind(
    read,
    recognise=recognise,
    keys=["options"],
    reads="files",
    capabilities=[Capability.DELIVERS_WHOLE_INDEX, Capability.KEEPS_TOMBSTONES],
    blind_spots={"search": "A word list is never searched."},
)
"""


@pytest.fixture
def install(write, tmp_path, monkeypatch):
    def run(module):
        write("site/wordlist-1.dist-info/METADATA", "Name: wordlist\nVersion: 1\n")
        write("site/wordlist-1.dist-info/entry_points.txt", "[memcensus.sources]\nwords = wordlist")
        write("site/wordlist.py", module)
        monkeypatch.syspath_prepend(tmp_path / "site")
        source_kinds.plugins.cache_clear()
        return str(write("a.words", "x y"))

    yield run
    source_kinds.plugins.cache_clear()
    sys.modules.pop("wordlist", None)


@pytest.mark.slow
@pytest.mark.parametrize(
    ("module", "frozen_top", "tombstones", "has_note"),
    [(READ, "warn", None, False), (READ + DESCRIPTOR, "skipped", 0, True)],
    ids=["functions alone", "descriptor"],
)
def test_a_descriptor_gives_what_built_in_sources_have(
    module, frozen_top, tombstones, has_note, install, tmp_path
):
    report = quick_audit(tmp_path, install(module))
    assert report["provenance"]["sources"] == [{"kind": "words", "file": "a.words"}]
    assert checks(report)["frozen_top"]["status"] == frozen_top
    assert report["figures"]["corpus.deleted"]["value"] == tombstones
    assert ("never searched" in report["figures"]["search.distinct_live"]["reason"]) == has_note


def test_a_descriptor_names_its_keys_and_may_take_a_pattern(install, load, home, tmp_path):
    path = install(READ + DESCRIPTOR)
    with pytest.raises(InputError, match="sheet does not apply to a source of kind words"):
        load({"kind": "words", "path": path, "sheet": "1"})
    load({"kind": "words", "path": str(tmp_path / "*.words"), "options": {"a": 1}})
    assert archived(home, "items", "item_id, source") == [("x", "words"), ("y", "words")]


@pytest.mark.slow
def test_a_broken_plug_in_stops_only_its_own_sources(install, write, tmp_path, configure):
    path = install("import absent_package")
    with pytest.raises(InputError, match="adds source kind 'words' is broken"):
        quick_audit(tmp_path, f"words:{path}")
    report = quick_audit(tmp_path, f"items:{write('a.csv', 'id,kind' + chr(10) + '1,a')}")
    assert report["figures"]["corpus.live"]["value"] == 1


@pytest.mark.slow
def test_capabilities_outlast_the_plug_in(install, tmp_path, configure):
    quick_audit(tmp_path, install(READ + DESCRIPTOR))
    (tmp_path / "site/wordlist-1.dist-info/entry_points.txt").unlink()
    source_kinds.plugins.cache_clear()
    assert not source_kinds.is_kind("words")
    report = quick_run(configure(tmp_path, []), Request(WEEK, backfill=True)).report
    assert report["figures"]["corpus.deleted"]["value"] == 0
