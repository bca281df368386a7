"""All the rows that failed a check, which validate saves for publish. A result has a sample."""

import re
from collections.abc import Iterable
from pathlib import Path
from typing import Any

import pyarrow as pa
import pyarrow.parquet as pq

_NAME = "failing-{}.parquet"


def save(folder: Path, check_id: str, rows: list[dict[str, Any]], columns: list[str]) -> None:
    """With no `columns`, all that any row has: a check may examine several tables."""
    save_table(folder, check_id, _table(rows, columns))


def save_table(folder: Path, check_id: str, rows: pa.Table) -> None:
    pq.write_table(rows, folder / _NAME.format(check_id))


def read(folder: Path, check: dict[str, Any]) -> pa.Table | None:
    """For a check of report.json."""
    if len(check["sample"]) == check["failing_rows"]:
        return _table(check["sample"], [])
    path = folder / _NAME.format(check["id"])
    return pq.ParquetFile(path).read() if path.exists() else None


def _table(rows: list[dict[str, Any]], columns: list[str]) -> pa.Table:
    def column(name: str) -> pa.Array:
        values = [row.get(name) for row in rows]
        try:
            return pa.array(values)
        except (pa.ArrowException, OverflowError):  # two tables give the name different types
            return pa.array([None if each is None else str(each) for each in values])

    names = columns or dict.fromkeys(name for row in rows for name in row)
    return pa.table({name: column(name) for name in names})


def item_column(columns: Iterable[str]) -> str | None:
    """The column that says which item a row is about. Examples would pass for a whole list."""
    named = [name for name in columns if re.fullmatch("(?!example_)(.+_)?item_id", name)]
    return "item_id" if "item_id" in named else next(iter(named), None)
