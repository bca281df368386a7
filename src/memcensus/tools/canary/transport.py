"""Sending one query to the command or address in the config, as data and never as code."""

import os
import signal
import subprocess
import tempfile
import time
from contextlib import suppress
from pathlib import Path
from typing import Any
from urllib.parse import quote

import httpx

from memcensus.config.retrieval import QUERY, Canary
from memcensus.errors import InputError
from memcensus.tools.canary.answers import NoAnswer

CALLER = "memcensus-canary"
MOST_BYTES = 16_000_000


def _filled(template: Any, query: str, request_id: str) -> Any:
    if isinstance(template, dict):
        return {key: _filled(each, query, request_id) for key, each in template.items()}
    if isinstance(template, list):
        return [_filled(each, query, request_id) for each in template]
    if isinstance(template, str):
        return template.replace("{request_id}", request_id).replace(QUERY, query)
    return template


class Search:
    def __init__(self, settings: Canary, folder: Path | None) -> None:
        self._settings = settings
        self._folder = folder
        # No proxy from the environment and no redirect: only the named host is called.
        context = httpx.create_ssl_context()
        self._client = httpx.Client(trust_env=False, verify=context, timeout=settings.wait_s)

    def close(self) -> None:
        self._client.close()

    def ask(self, query: str, request_id: str) -> bytes:
        answer = (self._run if self._settings.command else self._fetch)(query, request_id)
        if len(answer) > MOST_BYTES:
            raise NoAnswer(f"the answer is over {MOST_BYTES // 10**6} MB")
        return answer

    def _too_slow(self) -> NoAnswer:
        return NoAnswer(f"no answer within {self._settings.wait_s:g} s")

    def _run(self, query: str, request_id: str) -> bytes:
        command = self._settings.command
        is_argument = any(QUERY in argument for argument in command)
        # A file, because a pipe stays open while any daemon that the command started lives.
        with tempfile.TemporaryFile() as output:
            try:
                process = subprocess.Popen(
                    _filled(command, query, request_id),
                    stdin=subprocess.PIPE,
                    stdout=output,
                    stderr=subprocess.DEVNULL,
                    cwd=self._folder,
                    start_new_session=True,
                )
            except OSError as error:
                raise InputError(f"canary: cannot run {command[0]}: {error.strerror}") from None
            try:
                process.communicate(
                    b"" if is_argument else f"{query}\n".encode(), self._settings.wait_s
                )
            except subprocess.TimeoutExpired:
                raise self._too_slow() from None
            finally:
                if process.poll() is None:
                    with suppress(ProcessLookupError):
                        os.killpg(process.pid, signal.SIGKILL)
                    process.wait()
            output.seek(0)
            answer = output.read(MOST_BYTES + 1)
        # Like grep, many search programs exit with 1 when nothing matches.
        if process.returncode not in (0, 1) or (process.returncode and answer.strip(b"[] \r\n")):
            raise NoAnswer(f"the command exited with status {process.returncode}")
        return answer

    def _fetch(self, query: str, request_id: str) -> bytes:
        settings = self._settings
        deadline = time.monotonic() + settings.wait_s
        answer = bytearray()
        try:
            headers = httpx.Headers({"User-Agent": CALLER, "X-Request-Id": request_id})
            headers.update(settings.headers)
            with self._client.stream(
                "GET" if settings.body is None else "POST",
                _filled(settings.url, quote(query, safe=""), request_id),
                json=_filled(settings.body, query, request_id),
                headers=headers,
            ) as response:
                if not response.is_success:
                    raise NoAnswer(f"HTTP status {response.status_code}")
                for chunk in response.iter_bytes():
                    answer += chunk
                    if time.monotonic() > deadline:
                        raise self._too_slow()
                    if len(answer) > MOST_BYTES:
                        break
        except httpx.TimeoutException:
            raise self._too_slow() from None
        except (httpx.InvalidURL, httpx.LocalProtocolError, UnicodeError):
            raise InputError("canary: url or headers holds a character that HTTP forbids") from None
        except httpx.HTTPError as error:
            raise NoAnswer(f"the request failed ({type(error).__name__})") from None
        return bytes(answer)
