"""How alike texts are in their words, for want of a model."""

import re
import unicodedata
from collections.abc import Sequence
from typing import Any

import numpy as np

# A word, or a character of a script that has no spaces.
_WORD = re.compile(r"[\u3040-\u9fff]|[^\W_\u3040-\u9fff]+")
_ACCENT = re.compile(r"[\u0300-\u036f]")


def of(text: str) -> list[str]:
    """Without case or accents, as many models read them."""
    plain = text if text.isascii() else _ACCENT.sub("", unicodedata.normalize("NFKD", text))
    return _WORD.findall(plain.casefold())


def weighted(texts: Sequence[str]) -> Any:
    """A sparse row for each text, of length 1, in which a rare word weighs more."""
    from scipy import sparse

    numbers: dict[str, int] = {}
    rows = [{numbers.setdefault(word, len(numbers)) for word in of(text)} for text in texts]
    columns = np.fromiter((number for row in rows for number in row), np.int64)
    weights = np.log1p(len(texts) / np.bincount(columns))[columns]
    owners = np.repeat(np.arange(len(rows)), [len(row) for row in rows])
    weights /= np.sqrt(np.bincount(owners, weights**2))[owners]
    return sparse.csr_array((weights, (owners, columns)), shape=(len(texts), len(numbers) or 1))
