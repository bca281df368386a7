"""A policy applied to the week's traffic."""

from memcensus.config.policy import Policy
from memcensus.replay.composer import Composer
from memcensus.replay.corpus import Items, Numbers
from memcensus.replay.slate import Slate
from memcensus.replay.traffic import Brief, Traffic


class Model:
    def __init__(self, traffic: Traffic, policy: Policy, tie_order: Items | None = None) -> None:
        self.traffic, self.policy, self._ties = traffic, policy, tie_order
        self._composers: dict[int, Composer] = {}
        self._heads: dict[str, list[int]] = {}

    def under(self, policy: Policy) -> "Model":
        """Another policy's model, which shares the main picks if it would make the same ones."""
        other = Model(self.traffic, policy)
        parts = [(p.salience, p.main, p.routing, p.coverage.slots) for p in (policy, self.policy)]
        if parts[0] == parts[1]:
            other._heads = self._heads
        return other

    def composer(self, brief: Brief) -> Composer:
        if brief.snapshot_id not in self._composers:
            corpus = self.traffic.corpus(brief.snapshot_id)
            made = Composer(corpus, self.policy, self.traffic.span, self._ties)
            self._composers[brief.snapshot_id] = made
        return self._composers[brief.snapshot_id]

    def slate(self, brief: Brief, last_served: Numbers, grain: float = 0) -> Slate:
        head = self._head(brief, last_served)
        return self.composer(brief).slate(brief.ask, last_served, head, grain)

    def served(self, brief: Brief, last_served: Numbers) -> list[int]:
        return self.composer(brief).served(brief.ask, last_served, self._head(brief, last_served))

    def _head(self, brief: Brief, last_served: Numbers) -> list[int]:
        head = self._heads.get(brief.request_id)
        # Only a rotation penalty makes the main picks depend on what was served before.
        if head is None or self.policy.main.rotation_penalty:
            head = self._heads[brief.request_id] = self.composer(brief).head(brief.ask, last_served)
        return head
