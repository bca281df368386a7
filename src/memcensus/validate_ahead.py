"""The validate step in a process that starts early.

Importing Great Expectations takes seconds, which a second core can spend while dbt runs.
"""

import os
import pickle
import signal
import subprocess
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress

from memcensus import suites
from memcensus.config import Config
from memcensus.errors import MemcensusError, StepError, describe
from memcensus.plan import Plan
from memcensus.progress import Progress
from memcensus.validate import validate

Validate = Callable[[Config, Plan, Progress], object]


@contextmanager
def started() -> Iterator[Validate]:
    if "great_expectations" in sys.modules or os.environ.get("MEMCENSUS_DEBUG"):
        yield validate
        return
    command = [sys.executable, "-P", "-m", __name__]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as child:

        def run(config: Config, plan: Plan, progress: Progress) -> None:
            assert child.stdin and child.stdout
            with suppress(EOFError, BrokenPipeError):
                pickle.dump((config, plan), child.stdin)
                child.stdin.close()
                while isinstance(message := pickle.load(child.stdout), str):
                    progress(message)
                if message is None:
                    return
                raise message
            raise StepError("the validate process died; it may have run out of memory")

        try:
            yield run
        finally:
            child.kill()


def _serve() -> None:
    """Answer with progress messages, and then with None or the error."""
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # the parent ends this process
    answers = os.fdopen(os.dup(1), "wb", buffering=0)
    os.dup2(2, 1)  # whatever a library prints must not get among the answers
    suites.Runner()
    with suppress(EOFError, BrokenPipeError):  # the parent is gone
        config, plan = pickle.load(sys.stdin.buffer)
        outcome = None
        try:
            validate(config, plan, lambda message: pickle.dump(message, answers))
        except Exception as error:
            outcome = error if isinstance(error, MemcensusError) else StepError(describe(error))
        pickle.dump(outcome, answers)


if __name__ == "__main__":
    _serve()
