"""One log for each folder and process: a queue, and the thread that writes it out."""

from __future__ import annotations

import atexit
import errno
import itertools
import json
import logging
import os
import sys
import threading
import time
from collections import Counter, deque
from contextlib import suppress
from datetime import datetime, timezone
from functools import cache
from pathlib import Path
from typing import Any

from memcensus_recorder._files import FILE_MODES, READERS, Files

VERSION = 2
DEFAULT_MAX_MB = 256
MAX_QUEUED = 10_000
WRITE_EVERY_S = 0.25
MARK_EVERY_S = 300
EXIT_WAIT_S = 2.0
FIRST_WRITE_WAIT_S = 0.1
STALLED_AFTER_S = 2.0

logger = logging.getLogger("memcensus_recorder")
Event = dict[str, Any]
_encode = json.JSONEncoder(separators=(",", ":")).encode


@cache
def warn_once(message: str) -> None:
    logger.warning("memcensus-recorder %s", message)


def _iso(at: float) -> str:
    return datetime.fromtimestamp(at, timezone.utc).isoformat(timespec="microseconds")


def _line(event: Event) -> bytes:
    known = {name: value for name, value in event.items() if value is not None}
    return _encode({"v": VERSION, **known, "at": _iso(event["at"])}).encode() + b"\n"


def _reason(error: Exception) -> str:
    is_full = getattr(error, "errno", None) in (errno.ENOSPC, errno.EDQUOT, errno.EFBIG)
    return "disk_full" if is_full else "cannot_write"


def _file_mode() -> int:
    readers = os.environ.get(READERS) or "owner"
    if readers not in FILE_MODES:
        warn_once(f"keeps its files private: {READERS} must be owner, group or everyone")
    return FILE_MODES.get(readers, FILE_MODES["owner"])


class Log:
    """The application's threads only add to the queue. Every system call is the writer's."""

    def __init__(self, folder: str) -> None:
        self.folder = folder
        self.limit = DEFAULT_MAX_MB * 1_000_000
        # Whether the application's own code has written in a conversation, in any process.
        self.has_own_writes = False
        self.begin_run()

    def begin_run(self) -> None:
        """A forked child begins its own. What the parent had queued is the parent's to write."""
        self._run = os.urandom(6).hex()
        self._numbers = itertools.count(1)
        self._files = Files(Path(self.folder), self._run, self.limit, _file_mode())
        self._queue: deque[Event] = deque()
        self._waiting: deque[threading.Event] = deque()
        self._wake = threading.Event()
        # Re-entrant, since a signal handler may read memories too. It is never held over I/O.
        self._lock = threading.RLock()
        self._unreported: dict[tuple[str, str], Event] = {}
        self._warned: set[str] = set()
        self._marked_at: float | None = None
        self._is_started = self._is_closed = self._is_stalled = self._is_failing = False
        self._has_tried = threading.Event()
        self._writing_since: float | None = None
        self.dropped: Counter[str] = Counter()

    def new_id(self) -> str:
        return f"{self._run}-{next(self._numbers)}"

    def start(self) -> None:
        with self._lock:
            if self._is_started:
                return
            self._is_started = True
        try:
            threading.Thread(target=self._serve, name="memcensus-recorder", daemon=True).start()
        except RuntimeError:
            self._is_started = False
            return
        # A child of multiprocessing exits without running atexit's functions.
        if util := sys.modules.get("multiprocessing.util"):
            util.Finalize(None, _at_exit, exitpriority=-100)

    def can_take(self, events: int = 1, size: int = 0) -> bool:
        """Whether that many events of `size` bytes would be written, as far as is known now."""
        if not self._has_tried.is_set():
            # Without this wait, a short process would never know.
            self.start()
            self._has_tried.wait(FIRST_WRITE_WAIT_S)
            self._has_tried.set()
        since = self._writing_since
        return (
            self._is_started
            and not self._is_failing
            and (since is None or time.monotonic() - since < STALLED_AFTER_S)
            and len(self._queue) + events <= MAX_QUEUED
            and size <= self.limit // 32
        )

    def add(self, event: Event) -> None:
        if not self._is_started:
            self.start()
        if (queued := len(self._queue)) >= MAX_QUEUED:
            self.drop(event["event"], "queue_full", event["at"])
            return
        self._queue.append(event)
        if self._is_closed and not self._is_stalled:
            # The process may end at any moment now.
            self._is_stalled = not self.ask_to_write().wait(EXIT_WAIT_S)
        elif queued == MAX_QUEUED // 20:
            self._wake.set()

    def drop(self, kind: str, reason: str, at: float) -> None:
        self.start()
        with self._lock:
            self.dropped[reason] += 1
            self._to_report({"of": kind, "reason": reason, "count": 1, "at": at, "until": at})

    def _to_report(self, loss: Event) -> None:
        with self._lock:
            known = self._unreported.setdefault((loss["of"], loss["reason"]), loss)
            if known is not loss:
                known["count"] += loss["count"]
                known["at"] = min(known["at"], loss["at"])
                known["until"] = max(known["until"], loss["until"])

    def ask_to_write(self, *, is_last: bool = False) -> threading.Event:
        """Gives an event that is set once the writer has tried all that is queued now."""
        done = threading.Event()
        self._is_closed |= is_last
        if self._is_started:
            self._waiting.append(done)
            self._wake.set()
        else:
            done.set()
        return done

    def _serve(self) -> None:
        while True:
            self._wake.clear()
            waiting = [self._waiting.popleft() for _ in range(len(self._waiting))]
            with suppress(Exception):
                self._write_all(is_asked=bool(waiting))
            for done in waiting:
                done.set()
            self._wake.wait(WRITE_EVERY_S)

    def _append(self, lines: bytes) -> None:
        self._writing_since = time.monotonic()
        try:
            self._files.append(lines)
            self._is_failing = False
        except Exception:
            self._is_failing = True
            raise
        finally:
            self._writing_since = None
            self._has_tried.set()

    def _write_all(self, *, is_asked: bool) -> None:
        self._files.limit = self.limit
        now, queued = time.time(), len(self._queue)
        with suppress(OSError):
            if self._files.share_own_writes(self.has_own_writes):
                self.has_own_writes = True
        if self._marked_at is None or abs(now - self._marked_at) >= MARK_EVERY_S:
            with suppress(OSError):
                self._append(_line({"event": "running", "at": now}))
                self._marked_at = now
        batch: list[tuple[Event, bytes]] = []
        size = 0
        for _ in range(queued):
            event = self._queue.popleft()
            if len(line := _line(event)) > self._files.largest_file:
                self.drop(event["event"], "too_large", event["at"])
                continue
            if batch and size + len(line) > self._files.step:
                self._write_batch(batch)
                batch, size = [], 0
            batch.append((event, line))
            size += len(line)
        if batch:
            self._write_batch(batch)
        self._report_drops()
        if self._is_closed and is_asked and not self._unreported:
            self._append(_line({"event": "closed", "at": time.time()}))

    def _write_batch(self, batch: list[tuple[Event, bytes]]) -> None:
        try:
            self._append(b"".join(line for _, line in batch))
        except Exception as error:
            for event, _ in batch:
                self.drop(event["event"], _reason(error), event["at"])

    def _report_drops(self) -> None:
        with self._lock:
            losses, self._unreported = self._unreported, {}
        for loss in losses.values():
            line = _line({"event": "dropped", **loss, "until": _iso(loss["until"])})
            try:
                self._append(line)
            except OSError:
                self._to_report(loss)
        for reason in {reason for _, reason in losses} - self._warned:
            self._warned.add(reason)
            logger.warning("memcensus-recorder is dropping events for %s: %s", self.folder, reason)


_logs: dict[str, Log] = {}


def log_for(folder: str | os.PathLike[str], max_mb: float | None = None) -> Log:
    # A relative folder is settled at first use, since the application may change directory.
    name = os.fspath(folder)
    if not (log := _logs.get(name)):
        path = str(Path(name).expanduser().absolute())
        log = _logs[name] = _logs.setdefault(path, Log(path))
    if max_mb is not None:
        log.limit = int(max(max_mb, 1) * 1_000_000)
    return log


def every_log() -> set[Log]:
    return set(_logs.copy().values())


def _write_out(timeout: float, *, is_last: bool) -> bool:
    deadline = time.monotonic() + timeout
    asked = [log.ask_to_write(is_last=is_last) for log in every_log()]
    return all(done.wait(max(0, deadline - time.monotonic())) for done in asked)


def flush(timeout: float = EXIT_WAIT_S) -> bool:
    """Wait until what is queued has been written or dropped. False if the time ran out."""
    return _write_out(timeout, is_last=False)


def close(timeout: float = EXIT_WAIT_S) -> bool:
    """Flush, and mark that this process ended with nothing unwritten. A normal exit calls it."""
    return _write_out(timeout, is_last=True)


def dropped() -> dict[str, int]:
    """How many events this process has dropped, by reason."""
    total: Counter[str] = Counter()
    for log in every_log():
        total.update(dict(log.dropped))
    return dict(total)


@cache
def _at_exit() -> None:
    """Several hooks may call this, and a stalled disk must delay the exit only once."""
    close()


def _after_fork() -> None:
    _at_exit.cache_clear()
    for log in every_log():
        log.begin_run()


atexit.register(_at_exit)
if hasattr(os, "register_at_fork"):
    os.register_at_fork(after_in_child=_after_fork)
