"""Real embeddings and the public memories, for the benchmarks. They need `make install-bench`."""

import json
import os
import shelve
from collections.abc import Sequence
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np

MINILM, E5 = "sentence-transformers/all-MiniLM-L6-v2", "intfloat/e5-small-v2"
_ROOT = Path(__file__).parents[1]
_SAMPLES = Path(os.environ.get("MEMCENSUS_SAMPLES", _ROOT.parent / "shared" / "data"))
_BATCH = 32


def sample(name: str) -> list[dict[str, Any]]:
    return [json.loads(x) for x in (_SAMPLES / "memories" / name).read_text().splitlines()]


@cache
def _loaded(model: str) -> tuple[Any, Any]:
    from transformers import AutoModel, AutoTokenizer

    return AutoTokenizer.from_pretrained(model), AutoModel.from_pretrained(model).requires_grad_(
        False
    )


@cache
def _kept(model: str) -> "shelve.Shelf[np.ndarray]":
    (folder := _ROOT / ".embeddings_cache").mkdir(exist_ok=True)
    return shelve.open(str(folder / model.replace("/", "--")))


def embed(texts: Sequence[str], model: str = MINILM) -> np.ndarray:
    """Vectors of length 1. Each is computed once, and kept on disk."""
    kept = _kept(model)
    new = sorted({text for text in texts if text not in kept}, key=len)
    for batch in (new[at : at + _BATCH] for at in range(0, len(new), _BATCH)):
        tokenizer, network = _loaded(model)
        given = tokenizer(batch, padding=True, truncation=True, max_length=128, return_tensors="pt")
        sums = (network(**given)[0] * given["attention_mask"][..., None]).sum(1).numpy()
        kept.update(zip(batch, sums / np.linalg.norm(sums, axis=1, keepdims=True), strict=True))
    return np.array([kept[text] for text in texts])
