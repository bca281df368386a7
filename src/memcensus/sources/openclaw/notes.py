"""The notes. An item is a file, since chunk ids and line ranges change with every edit."""

import os
import re
from dataclasses import dataclass
from datetime import UTC, datetime
from pathlib import Path

from memcensus.archive.intake import Intake
from memcensus.core import clock, files
from memcensus.errors import InputError
from memcensus.readers.jsonl import add_row, rejecting
from memcensus.readers.markdown.names import composed, printable
from memcensus.readers.values import Unreadable

MAIN = "main"
_AT_THE_TOP = {"MEMORY.md": "long-term", "memory.md": "long-term", "USER.md": "user"}


@dataclass(frozen=True)
class Workspace:
    agent: str
    folder: Path

    def item_id(self, path: str) -> str:
        """Other agents' notes have the same paths as the main agent's."""
        return composed(path if self.agent == MAIN else f"workspace-{self.agent}/{path}")


def note_path(path: str) -> str | None:
    """The path as an item has it. Session transcripts and extra paths are not notes."""
    path = path.replace("\\", "/").removeprefix("./")
    is_below = path.startswith("memory/") and path.endswith(".md") and "/.dreams/" not in path
    return path if is_below or path in _AT_THE_TOP else None


def _has_notes(folder: Path) -> bool:
    return any((folder / name).is_file() for name in _AT_THE_TOP) or any(
        folder.glob("memory/**/*.md")
    )


def find_workspaces(state: Path, asked: Path | None) -> list[Workspace]:
    if not state.is_dir():
        raise InputError(f"{state} is not a folder; openclaw reads the state folder, ~/.openclaw")
    if asked and not asked.is_dir():
        raise InputError(f"workspace {asked} is not a folder")
    usual = (
        folder for folder in (state / "workspace", state / "workspace-main") if folder.is_dir()
    )
    main = asked or next(usual, state if _has_notes(state) else None)
    found = [Workspace(MAIN, main)] if main else []
    found += [
        Workspace(folder.name.removeprefix("workspace-"), folder)
        for folder in sorted(state.glob("workspace-*"))
        if folder not in (main, state / "workspace-main") and _has_notes(folder)
    ]
    if not found:
        raise InputError(
            f"{state} has no workspace folder; if the notes are elsewhere, set workspace on "
            "the source"
        )
    return found


def _refuse_folder(error: OSError) -> None:
    if not isinstance(error, FileNotFoundError | NotADirectoryError):
        raise error


def _notes(folder: Path) -> list[str]:
    found = list(folder.iterdir())
    # Unlike glob, this does not pass over a folder that it may not read.
    for parent, _, names in os.walk(folder / "memory", onerror=_refuse_folder):
        found += [Path(parent, name) for name in names]
    paths = (file.relative_to(folder).as_posix() for file in found if file.is_file())
    # Of two names that differ only in Unicode form, the one in NFC comes first.
    return sorted(filter(note_path, paths), key=lambda path: (composed(path) != path, path))


def _add(item_id: str, file: Path, path: str, intake: Intake) -> None:
    day = re.match(r"\d{4}-\d\d-\d\d", file.name)
    status = file.stat()
    add_row(
        intake,
        "items",
        item_id=item_id,
        path=item_id,
        kind=_AT_THE_TOP.get(path, "daily" if day else "topic"),
        content_at=day and clock.from_iso(day[0]),
        updated_at=clock.to_utc(datetime.fromtimestamp(status.st_mtime, UTC)),
        content_hash=files.sha256(file),
        size=status.st_size,
    )


def read(workspaces: list[Workspace], intake: Intake) -> None:
    intake.expect("items", 0)
    seen: set[str] = set()
    try:
        for workspace in workspaces:
            for path in _notes(workspace.folder):
                with rejecting(intake, "items", printable(path)):
                    if (item_id := workspace.item_id(path)) in seen:
                        raise Unreadable(
                            "has the name of another file, in a different Unicode form"
                        )
                    seen.add(item_id)
                    _add(item_id, workspace.folder / path, path, intake)
    except OSError as error:
        raise InputError(f"cannot read {error.filename}: {error.strerror}") from None
