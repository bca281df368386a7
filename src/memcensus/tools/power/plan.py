"""Each design beside the others, from the traffic and from what the user assumes."""

import math
from collections import Counter
from dataclasses import dataclass
from typing import Any

from memcensus.config import Config
from memcensus.core.formatting import things
from memcensus.core.sql import Connection
from memcensus.errors import InputError
from memcensus.tools.power import dose, holdouts, traffic
from memcensus.tools.power.traffic import Baseline, Traffic
from memcensus.tools.power.two_arms import Trial

_USUAL_RATE = 0.1
_FEW_OUTCOMES = 100


@dataclass(frozen=True)
class Asked:
    """The command's flags."""

    weeks: list[int]
    doses: list[float]
    rate: float | None = None
    effect: float | None = None
    baseline: float | None = None
    sd: float | None = None
    tasks_per_week: float | None = None


def _baseline(asked: Asked, seen: Baseline | None, notes: list[str]) -> Baseline:
    flags = "--baseline for a yes-or-no outcome, or --sd for a number"
    if asked.sd is not None:
        return Baseline(None, asked.sd**2, False)
    if asked.baseline is not None:
        return Baseline(asked.baseline, asked.baseline * (1 - asked.baseline), True)
    if seen is None:
        notes.append(f"With no outcome to go by, this assumes a yes half the time. Give {flags}.")
        return Baseline(0.5, 0.25, True)
    if seen.variance <= 1e-20 * (seen.mean or 0) ** 2:
        raise InputError(f"every outcome so far is the same, which shows no spread; give {flags}")
    if seen.tasks < _FEW_OUTCOMES:
        notes.append(f"The baseline rests on only {things(seen.tasks, 'task')}.")
    return seen


def _trial(asked: Asked, baseline: Baseline, config: Config) -> tuple[Trial, float]:
    """The effect is the one that the report's own forecasts are for, unless another is asked."""
    usual = 0.05 if baseline.is_yes_or_no else float(f"{math.sqrt(baseline.variance) / 10:.1e}")
    effect = asked.effect or config.experiment.smallest_effect or usual
    is_rise = effect > 0 and config.outcomes.better == "higher"
    # Near 0% or 100% there is room in one direction only.
    for direction in (is_rise, not is_rise):
        trial = Trial(baseline, config.experiment.treatment_share, direction)
        if not baseline.is_yes_or_no or abs(effect) <= trial.largest_effect + 1e-12:
            return trial, abs(effect)
    raise InputError(
        f"a share of {baseline.mean:.3g} cannot change by {abs(effect):g}; write 5 points as 0.05"
    )


def _tasks_per_week(asked: Asked, seen: Traffic, notes: list[str]) -> float | None:
    if asked.tasks_per_week:
        return asked.tasks_per_week
    if seen.tasks and seen.days >= 1:
        if seen.days < 6.95:
            notes.append(f"A week's traffic is scaled up from {seen.days:.1f} days.")
        return seen.tasks * 7 / seen.days
    if seen.week:
        cause = "covers less than a day of" if seen.tasks else "has no task that began in"
        notes.append(f"The log {cause} this week. --week picks another.")
    notes.append("To see how many weeks each design takes, give --tasks-per-week.")
    return None


def _subjects(seen: Traffic, weekly: float) -> list[tuple[str, str | None, float]]:
    """Each comparison's scope and name, and its draws a week."""
    found: list[tuple[str, str | None, float]] = [("all_memory", None, weekly)]
    if seen.items:
        scale = weekly / seen.tasks
        found.append(("average_item", None, scale * sum(seen.items.values())))
        for scope, counts in (("kind", seen.kinds), ("item", seen.items)):
            found += [(scope, name, scale * count) for name, count in counts.items()]
    return found


def _holdouts(plan: dict[str, Any], seen: Traffic, trial: Trial, config: Config) -> list[Any]:
    subjects = _subjects(seen, plan["tasks_per_week"])
    found = holdouts.forecast(
        Counter((scope, draws) for scope, _, draws in subjects),
        config.project,
        variance=trial.baseline.variance,
        largest=max(trial._replace(is_rise=x).largest_effect for x in (True, False)),
        **{name: plan[name] for name in ("rate", "outcome_share", "effect", "weeks")},
    )
    return [
        {
            "scope": scope,
            "subject": name,
            "draws_a_week": draws,
            "weeks_needed": found[scope, draws].weeks_needed,
            "detectable": [found[scope, draws].detectable.get(x) for x in plan["weeks"]],
        }
        for scope, name, draws in subjects
    ]


def _two_arms(plan: dict[str, Any], trial: Trial) -> dict[str, Any]:
    treatment, control = trial.arms(plan["effect"])
    weekly = (plan["tasks_per_week"] or 0) * plan["outcome_share"]
    return {
        "is_rise": trial.is_rise,
        "treatment_units": treatment,
        "control_units": control,
        "weeks_needed": math.ceil((treatment + control) / weekly) if weekly else None,
        "detectable": [trial.detectable(weekly * x) for x in plan["weeks"]],
    }


def make(config: Config, db: Connection | None, asked: Asked) -> dict[str, Any]:
    """With no warehouse, it goes by the flags alone."""
    seen = traffic.read(db) if db else Traffic()
    notes = list(seen.notes)
    baseline = _baseline(asked, seen.baseline, notes)
    trial, effect = _trial(asked, baseline, config)
    plan: dict[str, Any] = {
        "system": seen.system,
        "week": seen.week,
        "tasks_per_week": _tasks_per_week(asked, seen, notes),
        "outcome_share": seen.outcome_share,
        "baseline": baseline._asdict(),
        "effect": effect,
        "rate": asked.rate or seen.rate or _USUAL_RATE,
        "weeks": sorted(set(asked.weeks)),
    }
    plan["trial"] = _two_arms(plan, trial)
    plan["holdouts"] = _holdouts(plan, seen, trial, config) if plan["tasks_per_week"] else []
    plan["replay"] = None
    if db and dose.evidence(db).is_measurable:
        plan["replay"] = dose.forecast(db, config.replay, asked.doses, seen.days, trial)
    elif asked.doses:
        reason = dose.evidence(db).reason if db else "There is no audit to replay."
        raise InputError(f"--dose needs replay. {reason}")
    return plan | {"notes": notes}
