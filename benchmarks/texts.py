"""How well secrets, junk, paraphrases and conflicts are found, and what looking costs.

python -m benchmarks.texts [secrets] [cost] [pairs] [updates]
"""

import json
import random
import subprocess
import sys
import tempfile
import time
from collections import Counter
from pathlib import Path

import pyarrow as pa

from benchmarks import measure
from benchmarks.embeddings import sample
from memcensus.content.judge import Judge
from memcensus.content.marks import Marks
from memcensus.extract.judging import candidates, credible
from memcensus.readers.tables.labels import fingerprint
from tests.support.credentials import SENTENCES, credentials, look_alikes

_RIVAL = Path(__file__).parents[1] / ".venv-bench/rival/bin/mimvo"
_MODEL = "cross-encoder/nli-deberta-v3-xsmall"


def _marks(texts: list[str]) -> Counter[str]:
    found, hashes = Marks(), [fingerprint(x.encode())["content_hash"] for x in texts]
    found.add(pa.array(map(str, range(len(texts)))), pa.array(texts), pa.array(hashes))
    return Counter(each.mark for each in found.found())


def _rivals(texts: list[str]) -> int:
    with tempfile.TemporaryDirectory() as scratch:
        lines = (json.dumps({"id": str(n), "content": x}) + "\n" for n, x in enumerate(texts))
        Path(scratch, "in.jsonl").write_text("".join(lines))
        command = [_RIVAL, "scan", "jsonl", "in.jsonl", "--json", "out.json", "--quiet"]
        subprocess.run(command, cwd=scratch, check=True, capture_output=True)
        findings = json.loads(Path(scratch, "out.json").read_text())["findings"]
    return len({x["record_id"] for x in findings if x["code"] == "secret_detected"})


def secrets() -> None:
    made = [credentials(random.Random(seed)).values() for seed in range(100, 105)]
    real = [x.format(words) for kinds in made for _, words in kinds for x in SENTENCES]
    for name, texts in (("credentials", real), ("look-alikes", look_alikes(random.Random(100)))):
        print(f"Of {len(texts)} {name}: we flag {_marks(texts)['secret']}, mimvo {_rivals(texts)}")
    memories = [each["text"] for each in sample("memories.jsonl")]
    print(f"Of {len(memories):,} memories: {dict(_marks(memories))}")


def cost() -> None:
    memories = [each["text"] for each in sample("memories.jsonl")]
    texts = [f"{memories[n % len(memories)]} ({n})" for n in range(1_000_000)]
    with tempfile.TemporaryDirectory() as scratch:
        with Path(scratch, "items.jsonl").open("w") as file:
            file.writelines(json.dumps({"id": n, "text": x}) + "\n" for n, x in enumerate(texts))
        whole = measure.module(
            "memcensus", "extract", f"items:{file.name}", "--home", f"{scratch}/h"
        )
    ids, column = pa.array(map(str, range(len(texts)))), pa.array(texts, pa.large_string())
    started = time.perf_counter()
    Marks().add(ids, column, ids)
    print(f"A million items: {time.perf_counter() - started:.1f} s of {whole.seconds:.1f} s")


def _verdicts(pairs: list[tuple[str, str]]) -> list[str]:
    judge, order = Judge(_MODEL), sorted(range(len(pairs)), key=lambda x: len("".join(pairs[x])))
    batches = (order[at : at + 16] for at in range(0, len(order), 16))
    found = {
        x: y
        for at in batches
        for x, y in zip(at, judge.verdicts([pairs[x] for x in at]), strict=True)
    }
    return [found[at] for at in range(len(pairs))]


def pairs() -> None:
    rows, started = sample("pairs.jsonl"), time.perf_counter()
    found = _verdicts([(each["a"], each["b"]) for each in rows])
    counts = Counter((row["label"], verdict) for row, verdict in zip(rows, found, strict=True))
    print(sorted(counts.items()), f"{time.perf_counter() - started:.0f} s")


def updates() -> None:
    """The pairs that an audit with no log and no vectors chooses, among the preferences."""
    rows = [x for x in sample("memories.jsonl") if x["kind"] == "preference"]
    held_out = sorted({each["user_id"] for each in rows})[3:]
    items = {
        x["id"]: x | {"item_id": x["id"], "owner_id": x["user_id"]}
        for x in rows
        if x["user_id"] in held_out
    }
    labelled = ((x["id"], (x.get("label") or {}).get("updates")) for x in items.values())
    true = {tuple(sorted(pair)) for pair in labelled if pair[1]}
    chosen = candidates(items, [], [])
    verdicts = _verdicts([(items[x]["text"], items[y]["text"]) for x, y in chosen])
    found = credible(chosen, [x for x, y in zip(chosen, verdicts, strict=True) if y == "conflict"])
    right = len(found & true)
    print(f"{len(true)} updates; {len(true & {*chosen})} are among the {len(chosen)} chosen pairs")
    print(f"{len(found)} conflicts, {right} right: F1 {2 * right / (len(found) + len(true)):.2f}")


if __name__ == "__main__":
    for name in sys.argv[1:] or ("secrets", "cost", "pairs", "updates"):
        {"secrets": secrets, "cost": cost, "pairs": pairs, "updates": updates}[name]()
