"""A trial of replay's bonus: how many briefs a dose changes, and when its items age out."""

from datetime import timedelta
from typing import Any

from memcensus.config.replay import Replay
from memcensus.core.sql import Connection
from memcensus.readers import replay_files
from memcensus.replay.designation import designate
from memcensus.tools.power.two_arms import Trial
from memcensus.warehouse import published
from memcensus.warehouse.evidence import Basis, Evidence

_DAYS_LEFT = """
    select item_id,
        greatest(if(in_global, global_window_days, 0), if(in_local, local_window_days, 0))
            - age_days as days_left
    from pool_items, audit.policy order by days_left
"""


def evidence(db: Connection) -> Basis:
    return Evidence(db).weakest(f"replay.{each}" for each in ("run", "states", "bonus"))


def _ageing(db: Connection, settings: Replay) -> dict[str, Any] | None:
    if settings.rankings:
        return None
    days = dict(db.execute(_DAYS_LEFT).fetchall())
    treated = set(days)
    if settings.candidates:
        chosen = designate(replay_files.read_candidates(settings.candidates), settings.seed)
        treated = {each.item_id for each in chosen}
    left = [days[each] for each in days if each in treated]
    ((as_of,),) = db.execute("select as_of from audit.run").fetchall()
    places = {"first": 0, "half": (len(left) - 1) // 2, "last": -1} if left else {}
    return {
        "is_whole_pool": not settings.candidates,
        "items": len(treated),
        "in_pool": len(left),
        "leaving": {
            # A window may be set to for ever.
            name: {"days": left[at], "on": str((as_of + timedelta(min(left[at], 36_500))).date())}
            for name, at in places.items()
        },
    }


def forecast(
    db: Connection, settings: Replay, doses: list[float], days: float, trial: Trial
) -> dict[str, Any]:
    """`days` is how much of the week the log covers."""
    (summary,) = published.rows(db, "from replay_summary")
    curve = db.execute("select above_dose, moved from dose_curve order by above_dose").fetchall()
    callers = published.rows(db, "from week_callers where surface = 'brief'")
    briefs = sum(each["organic_requests"] for each in callers)
    daily = briefs / days if days >= 1 else None
    ageing = _ageing(db, settings)
    last = ageing["leaving"].get("last") if ageing else None
    # The best case: each brief is a unit, and the share that changes holds to the last day.
    overall = trial.detectable(daily * last["days"]) if daily and last else None
    rows = []
    for dose in sorted({*doses} or {*settings.doses} - {0}):
        moved = next((count for above, count in reversed(curve) if above < dose), 0)
        share = moved / summary["matched"]
        needed = overall / share if overall and share else None
        rows.append(
            {
                "dose": dose,
                "moved": moved,
                "moved_share": share,
                "briefs_a_week": daily and 7 * daily * share,
                "effect_needed": needed if needed and needed <= trial.largest_effect else None,
            }
        )
    return evidence(db)._asdict() | {
        "states": summary["matched"],
        "briefs_a_week": daily and 7 * daily,
        "doses": rows,
        "treated": ageing,
    }
