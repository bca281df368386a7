"""`explain --query`: which memory the user means, and the verdict on it."""

from collections.abc import Iterator
from contextlib import closing
from pathlib import Path
from typing import Any
from unicodedata import normalize

from memcensus.archive.store import Archive
from memcensus.archive.tables import TABLES
from memcensus.config import Config
from memcensus.core import formatting, sql
from memcensus.core.progress import Progress
from memcensus.errors import InputError
from memcensus.storage.home import Home
from memcensus.tools.canary import canary, recall, sample
from memcensus.tools.canary.calls import Caller, archiving, has_archive
from memcensus.tools.canary.misses import Inquiry, Verdict
from memcensus.tools.canary.store import Item

_CHOICES = 5
_SHOWN_CHARACTERS = 200


def _folded(text: str) -> str:
    return " ".join(normalize("NFC", text).casefold().split())


def _meant(caller: Caller, config: Config, named: str, user: str | None) -> Item | None:
    if item := caller.store.items.get(caller.item_id(normalize("NFC", named))):
        return item
    phrase = _folded(named)
    words = sample.words(phrase) or [phrase]

    def preference(item: Item) -> tuple[bool, ...]:
        is_anothers = user and item.owner_id and not config.owners.may_see(user, item.owner_id)
        return bool(is_anothers), bool(item.deleted_at), phrase not in _folded(item.text or "")

    texts = ((item, _folded(item.text or "")) for item in caller.store.items.values())
    found = [item for item, text in texts if all(word in text for word in words)]
    best = min(map(preference, found), default=None)
    choices = list({item.key: item for item in found if preference(item) == best}.values())
    if best and not best[0] and len(choices) > 1:
        listed = (
            f"{x.item_id} ({formatting.clip(x.shown or '', 80)!r})" for x in choices[:_CHOICES]
        )
        raise InputError(
            f"{len(choices):,} memories have those words; add more, or give an id: "
            + "; ".join(listed)
        )
    return choices[0] if choices else None


def _absent(config: Config, named: str) -> Verdict:
    """A store may keep no trace of a deletion, but an earlier snapshot does."""
    if has_archive(config):
        Home(config.home).refresh()
        archive = Archive(Home(config.home).archive)
        rows = archive.rows(TABLES["items"], archive.open(config.name).files("items"))
        with closing(sql.connect(None, read_only=False)) as db:
            if db.execute(f"from {rows} where item_id = ? limit 1", [named]).fetchall():
                says = "It was deleted: an earlier snapshot has it, and the store does not."
                return Verdict("deleted", [says])
    says = "It was never stored: no memory has that id, or all of those words."
    return Verdict("never_stored", [says, "Or it was deleted, and the store kept no trace of it."])


def explain(
    config: Config,
    query: str,
    user: str | None,
    named: str | None,
    progress: Progress,
    folder: Path | None,
) -> dict[str, Any]:
    search, caller = canary.connect(config, progress, folder)
    owners = recall.Users(caller.store, config).private
    if named and not caller.store.items:
        raise InputError("no source has the store's items; add the store to sources")
    if user is None and len(owners) > 1:
        raise InputError(f"the store has {len(owners):,} owners; say who asks, with --user")
    user = (user and normalize("NFC", user)) or (
        config.owners.user_of(owners[0]) if owners else None
    )
    item = _meant(caller, config, named, user) if named else None
    inquiry = Inquiry(caller, config, " ".join(query.split()), user)
    with archiving(config, search, caller, is_judged=False):
        verdict = inquiry.of(item) if item else _absent(config, named) if named else None
        verdict = verdict or inquiry.overview()
    progress(formatting.things(len(caller.calls), "search", "searches"))
    shown = item and {"item_id": item.item_id, "owner_id": item.owner_id, "text": item.shown}
    return {"schema": 1, "query": query, "user": user, "item": shown, **vars(verdict)}


def _quoted(item: dict[str, Any]) -> str:
    text = formatting.clip(" ".join((item["text"] or "").split()), _SHOWN_CHARACTERS)
    return f"{item['item_id']}: {text}" if text else item["item_id"]


def lines(found: dict[str, Any]) -> Iterator[tuple[str, str]]:
    """For a terminal, with a style each."""
    if found["item"]:
        yield _quoted(found["item"]), ""
    yield from ((says, "" if at else "bold") for at, says in enumerate(found["says"]))
    if found["results"] and found["item"]:
        yield "Ahead of it:", ""
    for rank, each in enumerate(found["results"], 1):
        score = "" if each["score"] is None else f"{each['score']:.3g}  "
        remark = " (another owner's)" * each["is_anothers"] + " (cut off)" * (
            not each["is_returned"]
        )
        yield f"  {rank}. {score}{_quoted(each)}{remark}", "" if each["is_returned"] else "dim"
