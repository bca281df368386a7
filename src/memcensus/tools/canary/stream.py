"""One search process for all queries: a line of JSON in, and a line of JSON out."""

import json
import os
import select
import signal
import subprocess
import tempfile
import time
from contextlib import suppress
from pathlib import Path
from typing import Any

from memcensus.config.retrieval import Canary
from memcensus.core import formatting
from memcensus.errors import InputError
from memcensus.tools.canary.answers import MOST_BYTES, CannotRun

_SECONDS_TO_END = 5


class Stream:
    def __init__(self, settings: Canary, folder: Path | None) -> None:
        self._wait_s = settings.wait_s
        self._asked = 0
        self._errors = tempfile.TemporaryFile()  # noqa: SIM115 (closed with the process)
        try:
            self._process = subprocess.Popen(
                settings.command,
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
                stderr=self._errors,
                cwd=folder,
                start_new_session=True,
                bufsize=0,
            )
        except OSError as error:
            raise CannotRun(settings.command[0], error) from None
        assert self._process.stdin and self._process.stdout
        self._input, self._output = self._process.stdin, self._process.stdout
        os.set_blocking(self._input.fileno(), False)

    def close(self, wait_s: float = _SECONDS_TO_END) -> None:
        self._input.close()
        with suppress(subprocess.TimeoutExpired):
            self._process.wait(wait_s)
        if self._process.poll() is None:
            with suppress(ProcessLookupError):
                os.killpg(self._process.pid, signal.SIGKILL)
            self._process.wait()
        self._output.close()
        self._errors.close()

    def ask(self, request: dict[str, Any]) -> dict[str, Any]:
        self._asked += 1
        line, _, rest = self._exchange(json.dumps(request).encode() + b"\n").partition(b"\n")
        try:
            answer = json.loads(line)
        except (ValueError, RecursionError):
            answer = None
        is_answer = isinstance(answer, dict) and ("ids" in answer or "error" in answer)
        if not is_answer or rest.strip():
            noise = (rest if is_answer else line).decode(errors="replace").strip()
            raise self._stopped(
                f"printed {formatting.clip(noise, 80)!r}. It must print one line such as "
                '{"ids": [...]} for each query, and all else to standard error'
            )
        return dict(answer)

    def _exchange(self, unsent: bytes) -> bytes:
        deadline, received = time.monotonic() + self._wait_s, bytearray()
        while unsent or b"\n" not in received:
            left = max(0, deadline - time.monotonic())
            ready = select.select([self._output], [self._input] * bool(unsent), [], left)
            if not any(ready) or not left:
                raise self._stopped(
                    f"gave no answer within {self._wait_s:g} s. It must flush each line; if it is "
                    "only slow, raise canary.wait_s"
                )
            if ready[1]:
                try:
                    unsent = unsent[self._input.write(unsent) or 0 :]
                except BrokenPipeError:
                    raise self._died() from None
            if ready[0]:
                if not (chunk := self._output.read(1 << 16)):
                    raise self._died()
                received = (received + chunk).lstrip()
            if len(received) > MOST_BYTES:
                raise self._stopped(f"printed over {MOST_BYTES // 10**6} MB")
        return bytes(received)

    def _died(self) -> InputError:
        with suppress(subprocess.TimeoutExpired):
            self._process.wait(_SECONDS_TO_END)
        self._errors.seek(max(0, self._errors.seek(0, os.SEEK_END) - 2000))
        last = self._errors.read().decode(errors="replace").strip().rpartition("\n")[2]
        said = f"; its last line on standard error was {formatting.clip(last, 300)!r}" * bool(last)
        return self._stopped(f"ended with status {self._process.returncode}{said}")

    def _stopped(self, why: str) -> InputError:
        self.close(0)
        return InputError(f"canary: at query {self._asked}, the search {why}")
