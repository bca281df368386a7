"""The calls that `memcensus canary` made, from the canary.jsonl in a home."""

from memcensus.archive.intake import Intake
from memcensus.config.source_kinds import Capability, SourceKind
from memcensus.config.sources import SourceSpec
from memcensus.readers import values
from memcensus.readers.json_values import begins_with
from memcensus.readers.jsonl import Fields, read_lines
from memcensus.sources.search_log import RequestLog

_MODES = {"paraphrase": "semantic", "control": "lexical", "decoy": "decoy"}


def _mode(value: object) -> str:
    if not isinstance(value, str) or value not in _MODES:
        raise values.Unreadable("is not paraphrase, control or decoy")
    return _MODES[value]


def read(spec: SourceSpec, intake: Intake) -> None:
    # No surface is declared: what only the canary saw is not exposure to any agent.
    log = RequestLog(intake)

    def take(line: Fields) -> None:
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
        }
        is_fallback = asked == "semantic" and is_found is False
        log.add(
            request,
            at,
            enumerate(item_ids, 1),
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
