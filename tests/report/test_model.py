"""report.json against its published schema. test_report.py validates a real audit's."""

import copy
import gzip
import json
from pathlib import Path

import pytest
from pydantic import ValidationError

from memcensus.core import formatting
from memcensus.report import model, render
from tests.report.reports import SCHEMA, completed, draft, reach, schema_errors, write


@pytest.fixture
def released():
    """The report.json of the demo's last week, by release 0.1.0, with tables cut to 3 rows."""
    file = Path(__file__).with_name("released-0.1.0.json.gz")
    return json.loads(gzip.decompress(file.read_bytes()))


def test_a_released_report_is_valid_and_renders_unchanged(released):
    assert schema_errors(released) == []
    files = render.week_files(copy.deepcopy(released))
    assert json.loads(files["report.json"]) == released
    for name in ("report.html", "report.md"):
        assert released["findings"][0]["title"] in files[name]


def test_the_next_week_compares_with_a_released_report(released, tmp_path):
    live = released["figures"]["corpus.live"]["value"]
    write(tmp_path, released)
    report = completed(draft(reach(live + 5, 1), week=12), released)
    write(tmp_path, report)
    assert report["changes"]["compared_with"] == released["week"]
    assert report["figures"]["corpus.live"]["change"] == 5
    assert f"{live:,}" in (tmp_path / "index.html").read_text()
    assert schema_errors(report) == []


@pytest.mark.parametrize(
    ("path", "spoil"),
    [
        ("$", lambda report: report.pop("findings")),
        ("$.schema", lambda report: report.update(schema=2)),
        ("$.week", lambda report: report.update(week="last week")),
        ("$.checks[0].status", lambda report: report["checks"][0].update(status="fine")),
        ("$.figures", lambda report: report["figures"]["corpus.live"].update(value="many")),
        ("$.figures", lambda report: report["figures"]["corpus.live"].pop("basis")),
    ],
)
def test_the_schema_and_the_model_refuse_a_wrong_report(path, spoil, released):
    spoil(released)
    (error,) = schema_errors(released)
    assert error.startswith(path)
    with pytest.raises(ValidationError):
        model.Report.model_validate(released)


def test_the_schema_allows_later_keys_that_this_release_may_not_write(released):
    parts = [released, released["provenance"], released["changes"]]
    parts += [released[key][0] for key in ("checks", "findings")] + released["changes"]["checks"]
    parts += [released["figures"]["corpus.live"], released["table_info"]["levers"]]
    for part in parts:
        part["added_later"] = 1
    assert schema_errors(released) == []
    with pytest.raises(ValidationError) as caught:
        model.Report.model_validate(released)
    assert caught.value.error_count() == len(parts)


def test_every_key_is_described():
    bare = {
        (part["title"], key)
        for part in (SCHEMA, *SCHEMA["$defs"].values())
        for key, about in part["properties"].items()
        if not about.get("description")
    }
    assert bare == set()


def test_a_number_that_is_not_finite_is_no_value():
    row = {"nan": float("nan"), "infinite": float("inf"), "zero": 0.0}
    assert formatting.jsonable(row) == {"nan": None, "infinite": None, "zero": 0.0}
