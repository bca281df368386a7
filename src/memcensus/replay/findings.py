"""What a replay found, in the shape of its tables."""

from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any

from memcensus.config.replay import Replay
from memcensus.core import formatting
from memcensus.readers.replay_files import Candidate
from memcensus.replay.bonus import Rows, Trials
from memcensus.replay.fidelity import Attempt, latest_stretch
from memcensus.warehouse.evidence import NOT_MEASURABLE, Basis
from memcensus.warehouse.replay_tables import EVIDENCE

_MOST_MISSES = 200


@dataclass
class Findings:
    summary: dict[str, Any] = field(default_factory=dict)
    tables: dict[str, Rows] = field(default_factory=dict)
    evidence: dict[str, Basis] = field(default_factory=dict)

    def not_measurable(self, reason: str, *names: str) -> "Findings":
        """Mark these as not measurable. With no names, mark all that have no basis yet."""
        for name in names or EVIDENCE:
            self.evidence.setdefault(name, Basis(NOT_MEASURABLE, reason))
        return self

    def exact(self, *names: str) -> None:
        for name in names:
            self.evidence.setdefault(name, Basis("exact"))

    def record_fidelity(
        self, attempts: list[Attempt], settings: Replay, threshold: float
    ) -> set[str]:
        """Record fidelity, and return the ids of the states that experiments may use."""
        self.exact("run")
        self._add_fidelity(attempts)
        organic = [each for each in attempts if not each.is_probe]
        if not organic:
            self.not_measurable("Every replayed request is a probe.")
            return set()
        most = len(organic) if settings.states == "all" else settings.states
        stretch = latest_stretch([each.is_match for each in organic], most, threshold)
        states = organic[stretch.start : stretch.stop] if stretch else organic[-most:]
        matched = {each.request_id for each in states if each.is_match}
        self.summary |= {
            "states": len(states),
            "matched": len(matched),
            "fidelity": len(matched) / len(states),
            "first_state_at": states[0].at,
            "last_state_at": states[-1].at,
        }
        found = f"{formatting.count(len(matched))} of {formatting.count(len(states))}"
        if stretch is None:
            rest = f"no stretch reaches {formatting.share(threshold)}"
            if self.evidence["run"].basis == "estimate":
                rest = "none in a sample of the earlier ones"
            self.not_measurable(
                f"Replay reproduces {found} of the last requests, and {rest}, so no "
                "counterfactual is given."
            )
            return set()
        notes = []
        if len(matched) < len(states):
            notes.append(f"Only the {found} states that replay reproduces count.")
        if stretch.stop < len(organic) or len(states) < min(most, len(organic)):
            notes.append("The states are the latest stretch of the week that reproduces.")
        self.evidence["states"] = Basis("estimate", " ".join(notes)) if notes else Basis("exact")
        return matched

    def add_bonus(
        self, trials: Trials, candidates: list[Candidate] | None, name_of: Callable[[int], str]
    ) -> None:
        if candidates is None:
            self.evidence["bonus"] = Basis(
                "estimate",
                "No candidates file is set, so the bonus goes to a seeded sample of the pool.",
            )
        self.exact("bonus", "times")
        self.summary |= trials.summary()
        self.tables |= trials.tables(name_of)

    def _add_fidelity(self, attempts: list[Attempt]) -> None:
        misses = [each for each in attempts if not each.is_match]
        orders = [each.is_in_order for each in attempts if each.is_in_order is not None]
        self.summary |= {
            "requests": len(attempts),
            "reproduced": len(attempts) - len(misses),
            "reproduced_share": 1 - len(misses) / len(attempts),
            "in_order": sum(orders) if orders else None,
        }
        missed = Counter(each.at.date() for each in misses)
        self.tables["fidelity_by_day"] = [
            {
                "day": day,
                "requests": count,
                "reproduced": count - missed[day],
                "reproduced_share": 1 - missed[day] / count,
            }
            for day, count in Counter(each.at.date() for each in attempts).items()
        ]
        self.tables["replay_misses"] = [
            {
                "request_id": each.request_id,
                "requested_at": each.at,
                "agent": each.agent,
                "only_logged": ", ".join(each.only_logged),
                "only_replayed": ", ".join(each.only_replayed),
            }
            for each in misses[-_MOST_MISSES:]
        ]
