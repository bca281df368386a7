"""`memcensus canary` prints a verdict, and the report works it out again from the archive."""

import json
from contextlib import closing
from dataclasses import asdict
from datetime import datetime, timedelta

import duckdb
import pyarrow as pa
import pytest
from hypothesis import HealthCheck, example, given, settings
from hypothesis import strategies as st

from memcensus.archive.tables import TABLES
from memcensus.tools.canary.calls import Call
from memcensus.tools.canary.probes import _judge, verdict
from tests.support import models

pytestmark = pytest.mark.slow

AT = datetime(2026, 1, 5, 12)
# The tables that the models read, besides the canary's own.
OTHER_TABLES = f"""
    create schema audit;
    create table audit.run (week_start timestamp, as_of timestamp);
    insert into audit.run values ('{AT}', '{AT + timedelta(1)}');
    create table audit.source_kinds as select 'canary' as kind, 'is_canary' as capability;
    create table int_serve_totals (item_id text, surface text);
    create table int_canary_echoes (request_id text);
    create table audit.settings (key text, value double);
"""


def calls_of(decoys, pairs):
    """The judged calls of a run in which these ids came back. The target is always `t`."""
    calls = []

    def send(query, item_ids):
        call = Call(f"canary-run-{len(calls)}", AT.isoformat(), query, "t", 1, item_ids or [])
        call.error = "timeout" if item_ids is None else None
        call.rank = call.item_ids.index("t") + 1 if "t" in call.item_ids else None
        calls.append(call)
        return call

    sent = [send("decoy", each) for each in decoys]
    for paraphrase, control in pairs:
        _judge(send("paraphrase", paraphrase), send("control", control), sent, top_k=2)
    return calls


answers = st.none() | st.lists(st.sampled_from("tab"), unique=True)


@settings(
    derandomize=True,
    database=None,
    deadline=None,
    max_examples=25,
    suppress_health_check=[HealthCheck.function_scoped_fixture],
)
@given(
    decoys=st.tuples(answers, answers),
    pairs=st.lists(st.tuples(answers, answers), min_size=1, max_size=5),
    share=st.sampled_from([0.2, 1 / 3, 0.5, 0.6, 1]),
)
@example(decoys=([], []), pairs=[(["t"], ["t"]), ([], ["t"])], share=0.5)  # works, just
@example(decoys=([], []), pairs=[([], ["t"])], share=0.5)  # lexical only
@example(decoys=(["t"], ["t"]), pairs=[(["t"], ["t"])], share=0.5)  # inconclusive
@example(decoys=(None, None), pairs=[(None, None)], share=0.5)  # down
def test_both_give_the_same_verdict(decoys, pairs, share, write, reading):
    calls = calls_of(decoys, pairs)
    found = reading(
        "canary", write("c.jsonl", "".join(json.dumps(asdict(x)) + "\n" for x in calls))
    )
    with closing(duckdb.connect()) as db:
        db.execute(OTHER_TABLES)
        db.execute("insert into audit.settings values ('canary.min_hit_share', ?)", [share])
        for name in ("searches", "requests", "serves"):
            rows = pa.Table.from_pylist(found.tables[name], TABLES[name].schema)
            db.from_arrow(rows).project("*, 'canary' as source").create(f"stg_{name}")
        (summary,) = models.rows("canary_summary", db)
        assert summary["verdict"] == verdict(calls, share)
