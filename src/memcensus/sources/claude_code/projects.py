"""The transcripts that use a project's memory. Worktrees and subfolders file theirs elsewhere."""

import posixpath
import re
from collections.abc import Iterator
from pathlib import Path

from memcensus.archive.intake import Intake
from memcensus.readers.markdown.names import caseless, composed
from memcensus.sources.claude_code import transcripts
from memcensus.sources.claude_code.transcripts import Event, Transcript

# A path with a dash for each separator, such as -home-me-app or C--Users-me-app.
SLUG = re.compile(r"-|[A-Za-z]--")
_MEMORY_OF = re.compile(r"/projects/([^/]+)/memory/$")


def _root(index_path: str) -> str:
    return caseless(posixpath.dirname(index_path)) + "/"


class Project:
    def __init__(self, folder: Path, memory: Path, intake: Intake, encoding: str | None) -> None:
        self._folder, self.memory = folder, memory
        self._own = caseless(f"/projects/{folder.name}/memory/")
        is_listed = folder.parent.name == "projects" or SLUG.match(folder.name)
        beside = sorted(set(folder.parent.glob("*/")) - {folder}) if is_listed else []
        owners = {caseless(each.name) for each in beside if any(each.glob("memory/"))}

        found = list(transcripts.read_folder(folder, "", intake, encoding))
        # The folder may have been copied or renamed since, so the transcripts say where it was.
        self._roots = {caseless(memory.as_posix()) + "/"} | {
            root
            for each in found
            for root in map(_root, each.index_paths)
            if root != "/" and not ((named := _MEMORY_OF.search(root)) and named[1] in owners)
        }
        for other in self._sharing(beside, intake):
            found += transcripts.read_folder(other, f"../{other.name}/", intake, encoding)
        self.transcripts: list[Transcript] = []
        self.events: list[Event] = []
        for each in found:
            is_own = not any(each.index_paths) or self._has_own(each.index_paths)
            # Of a session that was given another store's index, only the reads count.
            self.transcripts += [each] if is_own else []
            self.events += [x for x in each.events if is_own or x.channel != "index"]

    def is_memory(self, folder: str) -> bool:
        """Whether a folder of the writing machine is this project's memory."""
        folder = caseless(folder) + "/"
        return folder in self._roots or folder.endswith(self._own)

    def is_named_in(self, path_or_command: str) -> bool:
        text = caseless(path_or_command)
        return any(root.rstrip("/") in text for root in (*self._roots, self._own))

    def _has_own(self, index_paths: list[str]) -> bool:
        return any(self.is_memory(posixpath.dirname(each)) for each in index_paths)

    def _sharing(self, folders: list[Path], intake: Intake) -> Iterator[Path]:
        """A name proves nothing: -app-api may be a subfolder of -app, or another repository."""
        # Remembered, since the sessions that showed it expire, and later ones may get no index.
        known = dict(intake.cursor.get("sharing", {}))
        for folder in folders:
            name = composed(folder.name)
            given = filter(None, map(transcripts.first_index, sorted(folder.glob("*.jsonl"))))
            is_own = [self._has_own(paths) for paths in given]
            is_worktree = folder.name.startswith(f"{self._folder.name}--claude-worktrees-")
            if any(is_own) if is_own else is_worktree or known.get(name) == self._own:
                known[name] = self._own
                yield folder
        if known:
            intake.cursor["sharing"] = known
