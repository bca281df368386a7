"""Damage a LangGraph application in many ways, and see which the canary catches with no labels.

python -m benchmarks.recall [--healthy 100]
"""

import argparse
import json
import random
import re
import statistics
import sys
import tempfile
import threading
import zlib
from collections.abc import Callable
from dataclasses import dataclass, field, replace
from http.server import BaseHTTPRequestHandler, HTTPServer
from pathlib import Path
from typing import Any

import numpy as np
from langgraph.store.memory import InMemoryStore

from benchmarks import measure
from benchmarks.embeddings import E5, embed, sample

Memory = dict[str, Any]
MEMORIES, QUESTIONS = sample("memories.jsonl"), sample("questions.jsonl")
USERS = sorted({each["user_id"] for each in MEMORIES})
_PROMPT = "You are a helpful assistant. Answer briefly and politely, and cite your sources. " * 3


def _of_text(memory: Memory) -> np.ndarray:
    return embed([memory["text"]])[0]


@dataclass
class App:
    memories: list[Memory] = field(default_factory=lambda: MEMORIES)
    # None leaves a memory out of the index.
    stored_vector: Callable[[Memory], np.ndarray | None] = _of_text
    query_vector: Callable[[str], np.ndarray] = lambda query: embed([query])[0]
    namespace: Callable[[str], tuple[str, ...]] = lambda user: ("memories", user)
    filter: dict[str, Any] | None = None
    k: int = 10
    # How many candidates it takes for each result, and what it then does with them.
    candidates: int = 1
    rerank: Callable[[list[Any], str, str], list[Any]] = lambda found, query, user: found

    def open(self) -> None:
        self._vector: Any = None
        index = {"dims": 384, "embed": lambda texts: [self._vector], "fields": ["text"]}
        self._store = InMemoryStore(index=index)
        for memory in self.memories:
            self.put(memory)

    def put(self, memory: Memory) -> None:
        self._vector = self.stored_vector(memory)
        is_indexed = None if self._vector is not None else False
        self._store.put(("memories", memory["user_id"]), memory["id"], memory, index=is_indexed)

    def delete(self, memory: Memory) -> None:
        self._store.delete(("memories", memory["user_id"]), memory["id"])

    def search(self, query: str, user: str, k: int | None = None) -> list[Any]:
        self._vector, k = self.query_vector(query), k or self.k
        found = self._store.search(
            self.namespace(user), query=query, filter=self.filter, limit=k * self.candidates
        )
        return self.rerank([x for x in found if x.score is not None], query, user)[:k]

    def labelled_recall(self) -> float:
        return statistics.fmean(
            any(x.key.removesuffix("+") in each["expected_ids"] for x in found)
            for each in QUESTIONS
            for found in [self.search(each["query"], each["user"])]
        )


def _some(share: float, damaged: Callable[[Memory], Any]) -> Callable[[Memory], Any]:
    return lambda x: damaged(x) if zlib.crc32(x["id"].encode()) % 100 < 100 * share else _of_text(x)


def _other(memory: Memory) -> np.ndarray:
    return embed([memory["text"]], E5)[0]


def _by(key: Callable[[Any], Any]) -> Callable[[list[Any], str, str], list[Any]]:
    return lambda found, *_: sorted(found, key=key, reverse=True)


def _by_keywords(found: list[Any], query: str, _: str) -> list[Any]:
    asked = set(re.findall(r"\w+", query.lower()))
    shared = {x.key: len(asked & set(re.findall(r"\w+", x.value["text"].lower()))) for x in found}
    return sorted((x for x in found if shared[x.key]), key=lambda x: (-shared[x.key], x.key))


def _damages() -> dict[str, dict[str, Any]]:
    narrow = np.arange(384) < 32
    following = dict(zip((x["id"] for x in MEMORIES), np.roll(MEMORIES, 1), strict=True))
    copies = [x | {"id": x["id"] + "+"} for x in MEMORIES]
    return {
        "Queries embedded by another model": {"query_vector": lambda x: embed([x], E5)[0]},
        "A fifth of the vectors from another model": {"stored_vector": _some(0.2, _other)},
        "Another model for the last ten days' writes": {
            "stored_vector": lambda x: _other(x) if x["created_at"] > "2025-06-20" else _of_text(x)
        },
        "A tenth of the vectors zero": {"stored_vector": _some(0.1, lambda _: np.zeros(384))},
        "A third never indexed": {"stored_vector": _some(0.33, lambda _: None)},
        "A third of the vectors saved under the next id": {
            "stored_vector": _some(0.33, lambda x: _of_text(following[x["id"]]))
        },
        "Vectors cut to 32 dimensions": {
            "stored_vector": lambda x: _of_text(x) * narrow,
            "query_vector": lambda x: embed([x])[0] * narrow,
        },
        "Vectors reduced to their signs": {"stored_vector": lambda x: np.sign(_of_text(x))},
        "Only the first 40 characters embedded": {
            "stored_vector": lambda x: embed([x["text"][:40]])[0]
        },
        "k from 10 to 5": {"k": 5},
        "k from 10 to 3": {"k": 3},
        "k from 10 to 1": {"k": 1},
        "A threshold of 0.4": {"rerank": lambda found, *_: [x for x in found if x.score > 0.4]},
        "A threshold of 0.55": {"rerank": lambda found, *_: [x for x in found if x.score > 0.55]},
        "Every memory stored twice": {"memories": MEMORIES + copies},
        "The user's filter applied after the top k": {
            "namespace": lambda _: ("memories",),
            "rerank": lambda found, _, user: [x for x in found if x.value["user_id"] == user],
        },
        "Two users' ids in upper case": {
            "namespace": lambda user: ("memories", user.upper() if user in USERS[:2] else user)
        },
        "A filter on one kind left in": {"filter": {"kind": "preference"}},
        "Only the first half of the month searched": {
            "candidates": 10,
            "rerank": lambda found, *_: [x for x in found if x.value["created_at"] < "2025-06-16"],
        },
        "Candidates sorted by date": {
            "candidates": 10,
            "rerank": _by(lambda item: item.value["created_at"]),
        },
        "Scores taken for distances": {"candidates": 5, "rerank": _by(lambda x: -x.score)},
        "The query cut to 12 characters": {"query_vector": lambda x: embed([x[:12]])[0]},
        "The system prompt put before the query": {
            "query_vector": lambda x: embed([_PROMPT + x])[0]
        },
        "Two in five memories deleted": {
            "memories": [x for x in MEMORIES if zlib.crc32(x["id"].encode()) % 5 > 1]
        },
        "A silent fallback to keywords": {"candidates": 50, "rerank": _by_keywords},
    }


class Site:
    """The application behind a search address, with an export of its store and a config."""

    def __init__(self, folder: Path) -> None:
        site, self._folder, self.app = self, folder, App()

        class Handler(BaseHTTPRequestHandler):
            def do_POST(self) -> None:
                asked = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
                found = [{"id": x.key, "score": x.score} for x in site.app.search(**asked)]
                self.send_response(200)
                self.end_headers()
                self.wfile.write(json.dumps(found).encode())

            def log_message(self, *_: object) -> None:
                pass

        server = HTTPServer(("127.0.0.1", 0), Handler)
        threading.Thread(target=server.serve_forever, daemon=True).start()
        body = {"query": "{query}", "user": "{user}", "k": "{k}"}
        url = f"http://127.0.0.1:{server.server_port}"
        self.configure({"url": url, "body": body, "max_per_second": 10_000})

    def configure(self, canary: dict[str, Any]) -> None:
        config = {"home": "home", "sources": ["items:items.jsonl"], "canary": canary}
        (self._folder / "memcensus.yml").write_text(json.dumps(config))

    def canary(self, *arguments: object) -> tuple[dict[str, Any], float]:
        unlabelled = ({x: each[x] for x in each if x != "label"} for each in self.app.memories)
        (self._folder / "items.jsonl").write_text("".join(json.dumps(x) + "\n" for x in unlabelled))
        given = ("canary", "--json", "--config", self._folder / "memcensus.yml", *arguments)
        done = measure.module("memcensus", *given, exit_codes=(0, 1))
        return json.loads(done.output), done.seconds


def _damage(site: Site, baseline: Path) -> None:
    site.app.open()
    healthy, generated = site.app.labelled_recall(), site.canary("--save", baseline)[0]["recall"]
    print("| Damage | Labelled | Generated | Caught |\n|---|--:|--:|---|")
    print(f"| None | {healthy:.0%} | {generated['generated']:.0%} | |")
    costly = []
    for name, changes in _damages().items():
        site.app = replace(App(), **changes)
        site.app.open()
        labelled, (found, _) = site.app.labelled_recall(), site.canary("--against", baseline)
        is_caught = found["status"] == "fail"
        costly += [is_caught] * (healthy - labelled >= 0.05)
        cells = name, f"{labelled:.0%}", f"{found['recall']['generated']:.0%}"
        print(f"| {' | '.join(cells)} | {'yes' if is_caught else 'no'} |", flush=True)
    print(f"\nCaught {sum(costly)} of the {len(costly)} that cost 5 points or more.")


def _ordinary(site: Site, runs: int) -> None:
    """The store begins with its older 60%. Between runs the next come, and some go or change."""
    draw, by_date = random.Random(0), sorted(MEMORIES, key=lambda each: each["created_at"])
    start = len(by_date) * 3 // 5
    app = site.app = App(by_date[:start])
    app.open()
    site.canary()
    alarms = 0
    for new in np.array_split(by_date[start:], runs):
        for _ in range(5):
            app.delete(app.memories.pop(draw.randrange(len(app.memories))))
        edited = app.memories.pop(draw.randrange(len(app.memories)))
        for memory in (*new, edited | {"text": edited["text"] + " That has changed."}):
            app.memories.append(memory)
            app.put(memory)
        found, _ = site.canary()
        assert found["comparisons"]
        alarms += found["status"] == "fail"
        print(*(x["says"] + "\n" for x in found["comparisons"] if x["is_drop"]), end="", flush=True)
    print(f"{alarms} false alarms in {runs} runs.")


def _own_time(site: Site, baseline: Path) -> None:
    """A search that misses at once, so that each query is also asked deeper."""
    script = "import sys\nfor _ in sys.stdin: print('{\"ids\": []}', flush=True)"
    site.configure({"command": [sys.executable, "-S", "-c", script], "stream": True})
    site.app = App()
    seconds = statistics.median(site.canary("--against", baseline)[1] for _ in range(5))
    print(f"The whole gate takes {seconds:.2f} s, with a search that takes no time.")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--healthy", type=int, default=100, help="runs with no damage")
    runs = parser.parse_args().healthy
    embed([each["text"] for each in MEMORIES] + [each["text"][:40] for each in MEMORIES])
    embed([each["text"] for each in MEMORIES], E5)
    with tempfile.TemporaryDirectory() as scratch:
        site, baseline = Site(Path(scratch)), Path(scratch, "baseline.json")
        _damage(site, baseline)
        _own_time(site, baseline)
        (folder := Path(scratch, "healthy")).mkdir()
        if runs:
            _ordinary(Site(folder), runs)


if __name__ == "__main__":
    main()
