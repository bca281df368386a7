"""The config's `owners`. Airflow imports this at parse time, so it stays light."""

from unicodedata import normalize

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

    def is_shared(self, owner: str) -> bool:
        return any(normalize("NFC", each) == owner for each in self.shared)

    def owner_of(self, user: str) -> str:
        """As the macro `as_owner` does."""
        aliases = {normalize("NFC", each): owner for each, owner in self.aliases.items()}
        return normalize("NFC", aliases.get(user) or self.pattern.replace(USER, user))

    def user_of(self, owner: str) -> str:
        start, _, end = self.pattern.partition(USER)
        users = [*self.aliases, owner.removeprefix(start).removesuffix(end)]
        fitting = (normalize("NFC", user) for user in users)
        return next((user for user in fitting if self.owner_of(user) == owner), owner)

    def may_see(self, user: str, owner: str) -> bool:
        is_own = owner == self.owner_of(user) or (owner == user and user not in self.aliases)
        return is_own or self.is_shared(owner)

    @field_validator("pattern")
    @classmethod
    def _has_user(cls, pattern: str) -> str:
        if pattern.count(USER) != 1:
            raise ValueError(f"it must hold {USER} once, as in 'user-{USER}'")
        return pattern
