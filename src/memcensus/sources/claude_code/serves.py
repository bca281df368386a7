"""Transcript events as requests and serves of the store's records."""

import posixpath
from functools import cache

from memcensus.archive.intake import Intake
from memcensus.config.store import Store
from memcensus.readers.markdown import index_file
from memcensus.readers.markdown.folder import is_ignored, is_index
from memcensus.readers.markdown.names import caseless, is_markdown
from memcensus.readers.markdown.resolve import Resolver
from memcensus.sources.claude_code.transcripts import Event
from memcensus.sources.search_log import RequestLog


class _ItemIds:
    def __init__(
        self, events: list[Event], slug: str, resolver: Resolver, intake: Intake, settings: Store
    ) -> None:
        self._resolver = resolver
        self._settings = settings
        # The folder may have been copied or renamed since, so the transcripts say where it was.
        roots = {
            posixpath.dirname(path) for x in events if x.channel == "index" for path in x.paths
        }
        self._roots = [caseless(root) + "/" for root in roots if root]
        self._own = caseless(f"/projects/{slug}/memory/")
        # A transcript that is read again after a deletion must give the ids that it gave before.
        self._known: dict[str, str] = dict(intake.cursor.get("ids", {}))
        intake.cursor["ids"] = self._known
        self.listed = cache(self._listed)

    def _stable_id(self, written: str, found: str | None) -> str:
        if found and found != written:
            return self._known.setdefault(written, found)
        return found or self._known.get(written, written)

    def _listed(self, text: str) -> list[str]:
        name = self._settings.index_file
        named = (
            self._stable_id(
                index_file.named_file(link, name),
                index_file.named_record(link, name, self._resolver),
            )
            for _, link in index_file.entries(text)
        )
        return [each for each in dict.fromkeys(named) if self._is_record(each)]

    def at(self, path: str) -> str | None:
        """The record at a path of the writing machine. A file of that name elsewhere is not."""
        parts = posixpath.normpath(path).split("/")
        for depth in range(len(parts) - 1, 0, -1):
            folder = caseless("/".join(parts[:depth])) + "/"
            if folder in self._roots or folder.endswith(self._own):
                written = "/".join(parts[depth:])
                if self._is_record(written):
                    return self._stable_id(written, self._resolver.by_path(written))
        return None

    def _is_record(self, path: str) -> bool:
        settings = self._settings
        return is_markdown(path) and not is_index(path, settings) and not is_ignored(path, settings)


def add(
    events: list[Event], slug: str, resolver: Resolver, intake: Intake, settings: Store
) -> None:
    ids = _ItemIds(events, slug, resolver, intake, settings)
    log = RequestLog(intake)
    for event in events:
        if event.channel == "index":
            item_ids = ids.listed(event.text)
        elif not (item_ids := list(dict.fromkeys(filter(None, map(ids.at, event.paths))))):
            continue
        request = {
            "request_id": event.event_id,
            "surface": "search" if event.channel == "read" else "brief",
            "agent": event.agent,
            "id_origin": "logged",
        }
        log.add_request(request, event.at, enumerate(item_ids, 1), channel=event.channel)
