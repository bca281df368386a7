"""A run of the canary: the probes, recall against earlier runs, and any leak that it shows."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, field
from datetime import date, datetime
from pathlib import Path

from memcensus.config import Config
from memcensus.core import clock
from memcensus.core.progress import Progress, log
from memcensus.errors import InputError
from memcensus.recall import drops, runs
from memcensus.recall.drops import Comparison
from memcensus.recall.runs import Run
from memcensus.sources import discovery
from memcensus.storage import source_copies
from memcensus.tools.canary import baselines, probes, queries, questions, recall, store
from memcensus.tools.canary.calls import OF_PROBES, Call, Caller, archiving
from memcensus.tools.canary.transport import Search


@dataclass
class Result:
    run: Run
    # The probes' calls and their verdict, where the config has probes.
    calls: list[Call]
    verdict: str | None
    comparisons: list[Comparison]
    # How many results of each owner went to each user.
    leaks: Counter[tuple[str, str]]
    notes: list[str] = field(default_factory=list)
    saved: Path | None = None

    @property
    def has_failed(self) -> bool:
        has_drop = any(each.is_drop for each in self.comparisons)
        return has_drop or bool(self.leaks) or self.verdict not in (None, probes.WORKS)


def connect(
    config: Config,
    progress: Progress,
    folder: Path | None,
    *,
    reads_store: bool = True,
    at: datetime | None = None,
) -> tuple[Search, Caller]:
    """Read the store. The search starts with the first query, and a command runs in `folder`."""
    if not config.canary.is_enabled:
        raise InputError(
            "the canary is off; set canary.command or canary.url in the config, as "
            "`memcensus init --canary` does"
        )
    source_copies.fetch(config.read_paths())
    catalog = queries.Catalog(discovery.with_kinds(config.sources), config.store)
    stored = store.read(config, progress) if reads_store else store.Store([])
    search = Search(config.canary, folder, stored.items)
    return search, Caller(search, stored, catalog, lambda: at or clock.now())


def run_canary(
    config: Config,
    progress: Progress = log,
    folder: Path | None = None,
    *,
    against: Path | None = None,
    save: Path | None = None,
    at: datetime | None = None,
) -> Result:
    """`at` stands in for the clock, for a simulated system."""
    settings = config.canary
    baseline = [baselines.load(against)] if against else []
    if save:
        baselines.require_replaceable(save)
    measures = bool(settings.sample_size or settings.queries)
    if (save or against) and not measures and settings.is_enabled:
        raise InputError("a baseline is of recall; set canary.sample or canary.queries")
    reads_store = measures or settings.takes("user")
    search, caller = connect(config, progress, folder, reads_store=reads_store, at=at)
    result = run_with(config, search, caller, progress, baseline if save or against else None)
    if against and not result.comparisons:
        raise InputError(
            f"{against} has no query in common with this run, so nothing was compared; "
            "check the sources, or save a new baseline"
        )
    if save and result.has_failed:
        result.notes.append(f"{save} is not written, since this run failed.")
    elif save:
        baselines.save(save, result.run)
        result.saved = save
    return result


def run_with(
    config: Config,
    search: Search,
    caller: Caller,
    progress: Progress,
    baseline: list[Run] | None = None,
) -> Result:
    """With a `baseline`, even an empty one, the run is a gate's, and no audit judges it."""
    settings, run = config.canary, caller.run
    pairs = queries.pairs(settings.probes, caller.catalog)
    labelled = questions.read(settings.queries) if settings.queries else []
    earlier = baselines.archived(config, run.ran_at) if baseline is None else baseline
    tasks = recall.plan(caller, config, labelled, earlier[-1] if earlier else None)
    if not tasks and not pairs:
        raise InputError(
            "canary: no source has a memory's text to make a query of; add the store to sources, "
            "or give canary.queries or canary.probes"
        )
    users = recall.Users(caller.store, config)
    with archiving(config, search, caller, is_judged=baseline is None):
        asked_as = [users.of(caller.store.items.get(pair.target)) for pair in pairs]
        probes.send(caller, pairs, asked_as, settings.top_k, progress)
        notes = recall.measure(caller, config, tasks, progress)

    notes += [
        f"Without the text of {pair.target}, its paraphrase was compared with its control only."
        for pair in pairs
        if not pair.is_checked
    ]
    if baseline is None:
        earlier = list(runs.since_accepted(earlier, (each.date for each in config.changes)))
    calls = [call for call in caller.calls if call.query in OF_PROBES]
    return Result(
        run,
        calls,
        probes.verdict(calls, settings.min_hit_share) if calls else None,
        drops.compare(earlier, run, settings.min_drop),
        Counter(_leaks(caller.calls, config, run.ran_at.date()) if settings.takes("user") else ()),
        [*notes, *_why_unanswered(caller)],
    )


def _leaks(calls: list[Call], config: Config, day: date) -> Iterator[tuple[str, str]]:
    """check_owner_isolation.sql finds the same in the archive."""
    override = config.checks.get("owner_isolation")
    exceptions = [x for x in (override.exceptions if override else ()) if x.owner or x.until]
    for user, owner in ((call.user_id, each) for call in calls for each in call.owner_ids):
        if not user or not owner or config.owners.may_see(user, owner):
            continue
        if not any(
            x.subject in (user, "*") and x.owner in (owner, "*", None) and (x.until or day) >= day
            for x in exceptions
        ):
            yield user, owner


def _why_unanswered(caller: Caller) -> Iterator[str]:
    answers, items = caller.run.answers, caller.store.items
    if errors := sum(each.error is not None for each in answers):
        yield f"{errors:,} of the queries ended in an error. The last: {caller.last_error}"
    returned = [item_id for call in caller.calls for item_id in call.item_ids]
    if answers and items and returned and items.keys().isdisjoint(returned):
        yield (
            f"No id that the search returned is in the store. It gave {returned[0]}, and the "
            f"store has ids such as {next(iter(items))}."
        )
