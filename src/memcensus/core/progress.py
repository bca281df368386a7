"""How steps tell their caller what they are doing."""

import logging
from collections.abc import Callable

Progress = Callable[[str], None]


def log(message: str) -> None:
    logging.getLogger("memcensus").info("%s", message)


def bar(done: int, total: int, width: int = 20) -> str:
    filled = "\N{FULL BLOCK}" * (width * done // total)
    return filled.ljust(width, "\N{LIGHT SHADE}") + f" {done:,} of {total:,}"
