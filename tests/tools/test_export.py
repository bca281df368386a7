import csv
import io
from pathlib import Path

import pyarrow.parquet as pq
import pytest

from memcensus.errors import InputError
from memcensus.tools.export import marts, target, write
from memcensus.warehouse import published
from tests.support import models
from tests.support.stores import fingerprint


def exported(config, mart, path, grace_days=None, titles=False):
    with published.opened(config) as db:
        selection = write.select(db, config, mart, grace_days, titles)
        write.write(db, selection, path.suffix[1:], path)
    if path.suffix == ".parquet":
        return pq.read_table(path).to_pylist(), " ".join(selection.notes)
    with path.open(newline="") as stream:
        return list(csv.DictReader(stream)), " ".join(selection.notes)


def test_important_items_with_no_record(nox, cli, tmp_path):
    before = fingerprint(nox.home)
    done = cli("export", "important_no_record", "--home", nox.home)
    rows = {row["item_id"]: row for row in csv.DictReader(io.StringIO(done.stdout))}
    assert list(rows) == ["4", "3", "5", "8"] and "title" not in rows["3"]
    assert (rows["3"]["days_stored"], rows["5"]["days_stored"]) == ("11.0", "")
    assert (rows["8"]["path"], rows["8"]["importance"]) == ("'-secret.md", "-0.5")
    for note in ("a lower bound", "left out 1 item stored for under 7", "kept 1 item with no"):
        assert note in done.stderr
    assert fingerprint(nox.home) == before

    rows, _ = exported(nox, "important_no_record", tmp_path / "a.parquet", 0, titles=True)
    assert [row["item_id"] for row in rows] == ["4", "3", "5", "11", "8"] and "title" in rows[0]
    assert rows[2]["path"] == "=cmd|\x1b[31m[red].md"


def test_ones_own_mart_is_listed_and_its_text_stays_text(altered, cli, tmp_path):
    config = altered("""create view mine as select unnest(
        ['=1', '+1', '-1', '@a', chr(9) || 'a', chr(13) || 'a', ' =1', 'a=1', chr(27) || '[2J']
        ) as "=text", -1 as n, 9007199254740993::hugeint as total""")
    rows, _ = exported(config, "mine", tmp_path / "a.csv")
    safe = ["'=1", "'+1", "'-1", "'@a", "'\ta", "'\ra", "' =1", "a=1", "\ufffd[2J"]
    assert [row["'=text"] for row in rows] == safe and rows[0]["n"] == "-1"
    assert exported(config, "mine", tmp_path / "a.parquet")[0][0]["total"] == 2**53 + 1
    listing = cli("export", "--home", config.home).stdout
    assert "\nmine " in listing and "One row per live item" in listing and "stg_" not in listing


def test_every_mart_is_exported_or_refused_with_a_reason(claude, tmp_path):
    refused = {}
    with published.opened(claude) as db:
        assert set(marts.names(db)) <= marts.declared(None).keys()
        for mart in marts.names(db):
            try:
                selection = write.select(db, claude, mart, None, False)
            except InputError as error:
                refused[mart] = str(error)
            else:
                count = write.write(db, selection, "csv", tmp_path / "a.csv")
                with (tmp_path / "a.csv").open(newline="") as stream:
                    assert len(list(csv.reader(stream))) == count + 1
    assert all("is not measurable. " in reason for reason in refused.values())
    assert "No item has an importance" in refused["important_no_record"]
    assert {"item_salience", "pool_items", "levers"} <= refused.keys()
    assert refused.keys().isdisjoint({"item_exposure", "store_records", "week_items"})


def test_unmeasurable_exposure_is_an_error_and_not_a_list(altered, cli):
    config = altered("""update exposure_evidence set basis = 'not_measurable', reason = 'No log.'
        where starts_with(evidence_id, 'exposure.')""")
    done = cli("export", "important_no_record", "--home", config.home)
    assert (done.returncode, done.stdout) == (2, "") and "not measurable. No log." in done.stderr
    with published.opened(config) as db:
        assert models.rows("important_no_record", db) == []


@pytest.mark.parametrize(
    ("mart", "grace_days", "message"),
    [
        ("week_item", None, "did you mean 'week_items'"),
        ("stg_item_changes", None, "has no mart"),
        ("week_items", 3, "needs a days_stored column"),
        ("important_no_record", float("nan"), "0 or more"),
    ],
)
def test_bad_requests(nox, tmp_path, mart, grace_days, message):
    with pytest.raises(InputError, match=message):
        exported(nox, mart, tmp_path / "a.csv", grace_days)


@pytest.mark.parametrize(
    ("asked", "output"), [("parquet", None), ("xml", None), (None, "a.txt"), ("csv", "a.parquet")]
)
def test_a_format_is_never_guessed(asked, output):
    with pytest.raises(InputError):
        target.format_of(asked, output and Path(output))


def test_only_an_earlier_export_is_replaced_unasked(nox, tmp_path):
    (tmp_path / "link.csv").symlink_to(nox.sources[0].path)
    kept = [tmp_path / "link.csv", nox.home / "archive/new.csv", nox.home / "warehouse.duckdb"]
    for path in kept:
        with pytest.raises(InputError, match="will not write"):
            target.checked(path, nox, ["a"], force=True)
    path = tmp_path.resolve() / "a.csv"
    columns = list(exported(nox, "week_items", path)[0][0])
    assert target.checked(path, nox, columns, force=False) == path
    with pytest.raises(InputError, match="--force"):
        target.checked(path, nox, ["other"], force=False)


def test_a_failed_export_leaves_the_old_file(altered, tmp_path):
    config = altered("create view broken as select (path || 'x')::int as n from item_exposure")
    (folder := tmp_path / "out").mkdir()
    (folder / "a.csv").write_text("old")
    with pytest.raises(InputError, match="Conversion Error"):
        exported(config, "broken", folder / "a.csv")
    assert {file.name: file.read_text() for file in folder.iterdir()} == {"a.csv": "old"}
