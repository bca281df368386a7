"""A corpus export that ends in mid-row stops the run, and a whole one never does."""

import json

import pytest

from memcensus.errors import InputError
from tests.readers.test_table_forms import FORMS, TABLES, parquet
from tests.support.stores import write_lines

ROWS = "id,kind,text\n" + "".join(f"m{n},fact,note {n}\n" for n in range(30))


def table(name, cells):
    return f"id,{name}\n" + "\n".join(f"m{n},{cell}" for n, cell in enumerate(cells))


@pytest.mark.parametrize("kind", ["items", "index"])
@pytest.mark.parametrize(
    ("name", "last_row"),
    [
        ("a.csv", 'b.md,é,"one, two"'),
        ("a.tsv", 'b.md\té\t"one, two"'),
        ("a.jsonl", '{"path": "b.md", "tags": ["é", {"x": null}], "n": 12}'),
    ],
)
def test_a_cut_anywhere_in_the_last_row_is_refused(kind, name, last_row, write, reading):
    header = {"a.csv": "path,a,b\n", "a.tsv": "path\ta\tb\n"}.get(name, "")
    whole = (header + last_row.replace("b.md", "a.md") + "\n" + last_row).encode()
    for lost in range(1, len(last_row.encode())):
        if header and lost == len('"one, two"'):
            continue  # an empty last field, which a whole file may have
        with pytest.raises(InputError, match=r"was cut short: line \d ends in mid-row"):
            reading(kind, write(name, whole[:-lost]))
    assert reading(kind, write(name, whole)).rejects == []


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [
        ("a.csv", ROWS + "m31,fa", "line 32 ends in mid-row .it has 2 of 3 fields"),
        ("a.csv", ROWS + 'm31,fact,"one\ntwo\nthr', "line 32 .* a?.*quote never closes"),
        ("a.csv", ROWS + 'm30,fact,"a\nb"\nm31,fact,"one\n', "line 34 .*quote never closes"),
        ("a.csv", (ROWS + "m31,fact,note").encode("utf-16")[:-1], "line 32 ends in mid-row"),
        ("a.csv", ROWS + 'm30,"fact,a\nm0,fact,b\nm1,fact,c', "line 32 .*quote never closes"),
        ("a.json", json.dumps([{"id": 1}, {"id": "two"}])[:-4], "cut short"),
        ("a.json", json.dumps({"items": [{"id": 1}, {"id": 2}]})[:-4], "cut short"),
        ("a.json", json.dumps({"items": [{"id": 1}, {"id": 2}]}, indent=1)[:-9], "cut short"),
        ("a.parquet", parquet(TABLES["items"])[:-100], "cut short"),
    ],
    ids=lambda value: value[-20:] if isinstance(value, str) else "bytes",
)
def test_each_sign_of_a_cut_is_named(name, content, cause, write, reading):
    with pytest.raises(InputError, match=cause):
        reading("items", write(name, content))


@pytest.mark.parametrize(
    "ending",
    [
        *("```", "\x1a", "  ", ",", "# end", "-- done", "(30 rows)", "Total: 30", "Total,30"),
        *("Total,,30", "Exported by Acme, 5 January", "m30,fact,a,b"),
    ],
)
def test_what_follows_the_rows_of_a_whole_file_is_no_cut(ending, write, reading):
    assert len(reading("items", write("a.csv", ROWS + ending)).tables["items"]) == 30


@pytest.mark.parametrize(
    ("name", "usual", "last"),
    [
        ("access_count", "12", "1"),
        ("size", "1234567890", "12345"),
        ("created_at", "2026-01-05T01:00:00.250000", "2026-01-05T01:00:00"),
        ("created_at", "2026-01-05T01:00:00Z", "2026-01-05"),
        ("created_at", "2026-01-05T01:00:00Z", ""),
        ("deleted_at", "1767574800", "0"),
        ("kind", "user_note", "user"),
        ("kind", "notes", "note"),
    ],
)
def test_a_short_last_value_is_no_cut(name, usual, last, write, reading):
    found = reading("items", write("a.csv", table(name, [usual] * 30 + [last])))
    assert (len(found.tables["items"]), found.rejects) == (31, [])


@pytest.mark.parametrize("form", FORMS)
def test_a_whole_file_needs_no_final_line_end(form, write, reading):
    content = FORMS[form](TABLES["items"])
    content = content.rstrip("\r\n") if isinstance(content, str) else content
    assert len(reading("items", write(form, content)).tables["items"]) == 3


def test_a_short_last_line_is_judged_by_how_rows_begin(write, reading):
    found = reading("items", write("a.csv", "id,kind\n1,fact\n2,fact\nConfidential"))
    assert found("items", "item_id") == ["1", "2"]
    with pytest.raises(InputError, match="cut short"):
        reading("items", write("b.csv", "id,kind\n#1,fact\n#2,fact\n#3"))


def test_a_last_line_that_is_whole_but_not_json_is_rejected(write, reading):
    found = reading("items", write("a.jsonl", '{"id": 1}\n{"id": 2,}'))
    assert found.rejects == [("line 2", "not valid JSON")]


def test_nothing_is_archived_from_a_cut_export(tmp_path, write, home, load):
    log = write_lines(tmp_path / "l.jsonl", [{"ts": "2026-01-05T01:00:00Z", "item_id": "m1"}])
    with pytest.raises(InputError, match="cut short"):
        load(f"serves:{log}", f"items:{write('a.csv', ROWS + 'm31,fa')}")
    assert list(home.rglob("*.parquet")) == []
