"""Which record a link means."""

import posixpath
import re
from collections import defaultdict
from collections.abc import Iterable, Sequence

from memcensus.readers.markdown.links import Link
from memcensus.readers.markdown.names import caseless, is_markdown, stem, without_suffix
from memcensus.readers.markdown.records import Record

# A wiki link may hold a dot, as in [[node.js]], so only these endings make it an attachment.
_ATTACHMENT = re.compile(
    r"\.(png|jpe?g|gif|svg|webp|avif|bmp|heic|pdf|mp[34]|m4a|wav|ogg|flac|mov|mkv|webm|canvas|base"
    r"|csv|xlsx|docx|pptx|zip|txt)$",
    re.I,
)


def is_attachment(link: Link) -> bool:
    if link.kind == "wiki":
        return bool(_ATTACHMENT.search(link.target))
    has_extension = bool(posixpath.splitext(link.target)[1])
    return link.target.endswith("/") or (has_extension and not is_markdown(link.target))


def joined(origin: str, target: str) -> str:
    """The path, from the store's root, of a target written in the file `origin`."""
    return posixpath.normpath(posixpath.join(posixpath.dirname(origin), target)).lstrip("/")


class Resolver:
    """Looks up by name, alias, path and file stem, in that order, ignoring case."""

    def __init__(self, records: Sequence[Record]) -> None:
        self._ids = {record.item_id for record in records}
        self._names: dict[str, list[str]] = defaultdict(list)
        self._aliases: dict[str, list[str]] = defaultdict(list)
        self._paths: dict[str, str] = {}
        self._endings: dict[str, str] = {}
        # Among records with the same name, the one nearest the root wins.
        for record in sorted(records, key=lambda each: (each.item_id.count("/"), each.item_id)):
            if name := record.name:
                self._names[caseless(name)].append(record.item_id)
            for alias in record.aliases:
                self._aliases[caseless(alias)].append(record.item_id)
            parts = caseless(without_suffix(record.item_id)).split("/")
            self._paths.setdefault("/".join(parts), record.item_id)
            for start in range(len(parts)):
                self._endings.setdefault("/".join(parts[start:]), record.item_id)

    def by_path(self, path: str) -> str | None:
        for exact in (path, path + ".md"):
            if exact in self._ids:
                return exact
        return self._paths.get(caseless(without_suffix(path)))

    def resolve(self, origin: str, link: Link) -> str | None:
        return next(filter(None, self._candidates(origin, link)), None)

    def _candidates(self, origin: str, link: Link) -> Iterable[str | None]:
        key = caseless(link.target)
        if link.kind == "markdown":
            # It names a file, which no other record's name may take from it.
            yield self.by_path(joined(origin, link.target))
        for named in (self._names, self._aliases):
            if claimants := named.get(key) or named.get(without_suffix(key)):
                namesake = self._endings.get(without_suffix(key))
                yield namesake if len(claimants) > 1 and namesake in claimants else claimants[0]
        if link.defined_as:
            yield self.by_path(joined(origin, link.defined_as))
        yield self.by_path(joined(origin, link.target))
        yield self.by_path(joined("", link.target))
        yield self._endings.get(without_suffix(key))


def spellings(records: Sequence[Record]) -> dict[str, str]:
    """Every name that a link could mean, with its record. A file's may begin with its type."""
    found: dict[str, str] = {}
    for record in records:
        for name in filter(None, [record.name, *record.aliases, stem(record.item_id)]):
            found.setdefault(caseless(name), record.item_id)
    for record in records:
        prefix, *rest = re.split("[-_]", caseless(stem(record.item_id)), maxsplit=1)
        if rest and prefix == caseless(record.value("type", "category") or ""):
            found.setdefault(rest[0], record.item_id)
    return found
