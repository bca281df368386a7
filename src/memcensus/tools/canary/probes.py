"""Asking for records by paraphrase, which only semantic ranking can answer."""

from collections.abc import Sequence

from memcensus.core.progress import Progress
from memcensus.tools.canary.calls import Call, Caller, Query
from memcensus.tools.canary.queries import Pair

WORKS, LEXICAL_ONLY, INCONCLUSIVE, DOWN = "semantic works", "lexical only", "inconclusive", "down"
# Some engines fill their results whatever is asked. These show which records they fill them with.
DECOYS = ("walrus trombone glacier", "velvet asteroid marmalade")


def send(
    caller: Caller, pairs: Sequence[Pair], users: Sequence[str | None], top_k: int, show: Progress
) -> None:
    def one(query: Query, text: str, user: str | None, target: str | None = None) -> Call:
        show(f"probe {len(caller.calls) + 1}")
        call, _ = caller.ask(query, text, user)
        call.target, call.rank = target, _rank(call, target)
        return call

    decoys = {user: [one("decoy", text, user) for text in DECOYS] for user in dict.fromkeys(users)}
    for pair, user in zip(pairs, users, strict=True):
        # The paraphrase goes first, or a boost for recent use could find the record for it.
        paraphrase = one("paraphrase", pair.paraphrase, user, pair.target)
        _judge(paraphrase, one("control", pair.control, user, pair.target), decoys[user], top_k)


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


def verdict(calls: list[Call], min_hit_share: float) -> str:
    """canary_summary.sql gives the report the same verdict from the archive."""
    judged = [x.is_found for x in calls if x.query == "paraphrase" and x.is_found is not None]
    if judged:
        return WORKS if sum(judged) / len(judged) >= min_hit_share else LEXICAL_ONLY
    return INCONCLUSIVE if any(call.is_found for call in calls) else DOWN
