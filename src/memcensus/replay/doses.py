"""The exact doses at which a state's served set changes."""

from typing import NamedTuple

from memcensus.replay.slate import Bonus, Outcome, Slate


class Step(NamedTuple):
    """Above this dose, until the next step, that many ids differ from the control."""

    dose: float
    entering: int
    is_moved: bool


def _just_above(dose: float) -> float:
    return dose * (1 + 1e-9) + 1e-9


def _next_crossing(slate: Slate, outcome: Outcome, severities: Bonus, after: float) -> float | None:
    """The next bonus per severity at which an item overtakes an entry that was read.

    Crossings further down a stratum change nothing, so they are never visited.
    """
    crossings = []
    for pool, read in zip(slate.pools, outcome.read, strict=True):
        for stratum in pool.strata():
            if stratum.start >= len(read):
                break
            rising = [(pool.scores[at], severities.get(pool.items[at], 0)) for at in stratum]
            rising = [(score, severity) for score, severity in rising if severity]
            for at in read[stratum.start : stratum.stop] if rising else ():
                own = severities.get(pool.items[at], 0)
                crossings += [
                    (pool.scores[at] - score) / (severity - own)
                    for score, severity in rising
                    if severity > own
                ]
    return min((each for each in crossings if each >= after), default=None)


def steps(slate: Slate, control: Outcome, severities: Bonus, unit: float) -> list[Step]:
    """Every change of the served set as the dose grows from zero, from score crossings."""
    found = []
    base = served = set(control.served)
    outcome, after = control, 0.0
    while (crossing := _next_crossing(slate, outcome, severities, after)) is not None:
        after = _just_above(crossing)
        outcome = slate.serve(severities, after)
        if (now := set(outcome.served)) != served:
            found.append(Step(crossing / unit, len(now - base), now != base))
            served = now
    return found


def cuts_a_tie(slate: Slate, control: Outcome, severities: Bonus) -> bool:
    """Whether the picks ended inside a stratum, and left out one of its designated items."""
    return any(
        pool.items[at] in severities
        for pool, read in zip(slate.pools, control.read, strict=True)
        if read
        for at in range(len(read), pool.stratum_of(len(read) - 1).stop)
    )
