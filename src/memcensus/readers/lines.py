"""A text file in chunks of whole lines, for DuckDB."""

import re
from collections.abc import Iterator, Sequence
from functools import cache

import duckdb
import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from memcensus.core import arrays, sql
from memcensus.core.arrays import Mask
from memcensus.errors import InputError
from memcensus.readers.streams import File, is_ended

# The first chunk is smaller, for a caller that wants only the first rows.
FIRST_CHARACTERS, CHUNK_CHARACTERS = 250_000, 8_000_000
# Fewer values are read sooner by Python than by a query.
FEWEST_FOR_SQL = 100
_LF, _CR = b"\n\r"
# A surrogate stands for a byte that did not decode.
_SURROGATE = rb"\xed[\xa0-\xbf]"
# Files joined end to end carry a byte-order mark at each seam.
_MARK = re.compile("(?<![^\r\n])\ufeff")


@cache
def _database() -> sql.Connection:
    # Opening one takes longer than reading a small file.
    return sql.connect(threads="1").execute("set global TimeZone = 'UTC'")


def connection() -> sql.Connection:
    return _database().cursor()


def evaluated(cells: pa.Array, *steps: str) -> pa.Array:
    """The first step's SQL reads each cell as `x`, and each later one the step before it."""
    relation = connection().from_arrow(pa.table({"x": cells}))
    for step in steps:
        relation = relation.project(step)
    return columns_of(relation)[0]


def columns_of(relation: duckdb.DuckDBPyRelation) -> list[pa.Array]:
    # Combining would copy even a single chunk.
    columns = relation.to_arrow_table().columns
    return [x.chunk(0) if x.num_chunks == 1 else x.combine_chunks() for x in columns]


class Lines:
    """Indexing gives a line, or a slice's text, with the line ends."""

    def __init__(self, text: str) -> None:
        self.data = text.encode(errors="surrogatepass")
        codes = np.frombuffer(self.data, np.uint8)
        is_end = codes == _LF
        if "\r" in text:
            is_end[:-1] |= (codes[:-1] == _CR) & ~is_end[1:]
        is_end[-1] = True
        self._offsets = np.concatenate([[0], np.flatnonzero(is_end) + 1])
        buffers = [None, pa.py_buffer(self._offsets.astype(np.int32)), pa.py_buffer(self.data)]
        self._bytes = pa.Array.from_buffers(pa.binary(), len(self), buffers)

    def __len__(self) -> int:
        return len(self._offsets) - 1

    def __getitem__(self, at: int | slice) -> str:
        start, stop = (at, at + 1) if isinstance(at, int) else at.indices(len(self))[:2]
        text = self.data[self._offsets.item(start) : self._offsets.item(stop)]
        return text.decode(errors="surrogatepass")

    def taken(self, at: Sequence[int]) -> list[str]:
        return [x.decode(errors="surrogatepass") for x in self._bytes.take(at).to_pylist()]

    def matching(self, pattern: str | bytes) -> Mask:
        return arrays.mask(pc.match_substring_regex(self._bytes, pattern))

    def texts(self) -> tuple[pa.Array, Mask]:
        """The lines as valid UTF-8, and those in which a byte had to be replaced for that."""
        if b"\xed" not in self.data:
            return self._bytes.view(pa.string()), np.zeros(len(self), bool)
        valid = pc.replace_substring_regex(self._bytes, _SURROGATE + b".", "?")
        return valid.view(pa.string()), self.matching(_SURROGATE)


def chunks(file: File, skip: int = 0, form: object = None) -> Iterator[str]:
    """The text that is unread. Only the last chunk can end in mid-line."""
    most, size = file.max_line_characters, FIRST_CHARACTERS
    with file.unread(skip, form) as stream:
        while text := stream.read(min(size, CHUNK_CHARACTERS, most)):
            begun = len(text) - max(text.rfind("\n"), text.rfind("\r")) - 1
            rest = stream.readline(most + 2)
            if begun + len(rest) > most + 1:
                limit = f"{most:,} characters"
                raise InputError(f"{file.path} has a line of over {limit}, which is the limit")
            text, size = text + rest, CHUNK_CHARACTERS
            if file.is_cut_short and not is_ended(text):  # a part of a UTF-16 line
                text = text[: max(text.rfind("\n"), text.rfind("\r")) + 1]
            if text := _MARK.sub("", text) if "\ufeff" in text else text:
                yield text
