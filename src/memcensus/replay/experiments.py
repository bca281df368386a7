"""Replay with the built-in composer: measure fidelity, then run the experiments if it suffices."""

from collections.abc import Callable, Iterator
from dataclasses import replace
from typing import Any

import numpy as np

from memcensus.config.policy import Policy
from memcensus.config.replay import Replay
from memcensus.core import formatting
from memcensus.core.progress import Progress
from memcensus.errors import TooLarge
from memcensus.readers import replay_files
from memcensus.replay.bonus import GRAINS, Rows, Trials
from memcensus.replay.designation import designations
from memcensus.replay.fidelity import Attempt
from memcensus.replay.findings import Findings
from memcensus.replay.main_pools import NO_CUT
from memcensus.replay.model import Model
from memcensus.replay.traffic import Brief
from memcensus.warehouse.evidence import Basis

_SHUFFLES = 3
# The shortest stretch that can meet the fidelity threshold has about 7 requests of such a sample.
_SAMPLED_ONE_IN = 7
_SAMPLED_FROM = 2000
_STAGES: dict[str, dict[str, Any]] = {
    "agent routing": {"routing": {"agent_patterns": []}},
    "the shortlist cut": {"main": {"shortlist": NO_CUT}},
    "the salience re-sort": {"main": {"sort_by_salience": False}},
    "deduplication": {"main": {"deduplicate": False}},
    "quotas": {"main": {"quotas": False}},
    "pins": {"main": {"pin_pain": None}},
}


def without_stages(policy: Policy) -> dict[str, Policy]:
    return {name: policy.changed(change) for name, change in _STAGES.items()}


def _namer(model: Model) -> Callable[[int], str]:
    return lambda item: str(model.traffic.ids[item].as_py())


def attempts(model: Model, briefs: list[Brief]) -> list[Attempt]:
    return list(_attempts(model, briefs))


def _attempts(model: Model, briefs: list[Brief]) -> Iterator[Attempt]:
    name_of = _namer(model)
    for brief, state in model.traffic.walk(briefs):
        served = model.served(brief, state.last_served)
        logged, replayed = set(brief.logged), set(served)
        ordered = logged == replayed and model.composer(brief).in_final_order(served, brief.ask)
        yield (
            Attempt(
                brief.request_id,
                brief.at,
                brief.ask.agent,
                brief.is_probe,
                [name_of(item) for item in sorted(logged - replayed)],
                [name_of(item) for item in sorted(replayed - logged)],
                ordered == brief.logged,
            )
        )


def _unmatched_sample(model: Model, settings: Replay) -> list[Attempt] | None:
    """The last states and a sample of the rest, if the week is long and none of them matches."""
    briefs = model.traffic.briefs
    organic = [at for at, brief in enumerate(briefs) if not brief.is_probe]
    if settings.states == "all" or len(organic) < _SAMPLED_FROM + settings.states:
        return None
    first_state = organic[-settings.states]
    # One from each block of requests, at a random offset, to avoid aliasing with a schedule.
    runs = np.arange(0, first_state - _SAMPLED_ONE_IN, _SAMPLED_ONE_IN)
    places = runs + np.random.RandomState(0).randint(_SAMPLED_ONE_IN, size=len(runs))
    found = []
    for attempt in _attempts(model, [briefs[at] for at in places] + briefs[first_state:]):
        if attempt.is_match:
            return None
        found.append(attempt)
    return found


def reproduced_states(
    model: Model, found: Findings, settings: Replay, threshold: float
) -> list[Brief]:
    briefs = model.traffic.briefs
    if sample := _unmatched_sample(model, settings):
        found.evidence["run"] = Basis(
            "estimate",
            f"The last states and a sample of the earlier requests were composed again, "
            f"{formatting.count(len(sample))} of the week's "
            f"{formatting.count(model.traffic.week_requests)}. None matched, so the rest were not.",
        )
    matched = found.record_fidelity(sample or attempts(model, briefs), settings, threshold)
    if not matched and model.policy.coverage.slots:
        # Coverage slots are often switched off, so this is the likeliest config mistake.
        plain = attempts(
            model.under(model.policy.changed({"coverage": {"slots": 0}})), briefs[-50:]
        )
        if (share := sum(each.is_match for each in plain) / len(plain)) >= max(threshold, 0.5):
            found.summary["hint"] = (
                f"With policy.coverage.slots at 0 it reproduces {formatting.share(share)} of the "
                "latest ones, so the channel seems to be off."
            )
    return [brief for brief in briefs if brief.request_id in matched]


def _crowded_out(model: Model, states: list[Brief]) -> Rows:
    latest = {(each.ask.agent, each.ask.scope): each for each in states}.values()
    slots, lost, won = model.policy.coverage.slots or None, set(), set()
    for brief, state in model.traffic.walk(sorted(latest, key=lambda each: each.cut)):
        main = model.composer(brief).main
        ends: list[int] = []
        won.update(main.choose(brief.ask, state.last_served, slots, ends))
        if ends[0]:  # the number of high-pain items
            lost.update(main.choose(brief.ask, state.last_served, None))
    return [{"item_id": name} for name in map(_namer(model), sorted(lost - won))]


def run(
    model: Model,
    states: list[Brief],
    found: Findings,
    settings: Replay,
    knows_probes: bool,
    progress: Progress,
) -> None:
    found.tables["crowded_out_items"] = _crowded_out(model, states)
    progress(f"removing stages from {len(states):,} states")
    try:
        found.tables["stage_ablation"] = _ablation(model, states)
        found.exact("stages")
    except TooLarge:
        found.not_measurable(settings.too_large("Removing a stage"), "stages")
    if not model.policy.coverage.slots:
        found.not_measurable(
            "The policy has no coverage slots, so no bonus applies.", "bonus", "times", "probes"
        )
        return

    traffic = model.traffic
    pool: set[int] = set()
    from_channel = 0
    for brief, state in traffic.walk(states):
        pool.update(*(each.items for each in model.slate(brief, state.last_served).pools))
        without = model.composer(brief).main.choose(brief.ask, state.last_served, 0)
        from_channel += len(set(brief.logged) - set(without))
    found.summary |= {
        "coverage_slots": from_channel,
        "coverage_per_brief": from_channel / len(states),
    }

    candidates = replay_files.read_candidates(settings.candidates) if settings.candidates else None
    items = traffic.items_by_id([each.item_id for each in candidates or []])
    if pool.isdisjoint(items.values() if candidates else pool):
        reason = "No candidate is in" if candidates else "There is no item in"
        found.not_measurable(
            f"{reason} the coverage pool of these states.", "bonus", "times", "probes"
        )
        return

    progress(f"dosing {len(states):,} states")
    trials = Trials(settings, *designations(settings, candidates, items, sorted(pool)), spread=1)
    size = len(traffic.ids)
    orders = {"id descending": np.arange(size)[::-1]} | {
        f"shuffle {n}": np.random.RandomState(n).permutation(size) for n in range(1, _SHUFFLES + 1)
    }
    reordered = {name: Model(traffic, model.policy, order) for name, order in orders.items()}
    for brief, state in traffic.walk(states):
        slate = model.slate(brief, state.last_served)
        control = slate.serve()
        trials.add_state(brief.request_id, slate, control)
        variants = {name: model.slate(brief, state.last_served, g) for name, g in GRAINS.items()}
        variants |= {
            name: other.slate(brief, state.last_served) for name, other in reordered.items()
        }
        if knows_probes:
            variants["without probes"] = model.slate(brief, state.without_probes)
        for name, variant in variants.items():
            trials.add_variant(name, brief.request_id, variant, control)

    found.add_bonus(trials, candidates, _namer(model))
    found.tables["tie_breaks"] = [{"tie_break": name, **trials.counts(name)} for name in orders]
    changed = trials.arms["id descending"].controls_changed
    found.summary["tie_break_share"] = changed / len(states)
    if knows_probes:
        counts = trials.counts("without probes")
        found.summary |= {"without_probes": counts["moved"], "probe_overlap": counts["in_common"]}
        found.exact("probes")


def _ablation(model: Model, states: list[Brief]) -> Rows:
    variants = {"nothing": model} | {
        name: model.under(policy) for name, policy in without_stages(model.policy).items()
    }
    changed = dict.fromkeys(variants, 0)
    main_items: dict[str, set[int]] = {name: set() for name in variants}
    for brief, state in model.traffic.walk(states):
        for name, variant in variants.items():
            slate = variant.slate(brief, state.last_served)
            if name == "agent routing":
                # The stage is the agent's main pool. Its coverage sub-pool stays as it was.
                slate = replace(slate, pools=model.slate(brief, state.last_served).pools)
            changed[name] += set(slate.serve().served) != set(brief.logged)
            main_items[name].update(slate.head)
    return [
        {"step": step, "removed": name, "briefs_changed": changed[name], "main_items": len(items)}
        for step, (name, items) in enumerate(main_items.items())
    ]
