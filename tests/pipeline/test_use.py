"""Use and outcomes, from the user's files to the marts and the report."""

import json
import sqlite3
from contextlib import closing
from datetime import date, datetime, timedelta

import pytest

from memcensus.archive import retract_and_repair
from memcensus.config import load_config
from memcensus.report import overview, view
from memcensus.storage.home import Home
from memcensus.tools.explain.facts import explain
from tests.support import models

WEEK, AS_OF = date(2026, 12, 14), datetime(2026, 12, 21, 3)
HEADER = "session_id,ts,name,value\n"


def request(number, item_ids, **more):
    at = datetime(2026, 12, 14) + timedelta(hours=number)
    row = {"request_id": f"r{number}", "ts": f"{at:%FT%TZ}", "session_id": f"s{number}"}
    return json.dumps(row | {"surface": "search", "item_ids": item_ids, **more}) + "\n"


def query(folder, model, select, *sources, as_of=AS_OF, **settings):
    with closing(models.extracted(folder, *sources, week=WEEK, as_of=as_of, **settings)) as db:
        return models.run(model, db).query("model", select).fetchall()


@pytest.fixture(scope="module")
def audited(tmp_path_factory):
    """40 searches get a and `long`, and the first 20 get b too. The last 10 have no use record."""
    folder = tmp_path_factory.mktemp("use")
    (folder / "items.csv").write_text(
        "id,kind,owner,tokens\na,fact,ana,10\nb,fact,ben,10\nlong,rule,ana,100\nidle,tip,ben,5\n"
    )
    served = [request(x, ["a", "long", *["b"] * (x < 20)]) for x in range(40)]
    probe = request(40, ["a"], is_probe=True, used_ids=[])
    (folder / "serves.jsonl").write_text("".join([*served, probe]))
    uses = (f"r{x},{'a' if x < 24 else ''}\n" for x in range(30))
    (folder / "uses.csv").write_text("request_id,item_id\n" + "".join(uses) + "r0,idle\n")
    results = (f"s{x},2026-12-17,success,{'pass' if x < 25 else 'fail'}\n" for x in range(50))
    (folder / "outcomes.csv").write_text(HEADER + "".join(results).replace("s40,", "s99,"))
    sources = "items.csv", "serves.jsonl", "uses.csv", "outcomes.csv"
    return folder, models.quick_audit(folder, *sources, week=WEEK, as_of=AS_OF)


def values(report, *names):
    return [report["figures"][name]["value"] for name in names]


@pytest.mark.slow
def test_a_request_with_no_use_record_counts_in_no_share(audited):
    names = ("slots", "share", "recorded_share", "unserved_uses", "unused_tokens")
    found = values(audited[1], *(f"use.week.{name}" for name in names))
    assert found == [24, 24 / 80, 30 / 40, 1, 30 * 100 + 26 * 10]


@pytest.mark.slow
def test_the_funnel_leaves_a_kind_with_no_record_unknown(audited):
    tables = audited[1]["tables"]
    stages = ("name", "stored", "selected", "recorded", "used")
    rows = [tuple(map(x.get, stages)) for x in tables["use_by_kind"] + tables["use_by_owner"]]
    assert rows == [
        *[("fact", 2, 2, 2, 1), ("rule", 1, 1, 1, 0), ("tip", 1, 0, 0, None)],
        *[("ana", 2, 2, 2, 1), ("ben", 2, 1, 1, 0)],
    ]


@pytest.mark.slow
def test_costly_items_that_are_never_used_are_a_finding(audited):
    folder, report = audited
    listed = [(x["item_id"], x["week_tokens"]) for x in report["tables"]["never_used"]]
    assert listed == [("long", 3000), ("b", 200)]
    assert "is long." in next(x for x in report["findings"] if x["id"] == "never_used")["says"]
    use = explain(load_config(folder / "memcensus.yml"), "a")["use"]
    assert (use["used_slots"], use["recorded_slots"]) == (24, 30)


@pytest.mark.slow
def test_outcomes_join_and_give_associations_with_no_verdict(audited):
    report = audited[1]
    assert values(report, "outcomes.joined_share", "outcomes.mean") == [0.8, 0.5]
    (row,) = report["tables"]["item_associations"]
    assert (row["item_id"], row["mean_with"], row["mean_without"]) == ("b", 1, 0.25)
    assert "verdict" not in row


@pytest.mark.slow
def test_outcomes_alone_lead_with_the_outcome(tmp_path, write):
    write("days.csv", "epoch,arm,won,of\n2026-12-14,a,1,4\n2026-12-14,a,1,4\n2026-12-15,b,3,12\n")
    source = {"kind": "outcomes", "path": "days.csv"}
    source |= {"columns": {"value": "won", "denominator": "of"}}
    report = models.quick_audit(tmp_path, source, week=WEEK, as_of=AS_OF)
    lead = overview.of(report)
    assert lead.outcome == overview.Outcome("0.250", "The mean of won, over 3 outcomes.")
    assert (lead.health.unmade, lead.findings) == (0, [])
    assert view.missing_sections(report, view.sections(report)) == {}


def test_the_latest_outcome_counts_however_it_arrives(tmp_path, write):
    def loaded(*rows):
        write("outcomes.csv", HEADER + "".join(f"{x},2026-12-{d},won,{v}\n" for x, d, v in rows))
        select = "select session_id, value from model"
        return dict(query(tmp_path, "int_outcomes", select, "outcomes.csv"))

    assert loaded(("a", 15, 1), ("b", 16, 1), ("c", 15, ""), ("d", 22, 1)) == {"a": 1, "b": 1}
    # An edit in place, a late row that is older than the known one, and a value at last.
    assert loaded(("a", 15, 0), ("b", 15, 0), ("c", 15, 1)) == {"a": 0, "b": 1, "c": 1}
    # The archive has this row from the first load, and does not store it again.
    assert loaded(("a", 15, 1))["a"] == 1
    retract_and_repair.retract(Home(tmp_path / "home"), None, 3)
    assert loaded()["a"] == 0


def test_a_damaged_file_of_outcomes_is_a_gap_until_it_is_read_again(tmp_path, write):
    def counted(rows):
        write("outcomes.csv", HEADER + rows)
        select = """select basis, (select outcomes from outcome_summary) from model
            where evidence_id = 'outcomes.count'"""
        return query(tmp_path, "use_evidence", select, "outcomes.csv")

    first, second = "a,2026-12-15,won,1\n", "b,2026-12-16,won,0\n"
    counted(first)
    next(tmp_path.glob("home/archive/outcomes/*")).write_bytes(b"damaged")
    retract_and_repair.repair(Home(tmp_path / "home"), None)
    assert counted(second) == [("lower_bound", 1)]
    assert counted(first + second) == [("exact", 2)]


@pytest.mark.parametrize(
    ("name", "reason"),
    [
        (None, "There are several outcomes (cost, success). Set outcomes.name"),
        ("sucess", "asks for the outcome sucess, and those on record are: cost, success."),
        ("Success", None),
    ],
)
def test_one_of_several_outcomes_must_be_chosen(tmp_path, write, name, reason):
    write("outcomes.csv", HEADER + "a,2026-12-15,success,1\na,2026-12-15,cost,3\n")
    select = "select reason from model where evidence_id = 'outcomes.count'"
    ((found,),) = query(tmp_path, "use_evidence", select, "outcomes.csv", outcomes={"name": name})
    assert reason in found if reason else found is None


def test_a_request_whose_items_were_all_withheld_is_not_empty(tmp_path, write):
    holdout = {"holdout_rate": 0.5, "user_id": "ana"}
    rows = request(0, [], withheld_ids=["a"], **holdout), request(1, [], withheld_ids=[], **holdout)
    write("serves.jsonl", "".join(rows))
    with closing(models.extracted(tmp_path, "serves.jsonl", week=WEEK, as_of=AS_OF)) as db:
        (day,) = models.rows("empty_requests_by_day", db)
        verdicts = {x["request_id"]: x["verdict"] for x in models.rows("user_slots", db)}
    assert (day["requests"], day["empty_requests"]) == (2, 1)
    assert verdicts == {"r0": "withheld", "r1": "empty"}


def test_a_use_follows_its_request_when_ids_repeat(tmp_path, write):
    again = request(30, ["a", "b"], used_ids=["b"]).replace("r30", "r0")
    write("serves.jsonl", request(0, ["a", "b"], used_ids=["a"]) + again)
    select = "select request_id, item_id, is_served from model order by all"
    found = query(tmp_path, "int_uses", select, "serves.jsonl")
    assert found == [("r0", "a", True), ("r0 #2", "b", True)]


def test_phoenix_annotations_count_from_its_database_or_beside_an_export(tmp_path, samples):
    def used(name, *sources):
        (folder := tmp_path / name).mkdir(exist_ok=True)
        select = "select used_slots, judged_slots from model"
        return query(folder, "use_summary", select, *map(str, sources))

    database = tmp_path / "phoenix.db"
    database.write_bytes((samples / "phoenix/phoenix.db").read_bytes())
    assert used("database", database) == [(120, 120)]
    with closing(sqlite3.connect(database)) as db, db:
        rows = db.execute("""
            select span_id || ',' || document_position || ',' || score
            from document_annotations join spans on span_rowid = spans.id
        """).fetchall()
        db.execute("update document_annotations set score = 0")
    assert used("database", database) == [(0, 0)]
    table = tmp_path / "relevance.csv"
    table.write_text("context.span_id,document_position,score\n" + "\n".join(x for (x,) in rows))
    assert used("export", table, samples / "phoenix/spans_dataframe.parquet") == [(120, 120)]
