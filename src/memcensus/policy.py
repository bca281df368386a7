"""How the audited system scores and selects items. The defaults are nox-mem's."""

from typing import Literal

from pydantic import Field

from memcensus.yaml_files import Strict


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
    importance: float = Field(0.7, description="An item is above the floor from this importance.")
    pain: float = Field(0.7, description="An item is also above the floor from this pain.")


class Coverage(Strict):
    slots: int = Field(2, ge=0, description="Coverage slots in a brief; 0 if it has no channel.")
    global_patterns: list[str] = Field(
        ["memory/entities/%", "memory/lessons.md"],
        description="Paths of the global sub-pool: SQL LIKE, ignoring ASCII case.",
    )
    global_window_days: float = Field(30, ge=0, description="Oldest age in the global sub-pool.")
    local_window_days: float = Field(7, ge=0, description="Oldest age in a local sub-pool.")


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
    preset: Literal["auto", "nox-mem", "none"] = Field(
        "auto",
        description="`nox-mem` scores items by the keys below, and `none` turns salience and pool "
        "figures off. `auto` is `nox-mem` for a nox-mem source or when `salience`, `coverage` or "
        "`routing` is set.",
    )
    salience: Salience = Salience()
    floor: Floor = Floor()
    coverage: Coverage = Coverage()
    routing: Routing = Routing()

    def applies_to(self, source_kinds: set[str]) -> bool:
        """Another system's items are never scored by nox-mem's formula unasked."""
        if self.preset != "auto":
            return self.preset != "none"
        return "nox-mem" in source_kinds or bool(self.model_fields_set - {"preset", "floor"})
