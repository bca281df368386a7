"""The calls that `memcensus canary` made, from the canary.jsonl in a home."""

from typing import Any

from memcensus.archive.intake import Intake
from memcensus.archive.tables import TABLES
from memcensus.config.source_kinds import Capability, SourceKind
from memcensus.config.sources import SourceSpec
from memcensus.readers import values
from memcensus.readers.json_values import begins_with
from memcensus.readers.jsonl import Fields, add_row, read_lines
from memcensus.sources.search_log import RequestLog

_MODES = {"paraphrase": "semantic", "control": "lexical"} | {
    name: name for name in ("decoy", "recall", "unjudged")
}


def _mode(value: object) -> str:
    if not isinstance(value, str) or value not in _MODES:
        raise values.Unreadable("is no kind of canary query")
    return _MODES[value]


def _as_given(value: Any) -> Any:
    return value


def read(spec: SourceSpec, intake: Intake) -> None:
    # No surface is declared: what only the canary saw is not exposure to any agent.
    log = RequestLog(intake)

    def take(line: Fields) -> None:
        if line.has("query_id"):
            row = {name: line.get(_as_given, name) for name in TABLES["recall"].columns}
            times = {name: line.get(values.instant, name) for name in ("ran_at", "created_at")}
            add_row(intake, "recall", **row | times)
            return
        at = line.require(values.instant, "at")
        asked = line.require(_mode, "query")
        item_ids = line.require(values.identifiers, "item_ids")
        is_found = line.get(bool, "is_found")
        error = line.get(values.text, "error")
        request = {
            "request_id": line.require(values.identifier, "request_id"),
            "agent": "memcensus-canary",
            "scope": line.get(values.identifier, "target"),
            "id_origin": "logged",
            "is_probe": True,
            "user_id": line.get(values.identifier, "user_id"),
        }
        is_fallback = asked == "semantic" and is_found is False
        owners = line.get(_as_given, "owner_ids") or [None] * len(item_ids)
        of_ranks: dict[int | None, Any] = {
            rank: {"owner_id": owner} for rank, owner in enumerate(owners, 1)
        }
        log.add_request(request | {"surface": "search"}, at, enumerate(item_ids, 1), None, of_ranks)
        log.add(
            request,
            at,
            None,
            latency_ms=line.require(values.number, "latency_ms"),
            mode_requested=asked,
            mode_used=asked if is_found else "lexical" if is_fallback else None,
            result_count=None if error else len(item_ids),
            error=error,
        )

    read_lines(spec.path, intake, "searches", take, spec.encoding)


SOURCE = SourceKind(
    read,
    recognise=lambda path: begins_with(path, r'"query": ?"(paraphrase|control|decoy)"', 2000),
    keys=("encoding",),
    capabilities=(Capability.IS_CANARY,),
)
