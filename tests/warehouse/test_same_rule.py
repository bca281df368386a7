"""Rules that both SQL and Python apply give the same answer in each."""

import tempfile
from contextlib import closing
from datetime import UTC
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from memcensus.config import load_config
from memcensus.config.policy import Policy
from memcensus.extract import extract_only
from memcensus.replay.composer import ever_eligible, sub_pool_rules
from memcensus.replay.corpus import SECOND
from memcensus.replay.main_pools import Ask
from memcensus.replay.snapshots import Snapshots
from memcensus.replay.traffic import Traffic
from memcensus.tools.explain import history, score
from memcensus.tools.explain.audit import Audit
from tests.support import models
from tests.support.stores import AS_OF, at, write_lines

pytestmark = pytest.mark.slow

# Each example extracts and builds models, which takes about a second.
FEW = settings(max_examples=settings().max_examples // 12)
NAMES = ("ada", "a_a", "Bo", "é")


def build(db, *names):
    for name in names:
        if (name,) not in db.sql("show tables").fetchall():
            models.run(name, db).to_table(name)


@pytest.mark.parametrize("without_agent", [False, True])
def test_replay_and_the_figures_agree_on_what_is_a_probe(without_agent, tmp_path):
    kinds = {
        "plain": "ada,false",
        "marked": "ada,true",
        "listed": "ada,",
        "mon": "mon,",
        "bare": ",",
    }
    rows = [
        f"{name}{week},{at(weeks=week, hours=hour)},{name}{week},{fields}"
        for week in (-1, 0)
        for hour, (name, fields) in enumerate(kinds.items())
    ]
    log = write_lines(tmp_path / "log.csv", ["request_id,served_at,item_id,agent,is_probe", *rows])
    corpus = write_lines(tmp_path / "items.csv", ["id,kind", *(f"{name}-1,a" for name in kinds)])
    probes = {
        "agents": ["mon"],
        "request_ids": ["listed-1", "listed0"],
        "without_agent": without_agent,
    }
    organic = {"plain"} if without_agent else {"plain", "bare"}
    with closing(
        models.extracted(tmp_path, f"serves:{log}", f"items:{corpus}", probes=probes)
    ) as db:
        build(db, "int_week_serves", "int_brief_log", "int_earlier_briefs")
        counted = db.sql("select request_id from int_week_requests where not is_probe").fetchall()
        traffic = Traffic(db, 100)
        *_, (_, state) = traffic.walk(traffic.briefs)
    assert {request for (request,) in counted} == {f"{name}0" for name in organic}
    served = {
        item
        for item, when in zip(traffic.ids.to_pylist(), state.without_probes, strict=True)
        if when > 0
    }
    # The state is the one before the last request, which is bare0.
    assert served == {f"{name}{week}" for name in organic for week in (-1, 0)} - {"bare0"}


ITEMS = st.lists(
    st.fixed_dictionaries(
        {
            "path": st.sampled_from(
                [f"{top}{name}/n.md" for top in ("sessions/", "") for name in (*NAMES, "ADA", "É")]
                + ["memory/entities/e.md", "Memory/lessons.md", "other.md", None]
            ),
            "importance": st.sampled_from([None, 0.69, 0.7, 0.9]),
            "pain": st.sampled_from([None, 0.2, 0.7]),
            "created_at": st.sampled_from(
                [None, *(str(at(days=7 - age)) for age in (1, 7, 8, 30, 31))]
            ),
        }
    ),
    min_size=25,
    max_size=40,
)
CALLERS = st.lists(
    st.tuples(st.sampled_from([None, *NAMES]), st.sampled_from([None, "global", *NAMES])),
    min_size=1,
    max_size=3,
)


@FEW
@given(ITEMS, CALLERS, st.sampled_from([3, 7]), st.sampled_from([0.5, 0.7]))
def test_the_pool_is_the_same_in_the_marts_in_replay_and_in_explain(items, callers, days, floor):
    policy = {"coverage": {"local_window_days": days}, "floor": {"importance": floor}}
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        corpus = [{"id": str(number), **item} for number, item in enumerate(items)]
        log = [
            {
                "brief_id": number,
                "ts": str(at(hours=number)),
                "item_id": "0",
                "agent": agent,
                "scope": scope,
            }
            for number, (agent, scope) in enumerate(callers)
        ]
        sources = [
            f"items:{write_lines(folder / 'i.jsonl', corpus)}",
            f"serves:{write_lines(folder / 's.jsonl', log)}",
        ]
        with closing(models.extracted(folder, *sources, policy=policy)) as db:
            build(
                db,
                "int_week_serves",
                "pool_items",
                "policy_evidence",
                "week_callers",
                "int_brief_log",
                "int_earlier_briefs",
            )
            in_marts = {item for (item,) in db.sql("select item_id from pool_items").fetchall()}
            traffic, audit = Traffic(db, 100), Audit(db)
            held = traffic.corpus(traffic.briefs[0].snapshot_id)
            explained = {
                (item["id"], pool["sub_pool"] == "unrouted")
                for item in corpus
                for pool in score.coverage(audit, {"item_id": item["id"], **item})["sub_pools"]
                if pool["is_eligible"]
            }
    rules, clock = Policy.model_validate(policy), AS_OF.replace(tzinfo=UTC).timestamp() * SECOND
    replayed = {
        (traffic.ids[item].as_py(), not patterns)
        for agent, scope in callers
        for patterns, window in sub_pool_rules(rules, Ask(agent, scope, 1, clock))
        for item in ever_eligible(held, rules.floor, patterns, window, clock)
    }
    assert explained == replayed
    # A request with no paths of its own draws on the whole corpus, which the marts do not count.
    assert in_marts == {item for item, is_unrouted in replayed if not is_unrouted}


# For each id that is in the store: its importance, and whether it is marked as deleted.
STATES = st.dictionaries(
    st.sampled_from("abcdefgh"), st.tuples(st.sampled_from([0.1, 0.5]), st.booleans()), min_size=2
)


@FEW
@given(st.lists(STATES, min_size=3, max_size=4))
def test_each_reader_rebuilds_the_snapshot_that_was_archived(states):
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        source = f"items:{folder / 'i.jsonl'}"
        for day, state in enumerate(states):
            rows = [
                {
                    "id": item,
                    "importance": importance,
                    "deleted_at": str(at(days=-1)) if is_gone else None,
                }
                for item, (importance, is_gone) in state.items()
            ]
            write_lines(folder / "i.jsonl", rows)
            if day < len(states) - 1:
                extract_only(load_config(sources=[source], home=folder / "home"), at(days=day))
        with closing(models.extracted(folder, source)) as db:
            build(db, "item_status", "int_tombstones")
            live = [{x: row[0] for x, row in state.items() if not row[1]} for state in states]
            assert (
                dict(db.sql("select item_id, importance from int_live_items").fetchall())
                == live[-1]
            )
            assert {x for (x,) in db.sql("from int_tombstones").fetchall()} == states[
                -1
            ].keys() - live[-1].keys()

            snapshots, audit = Snapshots(db), Audit(db)
            for number, state in enumerate(live, 1):
                with snapshots.batches(number) as batches:
                    found = {x["item_id"]: x["importance"] for x in batches.read_all().to_pylist()}
                # Replay adds the items that were born before the next snapshot.
                assert {item: found.get(item) for item in state} == state
                assert found.keys() <= state.keys() | live[min(number, len(live) - 1)].keys()
            for item, (importance, is_gone) in states[-1].items():
                row = audit.first("from item_status where item_id = $id", id=item)
                assert row["state"] == ("deleted" if is_gone else "live")
                shown = history.versions(audit, item)[row["version_id"]]
                assert (shown["importance"], bool(shown["deleted_at"])) == (importance, is_gone)


def test_a_checks_threshold_reaches_the_models_from_its_file_or_the_config(tmp_path):
    corpus = write_lines(tmp_path / "items.csv", ["id,kind", "1,a"])
    check = tmp_path / "own/expectations/checks/served_ids_match.yml"
    check.parent.mkdir(parents=True)
    shipped = (models.PROJECT.parent / check.relative_to(tmp_path / "own")).read_text()
    check.write_text(shipped.replace("threshold: 0.1", "threshold: 0.6"))
    own = {"project": "own", "checks": {"frozen_top": {"threshold": 0.25}}}
    with closing(models.extracted(tmp_path, f"items:{corpus}", **own)) as db:
        found = dict(db.sql("from audit.settings").fetchall())
    assert found["checks.served_ids_match.threshold"] == 0.6
    assert found["checks.frozen_top.threshold"] == 0.25
