"""How each task or request turned out, from anyone's table."""

from memcensus.archive.intake import Intake
from memcensus.config.source_kinds import SourceKind
from memcensus.config.sources import SourceSpec
from memcensus.readers.tables.batches import Batches
from memcensus.readers.tables.layout import Column, column_key
from memcensus.readers.tables.reader import HINTS, KEYS, TableReader
from memcensus.readers.tables.shapes import OUTCOMES

_NAMELESS = ("value", "outcomevalue", "outcome", "result", "numerator")
# What the config's `columns` may call the time.
_TIME = ("ts", "time", "timestamp", "at")


def _value_column(columns: dict[str, Column]) -> str:
    """It names the outcome in rows that do not, as a column `success` does."""
    name = columns["value"].name.strip() if "value" in columns else "value"
    return "outcome" if column_key(name) in _NAMELESS else name.lower()


def read(spec: SourceSpec, intake: Intake) -> None:
    intake.observe("outcomes", "events")
    columns = {"outcome_at" if x in _TIME else x: name for x, name in spec.columns.items()}
    reader = TableReader(spec.model_copy(update={"columns": columns}), intake, OUTCOMES)
    for rows in Batches(reader, {"value_column": _value_column}):
        intake.expect("outcomes", len(rows))
        intake.write("outcomes", rows)


SOURCE = SourceKind(read, keys={*KEYS} - {"list_separator"}, hints=HINTS, reads="files")
