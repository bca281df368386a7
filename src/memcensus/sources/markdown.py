"""A folder of linked Markdown records, with or without an index file."""

import hashlib
import json
import os
import re
from collections import defaultdict
from contextlib import suppress
from itertools import islice
from pathlib import Path
from typing import Any

from memcensus.archive.intake import Intake
from memcensus.config.source_kinds import Capability, SourceKind
from memcensus.config.sources import SourceSpec
from memcensus.config.store import Store
from memcensus.core import globs
from memcensus.errors import InputError
from memcensus.readers import decoding, sqlite
from memcensus.readers.json_values import Fault
from memcensus.readers.jsonl import add_row, leave_out
from memcensus.readers.markdown import index_file, records, words
from memcensus.readers.markdown.duplicates import near_duplicates
from memcensus.readers.markdown.folder import Folder, read_folder
from memcensus.readers.markdown.links import Link, links_of
from memcensus.readers.markdown.names import (
    caseless,
    composed,
    is_markdown,
    printable,
    stem,
    without_suffix,
)
from memcensus.readers.markdown.nearest import Nearest
from memcensus.readers.markdown.records import Record
from memcensus.readers.markdown.resolve import Resolver, is_attachment, joined, spellings
from memcensus.readers.markdown.tokens import TokenIndex
from memcensus.readers.streams import File

_LABEL = r"\*\*{0}:?\*\*|^[#>*_ -]*{0}[*_]*(?::|\s*$)"
_WHY = re.compile(_LABEL.format("why"), re.I | re.M)
_HOW = re.compile(_LABEL.format("how to apply"), re.I | re.M)
_NOT_PROSE = re.compile(r"^#+ .*|\[\[.*?\]\]", re.M)
_NUMBER = re.compile(r"\d+")
_HEADER = re.compile(rb'[\w ",;|\t\r-]+')
_PLACEHOLDER = re.compile(r"\{\{.*\}\}|<%")

# A link that leads nowhere: the file that it is in, and its target.
Dangling = list[tuple[str, str]]


def read(spec: SourceSpec, intake: Intake) -> None:
    read_store(spec.path, intake, intake.store, spec.encoding)


def read_store(
    root: Path,
    intake: Intake,
    settings: Store,
    encoding: str | None = None,
    *,
    strips: bool = False,
) -> Resolver:
    """With `strips`, the index's loader drops frontmatter and comments before its cap applies."""
    folder = read_folder(root, settings, encoding)
    is_empty = not (folder.records or folder.index_file or folder.skipped)
    # The wrong folder must not be archived as the deletion of everything.
    if is_empty and any(not entry.name.startswith(".") for entry in root.iterdir()):
        raise InputError(f"{root} holds no Markdown file; is it the store's folder?")
    intake.observe("corpus", "snapshot")
    intake.expect("items", len(folder.records))
    for path, reason in folder.skipped.items():
        # Only a file that could have been a record is a row that is lost.
        is_row = not reason.startswith("is a symbolic link")
        intake.expect("items", int(is_row))
        intake.reject("items", path, reason, row_kept=not is_row)

    resolver = Resolver(folder.records)
    dangling = _add_links(root, folder, resolver, intake, settings)
    if folder.index_file:
        dangling += _add_index(folder.index_file, resolver, intake, settings, encoding, strips)
    # The archive knows a source by its kind, so it cannot tell this store from the others of that.
    is_one_of_several = sum(each.kind == intake.kind for each in intake.beside) > 1
    has_no_index = is_one_of_several and not folder.index_file and not strips
    _add_items(folder, dangling, intake, settings, has_no_index=has_no_index)
    return resolver


def _is_other_file(root: Path, origin: str, link: Link, settings: Store) -> bool:
    """Whether an unresolved link leads to something that is not meant to be a record."""
    path = joined(origin, link.defined_as or link.target)
    index = caseless(without_suffix(settings.index_file))
    if (root / settings.index_file).exists() and index in (
        caseless(without_suffix(path)),
        caseless(without_suffix(link.target)),
    ):
        return True
    is_path = link.kind == "markdown" or link.defined_as is not None
    return is_attachment(link) or (is_path and os.path.exists(root / path))  # noqa: PTH110 (never raises)


def _add_links(
    root: Path, folder: Folder, resolver: Resolver, intake: Intake, settings: Store
) -> Dangling:
    dangling = []
    intake.expect("links", 0)
    for record in folder.records:
        origin = record.item_id
        for link in {(link.kind, link.target): link for link in links_of(record)}.values():
            found = resolver.resolve(origin, link)
            if found is None:
                name = caseless(link.target.rpartition("/")[2])
                is_file = link.kind == "wiki" and name in folder.other_names
                is_template = _PLACEHOLDER.search(link.target)
                if is_file or is_template or _is_other_file(root, origin, link, settings):
                    continue
                dangling.append((origin, link.target))
            add_row(
                intake,
                "links",
                from_item_id=origin,
                target=link.target,
                kind=link.kind,
                to_item_id=found,
            )
    return dangling


def _add_index(
    file: Path,
    resolver: Resolver,
    intake: Intake,
    settings: Store,
    encoding: str | None,
    strips: bool,
) -> Dangling:
    try:
        data = file.read_bytes()
    except OSError as error:
        raise InputError(f"cannot read the index {file}: {error.strerror}") from None
    used = encoding or decoding.detect([data])
    name, (text, problem) = settings.index_file, records.decode(data, used)
    intake.guessed_encoding = decoding.guess(used, encoding)
    if problem:
        intake.reject("index_entries", name, problem, row_kept=True)
    caps = settings.index_max_lines, settings.index_max_characters
    loading = index_file.loading(text, *caps, strips=strips)
    unknown = {} if any(caps) else {"lines_beyond_cap": None, "characters_beyond_cap": None}
    add_row(intake, "index_files", path=name, **loading._asdict() | unknown)
    cut = loading.first_cut_line
    lines: dict[str, int] = {}
    dangling = []
    undecoded = {n for n, line in enumerate(text.split("\n"), 1) if decoding.UNDECODED.search(line)}
    for line, link in index_file.entries(printable(text)):
        if line in undecoded:
            leave_out(intake, "index_entries", Fault(f"{name}, line {line}", str(problem)))
            continue
        found = index_file.named_record(link, name, resolver)
        item_id = found or index_file.named_file(link, name)
        if found or not _is_other_file(file.parents[name.count("/")], name, link, settings):
            lines.setdefault(item_id, line)
            dangling += [] if found else [(name, item_id)]
    for line, written in index_file.mentions(composed(text)):
        # Prose names other files too, so one that is no record does not dangle.
        if found := resolver.by_path(joined(name, written)):
            lines[found] = min(line, lines.get(found, line))
    intake.expect("index_entries", len(lines))
    for item_id, line in lines.items():
        part = "listing_past_cap" if cut and line >= cut else "listing"
        intake.add("index_entries", index_name=part, item_id=item_id, position=line)
    return dangling


def _add_items(
    folder: Folder, dangling: Dangling, intake: Intake, settings: Store, *, has_no_index: bool
) -> None:
    """The text is not archived, so what only the text can show is kept as attributes."""
    corpus = TokenIndex(folder.records, settings.id_field)
    twins = near_duplicates(corpus.bodies, settings.near_duplicate_similarity)
    nearest = Nearest(spellings(folder.records))
    nearest_to = defaultdict(list)
    for origin, target in dict.fromkeys(dangling):
        if found := nearest.to(target, origin):
            likeness = {"alike": found.alike, "is_misspelt": found.is_misspelt}
            nearest_to[found.item_id].append({"origin": origin, "target": target} | likeness)

    for number, record in enumerate(folder.records):
        intake.guessed_encoding = intake.guessed_encoding or record.guessed_encoding
        if record.problem:
            intake.reject("items", record.item_id, record.problem, row_kept=True)
        kind = record.value("type", "category")
        token, declared = corpus.token(number, {number}), corpus.ids[number]
        attributes: dict[str, Any] = {
            "missing": _missing(record, kind, settings),
            "token": token and token.kind,
            "is_stub": not token and _is_stub(record),
            "id": declared and caseless(declared),
            "name": record.name and _key(record.name),
            "known_as": sorted(set(map(_key, [stem(record.item_id), *record.aliases]))),
            "nearest_to": nearest_to.get(record.item_id),
            "has_no_index": has_no_index,
        }
        if number in twins and not _differ_in_numbers(record, folder.records[twins[number][0]]):
            twin, similarity = twins[number]
            attributes |= {"twin": folder.records[twin].item_id, "similarity": similarity}
        intake.add(
            "items",
            item_id=record.item_id,
            path=record.item_id,
            kind=kind,
            name=record.name,
            title=record.value("title"),
            created_at=record.instant("created", "created_at"),
            updated_at=record.updated_at,
            content_at=record.instant("date"),
            content_hash=record.content_hash,
            size=record.size,
            text=record.body,
            attributes=json.dumps({key: value for key, value in attributes.items() if value}),
        )


def _differ_in_numbers(one: Record, other: Record) -> bool:
    """Notes from one template, such as those on order 17 and on order 18, hold different facts."""
    left, right = (set(_NUMBER.findall(each.body)) for each in (one, other))
    return bool(left - right and right - left)


def _is_stub(record: Record) -> bool:
    """A placeholder, or a list of links: it says too little for an overwrite to lose anything."""
    fewest = 4 if record.value("name", "description") else 12
    return len(words.split(_NOT_PROSE.sub("", record.body))) < fewest


def _key(name: str) -> str:
    """Hashed, so that forgetting an item's name leaves no copy of it here."""
    return hashlib.md5(caseless(name).encode(), usedforsecurity=False).hexdigest()


def _missing(record: Record, kind: str | None, settings: Store) -> str:
    is_lesson = caseless(kind or "") in map(caseless, settings.lesson_kinds)
    lacks = {
        "description": not record.value("description"),
        "category": not kind,
        "why": is_lesson and not _WHY.search(record.body),
        "how to apply": is_lesson and not _HOW.search(record.body),
    }
    return ", ".join(part for part, is_missing in lacks.items() if is_missing)


def _is_table(file: Path) -> bool:
    """A log may have any name, such as serves.log, so its first two lines decide."""
    if globs.has_data_name(file) or is_markdown(file.name):
        return globs.has_data_name(file)
    with suppress(InputError):
        first, second, *_ = *File(file).head(4096).split(b"\n"), b""
        is_json = first.startswith(b'{"') and first.rstrip().endswith(b"}")
        is_delimited = any(first.count(x) == second.count(x) > 0 for x in b",;\t|")
        return is_json or (is_delimited and bool(_HEADER.fullmatch(first)))
    return False


def _recognise(path: Path) -> bool:
    """A folder with more notes than tables."""
    if not path.is_dir():
        return False
    tables = sum(map(_is_table, globs.contents(path).files.values()))
    tables += len(sqlite.databases_in(path))
    notes = (note for note in path.rglob("*.md") if note.stem.upper() != "README")
    return len(list(islice(notes, tables + 1))) > tables


SOURCE = SourceKind(
    read,
    recognise=_recognise,
    keys=("encoding",),
    capabilities=(Capability.HAS_CORPUS, Capability.IS_RECORD_STORE),
    words={"item": "note"},
    lacks=("importance", "expiry", "supersession", "tombstones"),
)
