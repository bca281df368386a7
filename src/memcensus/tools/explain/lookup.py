"""From what the user typed to one item's id."""

import unicodedata

from memcensus.archive.redaction import HASHED, MARK, label_key
from memcensus.errors import InputError
from memcensus.tools.explain.audit import Audit
from memcensus.warehouse.published import Row

_SHOWN = 8
_STEM = r"regexp_replace({}, '^.*/|\.(md|txt|jsonl?)$', '', 'g')"
_IS_HASHED = f"'{HASHED}' || {label_key('cast($text as varchar)')} || ']' in (name, title)"
# Ranks how closely any version of an item matches the text, and keeps the best matches.
_NAMED = f"""
    with named as (
        select item_id, arg_max(path, load_id) as path, min(
            case
                when path = $text then 1
                when lower($text) in (lower(item_id), lower(path)) then 2
                when ends_with(lower(coalesce(path, item_id)), '/' || lower($text)) then 3
                when lower($text) in (lower(name), lower(title)) or {_IS_HASHED} then 4
                when lower($text) = {_STEM.format("lower(coalesce(path, item_id))")} then 4
            end) as closeness
        from archive.items
        where contains(lower(concat_ws('/', item_id, path, name, title)), lower($text))
            or {_IS_HASHED}
        group by item_id having closeness is not null
    ),
    closest as (
        select named.*, live.item_id is not null as is_live
        from named left join item_exposure as live using (item_id)
        qualify rank() over (order by is_live desc, closeness) = 1
    )
    select *, count(*) over () as matches from closest order by item_id limit {_SHOWN}
"""
_NEAR = """
    select item_id, path, greatest(
        jaro_winkler_similarity(lower(item_id), lower($text), 0.8),
        jaro_winkler_similarity(lower(path), lower($text), 0.8),
        jaro_winkler_similarity(lower(parse_filename(path)), lower($text), 0.8),
        0.9 * contains(lower(coalesce(path, item_id)), lower($text))::int
    ) as likeness
    from item_status where (state = 'live' or status = 'served_this_week') and likeness > 0
    order by likeness desc, item_id limit 5
"""


def find(audit: Audit, text: str) -> str:
    if not text.strip() or text != text.encode(errors="replace").decode():
        raise InputError("ITEM must be an id, a path or a name, in UTF-8")
    text = unicodedata.normalize("NFC", text)
    if audit.first("select 1 from item_status where item_id = $text", text=text):
        return text
    named = [] if text.lower() == MARK else audit.rows(_NAMED, text=text.removeprefix("./"))
    if len(named) == 1:
        return str(named[0]["item_id"])
    if named:
        count = named[0]["matches"]
        more = f", and {count - len(named):,} more" if count > len(named) else ""
        raise InputError(f"{text!r} names {count:,} items; give one id: {_listed(named)}{more}")
    near = audit.rows(_NEAR, text=text)
    hint = f"; the nearest are {_listed(near)}" if near else ""
    raise InputError(f"no snapshot or log of the last audit has an item {text!r}{hint}")


def _listed(items: list[Row]) -> str:
    return ", ".join(
        row["item_id"] + ("" if row["path"] in (None, row["item_id"]) else f" ({row['path']})")
        for row in items
    )
