"""Advice that follows from the evidence: that of a check's `cases` which hold."""

from typing import Any

import duckdb
import pyarrow as pa

from memcensus.core.sql import Connection
from memcensus.project.checks import Case, Check
from memcensus.report import sentences

_CAPABILITIES = """
    with capabilities as (
        select capability from audit.source_kinds where kind in (select source from audit.ledger)
    )
"""


def holds(db: Connection, case: Case) -> bool:
    return bool(db.sql(f"{_CAPABILITIES} from ({case.when}) limit 1").fetchall())


def fit(db: Connection, report: dict[str, Any], catalog: dict[str, Check]) -> None:
    for result in (each for each in report["checks"] if each["sample"] and each["id"] in catalog):
        if not (cases := catalog[result["id"]].cases):
            continue
        db.register("failing", pa.Table.from_pylist(result["sample"]))
        try:
            held = [each for each in cases if holds(db, each)]
        except duckdb.Error as error:
            # A mistake in the advice must not hold back the news of the problem.
            cause = str(error).splitlines()[0]
            report["notes"].append(f"A case of {result['id']} could not be tried: {cause}")
        else:
            result["advice"] = (
                " ".join(sentences.fixed(report, x.advice) for x in held) or result["advice"]
            )
        finally:
            db.unregister("failing")
