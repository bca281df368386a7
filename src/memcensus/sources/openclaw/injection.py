"""What OpenClaw cuts from the files that it injects. They share a budget, with MEMORY.md last."""

import re
from pathlib import Path
from typing import NamedTuple

_PERSONAL = "users/*/USER.md"
# With less of the budget left, no further file is injected.
_LEAST = 64
_LIST_OR_HEADING = r" *(?:#+|[-*+]|\d+[.)]) +\S.*"
_RULE = re.compile(rf"^(?:(?!{_LIST_OR_HEADING})(.+)\n)?({_LIST_OR_HEADING})", re.M)


class Caps(NamedTuple):
    """In UTF-16 units. None is no cap, or none that is known."""

    file: int | None = None
    user: int | None = None
    total: int | None = None


def _text(file: Path) -> str:
    return file.read_bytes().decode(errors="replace") if file.is_file() else ""


def _length(text: str) -> int:
    return len(text.rstrip().encode("utf-16-le")) // 2


def _room(left: int | None, *caps: int | None) -> int | None:
    if left is not None and left < _LEAST:
        return 0
    return min((each for each in (left, *caps) if each is not None), default=None)


def _less(
    left: int | None, text: str, room: int | None, *, is_digested: bool = False
) -> int | None:
    """The budget that is left after a file."""
    if left is None or room is None:
        return left
    if is_digested and _length(text) > room:
        # Its two ends are kept, and between them a digest: its lists, and what leads to each.
        rules = sum(min(len(line.strip()), 240) for lines in _RULE.findall(text) for line in lines)
        return left - room * 60 // 100 - min(rules, room * 35 // 100)
    return left - min(_length(text), room)


def _cut(text: str, room: int | None) -> dict[str, int]:
    """OpenClaw cuts the middle. Each version cuts at least this span."""
    if room is None:
        return {}
    if _length(text) <= room:
        return {"characters_beyond_cap": 0, "lines_beyond_cap": 0}
    units = text.encode("utf-16-le")
    head, beyond = room * 3 // 4, len(units) // 2 - room
    lost = units[2 * head : 2 * (head + beyond)].decode("utf-16-le", errors="replace")
    lines = sum(bool(line.strip()) for line in lost.split("\n"))
    return {"characters_beyond_cap": beyond, "lines_beyond_cap": max(lines, 1)}


def is_personal(path: str) -> bool:
    return Path(path).match(_PERSONAL)


def cuts(folder: Path, caps: Caps) -> dict[str, dict[str, int]]:
    """By path, for the files that hold memories. MEMORY.md's is that of the user who loses most."""
    left = caps.total
    for name in ("AGENTS.md", "SOUL.md", "IDENTITY.md") if left else ():
        room = _room(left, caps.file)
        left = _less(left, _text(folder / name), room, is_digested=name == "AGENTS.md")
    text, room = _text(folder / "USER.md"), _room(left, caps.file, caps.user)
    found = {"USER.md": _cut(text, room)}
    left = _less(left, text, room)
    room, longest = _room(left, caps.file, caps.user), ""
    for file in sorted(folder.glob(_PERSONAL)):
        # One user's file is injected whole, or not at all.
        text = _text(file)
        is_dropped = room is not None and _length(text) > room
        found[file.relative_to(folder).as_posix()] = _cut(text, 0 if is_dropped else room)
        longest = longest if is_dropped else max(longest, text, key=_length)
    room = _room(_less(left, longest, room), caps.file)
    found |= {name: _cut(_text(folder / name), room) for name in ("MEMORY.md", "memory.md")}
    if caps.file is None:
        # A file that fits the caps that are known may not fit the others.
        return {path: cut for path, cut in found.items() if cut.get("characters_beyond_cap")}
    return found
