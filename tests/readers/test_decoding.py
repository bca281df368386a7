import gzip
import json
import sqlite3
import tracemalloc
from contextlib import closing

import pytest
from hypothesis import example, given
from hypothesis import strategies as st

from memcensus.archive.store import Archive
from memcensus.errors import InputError
from memcensus.readers import decoding
from memcensus.readers.streams import File
from tests.support.models import quick_audit

T = "2026-01-05T01:00:00Z"
NOT_UTF_8 = "is not UTF-8; set encoding on the source"
# File signatures, escape sequences and declarations that chardet acts on.
MISLEADING = ["BM", "%PDF-", "+/v8", "~{", "\x1b$B", '<meta charset="cp1252">', "\0", "\n", "é"]
texts = st.lists(st.text(max_size=8) | st.sampled_from(MISLEADING), max_size=8).map("".join)


def log(*ids, form="csv"):
    if form == "csv":
        return b"ts,item_id\n" + b"".join(b"%s,%s\n" % (T.encode(), each) for each in ids)
    return b"".join(b'{"ts": "%s", "item_id": "%s"}\n' % (T.encode(), each) for each in ids)


@given(texts, st.integers(4, 9))
@example("name: José\0 and so on", 4)
def test_valid_utf_8_is_utf_8(text, size):
    data = text.encode()
    blocks = [b"id,text\n" * 600 + data[:size], data[size : 2 * size], data[2 * size :]]
    assert decoding.detect(blocks) == decoding.detect(blocks, may_be_cut=True) == "utf-8"
    assert decoding.decode(data.replace(b"\0", b"")) == text.replace("\0", "").removeprefix(
        "\ufeff"
    )


@pytest.mark.parametrize("pack", [bytes, gzip.compress])
def test_an_accent_in_the_last_row_of_a_large_file(pack, write, reading):
    rows = "".join(f"{n},{n:x>900}\n" for n in range(3000))
    file = write("c.csv", pack(f"id,text\n{rows}café.md,x\n".encode()))
    assert reading("items", file)("items", "item_id")[-1] == "café.md"


@pytest.mark.parametrize("line", ["plain text\n", "texte accentué\n"])
def test_detection_holds_little_of_a_file(line, write):
    file = File(write("l.txt", line * 2_000_000))
    tracemalloc.start()
    first = next(file.lines())
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert first == line and peak < file.path.stat().st_size * 0.7


@pytest.mark.parametrize("form", ["csv", "jsonl"])
def test_a_log_that_ends_inside_a_character_waits(form, write, reading):
    data = log(b"a", "café".encode(), form=form)
    found = reading("serves", write(f"l.{form}", data[: data.index(b"\xa9")]))
    assert (found("serves", "item_id"), found.deferred, found.rejects) == (["a"], 1, [])


@pytest.mark.parametrize("form", ["csv", "jsonl"])
def test_a_stray_byte_costs_its_own_row_only(form, write, reading):
    ids = ["São".encode(), b"caf\xe9", b"caf\xe8"]
    found = reading("serves", write(f"l.{form}", log(*ids, form=form)))
    assert found("serves", "item_id") == ["São"]
    assert found("rejects", "reason") == [NOT_UTF_8] * 2


@pytest.mark.parametrize("form", ["csv", "jsonl"])
@pytest.mark.parametrize(
    ("stray", "others"),
    [
        (b"caf\xe9", ["São"]),
        ("São ".encode() + b"\x92s", ["São", "José"]),
        (b"\xff", [*map(str, range(9000)), "São"]),
        ("é".encode() + b"\xff", ["São", "João"]),
        ("メ".encode() + b"\xe9" + "モ".encode(), ["日本", "メモ1", "メモ2"]),
    ],
)
def test_a_stray_byte_in_the_first_non_ascii_line(stray, others, form, write, reading):
    found = reading("serves", write(f"l.{form}", log(stray, *map(str.encode, others), form=form)))
    assert found("serves", "item_id") == others
    assert found("rejects", "reason") == [NOT_UTF_8]


@pytest.mark.parametrize(
    "words", [["café", "Fuß“", "año"], ["café", "ações", "opções"], ["né", "Ã©", "où", "là"]]
)
def test_windows_1252_with_a_line_that_could_be_utf_8(words, write, reading):
    file = write("l.csv", log(*(word.encode("cp1252") for word in words)))
    assert reading("serves", file)("serves", "item_id") == words


@pytest.mark.parametrize("shift", range(3))
def test_long_lines_of_utf_8_across_blocks(shift):
    data = ("é" + "x" * shift + "メ" * 30_000 + "\n").encode() * 3
    assert decoding.detect(data[at : at + 4096] for at in range(0, len(data), 4096)) == "utf-8"


@pytest.mark.parametrize("word", ["naïve", "città", "5€", "£5", "año", "Åsa", "Straße", "ações"])
def test_windows_1252_with_a_single_accent(word, write, reading):
    file = write("c.csv", f"id,kind\r\n{word},é\r\n".encode("cp1252"))
    assert reading("items", file)("items", "item_id") == [word]


@given(st.text("José Straße заметка,\n") | st.text("0123,\n"))
def test_utf_16_and_utf_32_with_or_without_a_byte_order_mark(rest):
    text = "item_id,kind,created_at\n" + rest
    for encoding in ("utf-16", "utf-16-le", "utf-16-be", "utf-32", "utf-32-le", "utf-32-be"):
        assert decoding.decode(text.encode(encoding)) == text


def test_half_a_utf_16_character_rejects_its_row(write, reading):
    data = f"id,text\na,{'x' * 600}\nb\ud83d,x\nc,x\n".encode("utf-16", "surrogatepass")
    found = reading("items", write("c.csv", data))
    assert found("items", "item_id") == ["a", "c"]
    assert found.rejects == [("line 3", "is not UTF-16; set encoding on the source")]


@pytest.mark.parametrize(("word", "encoding"), [("заметка", "cp1251"), ("メモです", "cp932")])
def test_another_script_needs_its_encoding(word, encoding, write, reading):
    file = write("c.csv", f"id\na\n{word}\n".encode(encoding))
    assert reading("items", file, encoding=encoding)("items", "item_id") == ["a", word]


@pytest.mark.slow
def test_the_report_says_when_an_encoding_was_guessed(write, tmp_path):
    file = write("c.csv", "id,kind\nJosé,a\n".encode("cp1252"))
    (note,) = quick_audit(tmp_path, f"items:{file}")["notes"]
    assert "read as Windows-1252, which is a guess. Set encoding" in note


def test_a_configured_encoding_wins_and_a_wrong_one_is_named(write, reading):
    file = write("c.csv", "id\né\n")
    assert reading("items", file, encoding="cp1252")("items", "item_id") == ["Ã©"]
    with pytest.raises(InputError, match="is not UTF-16; set encoding"):
        reading("items", file, encoding="utf-16")


def test_a_json_array_loses_only_the_entry_that_does_not_decode(write, reading):
    entries = '[\n{"id": "é"},\n{"id": "?"}\n]'.encode().replace(b"?", b"\xff")
    found = reading("items", write("c.json", entries))
    assert (found("items", "item_id"), found("rejects", "reason")) == (["é"], [NOT_UTF_8])
    with pytest.raises(InputError, match=NOT_UTF_8):
        reading("items", write("w.json", b'{\n "items": ' + entries + b"}"))


def test_sqlite_text_is_decoded_and_a_binary_id_is_hex(tmp_path, reading):
    with closing(sqlite3.connect(tmp_path / "m.db")) as db:
        rows = "(cast(x'636166e9' as text)), (x'00ff'), (x'6162')"
        db.executescript(f"create table items (id); insert into items values {rows}")
    found = reading("items", tmp_path / "m.db")
    assert (found("items", "item_id"), found.rejects) == (["00ff", "ab"], [("row 1", NOT_UTF_8)])
    assert reading("items", tmp_path / "m.db", encoding="cp1252")("items", "item_id")[0] == "café"


def test_an_index_line_that_does_not_decode_gives_no_id(write, reading):
    index = write("s/MEMORY.md", "- [é](é.md)\n".encode() + b"- [x](caf\xe9.md)\n")
    found = reading("markdown", index.parent)
    assert found("index_entries", "item_id") == ["é.md"]
    assert ("MEMORY.md, line 2", NOT_UTF_8) in found.rejects


@pytest.mark.parametrize("kind", ["items", "markdown", "nox-shadow-log"])
@pytest.mark.parametrize(
    ("saved_as", "configured", "guess"),
    [("utf-8-sig", None, None), ("cp1252", None, "Windows-1252"), ("cp1252", "cp1252", None)],
)
def test_the_ledger_records_a_guess(kind, saved_as, configured, guess, write, home, load):
    brief = {"ts": T, "servido": "controle", "ids_controle": ["é"], "ids_tratado": []}
    file = write("s/a.md", json.dumps(brief | {"id": 1}, ensure_ascii=False).encode(saved_as))
    path = file.parent if kind == "markdown" else file
    load({"kind": kind, "path": str(path), "encoding": configured})
    ledger = Archive(home / "archive").open(None).loads[0].ledger
    assert {line.guessed_encoding for line in ledger} == {guess}


@pytest.mark.parametrize("text", ["é\0b", "é\0", "\0é", "語\0\0"])
def test_a_stray_nul_in_a_tiny_file_does_not_make_it_utf_16(text, write, reading):
    file = write("c.csv", f"id,text\n1,{text}\n".encode())
    assert decoding.detect([file.read_bytes()]) == "utf-8"
    assert reading("items", file)("items", "item_id") == ["1"]
