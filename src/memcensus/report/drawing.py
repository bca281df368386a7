"""Drawing in a process of its own, where a chart that aborts or hangs cannot stop a report.

The chart library reserves 64 GB of addresses, and aborts where `ulimit -v` forbids that. This is
a plain subprocess: multiprocessing refuses to start one in a daemon, such as a Celery worker.
"""

import atexit
import os
import pkgutil
import resource
import signal
import subprocess
import sys
import threading
from contextlib import suppress
from multiprocessing.connection import Connection, Pipe
from typing import Any

SECONDS = 30
# After this many deaths, the rest of a report's charts are not tried.
_LIVES = 3
VEGA = "vl_convert:vegalite_to_svg"


class NotDrawn(Exception):
    """Its text is the cause, which the page shows."""


class _Worker:
    """It starts when first needed, and serves every report of this process."""

    def __init__(self) -> None:
        self._forget()
        os.register_at_fork(after_in_child=self._forget)
        atexit.register(self.stop)

    def _forget(self) -> None:
        self._turn = threading.Lock()
        self._running: tuple[subprocess.Popen[bytes], Connection] | None = None
        self._deaths: list[str] = []

    def _pipe(self) -> Connection:
        if self._running and self._running[0].poll() is not None:
            self.stop()
        if not self._running:
            ours, theirs = Pipe()
            with theirs:
                process = subprocess.Popen(
                    [sys.executable, "-P", __file__, str(theirs.fileno()), str(SECONDS)],
                    env=os.environ | {"PYTHONPATH": os.pathsep.join(map(str, sys.path))},
                    pass_fds=[theirs.fileno()],
                    stdin=subprocess.DEVNULL,
                    stdout=subprocess.DEVNULL,
                    stderr=None if os.environ.get("MEMCENSUS_DEBUG") else subprocess.DEVNULL,
                )
            self._running = process, ours
        return self._running[1]

    def start(self) -> None:
        """Begin a report. The library loads while the caller does other work."""
        with self._turn, suppress(OSError):  # the first chart meets the same fault
            self._deaths.clear()
            self._pipe()

    def stop(self) -> int | None:
        """Gives the process's exit status."""
        if not self._running:
            return None
        (process, pipe), self._running = self._running, None
        process.kill()
        pipe.close()
        return process.wait()

    def call(self, function: str, *arguments: Any, **keywords: Any) -> str:
        """The SVG that `module:function` gives."""
        with self._turn:
            if len(self._deaths) >= _LIVES:
                raise NotDrawn(self._deaths[-1])
            try:
                (pipe := self._pipe()).send((function, arguments, keywords))
                drawn, cause = pipe.recv()
            except (EOFError, OSError):
                self._deaths.append(
                    f"drawing took over {SECONDS} seconds"
                    if self.stop() == -signal.SIGALRM
                    else "the chart library stopped, as it does under a limit on virtual memory"
                )
                raise NotDrawn(self._deaths[-1]) from None
            except BaseException:
                self.stop()  # or the next chart would get this one's answer
                raise
        if cause:
            raise NotDrawn(cause)
        return str(drawn)


def _serve(pipe: Connection, seconds: int) -> None:
    resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
    # An alarm ends even native code, and even if the parent was killed meanwhile.
    signal.signal(signal.SIGALRM, signal.SIG_DFL)
    signal.pthread_sigmask(signal.SIG_UNBLOCK, [signal.SIGALRM])

    def answer(function: str, arguments: Any, keywords: Any) -> tuple[str | None, str | None]:
        signal.alarm(seconds)
        try:
            return str(pkgutil.resolve_name(function)(*arguments, **keywords)), None
        except Exception as error:
            return None, f"{type(error).__name__}: {error}"
        finally:
            signal.alarm(0)

    answer(VEGA, [{"mark": "point"}], {"allowed_base_urls": []})  # the first chart is the slow one
    with suppress(EOFError):
        while True:
            pipe.send(answer(*pipe.recv()))


if __name__ == "__main__":
    _serve(Connection(int(sys.argv[1])), int(sys.argv[2]))
else:
    worker = _Worker()
