"""The garbage collector's settings, for a process that runs a step."""

import atexit
import gc


def collect_rarely(*_: object) -> None:
    # dbt and Great Expectations make millions of lasting objects, which the default threshold
    # has the collector walk again and again, and once more at exit.
    gc.set_threshold(100_000)
    atexit.register(gc.freeze)
