"""How well another model's vectors are found, and how quickly a store's are reduced.

python -m benchmarks.vectors [accuracy] [rival] [scale]
"""

import gettext
import inspect
import json
import pydoc
import subprocess
import sys
import tempfile
import time
from contextlib import suppress
from itertools import groupby
from operator import itemgetter
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq

from benchmarks import measure
from benchmarks.embeddings import E5, MINILM, embed, sample
from memcensus.content import families

_RIVAL = Path(__file__).parents[1] / ".venv-bench/rival/bin"
_OTHER_MODELS = (E5, "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2")
_FILL = """
import sys, chromadb, numpy as np
client = chromadb.PersistentClient(sys.argv[1], chromadb.Settings(anonymized_telemetry=False))
quick = {"hnsw": {"ef_construction": 8, "max_neighbors": 4, "sync_threshold": 10_000}}
store, draw = client.create_collection("notes", configuration=quick), np.random.default_rng(0)
for start in range(0, 50_000, 5000):
    numbers = range(start, start + 5000)
    store.add(
        [f"n{n}" for n in numbers],
        draw.standard_normal((5000, 1536), np.float32),
        [{"user_id": f"u{n % 100}"} for n in numbers],
        [" ".join(f"word{x}" for x in draw.integers(5000, size=20)) for _ in numbers],
    )
"""


def _minority(vectors: np.ndarray, texts: list[str]) -> np.ndarray:
    found = families.of(vectors, dict(enumerate(texts)))
    assert found is not None
    return found > 0


def _code(count: int) -> list[str]:
    functions = (
        x
        for module in (pydoc, inspect, tempfile, subprocess, gettext)
        for x in vars(module).values()
    )
    sources = [inspect.getsource(x) for x in functions if inspect.isfunction(x)]
    return sources[:count]


def _translated(language: str, count: int) -> list[str]:
    """The messages of the programs on this machine."""
    found = set()
    for file in sorted(Path("/usr/share/locale", language).rglob("*.mo")):
        with file.open("rb") as stream, suppress(UnicodeError):
            found |= set(gettext.GNUTranslations(stream)._catalog.values())
    return sorted(x for x in found if 25 < len(x) < 200)[:count]


def accuracy() -> None:
    draw = np.random.default_rng(1)
    texts = [each["text"] for each in sample("memories.jsonl")]
    print("| Store | Second model | Share | Found | False flags |\n|--:|---|--:|--:|--:|")
    for model, sizes in zip(_OTHER_MODELS, ((len(texts), 300), (300,)), strict=True):
        for size, share in ((x, y) for x in sizes for y in (0.01, 0.05, 0.2, 0.5)):
            own = texts[:: len(texts) // size][:size]
            is_other = draw.permutation(size) < share * size
            found = _minority(np.where(is_other[:, None], embed(own, model), embed(own)), own)
            found = ~found if found[~is_other].mean() > 0.5 else found  # at half, either is larger
            cells = f"{share:.0%} | {found[is_other].mean():.1%} | {found[~is_other].mean():.1%}"
            print(f"| {size:,} | {model.partition('/')[2]} | {cells} |", flush=True)
    beside = {"nothing": [], "code": _code(200)} | {
        x: _translated(x, 200) for x in ("de", "ru", "ja")
    }
    for model in (MINILM, E5):
        for name, others in beside.items():
            own = texts[::5] + others
            flagged = _minority(embed(own, model), own).sum()
            print(f"{model}, with {len(others)} texts of {name}: {flagged} of {len(own)} flagged")
        users = groupby(sample("memories.jsonl"), itemgetter("user_id"))
        stores = [[x["text"] for x in own] for _, own in users]
        stores += [own[::step] for own in stores for step in (3, 12)]
        alarms = sum(_minority(embed(own, model), own).any() for own in stores)
        print(f"{model}: {alarms} of {len(stores)} stores of one user have a flag")


def _extract(source: str, scratch: str) -> measure.Measured:
    return measure.module("memcensus", "extract", source, "--home", Path(scratch, "home"))


def rival() -> None:
    with tempfile.TemporaryDirectory() as scratch:
        store = f"{scratch}/chroma"
        subprocess.run([_RIVAL / "python", "-c", _FILL, store], check=True)
        ours, again = _extract(store, scratch), _extract(store, scratch)
        whole = measure.module(
            "memcensus", "run", store, "--home", f"{scratch}/new", exit_codes=(0, 1)
        )
        started = time.perf_counter()
        scan = [_RIVAL / "mimvo", "scan", "chroma", "--path", store, "--collection", "notes"]
        done = subprocess.run(scan, capture_output=True, text=True, cwd=scratch)
        assert done.returncode in (0, 1) and "50" in done.stdout + done.stderr, done
        print(
            f"50,000 x 1,536 in Chroma: extract {ours.seconds:.1f} s, again {again.seconds:.1f} s, "
            f"a whole audit {whole.seconds:.1f} s; mimvo {time.perf_counter() - started:.1f} s"
        )


def _write(file: Path, count: int, owners: int) -> None:
    draw = np.random.default_rng(0)
    topics, writer = draw.standard_normal((1000, 384), np.float32), None
    for start in range(0, count, 10_000):
        numbers = np.arange(start, start + 10_000)
        vectors = topics[numbers % 1000] + draw.standard_normal((10_000, 384), np.float32)
        rows = {"id": numbers, "user_id": numbers % owners, "text": [f"note {x}" for x in numbers]}
        table = pa.table(rows | {"embedding": pa.array(map(bytes, vectors), pa.binary())})
        writer = writer or pq.ParquetWriter(file, table.schema, compression="none")
        writer.write_table(table)
    assert writer
    writer.close()


def scale() -> None:
    for count, owners in ((250_000, 1), (1_000_000, 1), (1_000_000, 100_000)):
        with tempfile.TemporaryDirectory() as scratch:
            _write(file := Path(scratch, "items.parquet"), count, owners)
            took = _extract(f"items:{file}", scratch)
            manifest = json.loads(Path(scratch, "home/archive/manifest.json").read_bytes())
            assert manifest["loads"][0]["snapshot"]["vectors"] == count
            print(
                f"{count:,} x 384, {owners:,} owners: {took.seconds:.0f} s, {took.peak_mb:,.0f} MB",
                flush=True,
            )


if __name__ == "__main__":
    for name in sys.argv[1:] or ("accuracy", "rival", "scale"):
        {"accuracy": accuracy, "rival": rival, "scale": scale}[name]()
