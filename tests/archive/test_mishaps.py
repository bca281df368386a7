"""Everyday mishaps with a log of 56 briefs, which has 224 slots over 200 items."""

import bz2
import gzip
import lzma
import sqlite3
import zipfile
from datetime import timedelta

import pyarrow as pa
import pytest

from memcensus.errors import InputError
from tests.support import models
from tests.support.operation import COLUMNS, System, as_csv, briefs
from tests.support.stores import WEEK, NoxStore, archived, at, fingerprint, write_lines

pytestmark = pytest.mark.slow

NO_IDS = COLUMNS[1:]
NEXT = {"week": WEEK + timedelta(days=7), "as_of": at(days=14)}


def exact(slots, requests=None):
    return [(slots, "exact"), (slots, "exact"), (requests or slots // 4, "exact")]


@pytest.fixture
def system(tmp_path):
    return System(tmp_path)


@pytest.mark.parametrize(
    "correction",
    [
        {"timezone": "Atlantic/Azores"},
        {"columns": {"item_id": "ref"}},
        {"columns": {"agent": None}},
    ],
)
def test_corrected_settings_replace_the_old_reading(correction, system):
    rows = [row | {"ref": f"m{199 - at % 4}"} for at, row in enumerate(briefs())]
    log = system.log("serves.csv", rows, (*COLUMNS, "ref"))
    system.extract(log)
    figures = system.audit(log | correction)
    assert figures.counts == exact(224)
    assert figures("brief.distinct") == (4 if "ref" in str(correction) else 114, "exact")
    assert system.audit(log).counts == exact(224)


def test_a_correction_keeps_the_rows_that_the_source_no_longer_has(system):
    system.extract(system.log("serves.csv", briefs()))
    pruned = system.log("serves.csv", briefs(range(30, 56)), timezone="Atlantic/Azores")
    assert system.audit(pruned).counts == exact(224)
    restored = system.log("serves.csv", briefs(), timezone="Atlantic/Azores")
    assert system.audit(restored).counts == exact(224)


def test_a_correction_outlasts_the_retraction_of_its_load_while_a_later_one_has_it(system):
    log = system.log("serves.csv", briefs())
    for settings in ({}, {"timezone": "Atlantic/Azores"}, {"timezone": "Atlantic/Azores"}):
        system.extract(log | settings)
    for load_id, hour in ((2, 1), (3, 0)):
        system.retract(load_id)
        figures = system.audit(backfill=True)
        assert figures.counts == exact(224)
        assert figures.db.sql("select hour(min(served_at)) from archive.serves").fetchall()[0] == (
            hour,
        )


@pytest.mark.parametrize(
    ("columns", "again", "precision", "name"),
    [
        (COLUMNS, COLUMNS, "seconds", "serves.csv"),
        (COLUMNS, COLUMNS, "minutes", "other.csv"),
        (NO_IDS, NO_IDS, "seconds", "serves.csv"),
        (COLUMNS, ("ts", "item_id"), "milliseconds", "other.csv"),
    ],
)
def test_an_export_with_less_detail_is_the_same_log(columns, again, precision, name, system):
    system.extract(system.log("serves.csv", briefs(range(40)), columns))
    figures = system.audit(system.log(name, briefs(), again, precision))
    assert figures.counts[:2] == exact(224)[:2]
    assert figures("brief.week.requests")[0] == 56


def test_an_export_that_rounds_its_times_is_the_same_log(system):
    rounded = [row | {"ts": row["ts"] + timedelta(milliseconds=500)} for row in briefs()]
    both = system.log("a.csv", rounded, precision="seconds"), system.log("b.csv", briefs())
    assert system.audit(*both).counts == exact(224)


def test_lists_with_no_ids_are_matched_without_their_milliseconds(system):
    def export(precision):
        rows = [
            {"ts": x["ts"].isoformat(timespec=precision), "item_ids": [x["item_id"]] * (at % 2)}
            for at, x in enumerate(briefs()[::4])
        ]
        return system.source(write_lines(system.folder / "serves.jsonl", rows).name)

    system.extract(export("milliseconds"))
    assert system.audit(export("seconds")).counts == exact(28, 56)


def test_a_file_rewritten_with_other_rows_is_in_doubt_until_one_is_retracted(system):
    system.extract(system.log("serves.csv", briefs(request_id=lambda n: f"x{n}", shift=50)))
    figures = system.audit(system.log("serves.csv", briefs()))
    assert figures("brief.slots") == (448, "estimate")
    assert "memcensus retract 1" in figures.reason("brief.slots")
    system.retract(1)
    assert system.audit(backfill=True).counts == exact(224)


def _nox(system):
    store = NoxStore(system.folder / "m.db").chunk(1000)
    for number in range(56):
        store.brief(f"b{number}", at(hours=3 * number), range(number, number + 4))
    return store.source, system.source("m.db", table="brief_log")


def test_one_log_as_two_kinds_is_refused(system):
    with pytest.raises(InputError, match=r"m\.db .* hold the same log: 224 rows"):
        system.extract(*_nox(system))
    assert not system.home.root.exists()


def test_a_log_that_changes_its_kind_counts_once(system):
    nox, table = _nox(system)
    system.extract(table)
    assert system.audit(nox).counts == exact(224)
    before = fingerprint(system.home.archive)
    with pytest.raises(InputError, match="hold the same log"):
        system.extract(nox, table)
    assert fingerprint(system.home.archive) == before


def _sent(system, rows, columns=("request_id", "ts", "item_id")):
    """Every brief is delivered a moment later, and one item is dropped."""
    sent = [row | {"ts": row["ts"] + timedelta(milliseconds=80)} for row in rows]
    del sent[-6]
    return system.log("sent.csv", sent, columns, kind="deliveries")


def test_ids_that_restart_are_requests_of_their_own(system):
    rows = briefs(request_id=lambda number: number % 20)
    figures = system.audit(system.log("serves.csv", rows), _sent(system, rows))
    assert figures.counts == exact(224)
    assert figures("delivery.dropped") == (1, "exact")
    assert figures("delivery.unlogged") == (0, "exact")
    dropped = "select request_id from delivery_requests where dropped_slots > 0"
    assert figures.db.sql(dropped).fetchall() == [("14 #3",)]


def test_a_week_whose_ids_were_all_used_before_has_figures(system):
    system.extract(system.log("serves.csv", briefs()))
    rows = briefs(range(56, 112), request_id=lambda number: f"b{number - 56}")
    figures = system.audit(system.log("serves.csv", rows), _sent(system, rows), **NEXT)
    assert figures.counts == [(448, "exact"), (224, "exact"), (56, "exact")]
    assert figures("delivery.dropped") == (1, "exact")


def test_deliveries_with_no_time_join_reused_ids_as_an_estimate(system):
    rows = briefs(request_id=lambda number: number % 20)
    figures = system.audit(
        system.log("s.csv", rows), _sent(system, rows, ("request_id", "item_id"))
    )
    assert figures("delivery.dropped") == (1, "estimate")


@pytest.mark.parametrize(
    ("seconds", "fields", "columns", "is_one_file"),
    [
        (1, {}, COLUMNS, False),
        (600, {}, COLUMNS, True),
        (0, {"agent": "bob"}, COLUMNS, True),
        (0, {}, (*COLUMNS, "rank"), False),
        (5, {}, (*COLUMNS, "rank"), True),
    ],
)
def test_two_hosts_may_use_the_same_ids(seconds, fields, columns, is_one_file, system):
    other = [x | {"ts": x["ts"] + timedelta(seconds=seconds)} for x in briefs(shift=90, **fields)]
    if is_one_file:
        logs = [system.log("both.csv", sorted(briefs() + other, key=lambda x: x["ts"]), columns)]
    else:
        logs = [system.log("a.csv", briefs(), columns), system.log("b.csv", other, columns)]
    figures = system.audit(*logs, _sent(system, briefs() + other))
    assert figures.counts == exact(448)
    assert [figures(f"delivery.{x}")[0] for x in ("dropped", "unlogged")] == [1, 0]


def test_one_id_and_instant_with_other_items_is_a_bound_without_ranks(system):
    figures = system.audit(system.log("a.csv", briefs()), system.log("b.csv", briefs(shift=90)))
    assert figures.counts == [(448, "lower_bound"), (448, "lower_bound"), (56, "lower_bound")]


def test_a_request_that_a_rotation_or_a_load_splits_is_one(system):
    rows = briefs()
    rows[102:104] = [row | {"ts": row["ts"] + timedelta(seconds=1)} for row in rows[102:104]]
    system.extract(system.log("logs/serves.csv", rows[:50]) | system.source("logs"))
    system.log("logs/serves.csv.1", rows[:102])
    system.log("logs/serves.csv", rows[102:])
    assert system.audit(system.source("logs")).counts == exact(224)


@pytest.mark.parametrize("is_one_load", [True, False])
def test_an_equal_row_with_no_id_in_two_files_is_a_lower_bound(is_one_load, system):
    rows = (
        briefs(range(0, 56, 2)),
        sorted([*briefs(range(1, 56, 2)), briefs([8])[0]], key=lambda x: x["ts"]),
    )
    system.log("logs/a.csv", rows[0], NO_IDS)
    if not is_one_load:
        system.extract(system.source("logs"))
        (system.folder / "logs/a.csv").unlink()
    system.log("logs/b.csv", rows[1], NO_IDS)
    figures = system.audit(system.source("logs"))
    assert figures.counts[:2] == [(224, "lower_bound")] * 2
    assert "a.csv and b.csv hold equal rows" in figures.reason("brief.slots")


def test_rotating_a_log_with_no_ids_leaves_no_doubt(system):
    system.extract(system.log("logs/serves.csv", briefs(range(20)), NO_IDS) | system.source("logs"))
    system.write("logs/serves.csv.1.gz", gzip.compress(as_csv(briefs(range(30)), NO_IDS).encode()))
    system.log("logs/serves.csv", briefs(range(30, 56)), NO_IDS)
    assert system.audit(system.source("logs")).counts[:2] == exact(224)[:2]


@pytest.mark.parametrize(
    ("is_removed", "reason"),
    [
        (True, "searches.csv has not been read since 2026-01-12 00:00 UTC."),
        (False, "searches.csv has logged no search since 2026-01-11 21:40 UTC."),
    ],
)
def test_a_log_that_is_removed_or_stops_gives_a_bound(is_removed, reason, system):
    searches = system.log("searches.csv", briefs(shift=60), surface="search")
    first = system.audit(system.log("serves.csv", briefs()), searches)
    assert first("exposure.no_record") == (26, "exact")
    figures = system.audit(
        system.log("serves.csv", briefs(range(112), item_id="m1")[224:] + briefs()),
        *[searches] * (not is_removed),
        **NEXT,
    )
    assert figures("exposure.no_record") == (26, "upper_bound")
    assert figures.reason("exposure.no_record") == reason
    assert figures("search.slots") == (224, "lower_bound")
    assert figures("brief.slots") == (448, "exact")
    assert system.audit(backfill=True)("exposure.no_record") == (26, "exact")


def test_one_of_two_hosts_that_is_removed_makes_the_week_a_bound(system):
    other = system.log("b.csv", briefs(request_id=lambda number: f"h{number}", agent="bob"))
    system.extract(system.log("a.csv", briefs()), other)
    figures = system.audit(system.log("a.csv", briefs(range(112))), **NEXT)
    assert figures("brief.week.slots") == (224, "lower_bound")


@pytest.mark.parametrize(("first", "basis"), [(56, "exact"), (57, "lower_bound")])
def test_weekly_exports_are_one_log_unless_rows_fell_between_them(first, basis, system):
    system.extract(system.log("week-1.csv", briefs()))
    figures = system.audit(system.log("week-2.csv", briefs(range(first, 112))), **NEXT)
    assert figures("brief.slots") == (224 + 4 * (112 - first), basis)


def test_the_same_bad_line_counts_once_and_another_counts_too(system):
    def with_bad_line(rows):
        lines = as_csv(rows).splitlines(keepends=True)
        return "".join([*lines[:-8], "oops\n", *lines[-8:]])

    system.write("logs/serves.csv", with_bad_line(briefs(range(30))))
    system.extract(system.source("logs"))
    (system.folder / "logs/serves.csv").unlink()
    system.write("logs/serves.csv.1.gz", gzip.compress(with_bad_line(briefs(range(30))).encode()))
    system.log("logs/serves.csv", briefs(range(30, 112)))
    figures = system.audit(system.source("logs"))
    assert figures("extract.rejected") == (1, "exact")
    assert figures("brief.week.slots") == (224, "lower_bound")
    assert system.audit(system.source("logs"), **NEXT)("brief.week.slots") == (224, "exact")
    system.write("logs/serves.csv.2", with_bad_line(briefs(range(-30, 0))))
    assert system.audit(system.source("logs"))("extract.rejected") == (2, "exact")


def test_an_unchanged_file_is_not_parsed_again_whatever_its_name(system, monkeypatch):
    system.log("logs/serves.csv", briefs())
    system.extract(system.source("logs"))
    (system.folder / "logs/serves.csv").rename(system.folder / "logs/serves.csv.1")
    monkeypatch.setattr("memcensus.extract.reading.Intake", None)
    figures = system.audit(system.source("logs"))
    assert (figures.counts, figures("corpus.live")) == (exact(224), (200, "exact"))


def test_a_database_is_read_again_though_its_file_is_unchanged(system):
    db = sqlite3.connect(system.folder / "log.db", isolation_level=None)
    db.executescript(f"pragma journal_mode = wal; create table serves ({', '.join(COLUMNS)})")
    for numbers in (range(30), range(30, 56)):
        rows = [[str(row[name]) for name in COLUMNS] for row in briefs(numbers)]
        db.executemany("insert into serves values (?, ?, ?, ?)", rows)
        figures = system.audit(system.source("log.db"))
    assert figures.counts == exact(224)


def test_the_files_of_one_log_may_be_sources_of_their_own(system):
    def rotated(*parts):
        names = [f"serves.csv.{at}" for at in range(len(parts))]
        return [system.log(name, briefs(part)) for name, part in zip(names, parts, strict=True)]

    system.extract(*rotated(range(40, 56), range(20, 40), range(20)))
    figures = system.audit(*rotated(range(100, 112), range(40, 100)), **NEXT)
    assert figures("brief.slots") == (448, "exact")
    assert (
        system.audit(*rotated(range(100, 112), range(40, 100), range(40)), **NEXT)("brief.slots")[1]
        == "exact"
    )


def test_every_file_of_a_folder_is_read_or_listed(system):
    packers = {"serves.csv.2.bz2": bz2.compress, "serves.csv.3.xz": lzma.compress}
    packers |= {"serves.csv.zst": lambda x: pa.compress(x, "zstd", asbytes=True)}
    packers |= dict.fromkeys(["serves.csv.old", "serves.log", "serves.csv.1", "serves.csv"], bytes)
    for number, (name, pack) in enumerate(packers.items()):
        system.write(
            f"logs/{name}", pack(as_csv(briefs(range(8 * number, 8 * number + 8))).encode())
        )
    system.write("logs/README.md", "Logs of the brief service.")
    figures = system.audit(system.source("logs"))
    assert figures.counts == exact(224)
    assert [row["file"] for row in models.rows("files_left_out", figures.db)] == ["README.md"]
    assert figures.plan.notes[0].startswith("Not read: README.md ")

    with zipfile.ZipFile(system.folder / "logs/older.zip", "w") as packed:
        packed.writestr("serves.csv", as_csv(briefs(range(-8, 0))))
    figures = system.audit(system.source("logs"))
    assert figures("brief.slots") == (224, "lower_bound")
    assert "older.zip" in figures.reason("brief.slots")


def test_a_compressed_file_that_is_cut_gives_bounds_until_it_is_whole(system):
    whole = gzip.compress(as_csv(briefs(range(40))).encode())
    system.write("logs/serves.csv.1.gz", whole[: len(whole) // 2])
    system.log("logs/serves.csv", briefs(range(40, 56)))
    assert system.extract(system.source("logs")) == [
        "serves.csv.1.gz is cut short. The rows before the cut were read."
    ]
    counts = system.audit(system.source("logs")).counts
    assert 64 < counts[0][0] < 224
    assert {basis for _, basis in counts} == {"lower_bound"}
    system.write("logs/serves.csv.1.gz", whole)
    assert system.audit(system.source("logs")).counts == exact(224)


def test_a_half_written_line_is_a_loss_only_once_its_file_is_rotated(system):
    cut = as_csv(briefs(range(41)))[:-60]
    system.write("logs/serves.csv", cut)
    assert system.audit(system.source("logs"))("brief.slots")[1] == "exact"
    system.write("logs/serves.csv.1", cut)
    system.log("logs/serves.csv", briefs(range(41, 56)))
    assert system.audit(system.source("logs"))("brief.slots") == (222, "lower_bound")


def test_large_and_small_files_keep_their_own_rows(system):
    sizes = {"a.csv": range(56), "b.csv": range(56, 3056), "c.csv": range(3056, 3060)}
    for name, numbers in sizes.items():
        system.log(f"logs/{name}", briefs(numbers))
    system.extract(system.source("logs"))
    for name, numbers in sizes.items():
        system.extract(system.log(f"only-{name}", briefs(numbers)))
    for load_id, numbers in enumerate(sizes.values(), 1):
        system.retract(load_id)
        left = {f"b{number}" for number in range(numbers.start, 3060)}
        assert {x for (x,) in archived(system.home.root, "serves", "request_id")} == left
