"""Asking for a sample of the store, and for the user's labelled questions."""

import time
from collections.abc import Iterator
from typing import NamedTuple

from memcensus.config import Config
from memcensus.core import formatting
from memcensus.core.progress import Progress, bar
from memcensus.errors import InputError
from memcensus.recall.runs import Answer, Origin, Run
from memcensus.tools.canary import sample
from memcensus.tools.canary.answers import Reply
from memcensus.tools.canary.calls import Caller
from memcensus.tools.canary.questions import Labelled
from memcensus.tools.canary.store import Item, Store, digest


class Task(NamedTuple):
    text: str
    answer: Answer
    # Ids that count as found, besides those of the answer's `memory_keys`.
    expected_ids: frozenset[str] = frozenset()


class Users:
    """Whom to ask as, for an item of each owner."""

    def __init__(self, store: Store, config: Config) -> None:
        self._owners = config.owners
        owners = {item.owner_id for item in store.live}
        self.private = sorted(x for x in owners if x and not config.owners.is_shared(x))

    def can_ask(self, item: Item) -> bool:
        return bool(item.owner_id or self._owners.unowned_are_shared or not self.private)

    def of(self, item: Item | None) -> str | None:
        owner = item and item.owner_id
        if owner and not self._owners.is_shared(owner):
            return self._owners.user_of(owner)
        return self._owners.user_of(self.private[0]) if self.private else None


def _about(item: Item, query_id: str, origin: Origin, user: str | None) -> Answer:
    facts = item.owner_id, item.kind, item.created_at, item.expires_at is not None
    return Answer(query_id, origin, item.item_id, "asked", user, *facts, memory_keys=[item.key])


def _labelled(caller: Caller, questions: list[Labelled], last: dict[str, Answer]) -> Iterator[Task]:
    store = caller.store
    for question in questions:
        ids = sorted(map(caller.item_id, question.expected_ids))
        query_id = digest(question.query, question.user, ids)
        known = sorted((store.items[x] for x in ids if x in store.items), key=_is_deleted)
        answer = Answer(query_id, "labelled", ids[0], user_id=question.user)
        answer = _about(known[0], query_id, "labelled", question.user) if known else answer
        # An expected memory that was merged into its copy lives on under that key.
        keys = {*(item.key for item in known), *last.get(query_id, answer).memory_keys}
        answer.memory_keys = sorted(key for key in keys if key in store.copies)
        if store.items and not answer.memory_keys:
            answer.state = "deleted"
        yield Task(question.query, answer, frozenset(() if store.items else ids))


def _is_deleted(item: Item) -> bool:
    return item.deleted_at is not None


def _gone(store: Store, last: dict[str, Answer]) -> Iterator[Task]:
    """A memory that was edited, replaced or due to expire is no loss."""
    for each in last.values():
        item = store.items.get(each.item_id)
        is_edited = item and (not item.deleted_at or item.superseded_by_id)
        is_replaced = is_edited or each.item_id in store.replaced
        if each.query_id not in store.copies and not is_replaced and not each.has_expiry:
            facts = each.user_id, each.owner_id, each.kind, each.created_at
            yield Task("", Answer(each.query_id, "generated", each.item_id, "gone", *facts))


def plan(caller: Caller, config: Config, questions: list[Labelled], last: Run | None) -> list[Task]:
    """Every query of a run. It refuses one that could not be asked as its user."""
    store, settings, users = caller.store, config.canary, Users(caller.store, config)
    before = last.by_origin if last else {"generated": {}, "labelled": {}}
    tasks = list(_labelled(caller, list(dict.fromkeys(questions)), before["labelled"]))
    if settings.sample_size:
        size, now = settings.sample_size, caller.run.ran_at
        for item in sample.choose(store, users.can_ask, size, before["generated"], now):
            answer = _about(item, item.key, "generated", users.of(item))
            tasks.append(Task(query := sample.query_for(item.text or ""), answer))
            if respelt := sample.respelt(item, query):
                tasks.append(Task(respelt, _about(item, f"{item.key}~", "respelt", users.of(item))))
        tasks += _gone(store, before["generated"])
    asked_as = {task.answer.user_id for task in tasks} - {None}
    if len(asked_as) > 1 and not settings.takes("user"):
        raise InputError(
            f"canary: the queries are for {len(asked_as):,} users, and the search is not told "
            "which; set canary.stream, or put {user} in the command, url or body"
        )
    return tasks


def hits(store: Store, task: Task, reply: Reply) -> list[int]:
    """The places, from 0, of the expected items and of their exact copies."""
    keys = set(task.answer.memory_keys)
    items = map(store.items.get, reply.ids)
    return [
        at
        for at, item in enumerate(items)
        if (item.key in keys if item else reply.ids[at] in task.expected_ids)
    ]


def _ask(caller: Caller, task: Task, depth: int | None) -> None:
    answer = task.answer
    call, reply = caller.ask("recall", task.text, answer.user_id)
    answer.results, answer.error, answer.depth = len(reply.ids), call.error, depth
    if places := hits(caller.store, task, reply):
        answer.found_ids = [reply.ids[at] for at in places]
        answer.rank, answer.score = places[0] + 1, reply.scores[places[0]]
    elif depth and not call.error:
        # A query that was answered has shown its rank and score already.
        call, reply = caller.ask("recall", task.text, answer.user_id, depth)
        answer.depth = None if call.error else depth
        for at in hits(caller.store, task, reply)[:1]:
            answer.deep_rank, answer.deep_score = at + 1, reply.scores[at]
    answer.is_distance = reply.is_distance


def measure(caller: Caller, config: Config, tasks: list[Task], show: Progress) -> list[str]:
    """Fill the caller's run, and give any notes on it."""
    settings, notes = config.canary, []
    due = [task for task in tasks if task.answer.state == "asked"]
    deadline = time.monotonic() + 60 * settings.max_minutes
    for done, task in enumerate(due):
        if time.monotonic() > deadline:
            left = formatting.things(len(due) - done, "query was", "queries were")
            notes.append(f"{left} not sent within canary.max_minutes, and do not count.")
            break
        goes_deeper = settings.takes("k") and task.answer.origin != "respelt"
        _ask(caller, task, settings.depth if goes_deeper else None)
        show(f"{bar(done + 1, len(due))} queries")
    answers = (task.answer for task in tasks)
    caller.run.answers = [x for x in answers if x.state != "asked" or x.results is not None]
    return notes
