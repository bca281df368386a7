"""Answers `memcensus canary` from the assistant's own search. Nothing is recorded."""

from functools import partial

import memcensus_recorder
from app import search
from langgraph.store.sqlite import SqliteStore

with SqliteStore.from_conn_string("memories.db") as store:
    memcensus_recorder.answer_canary(partial(search, store))
