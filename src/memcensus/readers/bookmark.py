"""Reading a file from where it was left, once its earlier part is known to be the same."""

import hashlib
from collections.abc import Iterator
from typing import BinaryIO

from memcensus.archive.manifest import Prefix
from memcensus.errors import InputError

_BLOCK = 1 << 20


class StartOver(InputError):
    """The log has not simply grown. Extract then reads it whole, so no user meets this."""


class Bookmark:
    def __init__(self, earlier: Prefix | None, end: int | None = None) -> None:
        self.start = earlier.size if earlier else 0
        # Once all is read: the file up to its last line end, and whether more follows that.
        self.reached: Prefix | None = None
        self.is_in_mid_line = False
        # Set where what was read bears on how later lines are read.
        self.is_spoilt = False
        self._earlier, self._end = earlier, end

    def rest(self, raw: BinaryIO, form: object = None) -> Iterator[bytes]:
        """`form` is what else must have stayed the same, such as the header that was chosen."""
        digest, at = hashlib.sha256(repr(form).encode()), 0
        while block := raw.read(min(_BLOCK, self.start - at)):
            digest.update(block)
            at += len(block)
        if self._earlier and digest.hexdigest() != self._earlier.sha256:
            raise StartOver("its earlier part has changed")
        whole = Prefix(size=at, sha256=digest.hexdigest())
        while block := raw.read(_BLOCK if self._end is None else min(_BLOCK, self._end - at)):
            end = max(block.rfind(b"\n"), block.rfind(b"\r")) + 1
            digest.update(memoryview(block)[:end])
            if end:
                whole = Prefix(size=at + end, sha256=digest.hexdigest())
            digest.update(memoryview(block)[end:])
            at += len(block)
            yield block
        self.reached, self.is_in_mid_line = whole, whole.size < at
