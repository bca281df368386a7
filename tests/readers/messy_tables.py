"""Hypothesis strategies for tables that are mostly regular, with every kind of fault mixed in."""

import csv
import io
import json
from datetime import UTC, date, datetime

import pyarrow as pa
import pyarrow.parquet as pq
from hypothesis import strategies as st

# For each sort of column, the styles in which a whole column may be written.
TIMES = [
    ["2026-01-05T01:00:00Z", "2026-01-05T01:00:00.5Z", "2026-01-05T01:00:03.123456789Z"],
    ["2026-01-05 03:00:00+02:00", "2026-01-05 01:00:01+00", "2028-02-29T01:00-0530"],
    ["2026-10-25 02:30:00", "2026-03-29T02:00:00", "2026-07-01 12:00:00.25", "2026-07-01"],
    ["2026-07-01 12:00:00 UTC", "2026-07-01 12:00:00.120 UTC"],
    [1767574800, 1767574801000, 1767574801000001, 1767574801000001999],
    [1767574800.5, 1767574800.1234567, 1767574800.0, 1767574800123.5],
    ["01/02/2026 10:00", "13/02/2026 10:00"],
    ["10:00", "9:30:01", " 10:00"],
]
ODD_TIMES = ["2026-02-30T01:00:00Z", "2026-01-05T24:00:00Z", "2026-01-05T01", "2026-01-05T01:00:60"]
ODD_TIMES += ["0001-01-01T00:00:00+01:00", "1999-01-01 00:00:00", "02/13/2026", 0, 46000, 20260105]
IDS = [["a", "b", "doc-7", "007", "notes/a.md"], [1, 2, 3, 10**17], ["é", "e\u0301", "my note"]]
ODD_IDS = ["1.2E+15", "#N/A", "1,2", "a;b", "[1, 2]", "x" * 2001, 1.5, 2.0, 10**20, "a\0", "\ud800"]
LISTS = [
    [["a", "b"], ["c"], []],
    [[1, 2, 3], [4], []],
    [[{"id": "a", "score": 0.5}], [{"id": "b", "score": 1.5}, {"id": "c", "score": 0.1}]],
    ["a;b", "1|2|3", "a,b", "7", "1 2", "a b", ""],
    ["[1, 2]", '["a","b"]', "['a', 'b']", "{a,b}", "[]", "[01,2]", "[':a']", "a; b", "a;;b"],
]
ODD_LISTS = [["a", None], ["a", 1], [" a"], ["é"], "[1", "one two three four", [{"ID": 3}], [[1]]]
ODD_LISTS += [[{"id": "a", "score": x}, {"id": "b", "score": None}] for x in (0.5, None, "high")]
NUMBERS = [[1, 2, 30], [0.5, 12.25, 1e-7], ["1.234", "12.5", "7"], ["1,5", "1,234", "20 ms"]]
SCORES = [[0.5, -12.25, 1e-7, 3], ["1.234", "-0.5", "7", "0,5", "1,234"], [[0.5, 0.25], [1.5], []]]
SCORES += [[[2, 1], [3], [3, 2, 1]], ["[0.5, 0.25]", "{1,2}", "0.5;0.25", "0.5,0.25", "1,2", "[]"]]
ODD_SCORES = [[0.5, None], [float("nan"), 1.0], float("inf"), ["0.5", "x"], [True], 10**400, "-0"]
TEXTS = [["Likes green tea a lot", "Lives in Lisbon now", "[REDACTED]", "cut short..."]]
TEXTS += [["# A note\non two lines", 'says "hi", twice', "été à Paris"], [{"b": 1, "a": [2]}, {}]]
VECTORS = [[[0.1, -2.5e-7], [1.0, 2.0], [0.0, 0.0]], ["[0.1, 0.2]", "0.5 0.25", "{1,2}"], [[1, 2]]]
SORTS = {
    "own_id": ([[f"m{n}" for n in range(60)], [*range(60)], ["a", " a", "é", "e\u0301"]], ODD_IDS),
    "text": (TEXTS, [7, "\ud800", 10**50, float("nan")]),
    "vector": (VECTORS, [[], [0.5, None], [[1.0]], "[1e99, 2]"]),
    "score": (SCORES, ODD_SCORES),
    "time": (TIMES, ODD_TIMES),
    "day": ([["2026-01-05", "2026-10-25"], ["05/01/2026", "13/01/2026"]], ["10:00"]),
    "id": (IDS, ODD_IDS),
    "request": ([["r1", "r2", "r3"], [1, 2], ["r1", None, None]], ODD_IDS),
    "list": (LISTS, ODD_LISTS),
    "label": ([["ada"], ["ada", "bo", None], ["zoë", 'the "one"', "a, b"]], ["two\nlines", 1.0]),
    "surface": ([["brief", "search"], ["Push", None]], ["other"]),
    "number": (NUMBERS, [-1, "-0", "1e3", "50%", 10**19, float("nan"), "1.000"]),
    "switch": ([[True, False], ["yes", "no", None], [0, 1]], ["perhaps"]),
    "object": ([[{"at": 1767574800, "who": "ada"}, {"at": 1767574801, "who": None}]], [{}, "{"]),
}
ODD_ANYWHERE = [None, "", " ", " a", "a ", "NULL", "\\N", "n/a", "ts", "soon", True, {"a": [1]}]
# A table has one column of each group, where None stands for none.
COLUMNS = {
    "items": [
        ["id:own_id"] * 4 + ["key:own_id", "file:own_id"],
        ["content:text", "content:text", "text:id", None],
        ["created_at:time", "ts:time", None],
        ["deleted_at:time", "expires_at:time", "updated_at:time", None],
        ["is_deleted:switch", "hash:id", "content_hash:id", None],
        ["user_id:label", "kind:label", None],
        ["superseded_by:request", "supersedes:list", "size:number", "importance:number", None],
        ["embedding:vector", "topic:label", "details:object", "seen:score", None],
    ],
    "serves": [
        ["ts:time"] * 4 + ["date:time"],
        ["item_id:id", "chunk_id:id", "item_ids:list", "results:list", "chunk_id:list"],
        ["request_id:request", "search_id:request", None],
        ["agent:label", None],
        ["surface:surface", "scope:label", None],
        ["rank:number", "is_probe:switch", "day:day", "memory_ids:list", None],
        ["score:score", "scores:score", None],
        ["query:label", "meta:object", "channel:label", None],
    ],
    "deliveries": [
        ["request_id:request"],
        ["item_id:id", "item_ids:list"],
        ["sent_at:time", None],
        ["agent:label", "chunk_ids:list", "meta:object", None],
    ],
    "searches": [
        ["ts:time"],
        ["latency_ms:number", "latency_s:number"],
        ["results:list", "result_count:number", None],
        ["error:label", "mode:label", "duration_s:number", "day:day", None],
    ],
}
KEYS = [{}, {}, {"timezone": "Europe/Berlin"}, {"date_order": "dmy", "decimal": ","}]
KEYS += [{"list_separator": ";"}, {"list_separator": "-", "decimal": "."}]
ODD_CSV = ["", " ", ",,,", '"', 'a,"b', 'a,"b"c', "a", "```", "\x1a", "Total,3", "(s),(n)", "\r"]
ODD_JSON = [
    "",
    "# note",
    "{oops",
    "[1]",
    "{}",
    "{} {}",
    '{"ts": 1, "ts": 2}',
    '{"surface": "brief"}',
    '{"id": "m1", "memory": "under other keys"}',
]
ODD_JSON += ['{"data": [{"ts": 1767574800, "item_id": "w", "request_id": "w"}]}']


def _cell(value):
    return "" if value is None else json.dumps(value) if isinstance(value, list | dict) else value


def _csv_line(cells, delimiter, quoting):
    out = io.StringIO()
    csv.writer(out, delimiter=delimiter, quoting=quoting).writerow(map(_cell, cells))
    return out.getvalue().removesuffix("\r\n")


def _as_csv(random, names, rows):
    mark = random.choice(",,,;\t|")
    quoting = random.choice([csv.QUOTE_MINIMAL, csv.QUOTE_MINIMAL, csv.QUOTE_ALL])
    lines = [_csv_line(row, mark, quoting) for row in (names, *rows)]
    if random.random() < 0.1:
        lines = [line.replace(mark, f"{mark} ") for line in lines]
    headers = [lines[0], "\ufeff" + lines[0], _csv_line(names[::-1], mark, quoting)]
    odd = [*(x.replace(",", mark) for x in ODD_CSV), *headers, mark * (len(names) - 1)]
    return lines, [*odd, lines[-1] + mark, lines[-1] + mark + "x", "\udcff" + lines[-1]]


def _as_json_lines(random, names, rows):
    drops_nulls, is_ascii = random.random() < 0.5, random.random() < 0.5
    pairs = (zip(names, row, strict=True) for row in rows)
    records = [{k: v for k, v in each if v is not None or not drops_nulls} for each in pairs]
    lines = [json.dumps(each, ensure_ascii=is_ascii) for each in records]
    reordered = json.dumps(dict(reversed(records[0].items())))
    return lines, [*ODD_JSON, reordered, lines[0] + ",", lines[0].replace("a", "\udcff")]


def _as_parquet(random, names, rows):
    columns = {}
    for name, cells in zip(names, zip(*rows, strict=True), strict=True):
        try:
            column = pa.array(cells)
        except (pa.ArrowException, OverflowError, UnicodeError, TypeError):
            column = pa.array([ascii(_cell(x)).strip("'") for x in cells])
        if name in ("ts", "sent_at", "day") and random.random() < 0.5:
            zone = random.choice([None, UTC])
            times = [datetime(2026, 10, 25, hour, tzinfo=zone) for hour in (1, 2, 3)]
            times = [date(2026, 1, 5)] if name == "day" else [*times, datetime(1960, 1, 1), None]
            column = pa.array([random.choice(times) for _ in cells])
        elif column.type == pa.string():
            kinds = [pa.string(), pa.large_string(), pa.binary()]
            column = random.choice([column.dictionary_encode(), *map(column.cast, kinds)])
        elif column.type == pa.struct([]):
            column = pa.nulls(len(cells))
        columns[name] = column
    out = io.BytesIO()
    pq.write_table(pa.table(columns), out)
    return out.getvalue()


@st.composite
def messy_tables(draw, form, kinds):
    """A source's kind, its keys, and a file's bytes."""
    kind = draw(st.sampled_from(kinds))
    keys = dict(draw(st.sampled_from(KEYS)))
    odd_share = draw(st.sampled_from([0.03, 0.15, 0]))
    # A draw for each cell would take longer than reading the file.
    random = draw(st.randoms(use_true_random=True))
    chosen = [x.split(":") for group in COLUMNS[kind] if (x := random.choice(group))]
    random.shuffle(chosen)
    names = [name for name, _ in chosen]
    if "meta" in names and random.random() < 0.7:
        time = "served_at" if kind == "serves" else "delivered_at"
        keys["columns"] = random.choice([{"agent": "meta.who"}, {time: "meta.at"}])
    if kind == "serves" and random.random() < 0.2:
        keys["surface"] = "search"
    styles = [(random.choice(SORTS[x][0]), SORTS[x][1] + ODD_ANYWHERE) for _, x in chosen]
    rows = [
        [random.choice(odd if random.random() < odd_share else usual) for usual, odd in styles]
        for _ in range(random.randint(1, 40))
    ]
    if form == "parquet":
        return kind, keys, _as_parquet(random, names, rows)
    lines, odd_lines = (_as_csv if form == "csv" else _as_json_lines)(random, names, rows)
    for _ in range(round(len(lines) * odd_share * random.random() * 2)):
        lines.insert(random.randint(1, len(lines)), random.choice(odd_lines))
    ending = random.choice(["\n", "\n", "\r\n", "\r"])
    text = ending.join(lines) + ending
    text = text[: -random.choice([1, 2, 9])] if random.random() < 0.3 else text
    if random.random() < 0.1:
        return kind, keys, text.encode("utf-16", "replace")
    return kind, keys, text.replace("\ud800", "\udcfe").encode(errors="surrogateescape")
