"""Errors that end a run with one line for the user."""

import re

_URL_PASSWORD = re.compile(r"(?<=://)([^/\s:@]*):[^\s]*@")


class MemcensusError(Exception):
    exit_code = 3


class InputError(MemcensusError):
    """Bad usage, config or source data. Trying again will not help."""

    exit_code = 2


class StepError(MemcensusError):
    """A step could not finish, so nothing was published."""


class IntegrityError(StepError):
    """An integrity check failed, or the archive is damaged. Trying again will not help."""


class TooLarge(Exception):
    """Replay would need more items in memory than `replay.max_items` allows."""


def describe(error: BaseException) -> str:
    """One line, with no password that a library may have put in a URL."""
    text = _URL_PASSWORD.sub(r"\1:***@", " ".join(str(error).split()))
    return text if isinstance(error, MemcensusError) else f"{type(error).__name__}: {text}"
