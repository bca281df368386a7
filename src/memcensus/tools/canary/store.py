"""The store as it is now, with its texts. They stay in memory, and reach no file of ours."""

import hashlib
from collections import defaultdict
from dataclasses import dataclass, fields, replace
from datetime import datetime
from functools import cached_property

from memcensus.config import Config
from memcensus.content import secrets
from memcensus.core.progress import Progress
from memcensus.sources import live


@dataclass
class Item:
    item_id: str
    text: str | None
    content_hash: str | None
    owner_id: str | None
    kind: str | None
    created_at: datetime | None
    deleted_at: datetime | None
    expires_at: datetime | None
    superseded_by_id: str | None
    supersedes_ids: list[str] | None
    role: str | None

    @property
    def shown(self) -> str | None:
        return self.text and secrets.masked(self.text)

    @cached_property
    def key(self) -> str:
        """The same for exact copies, and after the item is stored again under another id."""
        return digest(self.owner_id, self.content_hash or self.item_id)


def digest(*facts: object) -> str:
    return hashlib.blake2s(ascii(facts).encode(), digest_size=8).hexdigest()


class Store:
    def __init__(self, items: list[Item], indexed: set[str] | None = None) -> None:
        self.items: dict[str, Item] = {}
        for item in items:
            # A ledger and its store may both describe an item.
            if other := self.items.get(item.item_id):
                item = replace(
                    item, **{k: x for k, x in vars(other).items() if vars(item)[k] is None}
                )
            self.items[item.item_id] = item
        self.live = [item for item in self.items.values() if not item.deleted_at]
        # The ids that the search's index holds, if a source shows that.
        self.indexed = indexed
        self.replaced = {each for item in self.live for each in item.supersedes_ids or ()}

    @cached_property
    def copies(self) -> dict[str, list[Item]]:
        """The live items by their key."""
        found = defaultdict(list)
        for item in self.live:
            found[item.key].append(item)
        return dict(found)

    def is_stale(self, item: Item, now: datetime) -> bool:
        """A search may leave these out on purpose."""
        has_expired = item.expires_at and item.expires_at.year > 1970 and item.expires_at <= now
        return bool(has_expired or item.superseded_by_id or item.item_id in self.replaced)


def read(config: Config, progress: Progress) -> Store:
    if not config.sources:
        return Store([])
    tables = live.read(config, progress)
    names = [each.name for each in fields(Item)]
    columns = (tables["items"][name].to_pylist() for name in names)
    items = [Item(*row) for row in zip(*columns, strict=True)]
    # An entry with a position is a line of an index file, which no search runs on.
    entries = [x for x in tables["index_entries"].to_pylist() if x["position"] is None]
    indexed = {each["item_id"] for each in entries if each["has_vector"] is not False}
    return Store(items, indexed if entries else None)
