"""`${VAR}` and `${conn:ID}` in a config: values that are kept out of the file."""

import os
import re
from contextlib import suppress
from pathlib import Path
from typing import Any

from memcensus.errors import InputError

_REFERENCE = re.compile(r"\$\{(?:conn:(?P<connection>[\w.-]+)|(?P<variable>\w+))\}")
_IN_URL = re.compile(r"s3a?:/+([\w.-]+)@", re.I)


def connections_in(value: Any) -> list[str]:
    """The ids of the Airflow connections that a config, as it is written, refers to."""
    named = [match["connection"] for match in _REFERENCE.finditer(repr(value))]
    return sorted({*filter(None, named), *_IN_URL.findall(repr(value))})


def substitute(value: Any, file: Path, *, lenient: bool = False, connections: bool = True) -> Any:
    """Fill in references. When lenient, an entry whose reference is unknown is left out."""

    def look_up(match: re.Match[str]) -> str:
        if name := match["variable"]:
            if name not in os.environ:
                raise InputError(f"{file}: the environment variable {name} is not set")
            return os.environ[name]
        if not connections:
            raise InputError(f"{file}: connections are not read while DAGs are parsed")
        from memcensus.config.connections import connection_text

        return connection_text(match["connection"])

    def fill(part: Any, may_drop: bool) -> Any:
        if isinstance(part, str):
            return _REFERENCE.sub(look_up, part)
        if not isinstance(part, list | dict):
            return part
        filled = {}
        for key, entry in part.items() if isinstance(part, dict) else enumerate(part):
            with suppress(*([InputError] if may_drop else [])):
                # A list entry is dropped whole, so that no target is left without its URL.
                filled[key] = fill(entry, may_drop and isinstance(part, dict))
        return filled if isinstance(part, dict) else list(filled.values())

    return fill(value, lenient)
