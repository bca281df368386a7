"""The config's `owners`. Airflow imports this at parse time, so it stays light."""

from pydantic import Field, field_validator

from memcensus.core.yaml_models import Strict

USER = "{user}"


class Owners(Strict):
    shared: list[str] = Field(
        [],
        description="Owners whose items any user may be served. See [Users](../guides/users.md).",
    )
    unowned_are_shared: bool = Field(
        False, description="Any user may be served items with no owner."
    )
    pattern: str = Field(
        USER, description="How the store spells a user's id as an owner, such as `user-{user}`."
    )
    aliases: dict[str, str] = Field(
        {}, description="The owner id of each user whose id in the log differs in another way."
    )

    @field_validator("pattern")
    @classmethod
    def _has_user(cls, pattern: str) -> str:
        if pattern.count(USER) != 1:
            raise ValueError(f"it must hold {USER} once, as in 'user-{USER}'")
        return pattern
