"""The SQL that takes forgotten text out of a row. Applying it twice changes nothing more.

Where a figure counts or joins on a text, hashes take its place, and macros/store.sql reads them.
"""

from functools import cache
from unicodedata import normalize

from memcensus.core.sql import literal

# A placeholder, not NULL, so that counts of items with a description do not change.
MARK = "[forgotten]"
MARKED = r"\[forgotten[ 0-9a-f]*\]"
TEXT_COLUMNS = ("name", "description", "title", "one_liner")
# Where a reject's reason begins to quote the source. A long quote is cut, and has no end mark.
QUOTE = r"""(?s)(: |=|(^|[\s(\[])b?['"`“«]).*"""
# Every empty item has the same hash.
CONTENT = "if(size = 0, null, md5(content_hash || ':' || coalesce(size, -1)))"


def entry(kind: str, digest: str) -> str:
    """How `manifest.forgotten` lists the hash of a content or of a name, among its ids."""
    return f"[{kind} {digest}]"


def _listed(value: str, forgotten: list[str], kind: str = "") -> str:
    # Not `in`, which DuckDB may turn into a join that reorders the rows.
    entries = [normalize("NFC", x) for x in forgotten if x.startswith(f"[{kind} ") or not kind]
    wanted = f"'[{kind} ' || {value} || ']'" if kind else f"nfc_normalize({value})"
    return f"list_contains([{', '.join(map(literal, entries))}]::varchar[], {wanted})"


@cache
def _folded() -> str:
    letters = (x for x in map(chr, range(0xFB18)) if x.casefold() != x.lower() or x == "İ")
    # One constant, which DuckDB binds far faster than a map of some hundred entries.
    pairs = ", ".join(f"{each}={each.casefold()}" for each in letters)
    return f"('{{{pairs}}}'::map(varchar, varchar))"


def link_key(target: str) -> str:
    """As in macros/store.sql: [[Old-Note]] and (old-note.md) are one target."""
    caseless = f"""if(strlen({target}) = length({target}), lower({target}), nfc_normalize(
        array_to_string([coalesce({_folded()}[letter], lower(letter))
            for letter in string_split(nfc_normalize({target}), '')], '')))"""
    return rf"regexp_replace({caseless}, '^\./|\.(md|markdown)$', '', 'g')"


def name_key(target: str) -> str:
    return f"md5(trim(regexp_replace({link_key(target)}, '^.*/', '')))"


def attribute(key: str, operator: str = "->>") -> str:
    return f"(if(json_valid(attributes), attributes, null) {operator} '{key}')"


def is_marked(text: str) -> str:
    return f"regexp_full_match({text}, '{MARKED}')"


def _target(origin: str, target: str, forgotten: list[str]) -> str:
    """It depends on a link's key alone, so that all the link's changes keep one key."""
    key = f"md5({link_key(target)})"
    hashes = f"left(md5({target}), 8) || ' ' || left({key}, 8) || ' ' || {name_key(target)}"
    is_hit = f"({_listed(origin, forgotten)} or {_listed(key, forgotten, 'name')})"
    return f"if({is_hit} and not {is_marked(target)}, '[forgotten ' || {hashes} || ']', {target})"


def _hashed(name: str) -> str:
    return f"if(regexp_full_match({name}, '[0-9a-f]{{32}}'), {name}, md5({name}))"


def declared_id() -> str:
    text = attribute("id")
    return f"if({is_marked(text)}, {text}, '[forgotten ' || md5({text}) || ']')"


def _attributes(is_forgotten: str, forgotten: list[str]) -> str:
    """Of a forgotten item, only what the models read. Any item may list its links' targets."""
    shape = '[{"origin": "varchar", "target": "varchar", "alike": "double"}]'
    near = f"json_transform({attribute('nearest_to', '->')}, '{shape}')"
    target = _target("link.origin", "link.target", forgotten)
    blanked = (
        f"[{{'origin': link.origin, 'target': {target}, 'alike': link.alike}} for link in {near}]"
    )
    names = f"""json_transform({attribute("known_as", "->")}, '["varchar"]')"""
    kept = {
        "missing": f"if({attribute('missing')} is null, null, '{MARK}')",
        "token": f"if({attribute('token')} <> 'id', '{MARK}', {attribute('token')})",
        "id": declared_id(),
        "name": _hashed(attribute("name")),
        "known_as": f"[{_hashed('known')} for known in {names}]",
        "twin": attribute("twin"),
        "similarity": f"try_cast({attribute('similarity')} as double)",
        "superseded_by": attribute("superseded_by"),
        "nearest_to": blanked,
        **{key: attribute(key, "->") for key in ("recalls", "recall_store", "agent")},
    }
    pairs = ", ".join(f"'{key}', {value}" for key, value in kept.items())
    return f"""case
        when attributes is null then null
        when {is_forgotten} then json_merge_patch('{{}}', json_object({pairs}))::varchar
        when not contains(attributes, '"nearest_to"') then attributes
        when {blanked} is distinct from {near}
            then json_merge_patch(attributes, json_object('nearest_to', {blanked}))::varchar
        else attributes
    end"""


def _reason(forgotten: list[str]) -> str:
    """A reject names a line, not an item, so any quote may be the item's, and every quote goes."""
    mark = f"regexp_extract(reason, '{MARKED}$')"
    # The hash keeps two rejects of one place apart.
    mark = f"coalesce(nullif({mark}, ''), '[forgotten ' || left(md5(reason), 8) || ']')"
    return f"""case
        when {_listed("location", forgotten)} then {mark}
        when regexp_matches(reason, {literal(QUOTE)})
            then trim(regexp_replace(reason, {literal(QUOTE)}, '') || ' ' || {mark})
        else reason
    end"""


def columns(table: str, forgotten: list[str]) -> dict[str, str]:
    """An expression for each of the table's columns that can hold an item's text."""
    if table == "links":
        return {"target": _target("from_item_id", "target", forgotten)}
    if table == "rejects":
        return {"reason": _reason(forgotten)}
    if table != "items":
        return {}
    is_hit = f"({_listed('item_id', forgotten)} or {_listed(CONTENT, forgotten, 'content')})"
    blanked = {x: f"if({x} is not null and {is_hit}, '{MARK}', {x})" for x in TEXT_COLUMNS}
    # Guessed words can be tested against a signature.
    blanked["signature"] = f"if({is_hit}, null, signature)"
    blanked["merge_key"] = f"if({is_hit}, null, merge_key)"
    return blanked | {"attributes": _attributes(is_hit, forgotten)}
