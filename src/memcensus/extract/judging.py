"""Choosing the pairs of memories that the judge reads, and remembering its verdicts."""

import hashlib
from collections import Counter, defaultdict
from collections.abc import Iterator
from contextlib import closing
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from memcensus.archive import snapshots
from memcensus.archive.intake import Intake
from memcensus.archive.load import LoadBuilder
from memcensus.archive.tables import TABLES
from memcensus.config import Config
from memcensus.content import words
from memcensus.content.judge import CONFLICT, Judge
from memcensus.core.progress import Progress, bar
from memcensus.sources import live

Item = dict[str, Any]
Pair = tuple[str, str]
_LATEST_REQUESTS, _MOST_RESULTS = 5000, 20
_NEAREST, _NEWEST = 2, 3000
# A longer text holds many facts, and the model reads only its start.
_LONGEST = 1000
_BATCH = 16
_FEW_CONFLICTS, _ALIKE = 2, 0.3


def _served_together(builder: LoadBuilder) -> list[Pair]:
    drafts, table = builder.drafts, TABLES["serves"]
    return drafts.db.execute(f"""
        with requests as (
            select list(distinct item_id)[:{_MOST_RESULTS}] as ids
            from {drafts.rows(table, drafts.files(table))}
            where item_id is not null
            group by source, surface, request_id, user_id, date_trunc('hour', served_at)
            order by max(served_at) desc limit {_LATEST_REQUESTS}
        )
        select distinct one, other
        from requests, unnest(ids) as ones(one), unnest(ids) as others(other)
        where one < other
    """).fetchall()


def _near_by_vector(builder: LoadBuilder) -> Iterator[Pair]:
    rows = builder.staged(TABLES["vectors"])
    nearest = f"select item_id, unnest(neighbour_ids[:{_NEAREST}]) from {rows}"
    yield from builder.drafts.db.execute(nearest).fetchall()


class Candidate(NamedTuple):
    is_served: bool
    likeness: float


def candidates(
    items: dict[str, Item], served: list[Pair], near: list[Pair]
) -> dict[Pair, Candidate]:
    """Pairs of one owner. Those that were served together come first, and within each sort the
    ones that share the rarest words."""
    places, terms = (
        {x: at for at, x in enumerate(items)},
        words.weighted([x["text"] for x in items.values()]),
    )
    by_owner = defaultdict(list)
    for item in items.values():
        by_owner[item["owner_id"]].append(item["item_id"])
    for own in (each[-_NEWEST:] for each in by_owner.values()):
        rows = terms[[places[each] for each in own]]
        likeness = (rows @ rows.T).toarray()
        np.fill_diagonal(likeness, 0)
        best = np.argsort(-likeness, axis=1, kind="stable")[:, :_NEAREST]
        near = near + [(own[x], own[y]) for x, ys in enumerate(best) for y in ys if likeness[x, y]]
    found = {
        (min(pair), max(pair)): is_served
        for is_served, pairs in ((False, near), (True, served))
        for pair in pairs
        if (one := items.get(pair[0])) and (other := items.get(pair[1]))
        if one["owner_id"] == other["owner_id"] and one["text"] != other["text"]
    }
    ones, others = ([places[pair[side]] for pair in found] for side in (0, 1))
    shared = dict(zip(found, terms[ones].multiply(terms[others]).sum(axis=1), strict=True))
    return {
        x: Candidate(found[x], shared[x])
        for x in sorted(found, key=lambda x: (not found[x], -shared[x], x))
    }


def credible(pairs: dict[Pair, Candidate], conflicts: list[Pair]) -> set[Pair]:
    """Such a model takes many texts on different subjects for contradictions. So one counts if
    neither text contradicts much else, or if the two are each other's best match in words."""
    times, best = (
        Counter(each for pair in conflicts for each in pair),
        defaultdict[str, float](float),
    )
    for pair, (_, likeness) in pairs.items():
        best |= {each: max(best[each], likeness) for each in pair}
    return {
        pair
        for pair in conflicts
        if max(times[each] for each in pair) <= _FEW_CONFLICTS
        or pairs[pair].likeness >= max(_ALIKE, *(0.95 * best[each] for each in pair))
    }


def _hash(model: str, *texts: str) -> str:
    return hashlib.sha256(ascii((model, sorted(texts))).encode()).hexdigest()[:16]


def judged(config: Config, builder: LoadBuilder, progress: Progress) -> list[Intake]:
    """The rows of `pairs`, if the config names a model. Those past the budget have no verdict."""
    if not (model := config.judge.model) or not (intake := builder.derived()):
        return []
    stored = live.read(config, progress)["items"].sort_by("created_at").to_pylist()
    deleted = {each["item_id"] for each in stored if each["deleted_at"]}
    items: dict[str, Item] = {}
    # Of a ledger and its store, only the store knows the owner.
    for each in sorted(stored, key=lambda x: x["owner_id"] is not None):
        if each["item_id"] not in deleted and 0 < len((each["text"] or "").strip()) <= _LONGEST:
            items[each["item_id"]] = each
    pairs = candidates(items, _served_together(builder), [*_near_by_vector(builder)])
    texts = {pair: (items[pair[0]]["text"], items[pair[1]]["text"]) for pair in pairs}
    hashes = {pair: _hash(model, *texts[pair]) for pair in pairs}
    last = snapshots.latest(builder.drafts.archive, builder.drafts.before, "pairs")
    held = [each for each in last.to_pylist() if each["verdict"]] if last else []
    verdicts = {each["pair_hash"]: each["verdict"] for each in held}
    due = {hashes[pair]: texts[pair] for pair in pairs if hashes[pair] not in verdicts}
    # By length, so that a batch needs little padding.
    chosen = sorted([*due][: config.judge.max_pairs], key=lambda x: len("".join(due[x])))
    judge = Judge(model) if chosen else None
    for at in range(0, len(chosen), _BATCH):
        assert judge
        batch = chosen[at : at + _BATCH]
        verdicts |= zip(batch, judge.verdicts([due[each] for each in batch]), strict=True)
        progress(f"{bar(at + len(batch), len(chosen))} pairs judged")
    # A verdict stands while both texts do, though the two are no longer served together.
    for each in held:
        one, other = pair = each["item_id"], each["other_item_id"]
        now = (items[x]["text"] for x in pair) if one in items and other in items else ()
        if pair not in pairs and _hash(model, *now) == each["pair_hash"]:
            pairs[pair], hashes[pair] = Candidate(each["is_served"], 0), each["pair_hash"]
    standing = credible(pairs, [x for x in pairs if verdicts.get(hashes[x]) == CONFLICT])
    with closing(intake):
        intake.expect("pairs", len(pairs))
        for (one, other), (is_served, _) in pairs.items():
            digest = hashes[one, other]
            facts = {
                "is_served": is_served,
                "is_credible": (one, other) in standing,
                "model": Path(model).name,
                "verdict": verdicts.get(digest),
            }
            intake.add("pairs", item_id=one, other_item_id=other, pair_hash=digest, **facts)
    return [intake]
