"""The calls that `memcensus canary` made, from the canary.jsonl in a home."""

from memcensus.archive.intake import Intake
from memcensus.config.source_kinds import Capability, SourceKind
from memcensus.config.sources import SourceSpec
from memcensus.readers import values
from memcensus.readers.json_values import begins_with
from memcensus.readers.jsonl import Record, read_lines

_MODES = {"paraphrase": "semantic", "control": "lexical", "decoy": "decoy"}


def _mode(value: object) -> str:
    if not isinstance(value, str) or value not in _MODES:
        raise values.Unreadable("is not paraphrase, control or decoy")
    return _MODES[value]


def read(spec: SourceSpec, intake: Intake) -> None:
    # No surface is declared: what only the canary saw is not exposure to any agent.
    def take(record: Record) -> None:
        at = record.require(values.instant, "at")
        asked = record.require(_mode, "query")
        item_ids = record.require(values.identifiers, "item_ids")
        latency_ms = record.require(values.number, "latency_ms")
        is_found = record.get(bool, "is_found")
        error = record.get(values.text, "error")
        request = {
            "request_id": record.require(values.identifier, "request_id"),
            "surface": "search",
            "agent": "memcensus-canary",
            "scope": record.get(values.text, "target"),
            "id_origin": "logged",
        }
        is_fallback = asked == "semantic" and is_found is False
        intake.expect("searches", 1)
        intake.expect("requests", 1)
        intake.expect("serves", len(item_ids))
        intake.add(
            "searches",
            searched_at=at,
            request_id=request["request_id"],
            caller=request["agent"],
            latency_ms=latency_ms,
            mode_requested=asked,
            mode_used=asked if is_found else "lexical" if is_fallback else None,
            result_count=None if error else len(item_ids),
            error=error,
        )
        intake.add("requests", requested_at=at, is_probe=True, **request)
        for rank, item_id in enumerate(item_ids, 1):
            intake.add("serves", item_id=item_id, served_at=at, rank=rank, **request)

    read_lines(spec.path, intake, "searches", take)


SOURCE = SourceKind(
    read,
    recognise=lambda path: begins_with(path, r'"query": ?"(paraphrase|control|decoy)"', 2000),
    capabilities=(Capability.IS_CANARY,),
)
