"""The experiment's models over rows that a test or a benchmark gives, with no archive."""

from datetime import datetime, timedelta

import numpy as np
import pyarrow as pa

from memcensus.core import sql
from tests.support import models

START = datetime(2026, 1, 5)
_INPUTS = f"""
    create schema audit;
    create table audit.settings as
    select 'experiment.treatment_share' as key, 0.5::double as value;
    create table audit.outcome as select 'success' as name, 'higher' as better;
    create table audit.run as select timestamp '{START}' as week_start, 1 as snapshot_id;
    create table stg_holdouts (request_id text, session_id text, requested_at timestamp,
        item_id text, is_withheld boolean, holdout_rate double, design text);
    create table int_outcomes (session_id text, request_id text, outcome_at timestamp, name text,
        value double, denominator double, arm text);
    create view stg_outcomes as from int_outcomes;
    create table stg_requests (request_id text, session_id text);
    create table int_hashed_ids (hashed_id text, item_id text);
    create table stg_item_changes (item_id text, kind text, snapshot_id int default 1);
    create view int_live_items as from stg_item_changes;
"""


def connect():
    db = sql.connect(":memory:")
    db.execute(_INPUTS)
    return db


def add(db, table, **columns):
    """Insert arrays, and single values that stand for every row."""
    arrays = np.broadcast_arrays(*map(np.asarray, columns.values()))
    db.register(
        "given", pa.table({name: x.ravel() for name, x in zip(columns, arrays, strict=True)})
    )
    db.execute(f"insert into {table} by name from given")
    db.unregister("given")


def noon(week):
    return np.datetime64(START + timedelta(hours=12), "us") + np.timedelta64(7, "D") * week


def select(db, task, item, is_withheld, rate=0.2, week=0, **more):
    """One request of each task, which selected these items."""
    columns = {"request_id": task, "session_id": task, "requested_at": noon(week), "item_id": item}
    add(db, "stg_holdouts", **columns | more, is_withheld=is_withheld, holdout_rate=rate)


def finish(db, task, value, **more):
    add(db, "int_outcomes", **{"session_id": task, "outcome_at": noon(0)} | more, value=value)


def by(key, model, db):
    return {row[key]: row for row in models.rows(model, db)}
