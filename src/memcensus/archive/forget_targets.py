"""Finding what the archive holds of one item or one user: ids, contents and names."""

from collections.abc import Callable, Collection, Iterator
from contextlib import closing, contextmanager
from dataclasses import dataclass, field
from unicodedata import normalize

from memcensus.archive import redaction
from memcensus.archive.manifest import Manifest
from memcensus.archive.pseudonyms import MAY_NAME, USER_COLUMNS, Pseudonyms
from memcensus.archive.redaction import CONTENT, HASHED, TEXT_COLUMNS, attribute, is_marked
from memcensus.archive.store import Archive, relation
from memcensus.archive.tables import TABLES
from memcensus.core import sql
from memcensus.core.sql import Connection
from memcensus.errors import InputError
from memcensus.storage.home import Home

# What a renamed item keeps even when it is edited. A title that repeats the path is the file's.
_LABELS = (
    attribute("id"),
    f"if({is_marked('name')}, null, {redaction.label_key('name')})",
    f"if(contains(path, title) or {is_marked('title')}, null, {redaction.label_key('title')})",
    f"""if(one_liner = '' or starts_with(one_liner, '{HASHED}0 ') or {is_marked("one_liner")},
        null, path || ':' || {redaction.compared("items", titles=True)["one_liner"]})""",
)


@dataclass(frozen=True)
class Traces:
    # The items that lose their text.
    item_ids: Collection[str]
    # Adds to the manifest what it must list.
    enter: Callable[[Manifest], None] = lambda _: None
    # What replaces each text, by the id of the item that holds it and the text.
    replacements: dict[tuple[str, str], str] = field(default_factory=dict)
    # The reports' columns that hold that text.
    columns: tuple[str, ...] = (*TEXT_COLUMNS, "shared", "target")


@contextmanager
def searching(
    home: Home, system: str | None, **settings: str
) -> Iterator[tuple[Connection, Manifest]]:
    """With a view of each table's stored rows, whether they count or not."""
    archive = Archive(home.archive)
    manifest = archive.open_existing(system)
    archive.require_intact(manifest)
    with (
        home.scratch() as scratch,
        closing(sql.connect(None, read_only=False, temp_directory=str(scratch), **settings)) as db,
    ):
        for name, table in TABLES.items():
            rows = relation(table, archive.paths(manifest.files(name)))
            ids = ", ".join(f"nfc_normalize({x}) as {x}" for x in table.ids if x.endswith("_id"))
            db.execute(f"create view {name} as select * {ids and f'replace ({ids})'} from {rows}")
        yield db, manifest


def of_item(db: Connection, manifest: Manifest, item_id: str) -> Traces:
    stored = Pseudonyms(manifest).text(normalize("NFC", item_id), "item_id")
    db.execute("create table own as select ? as item_id", [stored])
    db.execute("create view versions as from items semi join own using (item_id)")
    if not sql.count(db, "versions") and stored not in manifest.forgotten:
        raise InputError(f"no snapshot in the archive has an item {item_id!r}")
    while _add_other_ids(db):
        pass
    item_ids = _values(db, "from own")
    # A file with a role, such as MEMORY.md, has the name that its system gave it.
    is_note = "nfc_normalize(path) = item_id and role is null"
    notes = _values(db, f"select item_id from versions where {is_note}")
    others = _values(db, "select distinct item_id from items") if notes else []
    contents = _values(db, f"select {CONTENT} from versions")
    entries = [*item_ids, *(redaction.entry("content", x) for x in contents)]
    entries += [redaction.entry("name", x) for x in _names(db, notes)]

    def enter(manifest: Manifest) -> None:
        manifest.forgotten += entries
        names = Pseudonyms(manifest)
        for note in notes:
            names.add_note(note, others)

    return Traces(item_ids, enter, _replacements(db, entries))


def of_owner(db: Connection, manifest: Manifest, spellings: Collection[str]) -> Traces:
    users = _values(db, _every(lambda name: name in USER_COLUMNS))

    def enter(manifest: Manifest) -> None:
        name = Pseudonyms(manifest).add_owner(spellings, users)
        manifest.forgotten.append(redaction.entry("owner", name))

    names = Pseudonyms(trial := manifest.model_copy(deep=True))
    name = names.add_owner(spellings, users)
    ids = "concat_ws(' ', owner_id, item_id, path)"
    rows = db.execute(
        f"select distinct item_id, owner_id, path from items where {_mentions(ids)}",
        [[*spellings, *(x.name for x in trial.pseudonyms)]],
    ).fetchall()
    columns = ("item_id", "owner_id", "path")
    own = {x[0] for x in rows if name in str(names.data(dict(zip(columns, x, strict=True))))}
    return Traces(own, enter)


def has_owner(db: Connection, manifest: Manifest, spellings: Collection[str]) -> bool:
    """Whether any row names the user, or did."""
    known = Pseudonyms(manifest)
    if any(known.text(each, "user_id") != each for each in spellings):
        return True
    names = Pseudonyms(Manifest(system=""))
    name = names.add_owner(spellings, _values(db, _every(lambda x: x in USER_COLUMNS)))
    every = _every(lambda x: bool(MAY_NAME.fullmatch(x)) and not x.endswith("_ids"))
    rows = db.execute(f"from ({every}) where {_mentions('value')}", [[*spellings]]).fetchall()
    return any(name in names.text(value, column) for value, column in rows)


def _mentions(text: str) -> str:
    return f"list_bool_or([contains({text}, wanted) for wanted in ?::varchar[]])"


def _every(is_wanted: Callable[[str], bool]) -> str:
    """A query for each distinct value of those columns of all tables, and the column's name."""
    return " union ".join(
        f"select {name} as value, '{name}' from {table.name}"
        for table in TABLES.values()
        for name in filter(is_wanted, table.columns)
    )


def _values(db: Connection, query: str) -> list[str]:
    return sorted({value for value, *_ in db.execute(query).fetchall() if value is not None})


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


def _names(db: Connection, notes: list[str]) -> list[str]:
    """Hashes of what links call the item, and of the targets that only its own text has."""
    listed = f"[{', '.join(map(sql.literal, notes))}]::varchar[]"
    texts = f"""
        select unnest([name, title]) as text from versions
        union select unnest({listed})
        union select target from links where to_item_id in (from own)
        union (
            select target from links where from_item_id in (from own) and to_item_id is null
            except select target from links where from_item_id not in (from own)
        )
    """
    # Where its id stays, a link that only spells the id can stay too.
    stems = f"select {redaction.name_key('item_id')} from own where item_id not in {listed}"
    return _values(
        db,
        f"""
        select {redaction.label_key("text")} from ({texts})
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
