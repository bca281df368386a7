"""The notes. An item is a file, since chunk ids and line ranges change with every edit."""

import json
import os
import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from datetime import UTC, datetime
from pathlib import Path, PurePosixPath
from typing import Any

from memcensus.archive.intake import Intake
from memcensus.core import clock, files
from memcensus.errors import InputError
from memcensus.readers.jsonl import add_row, rejecting
from memcensus.readers.markdown.names import composed, printable
from memcensus.readers.values import Unreadable
from memcensus.sources.openclaw import injection
from memcensus.sources.openclaw.settings import Settings

_MOST_CHARACTERS = 10_000_000
MAIN = "main"
_AT_THE_TOP = {"MEMORY.md": "long-term", "memory.md": "long-term", "USER.md": "user"}
_OWN_FOLDERS = ("agents", "state", "memory")
_MACHINE_WRITTEN = "memory/dreaming/"


@dataclass(frozen=True)
class Workspace:
    agent: str
    folder: Path
    # Where openclaw.json puts it. The state folder may since have been copied.
    origin: str | None = None
    caps: injection.Caps = injection.Caps()  # noqa: RUF009 (a tuple)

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


def _places(state: Path, written: str | None) -> Iterator[Path]:
    """Where a configured folder may be. A copy of the state folder has it under the same tail."""
    if not written:
        return
    parts = [part for part in PurePosixPath(written).parts if part != "/"]
    if ".." not in parts:
        tails = ("/".join(parts[start:]) for start in range(len(parts)))
        yield from (state / tail for tail in tails if tail not in _OWN_FOLDERS)
    if written.startswith("/"):
        yield Path(written)
    # The home of whoever runs OpenClaw, who need not be whoever runs the audit.
    elif written.startswith("~/") and state.resolve().name.startswith(".openclaw"):
        yield state.resolve().parent / written[2:]


def find_workspaces(state: Path, asked: Path | None) -> list[Workspace]:
    if not state.is_dir():
        raise InputError(f"{state} is not a folder; openclaw reads the state folder, ~/.openclaw")
    if asked and not asked.is_dir():
        raise InputError(f"workspace {asked} is not a folder")
    settings, found = Settings(state), list[Workspace]()
    default = settings.workspace()
    usual = (state / "workspace", state / "workspace-main")
    roots = [asked] if asked else [*filter(os.path.isdir, [*_places(state, default), *usual])]

    def add(agent: str, places: list[tuple[Path, str | None]]) -> None:
        for folder, origin in places:
            if not any(folder.samefile(each.folder) for each in found):
                found.append(Workspace(agent, folder, origin, settings.caps(agent)))
                return

    def own_places(agent: str) -> list[tuple[Path, str | None]]:
        own = settings.workspace(agent)
        places = [(folder, own) for folder in _places(state, own)]
        places += [(root / agent, default and f"{default}/{agent}") for root in roots]
        places += [(state / f"workspace-{agent}", None)] * (agent != MAIN)
        return [place for place in places if os.access(place[0], os.X_OK) and _has_notes(place[0])]

    shared = [(x, default) for x in [*roots, *[state] * _has_notes(state)]]
    add(MAIN, shared if asked else own_places(MAIN) + shared)
    # Where the main agent has a folder of its own, the default one may still hold notes.
    if found and found[0].folder.parent in roots and _has_notes(found[0].folder.parent):
        add("shared", [(found[0].folder.parent, default)])
    agents = {*settings.agents, *(folder.name for folder in state.glob("agents/*"))}
    agents |= {folder.name.removeprefix("workspace-") for folder in state.glob("workspace-*")}
    for agent in sorted(agents - {MAIN}):
        add(agent, own_places(agent))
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


def _role(path: str) -> dict[str, Any]:
    if path in _AT_THE_TOP:
        return {"role": "always_loaded"}
    return {"role": "machine_written"} if path.startswith(_MACHINE_WRITTEN) else {}


def _start(file: Path) -> str:
    with file.open(encoding="utf-8", errors="replace") as stream:
        return stream.read(_MOST_CHARACTERS)


def _add(item_id: str, file: Path, path: str, intake: Intake, **more: Any) -> None:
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
        text=_start(file),
        **more,
    )


def read(
    workspaces: list[Workspace],
    intake: Intake,
    recall_stores: Mapping[Workspace, tuple[dict[str, int], dict[str, Any]]] | None = None,
) -> None:
    """`recall_stores` has each store's counts by item, and its totals."""
    intake.expect("items", 0)
    seen: set[str] = set()
    try:
        for workspace in workspaces:
            counts, totals = (recall_stores or {}).get(workspace, ({}, {}))
            # The store's totals have no row of their own, so the first note carries them.
            carried = {"recall_store": totals} if totals else {}
            cap = intake.store.index_max_characters or workspace.caps.file
            cuts = injection.cuts(workspace.folder, workspace.caps._replace(file=cap))
            # No search can return these, so they are no items.
            for path in filter(injection.is_personal, cuts):
                add_row(intake, "index_files", path=workspace.item_id(path), **cuts[path])
            for path in _notes(workspace.folder):
                with rejecting(intake, "items", printable(path)):
                    if (item_id := workspace.item_id(path)) in seen:
                        raise Unreadable(
                            "has the name of another file, in a different Unicode form"
                        )
                    seen.add(item_id)
                    more = _role(path) | cuts.get(path, {})
                    own = carried | ({"recalls": counts[item_id]} if item_id in counts else {})
                    if own:
                        more["attributes"] = json.dumps(own | {"agent": workspace.agent})
                    _add(item_id, workspace.folder / path, path, intake, **more)
                    carried = {}
    except OSError as error:
        raise InputError(f"cannot read {error.filename}: {error.strerror}") from None
