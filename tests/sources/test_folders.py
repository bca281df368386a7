import io
import json
import os
import sqlite3
import tarfile
import zipfile

import pytest

from memcensus.config.sources import SourceSpec
from memcensus.errors import InputError
from memcensus.readers import sqlite
from memcensus.sources import discovery, folder_files, recognition
from memcensus.tools.init.survey import Survey
from tests.readers.test_compression import PACK, T, rows

ROTATED = "serves.csv.2.bz2 serves.3.xz serves.zst serves.old serves.log serves.log.1 current"


def listing(path, kind="serves", **keys):
    return discovery.listing(SourceSpec.model_validate({"kind": kind, "path": path, **keys}))


def names(found):
    return sorted(each.path.name for each in found.files)


def lines(*records):
    return "".join(json.dumps({"ts": T} | each) + "\n" for each in records)


def zipped():
    with zipfile.ZipFile(data := io.BytesIO(), "w") as archive:
        archive.writestr("serves.csv", rows("z"))
    return data.getvalue()


def tarred():
    with tarfile.open(fileobj=(data := io.BytesIO()), mode="w:gz") as archive:
        member = tarfile.TarInfo("serves.csv")
        member.size = len(rows("z"))
        archive.addfile(member, io.BytesIO(rows("z")))
    return data.getvalue()


@pytest.fixture
def logs(write):
    for name in ROTATED.split():
        write(f"logs/{name}", PACK.get(name.rpartition(".")[2], bytes)(rows([name])))
    return write("logs/serves.csv", rows("a")).parent


@pytest.mark.parametrize("kind", ["serves", "auto"])
def test_rotated_files_are_read_and_every_other_is_listed(kind, logs, write, reading):
    harmless = {
        "README.md": (b"An example:\n" + rows("x"), "is a document"),
        "tool": (b"\x7fELF\x02\x01\x01" + bytes(9) + bytes(range(256)), "is a binary file"),
        ".serves.csv": (rows("x"), "is hidden"),
        "~$serves.xlsx": (b"x", "is a lock file"),
        "serves.csv.lock": (b"", "is a lock file"),
        "serves.log.2": (b"", "is empty"),
        "app.log": (b"2026-01-05 01:00:00,123 INFO started\n", "is not recognised as serves"),
    }
    unopened = {
        "a.zip": (zipped(), "is a zip archive"),
        "b.tgz": (tarred(), "is a tar archive"),
        "c.1": (b"7z\xbc\xaf\x27\x1c", "is a 7z archive"),
        "serves.csv.4.lz4": (b"\x04\x22\x4d\x18", "is compressed with lz4"),
        "serves.5.xz": (b"\xfd7zXZ\0" + b"junk" * 9, "is a damaged xz file"),
        "serves.log.7": (rows("x", header=""), "is not recognised as serves"),
        "serves.csv.old": (b"a,b\n1,2\n", "is not recognised as serves"),
    }
    for name, (content, _) in (harmless | unopened).items():
        write(f"logs/{name}", content)
    found = listing(logs, kind)
    assert names(found) == sorted([*ROTATED.split(), "serves.csv"])
    assert {name: why.split(",")[0] for name, why in found.left_out.items()} == {
        name: why for name, (_, why) in (harmless | unopened).items()
    }
    assert found.unopened == sorted(unopened)
    assert sorted(reading("serves", logs)("serves", "item_id")) == ["a", *sorted(ROTATED.split())]


def test_links_pipes_hidden_folders_and_a_home(logs, write, tmp_path):
    write("logs/.git/objects/a", "x")
    write("logs/home/archive/manifest.json", "{}")
    os.mkfifo(logs / "pipe")
    (logs / "gone.csv").symlink_to("nowhere")
    (logs / "latest").symlink_to("serves.csv")
    (logs / "elsewhere").symlink_to(write("other/s.csv", rows("x")).parent)
    found = listing(logs)
    assert list(found.left_out) == [".git", "elsewhere", "gone.csv", "latest", "pipe"]
    assert found.unopened == ["elsewhere", "gone.csv"]


def test_a_file_that_is_named_as_data_or_matched_must_fit(logs, write, reading):
    write("logs/serves.log.9", "a,b\n1,2\n")
    with pytest.raises(InputError, match=r"serves\.log\.9 has no column"):
        reading("serves", logs / "serves.log*")
    write("logs/other.csv", "a,b\n1,2\n")
    with pytest.raises(InputError, match=r"other\.csv has no column"):
        reading("serves", logs)


def test_a_folder_with_nothing_to_read_names_its_likeliest_file(write):
    write("logs/README", "Logs.")
    with pytest.raises(InputError, match=r"holds no file .* serves; old\.zip is a zip archive"):
        listing(write("logs/old.zip", zipped()).parent)


@pytest.mark.parametrize("kind", ["serves", "auto"])
@pytest.mark.parametrize(
    ("name", "content", "is_unopened"),
    [
        ("app.log", lines({"level": "info", "msg": "up", "id": 7}), False),
        ("serves.log", lines({"level": "info", "msg": "up", "id": 7}), False),
        ("access.log", lines({"path": "/health", "status": 200}), False),
        ("app.log", lines({"level": "info", "msg": "deleted", "memory_id": 7}), True),
        ("dump.old", f"chunk_id,text,created_at\n7,x,{T}\n", False),
    ],
)
def test_an_unrelated_log_is_left_out(name, content, is_unopened, kind, write):
    write("logs/serves.csv", rows("a"))
    found = listing(write(f"logs/{name}", content).parent, kind)
    assert (names(found), list(found.left_out)) == (["serves.csv"], [name])
    assert bool(found.unopened) == is_unopened


def test_a_log_of_another_kind_is_left_out(write):
    write("logs/deliveries.log", lines({"request_id": "r", "item_ids": [1]}))
    folder = write("logs/serves.log", lines({"request_id": "r", "item_ids": [1]})).parent
    assert names(listing(folder)) == ["serves.log"]
    assert names(listing(folder, "deliveries")) == ["deliveries.log"]


def test_a_time_alone_does_not_make_a_log_of_searches(write):
    write("logs/http.log", lines({"duration_ms": 3, "status": 200}))
    write("logs/calls.jsonl", lines({"latency_ms": 3}))
    folder = write("logs/2026.log", lines({"latency_ms": 4})).parent
    assert names(listing(folder, "searches")) == ["2026.log", "calls.jsonl"]


def test_mapped_columns_and_a_structured_logger_are_recognised(write):
    write("a/x.log", lines({"ref": 1}))
    assert names(listing(write("a/y", lines({"n": 1})).parent, columns={"item_id": "ref"})) == [
        "x.log"
    ]
    served = lines({"level": 30, "msg": "served", "item_ids": [1]})
    assert names(listing(write("b/serves.log", served).parent)) == ["serves.log"]


def test_a_rotated_file_that_is_cut_before_its_first_row_is_not_lost(logs, write):
    write("logs/serves.9.bz2", PACK["bz2"](rows("abc"))[:30])
    write("logs/a.zip", zipped())
    survey = Survey()
    survey.take(SourceSpec(kind="serves", path=logs), lambda _: None)
    assert survey.found[1].startswith("a.zip is left out: it is a zip archive")
    assert survey.found[2] == "serves.9.bz2 is cut short."


def test_a_stale_copy_does_not_join_a_corpus(write, reading):
    for name in ("corpus.csv.old", "corpus.bak", "corpus", "corpus.csv.1.xz", "corpus.csv.xz"):
        write(f"c/{name}", PACK.get(name.rpartition(".")[2], bytes)(b"id,text\nstale,x\n"))
    write("c/more.csv.zst", PACK["zst"](b"id,text\nb,x\n"))
    folder = write("c/corpus.csv", "id,text\na,x\n").parent
    assert reading("items", folder)("items", "item_id") == ["a", "b"]
    assert (len(listing(folder, "items").left_out), listing(folder, "items").unopened) == (5, [])
    assert names(listing(folder, "auto")) == ["corpus.csv"]


def test_a_folder_of_traces_lists_its_other_files(write):
    traces = b'{"resourceSpans": []}\n'
    write("t/traces.jsonl.1.zst", PACK["zst"](traces))
    write("t/metrics.json", '{"resourceMetrics": []}\n')
    found = listing(write("t/traces.jsonl", traces).parent, "otlp")
    assert names(found) == ["traces.jsonl", "traces.jsonl.1.zst"]
    assert (found.left_out, found.unopened) == ({"metrics.json": "is not recognised as otlp"}, [])


def test_a_folder_with_no_kind_and_several_sources(logs, write):
    write("logs/corpus.csv", "id,text\na,x\n")
    write("logs/corpus.csv.old", "id,text\nb,x\n")
    write("logs/old.zip", zipped())
    write("logs/serves.9.bz2", PACK["bz2"](rows("abc"))[:30])
    found = listing(logs, "auto")
    assert names(found) == sorted([*ROTATED.split(), "serves.csv", "corpus.csv"])
    assert list(found.left_out) == ["corpus.csv.old", "old.zip", "serves.9.bz2"]
    assert found.unopened == ["old.zip", "serves.9.bz2"]


def calls(monkeypatch, module, name):
    made, real = [], getattr(module, name)
    monkeypatch.setattr(module, name, lambda *args: made.append(args) or real(*args))
    return made


def test_a_header_that_many_files_share_is_parsed_once(write, monkeypatch):
    for n in range(50):
        folder = write(f"logs/serves.log.{n}", rows([n])).parent
    parsed = calls(monkeypatch, folder_files, "open_rows")
    assert (len(listing(folder).files), len(parsed)) == (50, 1)


def test_recognition_opens_a_database_once_and_sees_a_later_change(tmp_path, monkeypatch):
    db = sqlite3.connect(tmp_path / "app.db")
    db.execute("create table memories (id, content)")
    opened = calls(monkeypatch, sqlite, "open_database")
    assert ([x.kind for x in recognition.recognise(tmp_path)], len(opened)) == (["items"], 1)
    db.execute("create table recall_log (memory_id, ts)")
    db.close()
    assert [x.kind for x in recognition.recognise(tmp_path)] == ["items", "serves"]
