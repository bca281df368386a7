"""The canary's calls. All are archived, so that the audit can tell them from an agent's."""

import json
import time
import uuid
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager, nullcontext
from dataclasses import asdict, dataclass, field
from datetime import datetime
from pathlib import Path
from typing import Literal

from memcensus.archive.store import Archive
from memcensus.config import Config
from memcensus.config.sources import SourceSpec
from memcensus.core import clock, files, formatting
from memcensus.errors import InputError
from memcensus.recall.runs import Run
from memcensus.storage.home import Home
from memcensus.tools.canary.answers import CannotRun, NoAnswer, Reply
from memcensus.tools.canary.queries import Catalog
from memcensus.tools.canary.store import Store
from memcensus.tools.canary.transport import Question, Search, TooSlow

FILE_NAME = "canary.jsonl"
OF_PROBES = ("paraphrase", "control", "decoy")
_TIMEOUTS_IN_A_ROW = 3

# A gate's or `explain`'s calls are `unjudged`: they may be to a build that is never released.
Query = Literal["paraphrase", "control", "decoy", "recall", "unjudged"]


@dataclass
class Call:
    """It holds neither the query nor any text of the answer."""

    request_id: str
    at: str
    query: Query
    target: str | None = None
    latency_ms: float = 0
    item_ids: list[str] = field(default_factory=list)
    error: str | None = None
    rank: int | None = None
    # None where the call shows nothing either way.
    is_found: bool | None = None
    user_id: str | None = None
    owner_ids: list[str | None] = field(default_factory=list)


class Caller:
    def __init__(
        self,
        search: Search,
        store: Store,
        catalog: Catalog,
        now: Callable[[], datetime],
    ) -> None:
        self._search, self.now = search, now
        self.store, self.catalog = store, catalog
        self.run = Run(uuid.uuid4().hex[:12], now(), [])
        self.calls: list[Call] = []
        # What the search said of its last error. It may quote a query, so it is only shown.
        self.last_error = ""
        self._timeouts = 0

    def ask(
        self,
        query: Query,
        text: str,
        user: str | None = None,
        k: int | None = None,
        *,
        is_unfiltered: bool = False,
    ) -> tuple[Call, Reply]:
        self._search.wait_for_turn()
        request_id = f"canary-{self.run.run_id}-{len(self.calls) + 1}"
        call, reply = Call(request_id, clock.iso(self.now()), query, user_id=user), Reply([], [])
        self.calls.append(call)
        started = time.perf_counter()
        try:
            reply = self._search.ask(Question(text, request_id, user, k, is_unfiltered))
            self._timeouts = 0
        except CannotRun:
            self.calls.pop()
            raise
        except NoAnswer as error:
            call.error, self.last_error = str(error), error.said or str(error)
            self._timeouts = self._timeouts + 1 if isinstance(error, TooSlow) else 0
        call.latency_ms = round((time.perf_counter() - started) * 1000, 1)
        if self._timeouts >= _TIMEOUTS_IN_A_ROW and query not in OF_PROBES:
            raise InputError(
                f"canary: {self._timeouts} queries in a row had {call.error}; if the search is "
                "only slow, raise canary.wait_s"
            )
        reply = reply._replace(ids=[self.item_id(each) for each in reply.ids])
        call.item_ids = list(dict.fromkeys(reply.ids))
        items = map(self.store.items.get, call.item_ids)
        call.owner_ids = [item.owner_id if item else None for item in items]
        return call, reply

    def item_id(self, named: str) -> str:
        return named if named in self.store.items else self.catalog.item_id(named)


def has_archive(config: Config) -> bool:
    home = Home(config.home)
    home.refresh(rows=False)
    return Archive(home.archive).manifest_path.exists()


@contextmanager
def archiving(config: Config, search: Search, caller: Caller, *, is_judged: bool) -> Iterator[None]:
    """Archive the calls, also those of a run that stops. One that is not judged makes no home."""
    home = Home(config.home)
    with closing(search):
        if not is_judged and not has_archive(config):
            yield
            return
        # Searches can change the audited system, so nothing is sent that could not be archived.
        with home.scratch(), home.locked() if home.url else nullcontext():
            Archive(home.archive).open(config.name)
        try:
            yield
        finally:
            if caller.calls:
                _archive(config, caller, is_judged=is_judged)


def _archive(config: Config, caller: Caller, *, is_judged: bool) -> None:
    from memcensus.extract import extract_only

    home, run, probes, others = Home(config.home), caller.run, "", ""
    for call in caller.calls:
        row = vars(call) | ({} if is_judged else {"query": "unjudged"})
        if row["query"] in OF_PROBES:
            probes += json.dumps(row) + "\n"
        else:
            others += json.dumps(row) + "\n"
    for answer in run.answers if is_judged else ():
        row = {"run_id": run.run_id, "ran_at": run.ran_at, **asdict(answer)}
        others += json.dumps(formatting.jsonable(row)) + "\n"
    with home.scratch() as scratch:
        paths: list[Path] = []
        if others:
            paths.append(scratch / "canary-run.jsonl")
            paths[-1].write_text(others)
        if probes:
            paths.append(file := config.home / FILE_NAME)
            with home.locked():
                earlier = file.read_text(encoding="utf-8") if home.fetch(file).exists() else ""
                files.write_atomically(file, earlier + probes)
        sources = [SourceSpec(kind="canary", path=path) for path in paths]
        only_these = config.model_copy(update={"sources": sources})
        as_of = caller.now().replace(microsecond=0)
        extract_only(only_these, as_of, progress=lambda _: None)
