"""How steps tell their caller what they are doing."""

import logging
from collections.abc import Callable

Progress = Callable[[str], None]


def log(message: str) -> None:
    logging.getLogger("memcensus").info("%s", message)
