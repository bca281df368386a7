"""Finding what the archive holds of one item: its other ids, its contents and its names."""

from contextlib import closing
from dataclasses import dataclass
from unicodedata import normalize

from memcensus.archive import redaction
from memcensus.archive.manifest import Manifest
from memcensus.archive.redaction import CONTENT, TEXT_COLUMNS, attribute, is_marked, link_key
from memcensus.archive.store import Archive, relation
from memcensus.archive.tables import TABLES
from memcensus.core import sql
from memcensus.core.sql import Connection
from memcensus.errors import InputError

# What a renamed item keeps even when it is edited. A title that repeats the path is the file's.
_LABELS = (
    attribute("id"),
    "name",
    "if(contains(path, title), null, title)",
    "if(one_liner <> '' and not " + is_marked("one_liner") + ", path || ':' || one_liner, null)",
)


@dataclass(frozen=True)
class Traces:
    item_ids: list[str]
    # What `manifest.forgotten` must list.
    entries: list[str]
    # What replaces each text, by the id of the item that holds it and the text.
    replacements: dict[tuple[str, str], str]


def find(archive: Archive, manifest: Manifest, item_id: str, **settings: str) -> Traces:
    with closing(sql.connect(None, read_only=False, **settings)) as db:
        for name, key in (("items", "item_id"), ("links", "from_item_id")):
            rows = relation(TABLES[name], archive.paths(manifest.files(name)))
            db.execute(f"""create view {name} as
                select * replace (nfc_normalize({key}) as {key}) from {rows}""")
        db.execute("create table own as select ? as item_id", [normalize("NFC", item_id)])
        db.execute("create view versions as from items semi join own using (item_id)")
        if not sql.count(db, "versions") and item_id not in manifest.forgotten:
            raise InputError(f"no snapshot in {archive.root} has an item {item_id!r}")
        while _add_other_ids(db):
            pass
        item_ids = _values(db, "from own")
        entries = [
            redaction.entry("content", x) for x in _values(db, f"select {CONTENT} from versions")
        ]
        entries += [redaction.entry("name", x) for x in _names(db)]
        return Traces(item_ids, item_ids + entries, _replacements(db, item_ids + entries))


def _values(db: Connection, query: str) -> list[str]:
    return sorted({value for (value,) in db.execute(query).fetchall() if value is not None})


def _add_other_ids(db: Connection) -> int:
    """Add the ids under which the same item was stored, and count them.

    Such an id ends with one of the item's contents, or begins with its last. An item that merely
    began from the same template does neither. An id that shares only a label must not have been
    live at the same time.
    """
    has_label = " or ".join(
        f"{label} in (select {label} from versions where not {is_marked(label)})"
        for label in _LABELS
    )
    added = db.execute(f"""
        insert into own
        with candidates as (
            select item_id, bool_or({has_label}) as has_label from items
            where {CONTENT} in (select {CONTENT} from versions) or {has_label}
                or item_id in (from own)
            group by item_id
        ),
        lives as (
            select item_id, item_id in (from own) as is_own, bool_or(has_label) as has_label,
                list({CONTENT}) as contents,
                arg_min({CONTENT}, load_id) as first_content,
                arg_max({CONTENT}, load_id) as last_content,
                min(load_id) as added_in,
                if(arg_max(change = 'removed' or deleted_at is not null, load_id),
                    max(load_id), null) as gone_in
            from items join candidates using (item_id) group by item_id
        )
        select other.item_id from lives as other, lives as item
        where item.is_own and not other.is_own
        group by other.item_id
        having bool_or(list_contains(item.contents, other.last_content))
            or bool_or(other.first_content = item.last_content)
            or bool_and(other.has_label and coalesce(
                other.gone_in <= item.added_in or item.gone_in <= other.added_in, false))
    """)
    return int(added.fetchall()[0][0])


def _names(db: Connection) -> list[str]:
    """Hashes of what links call the item, and of the targets that only its own text has."""
    texts = """
        select unnest([name, title]) as text from versions
        union select target from links where nfc_normalize(to_item_id) in (from own)
        union (
            select target from links where from_item_id in (from own) and to_item_id is null
            except select target from links where from_item_id not in (from own)
        )
    """
    # Its path stays, so a link that only spells the path can stay too.
    stems = f"select {redaction.name_key('item_id')} from own"
    return _values(
        db,
        f"""
        select md5({link_key("text")}) from ({texts})
        where not {is_marked("text")} and {redaction.name_key("text")} not in ({stems})
        union select unnest(regexp_extract_all({attribute("known_as")}, '[0-9a-f]{{32}}'))
        from versions except {stems}
        """,
    )


def _replacements(db: Connection, forgotten: list[str]) -> dict[tuple[str, str], str]:
    mark, target = sql.literal(redaction.MARK), redaction.columns("links", forgotten)["target"]
    pairs = [f"select item_id, {column}, {mark} from versions" for column in TEXT_COLUMNS] + [
        f"select item_id, {attribute('id')}, {redaction.declared_id()} from versions",
        f"select from_item_id, target, {target} from links",
    ]
    query = f"from ({' union '.join(pairs)}) t (holder, old, new) where old <> new and old <> ''"
    return {(holder, old): new for holder, old, new in db.execute(query).fetchall()}
