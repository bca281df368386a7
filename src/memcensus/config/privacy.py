"""The config's `privacy`. Airflow imports this at parse time, so it stays light."""

from typing import Literal

from pydantic import Field

from memcensus.core.yaml_models import Strict


class Privacy(Strict):
    readable_by: Literal["owner", "group", "everyone"] | None = Field(
        None,
        description="Who may [read the home](../guides/users.md#who-can-read-a-home) and "
        "exports. Without "
        "it, a new home is its owner's alone, and an existing one stays as it is.",
    )
    retention_days: int | None = Field(
        None,
        # The audited week may have begun 13 days ago.
        ge=14,
        le=36_500,
        description="Each audit [deletes log rows](../guides/users.md#retention) that are "
        "older than this.",
    )
