"""Parts that a system may lack. What cannot be measured of such a part is not missing evidence."""

from collections.abc import Iterable, Iterator
from contextlib import suppress
from functools import partial

from memcensus.archive.manifest import Manifest
from memcensus.errors import StepError
from memcensus.warehouse.evidence import Evidence
from memcensus.warehouse.system import System

_POLICY = ("salience", "pool", "replay")
_OF_OUTCOMES = ("outcome", "trial")
# Each part, with the ids of its evidence, checks and figures. Evidence covers the ids below it.
_COVERS = {
    "briefs": ("brief", *_POLICY),
    "ranked_briefs": (
        *("frozen_top", "short_requests", *_POLICY),
        *("brief.result_levers", "brief.logs_empty"),
    ),
    "ranked_search": (
        *("retrieval", "canary", "recall", "index.retrieval", "actions.recall_lost"),
        *("search.result_levers", "search.logs_empty"),
    ),
    "separate_delivery": ("delivery",),
    "importance": ("floor",),
    "expiry": ("waste.expired",),
    "supersession": ("waste.superseded",),
    "staleness": ("waste.stale",),
    "tombstones": ("corpus.deleted", "waste.tombstones"),
    "access_counter": ("history.counter", "history.rises", "search.uncounted"),
    "coverage_slots": ("pool",),
    "brief_ranks": ("brief.result_levers",),
    "outcomes": ("outcomes",),
    "log_to_join": ("outcomes.join", "outcomes.associations"),
    "associations": ("outcomes.associations",),
    "links": ("store",),
    "index": ("index",),
    "vectors": ("vectors",),
    "tried_index": ("vectors.trials",),
    "index_file": ("index.listing", "index.cap"),
    "loaded_files": ("loading",),
    "sessions": ("sessions",),
    "shadow_log": ("shadow",),
    "holdout": ("holdout",),
    "trial": ("trial",),
    "growing_log": ("log_append_only",),
    # These have a value wherever they have a meaning.
    "other": (
        *("search.week.truncated", "search.week.unrecorded", "store.unwritten_links"),
        "use.week.judged_slots",
    ),
}


def _shows(evidence: Evidence, *needs: str) -> bool:
    with suppress(StepError):  # a project may have removed that evidence
        return any(evidence.weakest([need]).is_measurable for need in needs)
    return False


def has_briefs(system: System, evidence: Evidence) -> bool:
    has_policy = _shows(evidence, "salience", "replay.run")
    return has_policy or bool(system.observers("brief")) or system.is_blind_to("brief")


class Parts:
    def __init__(self, system: System, evidence: Evidence, manifest: Manifest) -> None:
        self._evidence = evidence
        # Only a log that should never lose a row is read from a cursor.
        self._has_cursor = any(manifest.cursors.values())
        self._has_only_outcomes = bool(system.observers("outcomes")) and not system.kinds
        self._absent = {each for part in self._lacking(system) for each in _COVERS[part]}

    def apply_to(self, name: str, needs: Iterable[str]) -> bool:
        """Whether a skipped check, or a figure or table with no value, has a meaning here."""
        if self._has_only_outcomes and not name.startswith(_OF_OUTCOMES):
            return False
        unknown = [f"{need}." for need in needs if not _shows(self._evidence, need)]
        below = tuple(f"{each}." for each in self._absent)
        return name not in self._absent and not any(x.startswith(below) for x in unknown)

    def _lacking(self, system: System) -> Iterator[str]:
        shows, lacks = partial(_shows, self._evidence), system.lacks
        # Another source beside the store's may show what the store's own system does not have.
        is_alone = system.kinds <= system.stores
        has_policy = shows("salience", "replay.run")
        absent = {
            "briefs": not has_briefs(system, self._evidence),
            "ranked_briefs": lacks("ranked_briefs")
            and not has_policy
            and system.observers("brief") <= system.stores,
            "ranked_search": lacks("ranked_search") and is_alone,
            "separate_delivery": lacks("separate_delivery") and is_alone,
            **{x: lacks(x) for x in ("importance", "expiry", "supersession", "tombstones")},
            "staleness": lacks("expiry") and lacks("supersession"),
            "access_counter": shows("corpus") and not system.observers("search", "counter"),
            # It covers the pool only where that is not measurable, under a policy that is set.
            "coverage_slots": shows("salience"),
            # Replay tries its levers on such briefs.
            "brief_ranks": has_policy,
            "outcomes": not system.observers("outcomes"),
            "log_to_join": self._has_only_outcomes,
            "associations": shows("holdout.logged"),
            "links": not shows("store"),
            "index": not shows("index"),
            "vectors": not shows("vectors"),
            "tried_index": not shows("vectors.trials"),
            "index_file": not shows("index.listing"),
            "loaded_files": not shows("loading.cap"),
            "sessions": not shows("sessions", "index.cap"),
            "shadow_log": not system.observers("shadow"),
            "holdout": not shows("holdout.logged"),
            "trial": not shows("trial.logged"),
            "growing_log": not self._has_cursor or (lacks("growing_log") and is_alone),
            "other": True,
        }
        return (part for part, is_absent in absent.items() if is_absent)
