"""The user's labelled questions, from any form of table."""

from pathlib import Path
from tempfile import TemporaryDirectory
from typing import NamedTuple

from memcensus.config.sources import SourceSpec
from memcensus.errors import InputError
from memcensus.readers.tables.layout import Field, Shape
from memcensus.readers.tables.reader import TableReader
from memcensus.sources.live import InMemory

_EXPECTED = "expected_id expected relevant_ids memory_ids item_ids memory_id item_id"
_SHAPE = Shape(
    "questions",
    (
        Field("query", "label", "question query_text", is_vital=True),
        Field("user", "label", "user_id", is_vital=True),
        Field("expected_ids", "ids", _EXPECTED, "ids", is_vital=True),
    ),
    needs=(("query",), ("expected_ids",)),
    is_log=False,
)


class Labelled(NamedTuple):
    query: str
    user: str | None
    expected_ids: tuple[str, ...]


def read(path: Path) -> list[Labelled]:
    """A row that cannot be read stops the run, since leaving it out could hide a loss."""
    if not path.is_file():
        raise InputError(f"canary.queries: {path} does not exist")
    found = []
    with TemporaryDirectory(prefix="memcensus-") as scratch:
        intake = InMemory(_SHAPE.kind, path.name, Path(scratch, "rows"), {}, lambda _: None)
        table = TableReader(SourceSpec(path=path), intake, _SHAPE)
        for row in table.records():
            if not row.get("expected_ids"):
                table.reject("expected_ids is empty")
                continue
            found.append(
                Labelled(" ".join(row["query"].split()), row.get("user"), (*row["expected_ids"],))
            )
    for fault in intake.first_reject.values():
        raise InputError(f"canary.queries: {path}, {fault}")
    if not found:
        raise InputError(f"canary.queries: {path} has no question")
    return found
