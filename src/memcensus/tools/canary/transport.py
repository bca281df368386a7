"""Sending one query to the command or address in the config, as data and never as code."""

import os
import re
import signal
import subprocess
import tempfile
import time
from collections.abc import Container
from contextlib import suppress
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple
from urllib.parse import quote

from memcensus.config.retrieval import QUERY, Canary
from memcensus.errors import InputError
from memcensus.tools.canary import answers
from memcensus.tools.canary.answers import MOST_BYTES, CannotRun, NoAnswer, Reply
from memcensus.tools.canary.stream import Stream

if TYPE_CHECKING:
    import httpx

CALLER = "memcensus-canary"
_PLACEHOLDER = re.compile(r"\{(query|user|k|request_id)\}")


class TooSlow(NoAnswer):
    pass


class Question(NamedTuple):
    query: str
    request_id: str
    # None is the application's own setting.
    user: str | None = None
    k: int | None = None
    is_unfiltered: bool = False


def _lacks_value(template: Any, question: Question) -> bool:
    named = _PLACEHOLDER.findall(template) if isinstance(template, str) else []
    return any(getattr(question, name) is None for name in named)


def _filled(template: Any, question: Question, *, in_url: bool = False) -> Any:
    """In one pass, so that a query which holds a placeholder stays as it is."""
    if isinstance(template, dict):
        given = (each for each in template.items() if not _lacks_value(each[1], question))
        return {key: _filled(each, question) for key, each in given}
    if isinstance(template, list):
        return [_filled(each, question) for each in template]
    if template == "{k}":
        return question.k or ""
    if not isinstance(template, str):
        return template

    def value(found: re.Match[str]) -> str:
        text = str(getattr(question, found[1]) or "")
        return quote(text, safe="") if in_url else text

    return _PLACEHOLDER.sub(value, template)


def _address(url: str, question: Question) -> str:
    """A parameter with no value is left out, so that the application's default holds."""
    path, mark, parameters = url.partition("?")
    given = [each for each in parameters.split("&") if not _lacks_value(each, question)]
    return str(_filled(path + mark + "&".join(given), question, in_url=True))


def _arguments(command: list[str], question: Question) -> list[str]:
    """Likewise an option with no value. A positional argument is empty."""
    found: list[str] = []
    for template in command:
        argument = str(_filled(template, question))
        if argument != template and template[0] == "{" and argument.startswith(("-", "@")):
            raise NoAnswer("a command would read this query or user as an option; use stream")
        if not _lacks_value(template, question):
            found.append(argument)
        elif template[0] == "{":
            is_of_option = found[-1].startswith("-") and "=" not in found[-1]
            found = found[:-1] if is_of_option else [*found, argument]
    return found


class Search:
    def __init__(self, settings: Canary, folder: Path | None, known: Container[str] = ()) -> None:
        self._settings, self._folder, self._known = settings, folder, known
        self._stream: Stream | None = None
        self._next_at = 0.0

    @cached_property
    def _client(self) -> "httpx.Client":
        import httpx

        # No proxy from the environment and no redirect: only the named host is called.
        context = httpx.create_ssl_context()
        return httpx.Client(trust_env=False, verify=context, timeout=self._settings.wait_s)

    def close(self) -> None:
        if self._stream:
            self._stream.close()
        elif self._settings.url:
            self._client.close()

    def wait_for_turn(self) -> None:
        time.sleep(max(0, self._next_at - time.monotonic()))
        self._next_at = time.monotonic() + self._settings.pause_s

    def ask(self, question: Question) -> Reply:
        if self._settings.stream:
            self._stream = self._stream or Stream(self._settings, self._folder)
            line: dict[str, Any] = {"query": question.query, "user": question.user, "k": question.k}
            answer = self._stream.ask(
                line | ({"unfiltered": True} if question.is_unfiltered else {})
            )
        else:
            raw = (self._run if self._settings.command else self._fetch)(question)
            if len(raw) > MOST_BYTES:
                raise NoAnswer(f"the answer is over {MOST_BYTES // 10**6} MB")
            answer = answers.parsed(raw)
        return answers.reply(answer, self._settings, self._known)

    def _too_slow(self) -> NoAnswer:
        return TooSlow(f"no answer within {self._settings.wait_s:g} s")

    def _run(self, question: Question) -> bytes:
        command = self._settings.command
        is_argument = any(QUERY in argument for argument in command)
        # A file, because a pipe stays open while any daemon that the command started lives.
        with tempfile.TemporaryFile() as output:
            try:
                process = subprocess.Popen(
                    _arguments(command, question),
                    stdin=subprocess.PIPE,
                    stdout=output,
                    stderr=subprocess.DEVNULL,
                    cwd=self._folder,
                    start_new_session=True,
                )
            except OSError as error:
                raise CannotRun(command[0], error) from None
            try:
                process.communicate(
                    b"" if is_argument else f"{question.query}\n".encode(), self._settings.wait_s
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

    def _fetch(self, question: Question) -> bytes:
        import httpx

        settings = self._settings
        deadline = time.monotonic() + settings.wait_s
        answer = bytearray()
        try:
            headers = httpx.Headers({"User-Agent": CALLER, "X-Request-Id": question.request_id})
            headers.update(_filled(settings.headers, question))
            with self._client.stream(
                "GET" if settings.body is None else "POST",
                _address(settings.url or "", question),
                json=_filled(settings.body, question),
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
