"""What was selected for each request, from anyone's table. A row has one id or a list."""

from collections.abc import Iterable, Iterator
from itertools import pairwise

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from memcensus.archive.intake import Intake
from memcensus.config.source_kinds import SourceKind
from memcensus.config.sources import SourceSpec
from memcensus.core import arrays
from memcensus.core.arrays import Positions
from memcensus.readers.tables import scores
from memcensus.readers.tables.batches import Batches
from memcensus.readers.tables.layout import Column, column_key
from memcensus.readers.tables.reader import HINTS, KEYS, TableReader
from memcensus.readers.tables.shapes import SERVES
from memcensus.sources import holdouts, uses
from memcensus.sources.assigned_ids import AssignedIds
from memcensus.sources.requests import with_request_ids

_OF_REQUESTS = [
    "request_id",
    "surface",
    "agent",
    "scope",
    "user_id",
    "session_id",
    "id_origin",
    "is_probe",
]
_OF_LATER_STAGES = ["used_ids", "is_used", *holdouts.FIELDS]
# A stretch of this many rows that all have a request id takes no part in inference. Another
# length could change ids that archives hold.
_STRETCH_ROWS = 50_000


def usual_surface(columns: dict[str, Column]) -> str:
    """The surface of a log that does not name one."""
    request = column_key(columns["request_id"].name) if "request_id" in columns else ""
    is_search = request in ("searchid", "queryid", "retrievalid") or "query" in columns
    is_search = is_search or (
        "served_at" in columns and "search" in column_key(columns["served_at"].name)
    )
    return "search" if is_search and request != "briefid" else "brief"


def _with(table: pa.Table, **columns: pa.Array | pa.ChunkedArray) -> pa.Table:
    return pa.table(dict(zip(table.column_names, table.columns, strict=True)) | columns)


def _slot_scores(rows: pa.Table, slots: Positions) -> pa.Array:
    """One for each slot, from the first field that has as many as its row has ids."""
    found = pa.nulls(int(slots.sum()), pa.float64())
    for name in scores.FIELDS:
        if rows[name].null_count < len(rows):
            fits = arrays.lengths(rows[name]) == slots
            given = pc.list_flatten(arrays.select(rows[name].combine_chunks(), fits))
            found = pc.coalesce(found, arrays.spread(given, np.repeat(fits, slots)))
    return found


def _stretches(tables: Iterable[pa.Table]) -> Iterator[pa.Table]:
    held = None
    for table in tables:
        held = table if held is None else pa.concat_tables([held, table])
        while len(held) >= _STRETCH_ROWS:
            yield held.slice(0, _STRETCH_ROWS)
            held = held.slice(_STRETCH_ROWS)
    if held:
        yield held


def _ending_with_stretches(tables: Iterable[pa.Table]) -> Iterator[pa.Table]:
    """Cut where a stretch fills, so that the order of writing does not depend on the batches."""
    singles = 0
    for table in tables:
        at = np.flatnonzero(arrays.mask(table["item_ids"].is_null()))
        ends = at[(-singles - 1) % _STRETCH_ROWS :: _STRETCH_ROWS] + 1
        singles += len(at)
        for start, stop in pairwise(sorted({0, *ends.tolist(), len(table)})):
            yield table.slice(start, stop - start)


class _Log:
    def __init__(self, spec: SourceSpec, intake: Intake) -> None:
        self.surfaces: set[str] = set()
        self._spec = spec
        self._intake = intake
        self._table = TableReader(spec, intake, SERVES)
        self._assigned_ids = AssignedIds()

    def batches(self) -> Iterator[pa.Table]:
        """Write the serves whose request is known, and give those where it must be inferred."""
        for serves in _stretches(self._single_items()):
            if serves["request_id"].null_count:
                yield serves
            else:
                self.write(_with(serves, id_origin=pa.repeat("logged", len(serves))))

    def write(self, serves: pa.Table) -> None:
        self._write_uses(serves)
        if holdouts.are_in(serves):
            serves = self._with_holdouts(serves, serves, np.arange(len(serves)))
        self._write("serves", serves.drop_columns(["is_probe", *_OF_LATER_STAGES]))
        # The archive derives the other requests from their serves, which carry no such mark.
        if (is_probe := arrays.mask(serves["is_probe"])).any():
            self._write_requests(arrays.select(serves, is_probe))

    def _write(self, table: str, rows: pa.Table) -> None:
        self._intake.expect(table, len(rows))
        if rows:
            self._intake.write(table, rows)

    def _write_uses(self, rows: pa.Table) -> None:
        if found := uses.of_serves(rows):
            self._write("uses", found)

    def _with_holdouts(self, requests: pa.Table, serves: pa.Table, row: Positions) -> pa.Table:
        """Write what was kept and withheld, and give the serves that were not withheld."""
        found, is_withheld = holdouts.of_serves(requests, serves["item_id"], row)
        self._write("holdouts", found)
        if requests is serves and is_withheld.any():
            self._write_requests(arrays.select(serves, is_withheld))
        return arrays.select(serves, ~is_withheld)

    def _write_requests(self, rows: pa.Table) -> None:
        self._write("requests", _with(rows.select(_OF_REQUESTS), requested_at=rows["served_at"]))

    def _surface(self, columns: dict[str, Column]) -> str | None:
        is_named = "surface" in self._table.fields_seen
        return self._spec.surface or (None if is_named else usual_surface(columns))

    def _single_items(self) -> Iterator[pa.Table]:
        """Write the rows that hold a list, and give the others."""
        before = self._intake.earlier.state["slots"] if self._intake.earlier else 0
        # A row with a list is a request, so the share of unreadable rows is taken over requests.
        batches = Batches(self._table, {"surface": self._surface}, table_of_lists="requests")
        for rows in _ending_with_stretches(batches):
            rows = rows.rename_columns({"user": "user_id"})
            self.surfaces.update(rows["surface"].unique().to_pylist())
            rows = holdouts.with_empty_lists(rows)
            is_list = arrays.mask(rows["item_ids"].is_valid())
            slots = np.where(is_list, arrays.lengths(rows["item_ids"]), 1)
            log_order = before + np.cumsum(slots) - slots + 1
            before += int(slots.sum())
            if is_list.any():
                self._write_lists(arrays.select(rows, is_list), log_order[is_list], slots[is_list])
            if not is_list.all():
                rows = arrays.select(_with(rows, log_order=pa.array(log_order)), ~is_list)
                score = _slot_scores(rows, slots[~is_list])
                yield _with(rows.drop_columns(["item_ids", *scores.FIELDS]), score=score)
        if self._intake.resume:
            self._intake.resume.state["slots"] = before

    def _write_lists(self, rows: pa.Table, log_order: Positions, slots: Positions) -> None:
        request_ids = rows["request_id"].combine_chunks()
        origins = pc.if_else(request_ids.is_null(), "assigned", "logged")
        if (lacks_id := arrays.mask(request_ids.is_null())).any():
            assigned = self._assigned_ids(arrays.select(rows, lacks_id))
            request_ids = pc.coalesce(request_ids, arrays.spread(assigned, lacks_id))
        rows = _with(rows, request_id=request_ids, id_origin=origins)
        self._write_requests(rows)
        row = np.repeat(np.arange(len(rows)), slots)
        place = np.arange(len(row)) - (np.cumsum(slots) - slots)[row]
        own = ["item_ids", "item_id", "rank", "is_probe", *scores.FIELDS, *_OF_LATER_STAGES]
        shared = rows.drop_columns(own)
        serves = _with(
            shared.take(row),
            item_id=pc.list_flatten(rows["item_ids"]),
            rank=pa.array(place + 1),
            score=_slot_scores(rows, slots),
            log_order=pa.array(log_order[row] + place),
        )
        self._write_uses(rows)
        if holdouts.are_in(rows):
            serves = self._with_holdouts(rows, serves, row)
        self._write("serves", serves)


def _with_caller_in_ids(serves: pa.Table) -> pa.Table:
    """Inferred ids hold a row number, which two callers' files may share."""
    caller = (pc.coalesce(serves[name], "") for name in ("agent", "scope"))
    longer = pc.binary_join_element_wise(serves["request_id"], *caller, "-")
    is_inferred = pc.equal(serves["id_origin"], "inferred")
    return _with(serves, request_id=pc.if_else(is_inferred, longer, serves["request_id"]))


def read(spec: SourceSpec, intake: Intake) -> None:
    log = _Log(spec, intake)
    for serves, _ in with_request_ids(log.batches(), may_resume=False):
        log.write(_with_caller_in_ids(serves))
        # Where an inferred request begins depends on the rows before it.
        intake.resume = None
    for surface in sorted(log.surfaces):
        intake.observe(surface, "events", is_complete=spec.complete, since=spec.since)
    if intake.written["uses"]:
        intake.observe("uses", "events")


SOURCE = SourceKind(
    read,
    keys=(*KEYS, "surface", "complete", "since"),
    hints={
        **HINTS,
        "surface: search": "or brief, for rows that name none",
        "complete: true": "if the log has every request since the first",
    },
    reads="files",
)
