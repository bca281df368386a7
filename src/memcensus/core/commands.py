"""Commands in printed text, completed so that they run as printed from any folder."""

import re
import shlex
from collections.abc import Iterable, Mapping

# Each flag with its value, or with None if it takes none.
Flags = Mapping[str, str | None]

_OF_HOME = ("--config", "--home", "--name")
_OF_WEEK = (*_OF_HOME, "--probes-without-agent", "--week")
_TAKES = {
    **dict.fromkeys(("explain", "export", "what-if"), _OF_WEEK),
    **dict.fromkeys(("backfill", "loads", "repair", "retract", "run"), _OF_HOME),
    **dict.fromkeys(("canary", "check"), ("--config", "--home")),
}
_COMMAND = re.compile(rf"`(memcensus ({'|'.join(_TAKES)})(?: [^`]*)?)`")
# Every command takes these, and their values are long.
_PLACES = ("--config", "--home")
_ADDED = re.compile(rf""" ({"|".join(_PLACES)}) ('[^']*'|"'"|[^ `'"])+""")


def runnable(text: str, flags: Flags) -> str:
    """The text, with those flags that it takes and lacks added to each command in backticks."""

    def complete(match: re.Match[str]) -> str:
        given = match[1].split()
        taken = _OF_HOME if "--query" in given else _TAKES[match[2]]  # it asks the search now
        missing = [x for x in taken if x in flags and x not in given]
        added = [word for flag in missing for word in (flag, flags[flag]) if word is not None]
        return f"`{' '.join([match[1], *map(shlex.quote, added)])}`"

    return _COMMAND.sub(complete, text)


def short(text: str) -> str:
    """The text without the paths that `runnable` adds."""
    return _COMMAND.sub(lambda match: _ADDED.sub("", match[0]), text)


def reminder(texts: Iterable[str], flags: Flags) -> str | None:
    """What `short` has left out of these texts' commands, said once."""
    given = [word for flag in _PLACES if (path := flags.get(flag)) for word in (flag, path)]
    has_command = any(map(_COMMAND.search, texts))
    return f"Add to each command: {shlex.join(given)}" if given and has_command else None
