"""A log that workers parse in parts gives the load that one process gives."""

import csv
import gzip
import io
import json
import re
import shutil
import signal
import subprocess
import sys
import uuid
from datetime import UTC, datetime, timedelta
from itertools import pairwise
from unittest.mock import patch

import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from memcensus import pipeline
from memcensus.archive.manifest import Manifest
from memcensus.config import Config
from memcensus.core.home import Home
from memcensus.errors import InputError
from memcensus.extract import splitting, staging
from memcensus.extract.reading import Reader
from memcensus.plan import Request
from memcensus.readers.streams import File
from memcensus.readers.tables import cuts, delimited, rows
from memcensus.sources import serves
from tests.readers.messy_logs import messy_logs

START = datetime(2026, 1, 5, tzinfo=UTC)
REQUEST = Request(as_of=datetime(2026, 1, 12))
SECRET = "where is my passport"


def quiet(_):
    pass


def served(start, stop, **more):
    """Requests of seven slots with no id, so that every cut is likely to fall inside one."""
    return [
        {
            "ts": "soon" if n % 499 == 7 else (START + timedelta(seconds=n // 7 * 5)).isoformat(),
            "item_id": f"item-{n % 101}",
            "agent": f"agent-{n // 7 % 3}",
            "rank": "first" if n % 601 == 9 else str(n % 7 + 1),
            "query": f'{SECRET},\n"{n}"\n2026-01-05T00:00:00Z,a,b,1,c',
            **more,
        }
        for n in range(start, stop)
    ]


def as_csv(records, *, has_header=True):
    writer = csv.DictWriter(out := io.StringIO(), list(records[0]))
    if has_header:
        writer.writeheader()
    writer.writerows(records)
    return out.getvalue().encode()


def as_jsonl(records):
    return "".join(json.dumps(each) + "\n" for each in records).encode()


def as_parquet(records):
    pq.write_table(pa.Table.from_pylist(records), out := io.BytesIO(), row_group_size=300)
    return out.getvalue()


FORMS = {"csv": as_csv, "jsonl": as_jsonl, "parquet": as_parquet}


def configured(home, path, kind="serves", part_mb=0.05, **keys):
    source = {"kind": kind, "path": path, **keys}
    limits = {"part_mb": part_mb, "max_rejected_share": 1}
    return Config.model_validate({"home": home, "sources": [source], "limits": limits})


def staged(config):
    parts = pipeline.split(config, REQUEST, quiet)
    return [pipeline.read_part(config, part, quiet) for part in parts]


def pieces_used(messages):
    found = re.search(r"(\d+) of (\d+) staged", "\n".join(messages))
    return (int(found[1]), int(found[2])) if found else (0, 0)


def loaded(config, receipts=()):
    """All that the archive holds after a load, rows in their order, and how many pieces it took."""
    messages = []
    plan = pipeline.run_step("extract", config, REQUEST, messages.append, parts=receipts)
    Home(config.home).refresh()
    manifest = json.loads((config.home / "archive" / "manifest.json").read_text())
    del manifest["checksum"]
    for load in manifest["loads"]:
        del load["extracted_at"]
        for file in load["files"]:
            file["path"] = pq.read_table(config.home / "archive" / file["path"]).to_pylist()
            del file["sha256"]
    assert not list(config.home.glob("work/part-*"))
    return (manifest, plan.notes, messages[-1]), pieces_used(messages)


def compared(tmp_path, log, meanwhile=lambda: None, **keys):
    mapped, alone = (configured(tmp_path / x, log, **keys) for x in ("mapped", "alone"))
    receipts = staged(mapped)
    meanwhile()
    (found, used), (expected, _) = loaded(mapped, receipts), loaded(alone)
    assert found == expected
    return *used, found[-1]


@pytest.mark.parametrize("form", FORMS)
def test_parts_give_one_process_s_load(form, tmp_path, write):
    log = write(f"log.{form}", FORMS[form](served(0, 3000)))
    used, pieces, summary = compared(tmp_path, log)
    assert used == pieces > 2
    assert "6 unreadable" in summary


@pytest.mark.parametrize("form", ["csv", "jsonl"])
def test_a_log_that_grows_meanwhile_keeps_its_parts(form, tmp_path, write):
    whole = FORMS[form](served(0, 3000))
    log = write(f"log.{form}", whole[:-50_003])
    used, pieces, _ = compared(tmp_path, log, lambda: log.write_bytes(whole[:-20]))
    assert used == pieces > 2


def test_an_edit_of_the_same_size_costs_only_its_part(tmp_path, write):
    log = write("log.jsonl", content := as_jsonl(served(0, 3000)))
    edited = content[:200_000] + content[200_000:].replace(b"item-", b"note-", 1)
    used, pieces, _ = compared(tmp_path, log, lambda: log.write_bytes(edited))
    assert used == pieces - 1 > 2


def test_a_log_that_was_rotated_meanwhile_is_read_anew(tmp_path, write):
    log = write("log.csv", as_csv(served(0, 3000)))
    used, pieces, _ = compared(tmp_path, log, lambda: log.write_bytes(as_csv(served(3000, 3500))))
    assert (used, pieces > 2) == (0, True)


def test_a_folder_s_files_are_parts_and_unchanged_ones_are_left_out(tmp_path, write):
    write("logs/1.csv.gz", gzip.compress(as_csv(served(0, 500))))
    write("logs/2.jsonl.gz", gzip.compress(as_jsonl(served(500, 1000)))[:-300])
    write("logs/3.csv", as_csv(served(1000, 1100, scope="café")).decode().encode("cp1252"))
    write("logs/4.csv", as_csv(served(1100, 1200)).decode().encode("utf-16"))
    write("logs/5.json", json.dumps(served(1200, 1300), indent=1))
    assert compared(tmp_path, tmp_path / "logs")[:2] == (5, 5)
    assert staged(configured(tmp_path / "mapped", tmp_path / "logs")) == []
    write("logs/6.jsonl", as_jsonl(served(1300, 1400)))
    write("logs/7.jsonl", as_jsonl(served(1400, 1500)))
    assert compared(tmp_path, tmp_path / "logs")[:2] == (2, 2)


def test_lost_and_damaged_parts_and_a_load_between_change_nothing(tmp_path, write):
    log = write("log.jsonl", as_jsonl(served(0, 3000)))
    mapped, alone = (configured(tmp_path / x, log) for x in ("mapped", "alone"))
    parts = pipeline.split(mapped, REQUEST, quiet)
    # Each is tried twice, and one receipt is given twice.
    receipts = [pipeline.read_part(mapped, x, quiet) for x in [*parts, *parts]][len(parts) - 1 :]
    first, second, *_ = (mapped.home / "work" / f"part-{json.loads(x)['id']}" for x in parts)
    shutil.rmtree(first)
    (second / "rows.arrow").write_bytes((second / "rows.arrow").read_bytes()[:-1])
    between = write("early.jsonl", as_jsonl(served(0, 700)))
    for config in (mapped, alone):
        pipeline.run_step("extract", configured(config.home, between), REQUEST, quiet)
    found, (used, _) = loaded(mapped, [*receipts, None, "{", '{"id": "../../archive"}'])
    assert found == loaded(alone)[0]
    assert used == len(parts) - 2


KILLED = """
import os, signal, sys
from memcensus.config import Config
from memcensus.extract import staging
staging._Rows.close = lambda _: os.kill(os.getpid(), signal.SIGKILL)
staging.read_part(Config.model_validate_json(sys.argv[1]), sys.argv[2])
"""


def test_a_killed_part_leaves_nothing_that_a_load_would_take(tmp_path, write):
    config = configured(tmp_path / "home", write("log.csv", as_csv(served(0, 1500))))
    parts = pipeline.split(config, REQUEST, quiet)
    command = [sys.executable, "-c", KILLED, config.model_dump_json(exclude_unset=True), parts[1]]
    assert subprocess.run(command, check=False).returncode == -signal.SIGKILL
    assert not list(config.home.glob("work/part-*"))
    receipts = [pipeline.read_part(config, part, quiet) for part in parts]
    assert read(config, receipts) == (read(config)[0], len(parts))


def test_a_part_commits_nothing_and_stages_no_text(tmp_path, write):
    searches = [
        {"ts": START.isoformat(), "query": SECRET, "error": f"Timeout: {SECRET}", "took_ms": SECRET}
        for _ in range(3000)
    ]
    config = configured(tmp_path / "home", write("log.csv", as_csv(searches)), "searches")
    parts = pipeline.split(config, REQUEST, quiet)
    texts = [*parts, *(pipeline.read_part(config, part, quiet) for part in parts)]
    assert {x.name for x in config.home.iterdir()} == {"work", ".permissions"}
    texts += [file.read_text() for file in config.home.glob("work/*/pieces.json")]
    tables = [pa.ipc.open_file(x).read_all() for x in config.home.glob("work/*/rows.arrow")]
    assert sum(map(len, tables)) > 2500
    tables += [pa.ipc.open_file(x).read_all() for x in config.home.glob("work/*/rejects.arrow")]
    arrays = (chunk for table in tables for column in table.columns for chunk in column.chunks)
    texts += [str(buffer.to_pybytes()) for x in arrays for buffer in x.buffers() if buffer]
    assert not any("passport" in text for text in texts)


def test_a_folder_with_no_kind_gives_parts_of_each_kind(tmp_path, write):
    write("logs/serves.jsonl", as_jsonl(served(0, 1500)))
    searches = [{"ts": START.isoformat(), "latency_ms": n, "result_count": 3} for n in range(4000)]
    write("logs/searches.csv", as_csv(searches))
    write("logs/README.md", "Our logs.")
    config = configured(tmp_path / "home", tmp_path / "logs", "auto")
    parts = pipeline.split(config, REQUEST, quiet)
    assert {json.loads(part)["kind"] for part in parts} == {"serves", "searches"}
    assert compared(tmp_path, tmp_path / "logs", kind="auto")[:2] == (len(parts), len(parts))


def test_how_many_parts_there_are(tmp_path, write):
    log = write("log.jsonl", as_jsonl(served(0, 3000)))

    def count(path=log, request=REQUEST, **keys):
        return len(pipeline.split(configured(tmp_path / "home", path, **keys), request, quiet))

    assert count(part_mb=log.stat().st_size / 4e6) == 4
    assert count(part_mb=1e-6) == splitting.MAX_PARTS
    assert count(part_mb=256) == 0
    assert count(request=Request(week=START.date(), backfill=True)) == 0
    assert count(tmp_path / "absent.csv") == 0
    assert count(write("one.gz", gzip.compress(log.read_bytes()))) == 0
    assert count(kind="items") == 0
    assert not (tmp_path / "home").exists()


def read(config, receipts=()):
    """What the reader hands to the load, or its error."""
    messages, scratch = [], config.home / uuid.uuid4().hex
    with staging.consumed(config, receipts, quiet) as pieces:
        reader = Reader(config, Manifest(system="x"), scratch, messages.append, pieces)
        try:
            ((part,),) = (each.parts for each in reader.read(config.sources))
        except InputError as error:
            return str(error), 0
    intake = part.intake
    tables = {
        name: repr([row for table in held for row in table.to_pylist()])
        for name, held in intake.in_memory.items()
    }
    counts = intake.read, intake.rejected, intake.deferred, intake.first_reject, intake.filled
    return (tables, counts, part.reading), pieces_used(messages)[0]


def read_in_parts(config, edges=None):
    log, kind = config.sources[0].path, config.sources[0].kind
    size, form = log.stat().st_size, cuts.form_of(File(log))
    spans = [(*x, size, form) for x in pairwise(int(size * x) for x in edges)] if edges else [None]
    parts = (
        splitting.Description(id=uuid.uuid4().hex, source=0, kind=kind, files=[(0, 1)], span=span)
        for span in spans
    )
    return read(config, [staging.read_part(config, x.model_dump_json(), quiet) for x in parts])


@pytest.mark.parametrize("form", FORMS)
def test_any_cuts_of_a_messy_log_give_the_same(form, tmp_path, write):
    used = []

    @given(
        log=messy_logs(form),
        edges=st.lists(st.integers(1, 99), max_size=3, unique=True),
        least=st.sampled_from([1, 100]),
    )
    @settings(suppress_health_check=list(HealthCheck), max_examples=20)
    def check(log, edges, least):
        kind, keys, content = log
        if form == "parquet":
            table = pq.read_table(io.BytesIO(content))
            pq.write_table(table, out := io.BytesIO(), row_group_size=4)
            content = out.getvalue()
        config = configured(tmp_path / "home", write(f"log.{form}", content), kind, **keys)
        with (
            patch.multiple(cuts, HEAD_LINES=2, TAIL_BYTES=2, WINDOW_BYTES=300),
            patch.object(delimited, "HEADER_WITHIN_ROWS", 3),
            patch.object(rows, "MIN_BLOCK_ROWS", least),
            patch.object(serves, "_STRETCH_ROWS", 5),
        ):
            can_be_cut = edges and cuts.form_of(File(config.sources[0].path)) != "whole"
            shares = [0, *(x / 100 for x in sorted(edges)), 1] if can_be_cut else None
            found, taken = read_in_parts(config, shares)
            assert found == read(config)[0]
        used.append(taken)

    check()
    assert max(used) > 1


def table(header, *stretches):
    return header + "\n" + "".join(f"{line}\n" * times for line, times in stretches)


T = START.isoformat()
JSON_ROW = f'{{"ts": "{T}", "item_id": "a"}}'
# Each has something in one part that changes how another is read, and the pieces that still fit.
ACROSS_PARTS = {
    "day order": (
        table("ts,item_id", ("01/02/2026 10:00,a", 1500), ("13/02/2026 10:00,b", 500)),
        1,
    ),
    "two day orders": (
        table("ts,item_id", ("13/02/2026 10:00,a", 1000), ("02/13/2026 10:00,b", 1000)),
        0,
    ),
    "decimal mark": (table("ts;item_id;rank", (f"{T};a;1.000", 1700), (f"{T};b;2,0", 300)), 1),
    "new header": (table("ts,item_id", (f"{T},a", 1200), ("item_id,ts", 1), (f"b,{T}", 800)), 2),
    "surface": (
        table(JSON_ROW, (JSON_ROW, 700), (JSON_ROW[:-1] + ', "surface": "search"}', 1))
        + table(JSON_ROW, (JSON_ROW, 1300)),
        2,
    ),
    "new field": (table(JSON_ROW, (JSON_ROW, 700), (JSON_ROW[:-1] + ', "agent": "x"}', 1300)), 4),
    "first list": (
        table("ts,item_id", (f"{T},a", 700), (f'{T},"[1, 2]"', 1), (f"{T},a", 1200), ("x,a", 1))
        + f"{T},a\n" * 200,
        2,
    ),
    "stray quote": (table("ts,item_id", (f"{T},a", 700), (f'{T},"b', 1), (f"{T},a", 1300)), 1),
    "totals": (table("ts,item_id", (f"{T},a", 1000), ("Total,3", 1), ("", 28_000)), 2),
    "late encoding": (table("ts,item_id", (f"{T},a", 1800), (f"{T},café crème", 200)), 1),
    "cut last cell": (
        table("ts,item_id", (f"{T},a", 700), (f"{T},banana", 1), (f"{T},a", 1300)) + f"{T},ban",
        4,
    ),
}


@pytest.mark.parametrize("case", ACROSS_PARTS)
def test_what_one_part_shows_holds_for_the_others(case, tmp_path, write, monkeypatch):
    monkeypatch.setattr(cuts, "WINDOW_BYTES", 500)
    text, pieces = ACROSS_PARTS[case]
    config = configured(tmp_path / "home", write("log", text.encode("cp1252")))
    found, used = read_in_parts(config, [0, 0.25, 0.5, 0.75, 1])
    assert found == read(config)[0]
    assert used == pieces
