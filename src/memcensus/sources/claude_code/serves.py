"""Transcript events as requests and serves of the store's records."""

import posixpath
from collections.abc import Callable
from functools import cache

from memcensus.archive.intake import Intake
from memcensus.config.store import Store
from memcensus.readers.markdown import index_file
from memcensus.readers.markdown.folder import is_ignored, is_index
from memcensus.readers.markdown.names import is_markdown
from memcensus.readers.markdown.resolve import Resolver, joined
from memcensus.sources.claude_code.transcripts import Event, distinct
from memcensus.sources.search_log import RequestLog


class _ItemIds:
    def __init__(
        self, is_memory: Callable[[str], bool], resolver: Resolver, intake: Intake, settings: Store
    ) -> None:
        self._is_memory = is_memory
        self._resolver = resolver
        self._settings = settings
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
        named = [
            self._stable_id(
                index_file.named_file(link, name),
                index_file.named_record(link, name, self._resolver),
            )
            for _, link in index_file.entries(text)
        ]
        # Names without a suffix come last, so that a brief that is archived keeps its ranks.
        for _, written in sorted(index_file.mentions(text), key=lambda x: not is_markdown(x[1])):
            if found := self._known.get(written) or self._resolver.by_path(joined(name, written)):
                named.append(self._known.setdefault(written, found))
        return [each for each in dict.fromkeys(named) if self._is_record(each)]

    def at(self, path: str) -> str | None:
        """The record at a path of the writing machine. A file of that name elsewhere is not."""
        parts = posixpath.normpath(path).split("/")
        for depth in range(len(parts) - 1, 0, -1):
            if self._is_memory("/".join(parts[:depth])):
                written = "/".join(parts[depth:])
                if self._is_record(written):
                    return self._stable_id(written, self._resolver.by_path(written))
        return None

    def _is_record(self, path: str) -> bool:
        settings = self._settings
        return is_markdown(path) and not is_index(path, settings) and not is_ignored(path, settings)


def add_events(
    events: list[Event],
    is_memory: Callable[[str], bool],
    resolver: Resolver,
    intake: Intake,
    settings: Store,
) -> None:
    ids = _ItemIds(is_memory, resolver, intake, settings)
    log = RequestLog(intake)
    for event in distinct(events):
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
