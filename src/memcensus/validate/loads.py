"""The loads that an audit examines, each reduced to a few rows that can stand for it in a suite."""

from collections import defaultdict
from collections.abc import Iterable
from concurrent.futures import ThreadPoolExecutor
from datetime import datetime
from typing import Any

import pyarrow as pa
import pyarrow.compute as pc

from memcensus.config import Config
from memcensus.core import clock, formatting
from memcensus.core.sql import Connection, identifier
from memcensus.errors import StepError
from memcensus.plan import Plan
from memcensus.project.suites import Expectation, Suites
from memcensus.report import summaries
from memcensus.storage.home import Home
from memcensus.validate.gx import Outcome

_SCHEMA = "expect_table_columns_to_match_set"
_NOT_NULL = "expect_column_values_to_not_be_null"
_BETWEEN = "expect_column_values_to_be_between"
_IN_SET = "expect_column_values_to_be_in_set"


def is_archived(table: str) -> bool:
    return table.startswith("archive.")


def _made_between(loads: dict[int, datetime], last: datetime | None, this: datetime) -> set[int]:
    """The loads between two audits, by as-of or by number: an as-of can be given out of order."""

    def reach(audit: datetime) -> int:
        own = (load_id for load_id, as_of in loads.items() if as_of == audit)
        before = (load_id for load_id, as_of in loads.items() if as_of < audit)
        return min(own, default=max(before, default=0))

    last = last or datetime.min
    numbers = range(reach(last) + 1, reach(this) + 1)
    return {load_id for load_id, at in loads.items() if load_id in numbers or last < at <= this}


class NewLoads:
    def __init__(self, db: Connection, config: Config, plan: Plan, suites: Suites) -> None:
        loads = dict(db.execute("select load_id, as_of from audit.loads").fetchall())
        # A failed audit pins its week too, so a bad load blocks that week and not the next.
        ((attempted,),) = db.execute("select last_audit_as_of from audit.run").fetchall()
        self.blocking = _made_between(loads, attempted, plan.as_of)
        self.blocking |= set() if plan.is_backfill else {plan.load_id}
        weeks = summaries.read(Home(config.home))
        earlier = (clock.from_iso(x["as_of"]) for x in weeks if x["week"] < str(plan.week))
        published = max((at for at in earlier if at and at < plan.as_of), default=None)
        self.examined = self.blocking | _made_between(loads, published, plan.as_of)

        by_table: dict[str, list[Expectation]] = defaultdict(list)
        for tables in suites.values():
            for table in filter(is_archived, tables):
                by_table[table] += tables[table]
        # DuckDB reads the loads while Great Expectations, which holds the GIL, makes other checks.
        self._worker = ThreadPoolExecutor(1)
        self._reduced = {
            table: self._worker.submit(_reduce, db.cursor(), table, expectations, self.examined)
            for table, expectations in by_table.items()
        }

    def close(self) -> None:
        self._worker.shutdown(cancel_futures=True)

    def rows(self, table: str, load_ids: set[int], without_sources: list[str]) -> pa.Table:
        """Rows that pass the table's suite exactly when all the rows of these loads do."""
        excepted = pc.field("source").isin(pa.array(without_sources, pa.string()))
        wanted = pc.field("load_id").isin(pa.array(load_ids, pa.int64()))
        return self._reduced[table].result().filter(wanted & ~excepted)


def _reduce(
    db: Connection, table: str, expectations: list[Expectation], load_ids: set[int]
) -> pa.Table:
    """Each column's least, greatest and NULL value, for each load, source and label."""
    asked: dict[str, set[str]] = defaultdict(set)
    allowed = 1
    for each in expectations:
        rule, kwargs = each.get("type", ""), each.get("kwargs", {})
        unfit = [rule] if rule not in (_SCHEMA, _NOT_NULL, _BETWEEN, _IN_SET) else []
        if unfit := unfit + sorted(kwargs.keys() & {"mostly", "row_condition"}):
            raise StepError(f"the suite of {table} sees only extremes, and cannot use {unfit[0]}")
        asked[kwargs.get("column")].add(rule)
        allowed *= len(kwargs.get("value_set", ())) + 1
    view = db.sql(f"from {table}")
    groups, values = [], []
    for column, kind in zip(view.columns, view.types, strict=True):
        name = identifier(column)
        if column in ("load_id", "source") or _IN_SET in asked[column]:
            groups.append(name)
        elif asked[column]:
            least = greatest = f"any_value({name})"
            if _BETWEEN in asked[column]:
                least, greatest = f"min({name})", f"max({name})"
            if kind == "double":  # NaN is DuckDB's greatest number, but pandas's NULL
                greatest = f"if(isnan({greatest}), 'inf', {greatest})"
            null = f"if(count({name}) = count(*), {least}, null)"
            values.append(f"unnest([{least}, {greatest}, {null}]) as {name}")
        else:
            values.append(f"null as {name}")
    # A removal repeats a key that an earlier load added.
    added = "and change is distinct from 'removed'" if "change" in view.columns else ""
    # One more set of labels than the suite allows must hold a wrong one, so the rest can go.
    return db.sql(f"""
        select {", ".join(groups + values)} from {table}
        where load_id between {min(load_ids, default=0)} and {max(load_ids, default=0)} {added}
        group by {", ".join(groups)}
        qualify row_number() over (partition by load_id, source order by {", ".join(groups)})
            <= {allowed + 1}
        order by {", ".join(groups)}
    """).to_arrow_table()


def faults(table: str, rows: pa.Table, outcomes: Iterable[Outcome]) -> list[dict[str, Any]]:
    """One row for each column, load and source that failed."""
    found: dict[tuple[int, str, str], str] = {}
    for outcome in outcomes:
        if outcome.success or outcome.error:
            continue
        column = outcome.kwargs.get("column")
        for row in (rows.take(outcome.failing_rows) if column else rows).to_pylist():
            for name in [column] if column else set(outcome.kwargs["column_set"]) - set(row):
                found.setdefault((row["load_id"], row["source"], name), _problem(row, name))
    name = table.removeprefix("archive.")
    return [
        {"table": name, "column": column, "load_id": load_id, "source": source, "problem": problem}
        for (load_id, source, column), problem in sorted(found.items())
    ]


def _problem(row: dict[str, Any], column: str) -> str:
    if column not in row:
        return "is missing"
    return "is NULL" if row[column] is None else f"holds {formatting.clip(str(row[column]), 40)}"
