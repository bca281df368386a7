"""A step in a process that starts early.

Loading dbt or Great Expectations takes seconds, which a second core can spend on them while an
earlier step runs. The process ends with its step, and so gives back all its memory.
"""

import os
import pickle
import signal
import subprocess
import sys
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress

from memcensus.config import Config
from memcensus.core import gc_tuning
from memcensus.core.progress import Progress
from memcensus.errors import MemcensusError, StepError, describe
from memcensus.plan import Plan

Work = Callable[[Config, Plan, Progress], object]


@contextmanager
def started(work: Work, warm_up: Callable[[], object]) -> Iterator[Work]:
    """Begin `warm_up` in a new process, and give a function that does `work` there, once."""
    # It ends abruptly, and Python would warn as it frees dbt's semaphores afterwards.
    command = [sys.executable, "-P", "-W", "ignore:resource_tracker:UserWarning", "-m", __name__]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as child:

        def send(message: object) -> None:
            assert child.stdin
            with suppress(BrokenPipeError):  # its death shows when its answer is read
                pickle.dump(message, child.stdin)
                child.stdin.flush()

        def run(config: Config, plan: Plan, progress: Progress) -> None:
            assert child.stdout
            send((work, config, plan))
            with suppress(EOFError):
                while isinstance(message := pickle.load(child.stdout), str):
                    progress(message)
                if message is None:
                    return
                raise message
            raise StepError(f"the {work.__name__} process died; it may have run out of memory")

        try:
            send(warm_up)
            yield run
        finally:
            child.kill()
            with suppress(BrokenPipeError):
                assert child.stdin
                child.stdin.close()


def _end_with_parent() -> None:
    sys.stdin.buffer.read()  # nothing more is sent, so this returns when the parent is gone
    os._exit(1)


def _serve() -> None:
    """Answer with progress messages, and then with None or the error."""
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # the parent ends this process
    gc_tuning.collect_rarely()
    answers = os.fdopen(os.dup(1), "wb", buffering=0)
    os.dup2(2, 1)  # whatever a library prints must not get among the answers
    one_at_a_time = threading.Lock()  # dbt reports from several threads

    def answer(message: object) -> None:
        with one_at_a_time:
            pickle.dump(message, answers)

    with suppress(Exception):  # the step meets the same fault, and reports it
        pickle.load(sys.stdin.buffer)()
    try:
        work, config, plan = pickle.load(sys.stdin.buffer)
    except (EOFError, pickle.UnpicklingError):  # the parent is gone
        os._exit(1)
    threading.Thread(target=_end_with_parent, daemon=True).start()
    outcome = None
    try:
        work(config, plan, answer)
    except Exception as error:
        outcome = error if isinstance(error, MemcensusError) else StepError(describe(error))
    with suppress(BrokenPipeError):
        answer(outcome)
    os._exit(0)


if __name__ == "__main__":
    _serve()
