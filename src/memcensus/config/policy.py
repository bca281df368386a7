"""How the audited system scores and selects items. The defaults are nox-mem's."""

from typing import Any, Literal

from pydantic import Field, model_validator

from memcensus.config.source_kinds import Capability, has
from memcensus.core.yaml_models import Strict, validated

_TOP_K = {
    "coverage": {"slots": 0},
    "main": {"shortlist": None, "pin_pain": None, "deduplicate": False},
    "routing": {"agent_patterns": [], "scope_patterns": []},
}


def overlaid(base: Any, changes: Any) -> Any:
    if not isinstance(base, dict) or not isinstance(changes, dict):
        return changes
    return base | {key: overlaid(base.get(key), value) for key, value in changes.items()}


class Weights(Strict):
    importance: float = Field(0.55, description="Weight of importance.")
    recency: float = Field(0.15, description="Weight of recency.")
    pain: float = Field(0.10, description="Weight of pain.")
    access: float = Field(0.20, description="Weight of the access term.")


class Salience(Strict):
    weights: Weights = Weights()
    access_saturation: float = Field(
        1000, gt=1, description="The access term is ln(1 + count) / ln of this, at most 1."
    )
    access_half_life_days: float | None = Field(
        None, gt=0, description="The access term halves in this many days from the last access."
    )
    default_pain: float = Field(0.2, description="Pain of an item that has none.")
    default_importance: float = Field(
        0.4, description="Importance of an item that has none, where its kind has none either."
    )
    importance_by_kind: dict[str, float] = Field(
        {
            "decision": 0.95,
            "lesson": 0.90,
            "person": 0.85,
            "project": 0.80,
            "pending": 0.75,
            "feedback": 0.70,
            "team": 0.60,
            "daily": 0.50,
            "graph_node": 0.45,
        },
        description="Importance of an item that has none, by kind.",
    )
    undated_recency: float = Field(
        0.5, description="Recency of an item whose date is missing or unreadable."
    )
    stale_after_days: float = Field(
        60, gt=0, description="An access older than this counts in `salience.stale_access`."
    )


class Floor(Strict):
    importance: float = Field(0.7, description="The least importance of an important item.")
    pain: float = Field(0.7, description="An item with at least this pain is also important.")


class Coverage(Strict):
    slots: int = Field(2, ge=0, description="Coverage slots in a brief; 0 if the channel is off.")
    global_patterns: list[str] = Field(
        ["memory/entities/%", "memory/lessons.md"],
        description="Paths of the global sub-pool: SQL LIKE, ignoring ASCII case.",
    )
    global_window_days: float = Field(30, ge=0, description="Maximum age in the global sub-pool.")
    local_window_days: float = Field(7, ge=0, description="Maximum age in a local sub-pool.")
    shortlist: int = Field(400, ge=1, description="How many items each sub-pool keeps.")


class Proxy(Strict):
    importance: float = Field(0.55, description="Shortlist weight of importance (0.5 if none).")
    pain: float = Field(0.10, description="Shortlist weight of pain (0.2 if none).")
    accessed: float = Field(0.1, description="Added to the proxy score if ever accessed.")


class Main(Strict):
    shortlist: int | None = Field(
        500,
        ge=1,
        description="How many items each main pool keeps, by a cheap proxy score, before it is "
        "sorted by salience. With null there is no proxy, and ties go by id.",
    )
    proxy: Proxy = Proxy()
    sort_by_salience: bool = Field(True, description="If false, pools stay in proxy order.")
    quotas: bool = Field(True, description="The agent and scope pools each get half a brief.")
    pin_pain: float | None = Field(
        0.9, description="The least pain of a high-pain item, which coverage slots never displace."
    )
    deduplicate: bool = Field(True, description="Skip near-duplicates, by title and first line.")
    rotation_penalty: float = Field(
        0, ge=0, description="Subtracted from the score of an item that was just served."
    )
    rotation_half_life_hours: float = Field(24, gt=0, description="The half-life of that penalty.")


class Routing(Strict):
    agent_patterns: list[str] = Field(
        ["sessions/{agent}/%"], description="Paths that belong to a request's agent."
    )
    scope_patterns: list[str] = Field(
        [
            "memory/mac-docs/{scope}/%",
            "shared/imports/Claude/Projetos/{scope}/%",
            "shared/imports/{scope}/%",
            "{scope}/%",
        ],
        description="Paths that belong to a request's scope.",
    )
    global_scope: str = Field("global", description="The scope that has no paths of its own.")


class Policy(Strict):
    preset: Literal["auto", "nox-mem", "top-k", "none"] = Field(
        "auto",
        description="`nox-mem` has the defaults below. `top-k` serves the most salient items, with "
        "no routing, shortlist, high-pain items, deduplication or coverage. `none` turns salience, "
        "pool and replay figures off. `auto` is `nox-mem` for a nox-mem source, or when any part "
        "but `floor` is set.",
    )
    salience: Salience = Salience()
    floor: Floor = Floor()
    coverage: Coverage = Coverage()
    main: Main = Main()
    routing: Routing = Routing()

    @model_validator(mode="before")
    @classmethod
    def _from_preset(cls, data: Any) -> Any:
        is_top_k = isinstance(data, dict) and data.get("preset") == "top-k"
        return overlaid(_TOP_K, data) if is_top_k else data

    def changed(self, changes: dict[str, Any]) -> "Policy":
        return validated(Policy, overlaid(self.model_dump(), changes), "policy")

    def applies_to(self, source_kinds: set[str]) -> bool:
        """The default formula scores another system's items only if the config asks for it."""
        if self.preset != "auto":
            return self.preset != "none"
        is_default = any(has(kind, Capability.FOLLOWS_DEFAULT_POLICY) for kind in source_kinds)
        return is_default or bool(self.model_fields_set - {"preset", "floor"})
