"""The SQL that takes text out of a row. Applying it twice changes nothing more.

`hashed` is for every row, and `columns` for what is forgotten. Where a figure counts or joins on a
text, hashes take its place, and macros/store.sql reads them.
"""

from functools import cache
from unicodedata import normalize

from memcensus.core.sql import literal

# A placeholder, not NULL, so that counts of items with a description do not change.
MARK = "[forgotten]"
MARKED = r"\[forgotten[ 0-9a-f]*\]"
TEXT_COLUMNS = ("name", "description", "title", "one_liner")
HASHED = "[hashed "
# What is left of a path without this is the title by which replay knows an item that has none.
AROUND_TITLE = r"(?is)^.*/|\.(md|txt|jsonl?)$"
# A value that a reject's reason quotes, and all after it. An id may stay.
VALUE = r"""(?s)(^|[\s(\[=])b?['"`“«].*"""
_QUOTES_AN_ID = r"""^[^'"]*the id ['"]"""
# Where a reject's reason begins to quote the source. A long quote is cut, and has no end mark.
QUOTE = r"""(?s)(: |=|(^|[\s(\[])b?['"`“«]).*"""
# Every empty item has the same hash.
CONTENT = "if(size = 0, null, md5(content_hash || ':' || coalesce(size, -1)))"


def entry(kind: str, digest: str) -> str:
    """How `manifest.forgotten` lists an owner, or a content's or name's hash, among its ids."""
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


def _of_an_owner(forgotten: list[str], *columns: str) -> str:
    names = [x[7:-1] for x in forgotten if x.startswith("[owner ")]
    ids = f"concat_ws(' ', {', '.join(columns)})"
    return f"regexp_matches({ids}, {literal('|'.join(names))})" if names else "false"


def _target(origin: str, target: str, forgotten: list[str]) -> str:
    """It depends on a link's key alone, so that all the link's changes keep one key."""
    key = f"md5({link_key(target)})"
    hashes = f"left(md5({target}), 8) || ' ' || left({key}, 8) || ' ' || {name_key(target)}"
    hits = _listed(origin, forgotten), _listed(key, forgotten, "name")
    is_hit = f"({' or '.join(hits)} or {_of_an_owner(forgotten, origin)})"
    return f"if({is_hit} and not {is_marked(target)}, '[forgotten ' || {hashes} || ']', {target})"


def _hashed(name: str) -> str:
    return f"if(regexp_full_match({name}, '[0-9a-f]{{32}}'), {name}, md5({name}))"


def declared_id() -> str:
    text = attribute("id")
    return f"if({is_marked(text)}, {text}, '[forgotten ' || md5({text}) || ']')"


def _attributes(is_forgotten: str, forgotten: list[str]) -> str:
    """Of a forgotten item, only what the models read. Any item may list its links' targets."""
    shape = '[{"origin":"varchar","target":"varchar","alike":"double","is_misspelt":"boolean"}]'
    near = f"json_transform({attribute('nearest_to', '->')}, '{shape}')"
    target = _target("link.origin", "link.target", forgotten)
    blanked = f"""[{{
        'origin': link.origin, 'target': {target}, 'alike': link.alike,
        'is_misspelt': link.is_misspelt
    }} for link in {near}]"""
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
        **{
            key: attribute(key, "->")
            for key in ("recalls", "recall_store", "agent", "has_no_index")
        },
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


def label_key(text: str) -> str:
    """The hash of a name or a title, from either form of it."""
    return f"if(starts_with({text}, '{HASHED}'), {text}[9:-2], md5({link_key(text)}))"


def _label(name: str) -> str:
    """One that the item's path spells out is no more than an identifier."""
    stays = f"{name} = '{MARK}' or contains(coalesce(path, item_id), {name})"
    return f"if({stays}, {name}, '{HASHED}' || {label_key(name)} || ']')"


def _first_line(*, with_words: bool) -> str:
    """[hashed LENGTH KEY WORD ...], which is the `Signature` of readers/first_line.py."""
    stem = f"regexp_replace(coalesce(path, ''), {literal(AROUND_TITLE)}, '', 'g')"
    title = f"coalesce(nullif(coalesce(title, name), ''), {stem})"
    key = f"left(md5({title} || '|' || one_liner), 16)"
    is_done = f"one_liner = '{MARK}' or starts_with(one_liner, '{HASHED}')"
    if not with_words:
        return f"if({is_done}, split_part(one_liner, ' ', 3)[:16], {key})"
    text = f"replace({title} || ' ' || one_liner, '_', ' ')"
    # As Python lowers them: a dotted I keeps its dot, and a word's last sigma is another letter.
    cased, skipped = r"\p{Lu}\p{Ll}\p{Lt}", r"\p{Mn}\p{Lm}\p{Sk}\p{Cf}.:''\x{2019}"
    last_sigma = rf"([{cased}][{skipped}]*)\x{{3A3}}([{skipped}]*(?:[^{cased}{skipped}]|$))"
    special = rf"regexp_replace({text}, '{last_sigma}', '\1' || chr(962) || '\2', 'g')"
    special = f"lower(replace({special}, chr(304), 'i' || chr(775)))"
    words = rf"""if(strlen({text}) = length({text}),
        string_split(regexp_replace(lower({text}), '[^a-z0-9. ]', ' ', 'g'), ' '),
        regexp_extract_all({special}, '[\p{{L}}\p{{N}}.]{{4,}}'))"""
    hashes = f"list_sort([' ' || left(md5(word), 8) for word in {words} if strlen(word) > 3])"
    line = f"length(one_liner) || ' ' || {key} || array_to_string({hashes}, '')"
    return f"if({is_done}, one_liner, '{HASHED}' || {line} || ']')"


def hashed(table: str, *, titles: bool = False) -> dict[str, str]:
    """An expression for each column that a source fills with text. `titles` keeps the labels."""
    if table == "rejects":
        cut = f"rtrim(regexp_replace(reason, {literal(VALUE)}, ''), ': ')"
        is_safe = f"regexp_matches(reason, {literal(_QUOTES_AN_ID)})"
        is_safe += f" or not regexp_matches(reason, {literal(VALUE)})"
        return {"reason": f"if({is_safe}, reason, {cut})"}
    if table != "items":
        return {}
    labels = {} if titles else {name: _label(name) for name in TEXT_COLUMNS[:-1]}
    return labels | {"one_liner": _first_line(with_words=True)}


def compared(table: str, *, titles: bool) -> dict[str, str]:
    """Quicker expressions, which are equal where those of `hashed` are."""
    quicker = {"one_liner": _first_line(with_words=False)} if table == "items" else {}
    return hashed(table, titles=titles) | quicker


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
    hits = _listed("item_id", forgotten), _listed(CONTENT, forgotten, "content")
    is_hit = f"({' or '.join(hits)} or {_of_an_owner(forgotten, 'owner_id', 'item_id', 'path')})"
    blanked = {x: f"if({x} is not null and {is_hit}, '{MARK}', {x})" for x in TEXT_COLUMNS}
    # Guessed words can be tested against a signature.
    blanked["signature"] = f"if({is_hit}, null, signature)"
    blanked["merge_key"] = f"if({is_hit}, null, merge_key)"
    return blanked | {"attributes": _attributes(is_hit, forgotten)}
