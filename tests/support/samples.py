"""The public samples, each as its sources and the week to audit."""

import json
from datetime import date, datetime

from memcensus.plan import Request
from tests.support.stores import write_lines

CHRISTMAS = Request(date(2026, 12, 21), datetime(2026, 12, 28))
TWO_WEEKS = Request(date(2026, 12, 14), datetime(2026, 12, 21))
_PLAIN = {
    "claude-code": (["claude-code:claude-code/projects/-home-dev-acme"], CHRISTMAS),
    "openclaw": (["openclaw:openclaw"], CHRISTMAS),
    "mcp-memory-service": (["mcp-memory-service:mcp-memory-service/week2.db"], CHRISTMAS),
    "mem0": (["mem0:mem0/history.db"], CHRISTMAS),
    "otlp": (["otlp:otlp/traces.jsonl", "items:otlp/corpus.csv"], CHRISTMAS),
    "foam": (["markdown:foam/notes"], CHRISTMAS),
    "paper": (
        ["nox-shadow-log:paper/serving-log.ndjson"],
        Request(date(2026, 8, 24), datetime(2026, 8, 27, 9)),
    ),
}
NAMES = (*_PLAIN, "langgraph", "mem0-users")
_COLUMNS = ("id", "kind", "tokens", "created_at", "deleted_at", "supersedes", "expires_at")


def sources_of(name, samples, folder):
    """A sample's sources and request. One with many users is read as two plain tables."""
    if name in _PLAIN:
        sources, request = _PLAIN[name]
        return [each.replace(":", f":{samples}/", 1) for each in sources], request
    memories = json.loads((samples / name / "truth.json").read_text())["memories"]
    rows = [
        {key: each.get(key) for key in _COLUMNS} | {"owner": each["user"], "content": each["text"]}
        for each in memories
    ]
    write_lines(folder / "items.jsonl", rows)
    return [f"items:{folder}/items.jsonl", f"serves:{samples}/{name}/serves.jsonl"], TWO_WEEKS
