"""What openclaw.json says of each agent's workspace and of the caps on injected files."""

import json
import math
import re
from pathlib import Path
from typing import Any

from memcensus.sources.openclaw.injection import Caps

# The defaults, by the first version that has them.
_CAPS = {
    (0,): Caps(file=20_000),
    (2026, 2, 17): Caps(file=20_000, total=150_000),
    (2026, 4, 15): Caps(file=12_000, total=60_000),
    (2026, 6, 1): Caps(file=20_000, total=60_000),
    (2026, 8, 1): Caps(file=20_000, total=60_000, user=4000),
}
# The parts of JSON5 that JSON lacks, and the strings in which they mean nothing.
_COMMENT = r"//[^\n]*|/\*.*?\*/"
_JSON5 = re.compile(
    rf""""(?:\\.|[^"\\])*"|'(?P<quoted>(?:\\.|[^'\\])*)'"""
    rf"|(?P<ignored>{_COMMENT}|,(?=(?>\s|{_COMMENT})*+[\]}}]))|(?P<key>[\w$]+)(?=\s*:)",
    re.DOTALL,
)


def _as_json(match: re.Match[str]) -> str:
    if match["quoted"] is not None:
        return json.dumps(re.sub(r"\\(['\"\\])", r"\1", match["quoted"]))
    return f'"{match["key"]}"' if match["key"] else "" if match["ignored"] else match[0]


def _mapping(value: object) -> dict[str, Any]:
    return value if isinstance(value, dict) else {}


class Settings:
    """The file holds secrets too, so nothing of it is archived or quoted."""

    def __init__(self, state: Path) -> None:
        try:
            text = (state / "openclaw.json").read_text("utf-8-sig", errors="replace")
            whole = _mapping(json.loads(_JSON5.sub(_as_json, text)))
            agents = _mapping(whole.get("agents"))
            self._is_whole = all("$include" not in each for each in (whole, agents))
        except (OSError, ValueError, RecursionError) as error:
            whole, agents, self._is_whole = {}, {}, isinstance(error, FileNotFoundError)
        written = str(_mapping(whole.get("meta")).get("lastTouchedVersion"))
        self._version = tuple(map(int, re.findall(r"\d{1,9}", written)[:3])) or max(_CAPS)
        self._defaults = _mapping(agents.get("defaults"))
        listed = agents["list"] if isinstance(agents.get("list"), list) else []
        named = {x["id"]: x for x in map(_mapping, listed) if isinstance(x.get("id"), str)}
        named |= _mapping(agents.get("entries"))
        self.agents = {agent: _mapping(entry) for agent, entry in named.items()}

    def workspace(self, agent: str | None = None) -> str | None:
        """An agent's own folder, or the default one, as it is written."""
        path = (self.agents.get(agent, {}) if agent else self._defaults).get("workspace")
        return path.replace("\\", "/").rstrip("/") if isinstance(path, str) else None

    def caps(self, agent: str) -> Caps:
        usual = _CAPS[max(first for first in _CAPS if first <= self._version)]
        return usual._replace(
            file=self._cap(agent, "bootstrapMaxChars", usual.file),
            total=self._cap(agent, "bootstrapTotalMaxChars", usual.total),
        )

    def _cap(self, agent: str, key: str, usual: int | None) -> int | None:
        """None where a part of the settings that could not be read may set it."""
        for entry in (self.agents.get(agent, {}), self._defaults):
            if isinstance(cap := entry.get(key), int | float) and 1 <= cap < math.inf:
                return int(cap)
        return usual if self._is_whole else None
