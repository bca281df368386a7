"""A text file in chunks of whole lines, which Arrow and Python can both read."""

from collections.abc import Iterator
from functools import cached_property

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from memcensus.core import arrays
from memcensus.core.arrays import Mask, Positions
from memcensus.errors import InputError
from memcensus.readers.streams import File, is_ended

CHUNK_CHARACTERS = 4_000_000
_LF, _CR = b"\n\r"


class Lines:
    """Indexing gives a line as `File.lines` does."""

    def __init__(self, text: str) -> None:
        self.data = text.encode(errors="surrogatepass")
        self._bytes = np.frombuffer(self.data, np.uint8)
        is_end = self._bytes == _LF
        if b"\r" in self.data:
            is_end[:-1] |= (self._bytes[:-1] == _CR) & ~is_end[1:]
        is_end[-1] = True
        self._offsets = np.concatenate([[0], np.flatnonzero(is_end) + 1])

    def __len__(self) -> int:
        return len(self._offsets) - 1

    def __getitem__(self, at: int) -> str:
        line = self.data[self._offsets.item(at) : self._offsets.item(at + 1)]
        return line.decode(errors="surrogatepass").removeprefix("\ufeff")

    @cached_property
    def _array(self) -> pa.Array:
        buffers = [None, pa.py_buffer(self._offsets), pa.py_buffer(self.data)]
        return pa.Array.from_buffers(pa.large_binary(), len(self), buffers)

    def ordinary(self) -> Mask:
        """The lines that are ended and decoded, and begin with no fence or byte-order mark."""
        first = self._bytes[self._offsets[:-1]]
        found: Mask = (first != ord("`")) & (first != 0xEF)
        found[-1] &= is_ended(self[len(self) - 1])
        if b"\xed" in self.data:  # as a surrogate begins, which stands for an undecoded byte
            found &= ~arrays.mask(pc.match_substring_regex(self._array, r"\xed[\xa0-\xbf]"))
        return found

    def matching(self, at: Positions, pattern: str) -> Mask:
        """Which of these lines the pattern matches, byte by byte, up to the line end."""
        whole = rf"^(?:{pattern})(?:\r\n?|\n)$"
        return arrays.mask(pc.match_substring_regex(self._take(at), whole))

    def joined(self, at: Positions) -> pa.Buffer:
        taken = self._take(at)
        _, offsets, data = taken.buffers()
        start, stop = np.frombuffer(offsets, np.int64)[[taken.offset, taken.offset + len(taken)]]
        return data[start:stop]

    def _take(self, at: Positions) -> pa.Array:
        if len(at) and at[-1] - at[0] + 1 == len(at):
            return self._array.slice(at[0], len(at))
        return self._array.take(arrays.from_numpy(at))


def chunks(file: File) -> Iterator[Lines]:
    most = file.max_line_characters
    with file.text() as stream:
        while text := stream.read(min(CHUNK_CHARACTERS, most)):
            begun = len(text) - max(text.rfind("\n"), text.rfind("\r")) - 1
            rest = stream.readline(most + 2)
            if begun + len(rest) > most + 1:
                limit = f"{most:,} characters"
                raise InputError(f"{file.path} has a line of over {limit}, which is the limit")
            text += rest
            if file.is_cut_short and not is_ended(text):  # a part of a UTF-16 line
                text = text[: max(text.rfind("\n"), text.rfind("\r")) + 1]
            if text:
                yield Lines(text)
