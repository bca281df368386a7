"""Asking the live search for records by paraphrase, which only semantic ranking can answer."""

import json
import time
import uuid
from contextlib import closing, nullcontext
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import Any, Literal

from memcensus.archive.store import Archive
from memcensus.config import Config
from memcensus.config.sources import SourceSpec
from memcensus.core import clock, files
from memcensus.core.progress import Progress, log
from memcensus.errors import InputError
from memcensus.extract import extract_only
from memcensus.sources import discovery
from memcensus.storage import source_copies
from memcensus.storage.home import Home
from memcensus.tools.canary import queries
from memcensus.tools.canary.answers import NoAnswer, read_ids
from memcensus.tools.canary.transport import Search

FILE_NAME = "canary.jsonl"
WORKS, LEXICAL_ONLY, INCONCLUSIVE, DOWN = "semantic works", "lexical only", "inconclusive", "down"
# Some engines fill their results whatever is asked. These show which records they fill them with.
DECOYS = ("walrus trombone glacier", "velvet asteroid marmalade")

Query = Literal["paraphrase", "control", "decoy"]


@dataclass
class Call:
    """One line of canary.jsonl. It holds neither the query nor any text of the answer."""

    request_id: str
    at: str
    query: Query
    target: str | None
    latency_ms: float = 0
    item_ids: list[str] = field(default_factory=list)
    error: str | None = None
    rank: int | None = None
    # None where the call shows nothing either way.
    is_found: bool | None = None


@dataclass(frozen=True)
class Run:
    verdict: str
    calls: list[Call]
    notes: list[str]
    file: Path

    def as_json(self) -> dict[str, Any]:
        calls = [asdict(call) for call in self.calls]
        return {"schema": 1, "verdict": self.verdict, "calls": calls, "notes": self.notes}


def run_canary(config: Config, progress: Progress = log, folder: Path | None = None) -> Run:
    """Send the canary queries and archive what came back. A command runs in `folder`."""
    settings = config.canary
    if not settings.is_enabled:
        raise InputError("the canary is off; set canary.command or canary.url in the config")
    source_copies.fetch(config.read_paths())
    catalog = queries.Catalog(discovery.with_kinds(config.sources), config.store)
    pairs = queries.pairs(settings.probes, catalog)
    # Searches can change the audited system, so nothing is sent that could not be archived.
    home = Home(config.home)
    with home.scratch(), home.locked() if home.url else nullcontext():
        Archive(home.archive).open(config.name)

    run_id, calls = uuid.uuid4().hex[:12], list[Call]()
    with closing(Search(settings, folder)) as search:

        def send(query: Query, text: str, target: str | None = None) -> Call:
            progress(f"query {len(calls) + 1} of {2 * len(pairs) + len(DECOYS)}")
            call = Call(f"canary-{run_id}-{len(calls) + 1}", clock.iso(clock.now()), query, target)
            calls.append(call)
            started = time.perf_counter()
            try:
                named = read_ids(search.ask(text, call.request_id), settings)
                call.item_ids = list(dict.fromkeys(map(catalog.item_id, named)))
            except NoAnswer as error:
                call.error = str(error)
            call.latency_ms = round((time.perf_counter() - started) * 1000, 1)
            call.rank = _rank(call, target)
            return call

        decoys = [send("decoy", text) for text in DECOYS]
        for pair in pairs:
            # The paraphrase goes first, or a boost for recent use could find the record for it.
            paraphrase = send("paraphrase", pair.paraphrase, pair.target)
            _judge(paraphrase, send("control", pair.control, pair.target), decoys, settings.top_k)

    unchecked = [pair.target for pair in pairs if not pair.is_checked]
    notes = [
        f"Without the text of {target}, its paraphrase was compared with its control only."
        for target in unchecked
    ]
    return Run(_verdict(calls, settings.min_hit_share), calls, notes, _archive(calls, config))


def _rank(call: Call, target: str | None) -> int | None:
    return call.item_ids.index(target) + 1 if target in call.item_ids else None


def _judge(paraphrase: Call, control: Call, decoys: list[Call], top_k: int) -> None:
    """A record is found when it ranks in the top, and higher than it does for the decoys."""
    ranks = [_rank(decoy, control.target) for decoy in decoys]
    decoy_rank = max(filter(None, ranks)) if all(ranks) else top_k + 1
    paraphrase_hit, control_hit = (
        call.rank is not None and call.rank < min(decoy_rank, top_k + 1)
        for call in (paraphrase, control)
    )
    control.is_found = control_hit or control.rank == 1
    if paraphrase_hit or (control.is_found and paraphrase.rank != 1):
        paraphrase.is_found = paraphrase_hit


def _verdict(calls: list[Call], min_hit_share: float) -> str:
    """canary_summary.sql gives the report the same verdict from the archive."""
    judged = [x.is_found for x in calls if x.query == "paraphrase" and x.is_found is not None]
    if judged:
        return WORKS if sum(judged) / len(judged) >= min_hit_share else LEXICAL_ONLY
    return INCONCLUSIVE if any(call.is_found for call in calls) else DOWN


def _archive(calls: list[Call], config: Config) -> Path:
    home, file = Home(config.home), config.home / FILE_NAME
    config.home.mkdir(parents=True, exist_ok=True)
    with home.locked():
        earlier = file.read_text(encoding="utf-8") if home.fetch(file).exists() else ""
        lines = "".join(json.dumps(asdict(call)) + "\n" for call in calls)
        files.write_atomically(file, earlier + lines)
    only_this = config.model_copy(update={"sources": [SourceSpec(kind="canary", path=file)]})
    extract_only(only_this, progress=lambda _: None)
    return file
