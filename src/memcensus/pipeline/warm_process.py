"""A step in a process that starts early.

Loading dbt or Great Expectations takes seconds, which a second core can spend while an earlier
step runs. The process ends with its step, and so gives back all its memory.
"""

import multiprocessing
import os
import signal
import sys
import threading
from collections.abc import Callable, Iterator
from concurrent.futures import BrokenExecutor, ProcessPoolExecutor, wait
from contextlib import contextmanager
from multiprocessing.queues import SimpleQueue

from memcensus.config import Config
from memcensus.core import gc_tuning
from memcensus.core.progress import Progress
from memcensus.errors import MemcensusError, StepError, describe
from memcensus.plan import Plan

Work = Callable[[Config, Plan, Progress], object]
# In the worker: where its progress messages go.
_messages: "SimpleQueue[str]"


@contextmanager
def started(work: Work, warm_up: Callable[[], object]) -> Iterator[Work]:
    """Begin `warm_up` in a new process, and give a function that does `work` there, once."""
    context = multiprocessing.get_context("spawn")
    messages, others = context.SimpleQueue(), set(context.active_children())
    with ProcessPoolExecutor(1, context, _begin, (messages,)) as pool:
        last = pool.submit(warm_up)  # if it fails, the step meets the same fault and reports it
        workers = set(context.active_children()) - others

        def run(config: Config, plan: Plan, progress: Progress) -> object:
            nonlocal last
            try:
                last = pool.submit(_do, work, config, plan)
                while wait([last], timeout=0.05).not_done or not messages.empty():
                    while not messages.empty():
                        progress(messages.get())
                return last.result()
            except BrokenExecutor:
                raise StepError("the step's process died; it may have run out of memory") from None
            finally:
                pool.shutdown(wait=False)

        try:
            yield run
        finally:
            for worker in () if last.done() else workers:
                worker.terminate()


def _begin(messages: "SimpleQueue[str]") -> None:
    global _messages
    _messages = messages
    gc_tuning.collect_rarely()
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # the parent ends this process
    signal.signal(signal.SIGTERM, lambda *_: sys.exit())  # cleanly, so that dbt's locks are freed
    threading.Thread(target=_end_with_parent, daemon=True).start()


def _end_with_parent() -> None:
    if parent := multiprocessing.parent_process():
        parent.join()
        os._exit(1)


def _do(work: Work, config: Config, plan: Plan) -> object:
    try:
        return work(config, plan, _messages.put)
    except MemcensusError:
        raise
    except Exception as error:  # another library's may not survive pickling
        raise StepError(describe(error)) from error
