"""The effect of a score bonus on the states: by dose, at its ceiling, and under each variant."""

from collections import Counter, defaultdict
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from memcensus.config.replay import Replay
from memcensus.replay import doses, draws
from memcensus.replay.corpus import DAY, SECOND
from memcensus.replay.slate import Bonus, Outcome, Slate

GRAINS = {"second": SECOND, "minute": 60 * SECOND, "hour": 3600 * SECOND, "day": DAY}
SATURATING_DOSE = 100_000
Rows = list[dict[str, Any]]


@dataclass
class Arm:
    """One variant's briefs with the bonus, each compared with the same variant without it."""

    entering: dict[str, list[int]] = field(default_factory=dict)
    controls_changed: int = 0
    draw_masks: list[int] = field(default_factory=list)

    @property
    def churn(self) -> int:
        return sum(map(len, self.entering.values()))


class Trials:
    """Accumulates results one state at a time, so that no state stays in memory."""

    def __init__(self, settings: Replay, severities: Bonus, others: draws.Draws, spread: float):
        self._unit, self.severities, self.draws = settings.bonus_unit, severities, others
        self._doses = sorted({0, *settings.doses})
        # Enough for the smallest step in severity to outweigh the widest gap in scores.
        self.top_dose = max(SATURATING_DOSE, 8 * spread / self._unit)
        self.arms: dict[str | float, Arm] = defaultdict(Arm)
        self.steps: dict[str, list[doses.Step]] = {}
        self.tie_cuts = self.same_stratum = 0

    def add_state(self, request_id: str, slate: Slate, control: Outcome) -> None:
        for dose in self._doses:
            self._treat(dose, request_id, slate, control, dose)
        treated = self._treat("ceiling", request_id, slate, control, self.top_dose)
        self._add_draws("ceiling", slate, control)
        self.steps[request_id] = doses.steps(slate, control, self.severities, self._unit)
        self.tie_cuts += doses.cuts_a_tie(slate, control, self.severities)
        if entering := self.arms["ceiling"].entering.get(request_id):
            keys = {
                i: k for pool in slate.pools for i, k in zip(pool.items, pool.keys, strict=True)
            }
            left = {
                keys[item] for item in set(control.served) - set(treated.served) if item in keys
            }
            self.same_stratum += sum(keys.get(item) in left for item in entering)

    def add_variant(self, name: str, request_id: str, slate: Slate, logged: Outcome) -> None:
        control = slate.serve()
        self.arms[name].controls_changed += set(control.served) != set(logged.served)
        self._treat(name, request_id, slate, control, self.top_dose)
        if name in GRAINS:
            self._add_draws(name, slate, control)

    def _treat(
        self, name: str | float, request_id: str, slate: Slate, control: Outcome, dose: float
    ) -> Outcome:
        arm, treated = self.arms[name], slate.serve(self.severities, dose * self._unit)
        if set(treated.served) != set(control.served):
            arm.entering[request_id] = sorted(set(treated.served) - set(control.served))
        return treated

    def _add_draws(self, name: str, slate: Slate, control: Outcome) -> None:
        if self.draws.seeds:
            mask = draws.moved(slate, control, self.draws, self.top_dose * self._unit)
            self.arms[name].draw_masks.append(mask)

    def counts(self, name: str | float) -> dict[str, Any]:
        arm, ceiling = self.arms[name], self.arms["ceiling"]
        return {
            "moved": len(arm.entering),
            "moved_share": len(arm.entering) / len(self.steps),
            "churn": arm.churn,
            "in_common": len(arm.entering.keys() & ceiling.entering.keys()),
            "controls_changed": arm.controls_changed,
        }

    def spread(self, name: str) -> dict[str, float]:
        """How the other draws' ceilings are distributed, in states."""
        if not self.draws.seeds:
            return {}
        points = np.percentile(self.draws.tally(self.arms[name].draw_masks), [0, 5, 50, 95, 100])
        names = ["draws_min", "draws_p5", "draws_median", "draws_p95", "draws_max"]
        return dict(zip(names, points.round(6).tolist(), strict=True))

    def summary(self) -> dict[str, Any]:
        ceiling = self.arms["ceiling"]
        moved = self.draws.tally(ceiling.draw_masks)
        last_steps = [steps[-1].dose for steps in self.steps.values() if steps]
        return self.spread("ceiling") | {
            "designated": len(self.severities),
            "ceiling_states": len(ceiling.entering),
            "ceiling": len(ceiling.entering) / len(self.steps),
            "saturation_dose": max(last_steps, default=None),
            "tie_cut_states": self.tie_cuts,
            "tie_cut_share": self.tie_cuts / len(self.steps),
            "same_stratum_share": self.same_stratum / ceiling.churn if ceiling.churn else None,
            "draws": len(moved),
            "draws_below_share": float(np.mean(moved < len(ceiling.entering)))
            if len(moved)
            else None,
        }

    def tables(self, name_of: Callable[[int], str]) -> dict[str, Rows]:
        moved = self.draws.tally(self.arms["ceiling"].draw_masks).tolist()
        return {
            "dose_response": [{"dose": dose, **self.counts(dose)} for dose in self._doses],
            "dose_curve": self._curve(),
            "dose_thresholds": [
                {"request_id": request_id, "first_dose": steps[0].dose, "last_dose": steps[-1].dose}
                for request_id, steps in self.steps.items()
                if steps
            ],
            "replay_moves": [
                {
                    "experiment": name if isinstance(name, str) else f"dose {name:g}",
                    "request_id": request_id,
                    "entering_ids": [name_of(item) for item in entering],
                }
                for name, arm in self.arms.items()
                for request_id, entering in arm.entering.items()
            ],
            "ceiling_by_resolution": [
                {"step": step, "resolution": name, **self.counts(name), **self.spread(name)}
                for step, name in enumerate(GRAINS, 1)
                if name in self.arms
            ],
            "ceiling_by_draw": [
                {"draw": number, "seed": seed, "moved": count}
                for number, (seed, count) in enumerate(zip(self.draws.seeds, moved, strict=True), 1)
            ],
            "ceiling_distribution": [
                {
                    "moved": count,
                    "draws": times,
                    "is_own": count == len(self.arms["ceiling"].entering),
                }
                for count, times in sorted(Counter(moved).items())
            ],
        }

    def _curve(self) -> Rows:
        changes: Counter[float] = Counter()
        for steps in self.steps.values():
            was_moved = False
            for step in steps:
                changes[step.dose] += step.is_moved - was_moved
                was_moved = step.is_moved
        rows, moved = [], 0
        for dose in sorted(dose for dose, change in changes.items() if change):
            moved += changes[dose]
            rows.append(
                {"above_dose": dose, "moved": moved, "moved_share": moved / len(self.steps)}
            )
        return rows
