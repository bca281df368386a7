"""A lock in a bucket. Its holder renews it, so that of a killed run expires.

It makes writers take turns. The archive does not rest on it: its commit is a conditional write.
"""

import threading
import time
import uuid
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress

from memcensus.errors import InputError, MemcensusError, Overtaken, StepError
from memcensus.storage.bucket import NO_CONDITIONS, Bucket

EXPIRY_SECONDS = 30
_RENEW_SECONDS = 5
_POLL_SECONDS = 0.5


class _Lease:
    def __init__(self, bucket: Bucket, name: str, holder: str) -> None:
        self._bucket, self._name, self._holder = bucket, name, holder
        self._etag: str | None = None
        self._turn = threading.Lock()

    def _text(self) -> bytes:
        return f"{self._holder} {uuid.uuid4().hex}".encode()

    def take(self) -> bool:
        text, self._etag, age = b"", None, 0.0
        with suppress(FileNotFoundError):
            text, self._etag, age = self._bucket.read(self._name)
        if text.partition(b" ")[0] in (b"", self._holder.encode()) or age > EXPIRY_SECONDS:
            with suppress(Overtaken):
                self.renew()
                return True
        return False

    def renew(self) -> None:
        with self._turn:
            self._etag = self._bucket.swap(self._name, self._text(), self._etag)

    def release(self) -> None:
        with self._turn:
            self._bucket.swap(self._name, b"", self._etag)

    def require_conditions(self) -> None:
        """Each of these writes must fail."""
        for condition in ({"IfNoneMatch": "*"}, {"IfMatch": f'"{"0" * 32}"'}):
            with suppress(Overtaken):
                self._etag = self._bucket.write(self._name, self._text(), **condition)
                raise InputError(NO_CONDITIONS.format(self._bucket.url))


@contextmanager
def held(bucket: Bucket, name: str, holder: str, wait: float) -> Iterator[Callable[[], None]]:
    """Gives a function that raises Overtaken if the lock has been lost.

    The caller makes sure that `holder` is used by one process at a time. A lock in that name is
    then a dead run's, and is taken at once.
    """
    lease, deadline = _Lease(bucket, name, holder), time.monotonic() + wait
    while not lease.take():
        if time.monotonic() > deadline:
            raise StepError(f"another run has held {bucket.url} for an hour")
        time.sleep(_POLL_SECONDS)
    done = threading.Event()

    def keep() -> None:
        while not done.wait(_RENEW_SECONDS):
            with suppress(MemcensusError):  # the holder finds out before it writes
                lease.renew()

    keeper = threading.Thread(target=keep, daemon=True)
    try:
        lease.require_conditions()
        keeper.start()
        yield lease.renew
    finally:
        done.set()
        if keeper.is_alive():
            keeper.join()
        with suppress(MemcensusError):  # it expires anyway
            lease.release()
