"""The garbage collector's settings, for a process that runs a step."""

import atexit
import gc


def collect_rarely(*_: object) -> None:
    # dbt and Great Expectations make millions of long-lived objects. At the default threshold
    # the collector traverses them repeatedly, and once more at exit.
    gc.set_threshold(100_000)
    atexit.register(gc.freeze)
