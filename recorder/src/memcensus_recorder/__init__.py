"""Logs which memories an application reads, for memcensus to audit.

    store = memcensus_recorder.wrap(store, "memory-reads")

No function here but `answer_canary` raises. Only `flush`, `close` and the start of a holdout wait
for the disk.
"""

from memcensus_recorder._caller import context
from memcensus_recorder._canary import answer_canary
from memcensus_recorder._holdout import Holdout
from memcensus_recorder._log import close, dropped, flush
from memcensus_recorder._outcomes import outcome
from memcensus_recorder._purposes import answering
from memcensus_recorder._reads import delivered, paused, record, used
from memcensus_recorder._wrap import wrap

__all__ = [
    "Holdout",
    "answer_canary",
    "answering",
    "close",
    "context",
    "delivered",
    "dropped",
    "flush",
    "outcome",
    "paused",
    "record",
    "used",
    "wrap",
]
