"""dbt's salience, replay's, and the published formula agree, for any item and any policy."""

import math
from contextlib import closing
from datetime import timedelta

import numpy as np
import pyarrow as pa
import pytest
from hypothesis import example, given, settings
from hypothesis import strategies as st

from memcensus import warehouse
from memcensus.archive.manifest import Manifest
from memcensus.archive.tables import TABLES
from memcensus.config import Config
from memcensus.core import sql
from memcensus.plan import Plan
from memcensus.replay.corpus import Corpus, Scorer
from tests.replay.plain import microseconds
from tests.support import models
from tests.support.stores import AS_OF, WEEK

pytestmark = pytest.mark.slow

# nox-mem's constants (github.com/totobusnello/memoria-nox), which an empty policy must mean.
PUBLISHED = {
    "weights": {"importance": 0.55, "recency": 0.15, "pain": 0.10, "access": 0.20},
    "access_saturation": 1000,
    "access_half_life_days": None,
    "default_pain": 0.2,
    "default_importance": 0.4,
    "importance_by_kind": {
        "decision": 0.95,
        "lesson": 0.90,
        "person": 0.85,
        "project": 0.80,
        "pending": 0.75,
        "feedback": 0.70,
        "team": 0.60,
        "daily": 0.50,
        "graph_node": 0.45,
    },
    "undated_recency": 0.5,
}
KINDS = [*PUBLISHED["importance_by_kind"], "other"]
UNREADABLE = "unreadable"
DATES = ("last_accessed_at", "content_at", "created_at")


def hundredths(low, high):
    """Evenly spread, since st.floats favours extremes, which the final clamp would hide."""
    return st.sampled_from([n / 100 for n in range(round(low * 100), round(high * 100) + 1)])


UNIT = hundredths(-0.3, 1.3)
DATE = st.one_of(
    st.sampled_from([None, None, UNREADABLE, AS_OF]),
    hundredths(-30, 90).map(lambda days: AS_OF - timedelta(days=days)),
)
ITEM = st.fixed_dictionaries(
    {
        "kind": st.sampled_from([None, *KINDS]),
        "importance": st.none() | UNIT,
        "pain": st.none() | UNIT,
        "access_count": st.sampled_from([None, -3, 0, 1, 2, 7, 40, 999, 10**6]),
        "retention_days": st.sampled_from([None, -5, 0, 0.5, 7, 30, 90, 365]),
    }
    | dict.fromkeys(DATES, DATE)
)
POLICY = st.fixed_dictionaries(
    {
        "weights": st.fixed_dictionaries(
            dict.fromkeys(PUBLISHED["weights"], hundredths(0.05, 0.6) | hundredths(-0.3, 0.6))
        ),
        "access_saturation": st.sampled_from([1.5, 10, 1000, 10**5]),
        "access_half_life_days": st.sampled_from([None, 0.5, 14, 60]),
        "default_pain": UNIT,
        "default_importance": UNIT,
        "importance_by_kind": st.dictionaries(st.sampled_from(KINDS), UNIT),
        "undated_recency": hundredths(0, 1),
    }
)
BLANK = dict.fromkeys(["importance", "pain", "access_count", "retention_days", *DATES])
ONE_OF_EACH_KIND = [
    BLANK | {"kind": kind, "access_count": 9, "retention_days": 7} for kind in KINDS
]


def first_known(*values):
    return next((value for value in values if value is not None), None)


def clamp(value):
    return min(1, max(0, value))


def halved(since, half_life_days):
    return 0.5 ** (max(0, (AS_OF - since) / timedelta(days=1)) / half_life_days)


def by_formula(item, rule):
    by_kind = rule["importance_by_kind"].get(item["kind"], rule["default_importance"])
    touched = first_known(*(item[name] for name in DATES))
    if (item["retention_days"] or 0) <= 0:
        recency = 1
    elif touched in (None, UNREADABLE):
        recency = rule["undated_recency"]
    else:
        recency = halved(touched, item["retention_days"])
    count = max(0, item["access_count"] or 0)
    access = clamp(math.log(1 + count, rule["access_saturation"]))
    if rule["access_half_life_days"] and item["last_accessed_at"] not in (None, UNREADABLE):
        access *= halved(item["last_accessed_at"], rule["access_half_life_days"])
    terms = {
        "importance": clamp(first_known(item["importance"], by_kind)),
        "recency": recency,
        "pain": clamp(first_known(item["pain"], rule["default_pain"])),
        "access": access,
    }
    return clamp(sum(rule["weights"][name] * term for name, term in terms.items()))


def as_archived(number, item):
    unreadable = [name for name in DATES if item[name] == UNREADABLE]
    return item | dict.fromkeys(unreadable) | {"item_id": f"{number:03}", "unreadable": unreadable}


def warehouse_with(items, config):
    plan = Plan(system="s", week=WEEK, as_of=AS_OF, load_id=1, snapshot_id=1)
    path = config.home / warehouse.FILE_NAME
    warehouse.prepare(path, config, plan, Manifest(system="s"))
    db = sql.connect(path)
    rows = [as_archived(number, item) for number, item in enumerate(items)]
    db.register("generated", pa.Table.from_pylist(rows, TABLES["items"].schema))
    db.execute("""create or replace view archive.items as
        select *, 'added' as change, 'nox-mem' as source, 1 as load_id from generated""")
    return db


@given(items=st.lists(ITEM, min_size=20, max_size=20), policy=POLICY)
@example(items=ONE_OF_EACH_KIND, policy={})
@settings(max_examples=settings().max_examples // 6)
def test_the_three_scores_are_equal(tmp_path_factory, items, policy):
    home = tmp_path_factory.mktemp("parity")
    config = Config(home=home, policy={"preset": "nox-mem", "salience": policy})
    with closing(warehouse_with(items, config)) as db:
        in_dbt = models.run("item_salience", db).order("item_id").to_arrow_table()["salience"]
        staged = db.sql("select *, true as is_present from stg_item_changes order by item_id")
        scorer = Scorer(Corpus(staged.to_arrow_table()), config.policy.salience)
    in_replay = scorer.at(np.arange(len(items)), microseconds(AS_OF))
    expected = pytest.approx([by_formula(item, PUBLISHED | policy) for item in items], abs=1e-12)
    assert in_dbt.to_pylist() == expected
    assert in_replay.tolist() == expected
