"""The tests of a run against earlier ones."""

from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass, field
from datetime import datetime
from typing import Literal

from memcensus.core import formatting
from memcensus.recall import shared
from memcensus.recall.chance import at_least
from memcensus.recall.runs import ORIGINS, Answer, Origin, Run

# Eight lost and none gained is the least that a sign test takes for real at this level.
_LEVEL = 0.004
# A store too small for any test still fails when it loses half, and at least this many.
_FEWEST = 3
# A fallback to keywords loses all the respelt queries, and helps the others.
_BY_MEANING = 0.2
_GONE_SHARE, _FEWEST_GONE = 0.2, 5

Test = Literal["nothing", "step", "slow", "new", "gone"]


@dataclass(frozen=True)
class Comparison:
    origin: Origin
    test: Test
    since: datetime | None
    queries: int
    share_before: float | None
    share_now: float
    is_drop: bool
    lost: Sequence[Answer]
    gained: int = 0
    # What the lost items have in common, as a column's name and words that may name a user.
    shares: dict[str, str] = field(default_factory=dict)

    @property
    def says(self) -> str:
        """It names no item and no user, so that an alert may quote it."""
        noun = ("generated query", "generated queries")
        noun = ("labelled question", "labelled questions") if self.origin == "labelled" else noun
        queries, lost = formatting.things(self.queries, *noun), formatting.count(len(self.lost))
        before, now = f"{self.share_before or 0:.0%}", f"{self.share_now:.0%}"
        since = formatting.day(self.since) if self.since else ""
        if self.test == "nothing":
            return f"None of {queries} found its memory."
        if self.origin == "respelt":
            return (
                f"Search seems to have fallen back to keywords. With their words misspelt, {now} "
                f"of {queries} find their memory, against {before} on {since}."
            )
        if self.test == "gone":
            return (
                f"{lost} of the {self.queries:,} memories that were asked for on {since} are gone."
            )
        if self.test == "new":
            return (
                f"Memories that were not asked for on {since} are found far less often than the "
                f"rest: {now} of {queries}, against {before}."
            )
        moved = f"{'fell slowly' if self.test == 'slow' else 'fell'} from {before} to"
        moved = moved if self.is_drop else f"was {before}, and is"
        return (
            f"On the same {queries} as on {since}, recall {moved} {now}: "
            f"{lost} lost, {self.gained:,} gained."
        )


def found_share(answers: Collection[Answer]) -> float:
    return sum(each.is_found for each in answers) / len(answers)


def _paired(
    before: Run, run: Run, origin: Origin, test: Test, min_drop: float, level: float = _LEVEL
) -> Comparison | None:
    then = before.by_origin[origin]
    pairs = [each for each in run.by_origin[origin].values() if each.query_id in then]
    if not pairs:
        return None
    had = [each for each in pairs if then[each.query_id].is_found]
    lost = [each for each in had if not each.is_found]
    net = len(had) - sum(each.is_found for each in pairs)
    is_real = at_least(len(lost), 2 * len(lost) - net, 0.5) <= level
    is_halved = origin != "respelt" and net >= max(_FEWEST, len(had) / 2)
    is_drop = net >= min_drop * len(pairs) and (is_real or is_halved)
    shares = len(had) / len(pairs), found_share(pairs)
    common = shared.by(lost, had) if is_drop else {}
    return Comparison(
        origin, test, before.ran_at, len(pairs), *shares, is_drop, lost, len(lost) - net, common
    )


def _new(before: Run, run: Run) -> Comparison | None:
    """A memory that is written after indexing broke was never found, so no pair shows its loss."""
    then, now = before.by_origin["generated"], run.by_origin["generated"].values()
    old, new = [x for x in now if x.query_id in then], [x for x in now if x.query_id not in then]
    if not old or not new:
        return None
    lost, usual = [each for each in new if not each.is_found], found_share(old)
    # Twice the misses would not do: new memories may be harder to tell apart, or be repeats.
    is_drop = at_least(len(lost), len(new), 1 - usual / 2) <= _LEVEL
    common = shared.by(lost, [*new, *(x for x in old if x.is_found)]) if is_drop else {}
    counts = len(new), usual, found_share(new)
    return Comparison("generated", "new", before.ran_at, *counts, is_drop, lost, 0, common)


def _gone(earlier: Sequence[Run], run: Run) -> Comparison | None:
    """A deleted memory has no text to ask with, so a wipe would otherwise leave no pair either."""
    asked = [len(each.by_origin["generated"]) for each in earlier[-2:]]
    if not asked[-1]:
        return None
    share = len(run.gone) / asked[-1]
    usual = len(earlier[-1].gone) / asked[0] if len(asked) > 1 and asked[0] else 0
    is_drop = len(run.gone) >= _FEWEST_GONE and share >= min(max(_GONE_SHARE, 2 * usual), 1)
    common = shared.by(run.gone, [*run.gone, *run.by_origin["generated"].values()])
    counts = asked[-1], 1, 1 - share
    return Comparison(
        "generated", "gone", earlier[-1].ran_at, *counts, is_drop, run.gone, 0, common
    )


def _last_held(earlier: Sequence[Run], origin: Origin, min_drop: float) -> Run | None:
    """A run that fell is no baseline, or a fault would pass by lasting."""
    held = None
    for run in (each for each in earlier if each.by_origin[origin]):
        step = held and _paired(held, run, origin, "step", min_drop)
        held = held if step and step.is_drop else run
    return held


def _tests(earlier: Sequence[Run], run: Run, min_drop: float) -> Iterator[Comparison | None]:
    for origin in ORIGINS:
        held = _last_held(earlier, origin, min_drop)
        yield (step := _paired(held, run, origin, "step", min_drop) if held else None)
        if step and step.is_drop:
            continue
        answers = list(run.by_origin[origin].values())
        if len(answers) >= _FEWEST and not found_share(answers):
            yield Comparison(origin, "nothing", None, len(answers), None, 0, True, answers)
            continue
        # Growth alone costs a little recall, and there are many runs to compare with.
        level = _LEVEL / max(len(earlier), 1)
        slow = (_paired(each, run, origin, "slow", 2 * min_drop, level) for each in earlier)
        yield max((x for x in slow if x and x.is_drop), key=lambda x: len(x.lost), default=None)
        if held and origin == "generated":
            yield _new(held, run)
    yield _gone(earlier, run) if earlier else None


def compare(earlier: Sequence[Run], run: Run, min_drop: float) -> list[Comparison]:
    """Each drop, and for each origin the comparison with the last run that held."""
    found = [x for x in _tests(earlier, run, min_drop) if x and (x.is_drop or x.test == "step")]
    if not any(x.is_drop for x in found) and (held := _last_held(earlier, "respelt", _BY_MEANING)):
        found += [
            x for x in [_paired(held, run, "respelt", "step", _BY_MEANING)] if x and x.is_drop
        ]
    return found
