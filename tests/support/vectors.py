"""Texts, and a toy embedding of which there are many models."""

import zlib
from functools import cache
from random import Random

import numpy as np


@cache
def _direction(model, word, width):
    return np.random.default_rng(zlib.crc32(f"{model} {word}".encode())).standard_normal(width)


def embed(text, model="a", width=96):
    return sum(_direction(model, word, width) for word in [*text.split(), "", ""]).round(4).tolist()


def facts(count, prefix="word"):
    draw = Random(prefix)
    return [" ".join(f"{prefix}{x}" for x in draw.sample(range(40), 7)) for _ in range(count)]


def items(count):
    return [
        {"id": f"m{n}", "user_id": f"user{n % 2}", "text": text, "embedding": embed(text)}
        | {"created_at": f"2025-{1 + n // 28:02}-{1 + n % 28:02}"}
        for n, text in enumerate(facts(count))
    ]
