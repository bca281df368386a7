"""The two sides of a merge, from folders and files."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path

from memcensus.config.store import Store
from memcensus.errors import InputError
from memcensus.readers.markdown import folder as folders
from memcensus.readers.markdown import names
from memcensus.readers.markdown.folder import Folder
from memcensus.readers.markdown.records import Record


@dataclass
class Incoming:
    # Where it is now, as the user would type it.
    label: str
    # Its id is the path that it would take in the store.
    record: Record
    # The INCOMING argument that it came under.
    writer: str
    file: Path | None = None


@dataclass
class Merge:
    incoming: list[Incoming] = field(default_factory=list)
    store: list[Record] = field(default_factory=list)
    # Store paths that could not be read, and why.
    unread: dict[str, str] = field(default_factory=dict)
    notes: list[str] = field(default_factory=list)


def unreadable(item_id: str, reason: str) -> Record:
    return Record(item_id, 0, "", problem=reason)


def read_merge(sources: Sequence[Path], store: Path, settings: Store) -> Merge:
    held = folders.read_folder(store, settings)
    merge = Merge(store=held.records, unread=held.skipped)
    root = store.resolve()
    for source in {source.resolve(): source for source in sources}.values():
        if not source.exists():
            raise InputError(f"{source} does not exist")
        if source.is_dir():
            place = source.resolve()
            found = held if place == root else folders.read_folder(source, settings)
            if root in place.parents:
                # An inbox inside the store is not yet part of it.
                inbox = names.composed(place.relative_to(root).as_posix()) + "/"
                merge.store = [each for each in merge.store if not each.item_id.startswith(inbox)]
            elif place in root.parents:
                raise InputError(f"the store {store} is inside {source}; name folders side by side")
        else:
            found = _one_file(source, root, settings)
        _add(merge, source, found)
    merge.incoming = list({_place(each): each for each in merge.incoming}.values())
    return merge


def _place(incoming: Incoming) -> tuple[object, str]:
    return incoming.file.resolve() if incoming.file else incoming.label, incoming.record.item_id


def _one_file(file: Path, root: Path, settings: Store) -> Folder:
    place = file.parent.resolve() / file.name
    path = place.relative_to(root).as_posix() if root in place.parents else file.name
    found = Folder()
    if folders.is_index(path, settings):
        found.index_file = file
    elif not names.is_markdown(path) or not file.is_file():
        raise InputError(f"{file} is neither a Markdown file nor a folder")
    elif record := folders.read_file(file, names.composed(path), found):
        found.records.append(record)
    return found


def _add(merge: Merge, source: Path, found: Folder) -> None:
    writer = names.printable(str(source.resolve()))
    for record in found.records:
        file = found.files[record.item_id]
        merge.incoming.append(Incoming(names.printable(str(file)), record, writer, file))
    for path, reason in found.skipped.items():
        label = names.printable(str(source / path if source.is_dir() else source))
        merge.incoming.append(Incoming(label, unreadable(path, reason), writer))
    if found.index_file:
        index = names.printable(str(found.index_file))
        merge.notes.append(f"{index} is the index, not a record: merge it line by line.")
