"""A corpus and a log read the same however they were saved."""

import csv
import gzip
import hashlib
import io
import json
import sqlite3
import unicodedata
from datetime import UTC, datetime, timedelta, timezone

import openpyxl
import pyarrow as pa
import pyarrow.parquet as pq
import pytest

LONG = "12345678901234567891"
EARLY, LATE = datetime(2026, 1, 5, 1, 2, 3), datetime(2026, 1, 13, 14, 0, 59)
TABLES = {
    "items": [
        ["id", "type", "text", "created_at", "importance", "access_count"],
        ["007", "leçon", 'Says "hi", twice;\nreally', EARLY, 0.75, 1200],
        ["7", "fact", "b", LATE, 0.125, 0],
        [LONG, "fact", "c", LATE, 1.0, 3],
    ],
    "serves": [
        ["request_id", "ts", "agent", "chunk_id"],
        ["r1", EARLY, "zoë", "007"],
        ["r1", EARLY, "zoë", LONG],
        ["r2", LATE, "bo", "7"],
    ],
}
READ_AS = {
    "items": "item_id kind created_at importance access_count",
    "serves": "request_id served_at agent item_id",
}


def spelt(rows, time=datetime.isoformat, number=str):
    def cell(value):
        if isinstance(value, datetime):
            return time(value)
        return value if isinstance(value, str) else number(value)

    return [[cell(value) for value in row] for row in rows]


def text(rows, **dialect):
    out = io.StringIO()
    csv.writer(out, **({"lineterminator": "\n"} | dialect)).writerows(spelt(rows))
    return out.getvalue()


def dated(time):
    return lambda rows: text(spelt(rows, time))


def headed(name):
    return lambda rows: text([[name(each) for each in rows[0]], *rows[1:]])


def objects(rows):
    return [dict(zip(rows[0], row, strict=True)) for row in spelt(rows[1:], number=lambda x: x)]


def json_lines(rows):
    return "".join(json.dumps(each, ensure_ascii=False) + "\n" for each in objects(rows))


def workbook(rows, *, above=(), notes_first=False, mac=False):
    book, out = openpyxl.Workbook(), io.BytesIO()
    if mac:
        book.epoch = datetime(1904, 1, 1)
    if notes_first:
        book.active.append(["Read me first"])
    sheet = book.create_sheet("Data") if notes_first else book.active
    for row in [*above, *rows]:
        sheet.append(row)
    book.save(out)
    return out.getvalue()


def parquet(rows, time=None):
    table, out = (
        pa.table(dict(zip(rows[0], zip(*rows[1:], strict=True), strict=True))),
        io.BytesIO(),
    )
    fields = [
        x.with_type(time) if time and pa.types.is_timestamp(x.type) else x for x in table.schema
    ]
    pq.write_table(table.cast(pa.schema(fields)), out)
    return out.getvalue()


def database(rows):
    db = sqlite3.connect(":memory:")
    db.execute(f"create table mine ({', '.join(rows[0])})")
    marks = ", ".join("?" * len(rows[0]))
    db.executemany(f"insert into mine values ({marks})", spelt(rows[1:], number=lambda x: x))
    return db.serialize()


def european(number):
    return f"{number:,}".translate(str.maketrans(",.", ".,"))


def epoch(per_second):
    return dated(lambda at: str(int(at.replace(tzinfo=UTC).timestamp()) * per_second))


def offset(minutes, form="%Y-%m-%dT%H:%M:%S%z"):
    zone = timezone(timedelta(minutes=minutes))
    return dated(lambda at: at.replace(tzinfo=UTC).astimezone(zone).strftime(form))


FORMS = {
    "clean.csv": text,
    "tabs.tsv": lambda rows: text(rows, delimiter="\t"),
    "pipes.txt": lambda rows: text(rows, delimiter="|"),
    "decimal commas.CSV": lambda rows: text(spelt(rows, number=european), delimiter=";"),
    "thousands.csv": lambda rows: text(spelt(rows, number="{:,}".format)),
    "exponents.csv": lambda rows: text(spelt(rows, number="{:e}".format)),
    "sep line.csv": lambda rows: "sep=;\n" + text(rows, delimiter=";"),
    "all quoted.csv": lambda rows: text(rows, quoting=csv.QUOTE_ALL),
    "spaced.csv": lambda rows: text(rows, quoting=csv.QUOTE_ALL).replace('","', '", "'),
    "crlf.csv": lambda rows: text(rows, lineterminator="\r\n"),
    "cr.csv": lambda rows: text(rows, lineterminator="\r", quoting=csv.QUOTE_ALL),
    "no final newline.csv": lambda rows: text(rows).rstrip(),
    "trailing separator.csv": lambda rows: text([[*row, ""] for row in rows]),
    "bom.csv": lambda rows: text(rows).encode("utf-8-sig"),
    "utf-16.txt": lambda rows: text(rows, delimiter="\t").encode("utf-16"),
    "utf-16 unmarked.csv": lambda rows: text(rows).encode("utf-16-be"),
    "windows-1252.csv": lambda rows: text(rows).encode("cp1252"),
    "decomposed accents.csv": lambda rows: unicodedata.normalize("NFD", text(rows)),
    "capitals.csv": headed(str.upper),
    "words.csv": headed(lambda name: f" {name.replace('_', ' ').title()} "),
    "camel.csv": headed(lambda name: name.title().replace("_", "")),
    "titles.csv": lambda rows: 'The "big export\nId,42\n\n' + text(rows),
    "details like a header.csv": lambda rows: "Id,Date,Type,Text,Agent,Rank\n\n" + text(rows),
    "blank below the header.csv": lambda rows: text([rows[0], [], *rows[1:]]),
    "unix date.csv": dated(lambda at: f"{at:%a %b %d %H:%M:%S} UTC {at:%Y}"),
    "java.csv": dated(
        lambda at: f"{at + timedelta(hours=1):%Y-%m-%dT%H:%M:%S}+01:00[Europe/Paris]"
    ),
    "blank rows.csv": lambda rows: text([*rows[:2], [], [" "], [""] * 4, *rows[2:], []]),
    "joined exports.csv": lambda rows: text(rows[:2]) + "\ufeff" + text([rows[0], *rows[2:]]),
    "reversed.csv": lambda rows: text([row[::-1] for row in rows]),
    "fenced.csv": lambda rows: f"```csv\n{text(rows)}```\n",
    "zulu.csv": dated(lambda at: f"{at:%Y-%m-%d %H:%M:%S}.000Z"),
    "india.csv": offset(330),
    "mail.csv": offset(-300, "%a, %d %b %Y %H:%M:%S %z"),
    "day first.csv": dated(lambda at: f"{at:%d/%m/%Y %H:%M:%S}"),
    "month first.csv": dated(lambda at: f"{at.month}/{at.day}/{at:%y %I:%M:%S %p}"),
    "dots.csv": dated(lambda at: f"{at:%d.%m.%Y %H:%M:%S}"),
    "month name.csv": dated(lambda at: f"{at:%B %d, %Y %H:%M:%S} UTC"),
    "serial.csv": dated(lambda at: f"{(at - datetime(1899, 12, 30)) / timedelta(1):.6f}"),
    "seconds.csv": epoch(1),
    "milliseconds.csv": epoch(10**3),
    "nanoseconds.csv": epoch(10**9),
    "packed.csv.gz": lambda rows: gzip.compress(text(rows).encode()),
    "lines.jsonl": json_lines,
    "lines misnamed.json": json_lines,
    "utf-16.jsonl": lambda rows: json_lines(rows).encode("utf-16"),
    "packed.ndjson.gz": lambda rows: gzip.compress(json_lines(rows).encode()),
    "array.json": lambda rows: json.dumps(objects(rows)),
    "indented.json": lambda rows: "// export\n" + json.dumps(objects(rows), indent=2),
    "one after another.json": lambda rows: "".join(json.dumps(x, indent=1) for x in objects(rows)),
    "wrapped.json": lambda rows: json.dumps({"count": 3, "results": objects(rows)}, indent=2),
    "plain.xlsx": workbook,
    "titled.xlsx": lambda rows: workbook([[None, *row] for row in rows], above=[["Export"], []]),
    "second sheet.xlsx": lambda rows: workbook(rows, notes_first=True),
    "1904.xlsx": lambda rows: workbook(rows, mac=True),
    "text cells.xlsx": lambda rows: workbook(spelt(rows)),
    "plain.parquet": parquet,
    "zoned.parquet": lambda rows: parquet(rows, pa.timestamp("ns", "Asia/Tokyo")),
    "packed.parquet.gz": lambda rows: gzip.compress(parquet(rows)),
    "table.db": database,
}


@pytest.mark.parametrize("kind", TABLES)
@pytest.mark.parametrize("form", FORMS)
def test_every_form_reads_the_same(form, kind, write, reading):
    header, *rows = TABLES[kind]
    found = reading(kind, write(form, FORMS[form]([header, *rows])))
    expected = [
        tuple(cell for name, cell in zip(header, row, strict=True) if name != "text")
        for row in rows
    ]
    assert found(kind, READ_AS[kind]) == expected
    assert (found.rejects, found.deferred) == ([], 0)
    if kind == "items":
        assert found("items", "content_hash")[0] == hashlib.sha256(rows[0][2].encode()).hexdigest()


@pytest.mark.parametrize("kind", TABLES)
def test_rows_of_units_and_totals_are_named_and_not_counted(kind, write, reading):
    header, *rows = TABLES[kind]
    blanks = [""] * (len(header) - 2)
    table = [header, ["(text)", *blanks, "(n)"], *rows, ["Total", *blanks, "1203"]]
    found = reading(kind, write("t.csv", text(table)))
    assert len(found(kind, "item_id")) == 3
    assert found("rejects", "reason") == [f"is a row of {x}, not data" for x in ("units", "totals")]


def test_a_workbook_keeps_shown_zeros_and_refuses_rounded_ids(tmp_path, reading):
    book = openpyxl.Workbook()
    for value in ("id", 7, 8, 1234567890123456):
        book.active.append([value])
    book.active["A2"].number_format = "000"
    book.save(tmp_path / "c.xlsx")
    found = reading("items", tmp_path / "c.xlsx")
    assert found("items", "item_id") == ["007", "8"]
    assert found.rejects == [
        (
            "sheet Sheet, row 4",
            "id is a long number that was rounded when saved; export the column as text",
        )
    ]
