"""What was selected for each request, from anyone's table. A row has one id or a list."""

import hashlib
import json
from collections import Counter
from collections.abc import Iterator

import pyarrow as pa
import pyarrow.compute as pc

from memcensus.archive.intake import BATCH_ROWS, Intake
from memcensus.archive.tables import TABLES
from memcensus.config.source_kinds import SourceKind
from memcensus.config.sources import SourceSpec
from memcensus.core import clock
from memcensus.readers.jsonl import add_row
from memcensus.readers.tables.layout import Column, column_key
from memcensus.readers.tables.reader import HINTS, KEYS, ParsedRow, TableReader
from memcensus.readers.tables.shapes import SERVES
from memcensus.sources.requests import with_request_ids
from memcensus.sources.search_log import RequestLog

_OF_REQUESTS = ("request_id", "surface", "agent", "scope", "id_origin", "is_probe")
_SCHEMA = TABLES["serves"].schema.append(pa.field("is_probe", pa.bool_()))


def usual_surface(columns: dict[str, Column]) -> str:
    """The surface of a log that does not name one."""
    request = column_key(columns["request_id"].name) if "request_id" in columns else ""
    is_search = request in ("searchid", "queryid", "retrievalid") or "query" in columns
    is_search = is_search or (
        "served_at" in columns and "search" in column_key(columns["served_at"].name)
    )
    return "search" if is_search and request != "briefid" else "brief"


class _Log:
    def __init__(self, spec: SourceSpec, intake: Intake) -> None:
        self.surfaces: set[str] = set()
        self._spec = spec
        self._intake = intake
        self._table = TableReader(spec, intake, SERVES)
        self._log = RequestLog(intake)
        self._copies: Counter[str] = Counter()

    def batches(self) -> Iterator[pa.Table]:
        """Write the serves whose request is known, and give those where it must be inferred."""
        rows: list[ParsedRow] = []
        for record in self._records():
            served = record.pop("item_ids", record.pop("item_id", None))
            if isinstance(served, list):
                self._add_list(record, served)
                continue
            record.update(item_id=served, log_order=next(self._log.log_order), id_origin="logged")
            rows.append(record)
            if len(rows) == BATCH_ROWS:
                yield from self._pass_on(rows)
                rows = []
        yield from self._pass_on(rows)

    def write(self, serves: pa.Table) -> None:
        self._intake.expect("serves", len(serves))
        self._intake.write("serves", serves.drop_columns("is_probe"))
        # The archive derives the other requests from their serves, which carry no such mark.
        for probe in serves.filter(pc.field("is_probe")).to_pylist():
            request = {name: probe[name] for name in _OF_REQUESTS}
            add_row(self._intake, "requests", requested_at=probe["served_at"], **request)

    def _records(self) -> Iterator[ParsedRow]:
        table, columns, usual = self._table, None, "brief"
        for record in table.records():
            if table.columns is not columns:
                columns, usual = table.columns, usual_surface(table.columns)
            if "surface" not in record:
                if "surface" in table.fields_seen and not self._spec.surface:
                    table.reject("surface is missing; set surface on the source for such rows")
                    continue
                record["surface"] = self._spec.surface or usual
            self.surfaces.add(record["surface"])
            table.keep()
            yield record

    def _pass_on(self, rows: list[ParsedRow]) -> Iterator[pa.Table]:
        serves = pa.Table.from_struct_array(pa.array(rows, pa.struct(_SCHEMA)))
        if serves["request_id"].null_count:
            yield serves.drop_columns("id_origin")
        elif rows:
            self.write(serves)

    def _add_list(self, record: ParsedRow, item_ids: list[str]) -> None:
        # A row is a request here, so the share of unreadable rows is taken over requests.
        self._table.table = "requests"
        record["id_origin"] = "logged" if "request_id" in record else "assigned"
        if "request_id" not in record:
            # An id made from the content survives rotation and overlap.
            content = json.dumps([record.get("agent"), record.get("scope"), item_ids]).encode()
            stem = f"{clock.iso(record['served_at'])}-{hashlib.sha256(content).hexdigest()[:8]}"
            self._copies[stem] += 1
            record["request_id"] = f"{stem}-{self._copies[stem]}"
        request = {name: record.get(name) for name in _OF_REQUESTS}
        ranked = enumerate(item_ids, 1)
        self._log.add_request(request, record["served_at"], ranked, channel=record.get("channel"))


def _with_caller_in_ids(serves: pa.Table) -> pa.Table:
    """Inferred ids hold a row number, which two callers' files may share."""
    caller = (pc.fill_null(serves[name], "") for name in ("agent", "scope"))
    longer = pc.binary_join_element_wise(serves["request_id"], *caller, "-")
    named = pc.if_else(pc.equal(serves["id_origin"], "inferred"), longer, serves["request_id"])
    return serves.drop_columns("request_id").append_column("request_id", named)


def read(spec: SourceSpec, intake: Intake) -> None:
    log = _Log(spec, intake)
    for serves, _ in with_request_ids(log.batches()):
        log.write(_with_caller_in_ids(serves))
    for surface in sorted(log.surfaces):
        intake.observe(surface, "events", is_complete=spec.complete, since=spec.since)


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
