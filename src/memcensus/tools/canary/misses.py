"""Why the live search does or does not return a memory for a query."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import cache, cached_property
from typing import Any

from memcensus.config import Config
from memcensus.core import formatting
from memcensus.errors import InputError
from memcensus.tools.canary.answers import Reply
from memcensus.tools.canary.calls import Caller
from memcensus.tools.canary.store import Item

_SHOWN = 5
_LONGEST_QUERY = 2000


@dataclass
class Verdict:
    reason: str
    says: list[str]
    rank: int | None = None
    score: float | None = None
    results: list[dict[str, Any]] = field(default_factory=list)


def ordinal(number: int) -> str:
    endings = {1: "st", 2: "nd", 3: "rd"}
    return f"{number}{'th' if number % 100 in (11, 12, 13) else endings.get(number % 10, 'th')}"


class Inquiry:
    """Each search is made only if the answers before it leave the cause open."""

    def __init__(self, caller: Caller, config: Config, query: str, user: str | None) -> None:
        self._caller, self._store, self._config = caller, caller.store, config
        self._query, self._user = query, user
        self._ask = cache(self._send)
        self._depth = config.canary.depth if config.canary.takes("k") else None

    def _send(self, text: str, k: int | None = None, *, is_unfiltered: bool = False) -> Reply:
        call, reply = self._caller.ask(
            "unjudged", text[:_LONGEST_QUERY], self._user, k, is_unfiltered=is_unfiltered
        )
        if call.error:
            raise InputError(f"the search failed: {formatting.prose(self._caller.last_error)}")
        return reply

    @cached_property
    def _usual(self) -> Reply:
        return self._ask(self._query)

    @cached_property
    def _deep(self) -> Reply:
        return self._ask(self._query, self._depth) if self._depth else self._usual

    @cached_property
    def _controls(self) -> list[tuple[Item, Reply]]:
        """A few of the user's memories, each asked for by its whole text."""
        own = (each for each in self._store.live if each.text and self._may_see(each))
        chosen = sorted(own, key=lambda item: item.key)[:_SHOWN]
        return [(item, self._ask(_as_query(item))) for item in chosen]

    def _may_see(self, item: Item) -> bool:
        user, owner = self._user, item.owner_id
        return not user or not owner or self._config.owners.may_see(user, owner)

    def _rank(self, item: Item, reply: Reply) -> int | None:
        found = enumerate(map(self._store.items.get, reply.ids), 1)
        return next((rank for rank, each in found if each and each.key == item.key), None)

    def results(self, most: int) -> list[dict[str, Any]]:
        """What the search returned, and then what a deeper one adds."""
        scores = {
            **dict(zip(*self._deep[:2], strict=True)),
            **dict(zip(*self._usual[:2], strict=True)),
        }
        listed = [*dict.fromkeys([*self._usual.ids, *self._deep.ids])][:most]
        return [
            {
                "item_id": item_id,
                "is_returned": item_id in self._usual.ids,
                "score": scores[item_id],
                "owner_id": item and item.owner_id,
                "is_anothers": bool(item and not self._may_see(item)),
                "text": item and item.shown,
            }
            for item_id, item in zip(listed, map(self._store.items.get, listed), strict=True)
        ]

    def overview(self) -> Verdict:
        returned = len(self._usual.ids)
        says = f"The search returns {formatting.things(returned, 'result')}."
        hint = "Name a memory, by its id or a few of its words, to learn why it is missing."
        return Verdict("no_item", [says, hint], results=self.results(returned + _SHOWN))

    def of(self, item: Item) -> Verdict:
        rank = self._rank(item, self._usual)
        verdict = self._of_others(item, rank) or self._returned(rank) or self._missed(item)
        if verdict.reason in ("ranked_low", "under_threshold", "returned"):
            verdict.results = self.results(min(_SHOWN, (verdict.rank or _SHOWN + 1) - 1))
        return verdict

    def _of_others(self, item: Item, rank: int | None) -> Verdict | None:
        """The causes that the store alone shows."""
        anyway = [f"The search returns it all the same, at rank {rank}."] if rank else []
        if item.deleted_at and item.key not in self._store.copies:
            day = f" on {formatting.day(item.deleted_at)}" * (item.deleted_at.year > 1970)
            return Verdict("deleted", [f"It was deleted{day}.", *anyway])
        if not self._may_see(item):
            says = f"It is another owner's: it belongs to {item.owner_id}, not to {self._user}."
            return Verdict("another_owner", [says, *anyway, *["That is a leak."] * bool(rank)])
        return None

    def _returned(self, rank: int | None) -> Verdict | None:
        if not rank:
            return None
        says = f"The search returns it, {ordinal(rank)} of {len(self._usual.ids)}."
        return Verdict("returned", [says], rank, self._usual.scores[rank - 1])

    def _missed(self, item: Item) -> Verdict:
        if rank := self._rank(item, self._deep):
            verdict = self._cut(rank, self._deep.scores[rank - 1])
        elif self._rank(item, self._by_own_text(item)):
            verdict = self._out_of_sight()
        else:
            return self._never_returned(item)
        verdict.says += self._of_vectors(item) if verdict.reason != "filtered_out" else ()
        return verdict

    def _by_own_text(self, item: Item) -> Reply:
        return self._ask(_as_query(item), self._depth)

    @cached_property
    def _limit(self) -> int:
        """The application's k, as far as its answers show it."""
        return max(1, len(self._usual.ids), *(len(reply.ids) for _, reply in self._controls))

    def _cut(self, rank: int, score: float | None) -> Verdict:
        """A deeper search has it, at this rank."""
        returned, place = len(self._usual.ids), f"It ranks {ordinal(rank)}"
        if not set(self._usual.ids).isdisjoint(self._deep.ids[rank:]):
            says = f"{place}, and is filtered out: the search returns memories that rank lower."
            return Verdict("filtered_out", [says], rank, score)
        if rank > self._limit:
            says = f"{place}, and the search returns {formatting.things(returned, 'result')}."
            return Verdict("ranked_low", [says], rank, score)
        replies = [self._usual, *(reply for _, reply in self._controls)]
        passed = [each for reply in replies for each in reply.scores if each is not None]
        sign = -1 if self._deep.is_distance else 1
        if score is not None and any(sign * each < sign * score for each in passed):
            says = (
                f"{place}, and is filtered out, though worse scores pass. A filter that is applied "
                "after the top results are taken does that."
            )
            return Verdict("filtered_out", [says], rank, score)
        scored = f", but its score of {score:.3g} is" if score is not None else ", but is"
        return Verdict("under_threshold", [f"{place}{scored} under the threshold."], rank, score)

    def _out_of_sight(self) -> Verdict:
        """The search can return it, and did not for this query however deep it went."""
        listed = len(self._deep.ids)
        if listed < (self._depth or self._limit):
            says = (
                "It is under the threshold. Its own text finds it, but for this query the search "
                f"stops after {formatting.things(listed, 'result')}."
            )
            return Verdict("under_threshold", [says])
        hint = [] if self._depth else ["Give the search {k} to learn its rank."]
        return Verdict("ranked_low", [f"It ranks below the first {listed}.", *hint])

    def _never_returned(self, item: Item) -> Verdict:
        indexed, own_text = self._store.indexed, "Even its own text does not find it."
        if indexed is not None and item.item_id not in indexed:
            return Verdict("not_indexed", ["It is not indexed: the index has no vector for it."])
        wide = Reply([], [])
        if self._config.canary.stream:
            wide = self._ask(_as_query(item), self._depth, is_unfiltered=True)
        if self._rank(item, wide):
            says = "It is filtered out. The search finds it once its filters are taken away."
            return Verdict("filtered_out", [says])
        if model := list(self._of_model()):
            return Verdict("ranked_low", [own_text, *model])
        if wide.is_unfiltered:
            says = "It is not indexed. Even its own text does not find it, with no filter."
            return Verdict("not_indexed", [says, "Store it again, so that it gets a new vector."])
        if self._store.is_stale(item, self._caller.run.ran_at):
            return Verdict(
                "filtered_out", ["It is filtered out, as superseded or expired.", own_text]
            )
        says = "It is not indexed, or is filtered out."
        return Verdict("not_indexed_or_filtered_out", [says, own_text])

    def _of_vectors(self, item: Item) -> Iterator[str]:
        rank = self._rank(item, self._by_own_text(item))
        if model := list(self._of_model()):
            yield from model
        elif rank and rank > self._limit:
            yield (
                f"Even its own text ranks it {ordinal(rank)}, so its vector does not fit its text. "
                "Store it again."
            )

    def _of_model(self) -> Iterator[str]:
        missed = sum(self._rank(item, reply) != 1 for item, reply in self._controls)
        if missed > 1 and missed > len(self._controls) / 2:
            yield (
                f"{missed} of {len(self._controls)} memories do not come first even for their own "
                "text. The stored vectors do not fit the queries', as after a change of embedding "
                "model. Go back to the old model, or embed the store again."
            )


def _as_query(item: Item) -> str:
    """On one line, and with nothing first that a command would take for an option."""
    return " ".join((item.text or item.item_id).split()).lstrip("-@ ")
