"""The config's `replay`. Airflow imports this at parse time, so it stays light."""

from pathlib import Path
from typing import Annotated, Literal

from pydantic import Field, field_serializer, field_validator

from memcensus.config.policy import Policy
from memcensus.core.files import absolute
from memcensus.core.yaml_models import Strict
from memcensus.storage import urls


class Replay(Strict):
    enabled: bool = Field(True, description="Run replay, and archive hashes of first lines for it.")
    states: Annotated[int, Field(ge=1)] | Literal["all"] = Field(
        350,
        description="How many of the week's last organic requests the experiments use, or `all`.",
    )
    candidates: Path | None = Field(
        None, description="A table of group, severity and item id: the candidates for the bonus."
    )
    seed: str = Field("0", description="The seed that picks one candidate in each group.")
    other_seeds: list[str] = Field([], description="Seeds to list first among the other draws.")
    draws: int = Field(1000, ge=0, le=100_000, description="How many other seeds to try.")
    sample_share: float = Field(
        0.18, gt=0, le=1, description="Without `candidates`, this share of the pool gets the bonus."
    )
    bonus_unit: float = Field(0.043, gt=0, description="The bonus is dose x this x severity.")
    doses: list[Annotated[float, Field(ge=0)]] = Field(
        [0, 0.5, 1, 2, 4, 7.5, 15, 100, 100_000], description="The doses of `dose_response`."
    )
    rankings: Path | None = Field(
        None, description="A ranker's own candidate lists, to use in place of the policy."
    )
    max_requests: int = Field(
        10_000, ge=1, description="Only this many of the week's last requests are replayed."
    )
    max_items: int = Field(
        500_000,
        ge=1,
        description="The most items held in memory, summed over the snapshots in use. Of a larger "
        "corpus, only the items that can enter a brief are held.",
    )
    lever_requests: int = Field(
        5000, ge=1, description="The levers' closed loop runs only this many of the last requests."
    )
    levers: bool = Field(True, description="Rank the standard levers in each report.")

    @field_validator("candidates", "rankings")
    @classmethod
    def _copy_of_url(cls, file: Path | None) -> Path | None:
        return file and urls.source_path(file)

    @field_serializer("candidates", "rankings", when_used="json-unless-none")
    def _url_of_copy(self, file: Path) -> str:
        return urls.shown(file)

    def relative_to(self, folder: Path) -> "Replay":
        files = {"candidates": self.candidates, "rankings": self.rankings}
        return self.model_copy(update={k: v and absolute(folder, v) for k, v in files.items()})

    def too_large(self, work: str) -> str:
        return (
            f"{work} needs more than the {self.max_items:,} items that replay may hold in memory. "
            "Raise replay.max_items, at about 0.5 kB an item."
        )

    def needs_one_liners(self, policy: Policy, source_kind: str) -> bool:
        composes = self.enabled and not self.rankings and policy.applies_to({source_kind})
        return composes and policy.main.deduplicate
