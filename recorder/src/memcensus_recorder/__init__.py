"""Logs which memories an application reads, for memcensus to audit.

    store = memcensus_recorder.wrap(store, "memory-reads")

No function here raises, and nothing waits for the disk until `flush` or `close` is called.
"""

from memcensus_recorder._caller import context
from memcensus_recorder._log import close, dropped, flush
from memcensus_recorder._reads import delivered, paused, record
from memcensus_recorder._wrap import wrap

__all__ = ["close", "context", "delivered", "dropped", "flush", "paused", "record", "wrap"]
