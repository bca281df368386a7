"""Errors that end a run with one line for the user."""


class MemcensusError(Exception):
    exit_code = 3


class InputError(MemcensusError):
    """Bad usage, config or source data. Trying again will not help."""

    exit_code = 2


class StepError(MemcensusError):
    """A step could not finish, so nothing was published."""


class IntegrityError(StepError):
    """The audit's own numbers do not close. Trying again will not help."""
