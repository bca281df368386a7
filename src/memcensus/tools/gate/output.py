"""The gate's result, as JSON and as text."""

from collections import Counter
from collections.abc import Iterator, Sequence
from typing import Any

from memcensus.core import formatting
from memcensus.tools.gate.judge import PASSING, Decision


def as_json(
    decisions: list[Decision], verdicts: Sequence[str], stamped: dict[str, str], notes: list[str]
) -> dict[str, Any]:
    counts = Counter(each.verdict for each in decisions)
    resolved = sum(each.token is not None for each in decisions)
    return {
        "schema": 1,
        "status": "pass" if all(verdict in PASSING for verdict in counts) else "fail",
        "files": len(decisions),
        "resolved": resolved,
        "unresolved": len(decisions) - resolved,
        "verdicts": {verdict: counts[verdict] for verdict in verdicts},
        "results": [
            {
                "file": each.incoming.label,
                "path": each.incoming.record.item_id,
                "verdict": each.verdict,
                "token": each.token and each.token._asdict(),
                "reason": each.reason,
            }
            for each in decisions
        ],
        "stamped": stamped,
        "notes": notes,
    }


def as_text(result: dict[str, Any]) -> Iterator[str]:
    """Failures come last, next to the summary, where a long log ends."""
    for label, new_id in result["stamped"].items():
        yield f"{'stamped':<11}{label}: {new_id}"
    for verdict in result["verdicts"]:
        for each in result["results"]:
            if each["verdict"] == verdict:
                yield f"{verdict:<11}" + ": ".join(filter(None, [each["file"], each["reason"]]))
    yield from (f"Note: {note}" for note in result["notes"])
    if not result["files"]:
        yield "No incoming record."
        return
    counts = ", ".join(f"{count:,} {name}" for name, count in result["verdicts"].items() if count)
    files = formatting.things(result["files"], "file")
    status = result["status"].upper()
    yield f"{status}: {result['resolved']:,} of {files} with a unique token; {counts}."
