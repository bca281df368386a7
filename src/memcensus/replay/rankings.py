"""Replay from a ranker's own candidate lists, for a system that no policy describes."""

from datetime import UTC, datetime
from math import floor
from pathlib import Path

from memcensus.config.replay import Replay
from memcensus.core.sql import Connection
from memcensus.readers import replay_files
from memcensus.replay.bonus import GRAINS, Trials
from memcensus.replay.corpus import NEVER, SECOND
from memcensus.replay.designation import designations
from memcensus.replay.fidelity import Attempt
from memcensus.replay.findings import Findings
from memcensus.replay.slate import Slate, SubPool

# A row of a list takes about half the memory of a corpus item.
_ROWS_AN_ITEM = 2
_LOGGED = """
    select request_id, requests.requested_at, agent, requests.is_probe,
        coalesce(list(item_id) filter (item_id is not null), [])
    from int_week_requests as requests left join int_week_serves using (surface, request_id)
    where request_id in (select unnest($ids))
    group by all order by requests.requested_at, request_id
"""


def _key(key: float | datetime | None, grain: float) -> float:
    if key is None:
        return NEVER
    if isinstance(key, datetime):
        microseconds = round(key.replace(tzinfo=UTC).timestamp() * SECOND)
        return floor(microseconds / grain) * grain if grain else microseconds
    return key


def _slate(
    ranking: replay_files.Ranking, items: dict[str, int], grain: float = 0, ties: int = 1
) -> Slate:
    """Ties go by the order of the file's rows, or by its reverse."""
    rows = sorted(
        (_key(entry.key, grain), -entry.score, ties * arrival, items[entry.item_id])
        for arrival, entry in enumerate(ranking.entries)
    )
    pool = SubPool(
        items=[row[3] for row in rows],
        keys=[row[0] for row in rows],
        scores=[-row[1] for row in rows],
        arrivals=[row[2] for row in rows],
    )
    return Slate([], [pool], ranking.slots, ranking.slots)


def run(db: Connection, path: Path, settings: Replay, threshold: float) -> Findings:
    found = Findings()
    in_order = "select request_id from int_week_requests order by requested_at, request_id"
    wanted = db.sql(in_order).to_arrow_table()[0].to_pylist()
    most_rows = _ROWS_AN_ITEM * settings.max_items
    rankings = replay_files.read_rankings(path, wanted, settings.max_requests, most_rows)
    if not rankings:
        return found.not_measurable(
            f"No request in {path.name} is among this week's logged requests."
        )
    requests = db.execute(_LOGGED, {"ids": list(rankings)}).fetchall()
    ids = sorted({entry.item_id for each in rankings.values() for entry in each.entries})
    items = {item_id: item for item, item_id in enumerate(ids)}

    attempts = []
    for request_id, at, agent, is_probe, logged in requests:
        if ranking := rankings.get(request_id):
            # Logged items that the list lacks came through another channel.
            listed = {entry.item_id for entry in ranking.entries} & set(logged)
            picked = {ids[item] for item in _slate(ranking, items).serve().served}
            differences = sorted(listed - picked), sorted(picked - listed)
            attempts.append(Attempt(request_id, at, agent, is_probe, *differences))
    states = {
        key: rankings[key] for key in sorted(found.record_fidelity(attempts, settings, threshold))
    }
    found.not_measurable(
        "A ranker's lists do not show what led to them.", "probes", "stages", "levers"
    )
    if not states:
        return found

    entries = [entry for ranking in states.values() for entry in ranking.entries]
    pool = sorted({items[entry.item_id] for entry in entries})
    candidates = replay_files.read_candidates(settings.candidates) if settings.candidates else None
    if candidates and set(pool).isdisjoint(items.get(each.item_id) for each in candidates):
        return found.not_measurable("No candidate is in the ranker's lists for these states.")
    has_times = any(isinstance(entry.key, datetime) for entry in entries)
    if not has_times:
        found.not_measurable(
            "The ranker's keys are not times, so they have no resolution.", "times"
        )

    spread = max(entry.score for entry in entries) - min(entry.score for entry in entries)
    trials = Trials(settings, *designations(settings, candidates, items, pool), spread)
    for request_id, ranking in states.items():
        slate = _slate(ranking, items)
        control = slate.serve()
        trials.add_state(request_id, slate, control)
        trials.add_variant("rows reversed", request_id, _slate(ranking, items, ties=-1), control)
        for name, grain in GRAINS.items() if has_times else ():
            trials.add_variant(name, request_id, _slate(ranking, items, grain), control)
    found.add_bonus(trials, candidates, ids.__getitem__)
    counts = trials.counts("rows reversed")
    found.tables["tie_breaks"] = [{"tie_break": "rows reversed", **counts}]
    found.summary["tie_break_share"] = counts["controls_changed"] / len(states)
    return found
