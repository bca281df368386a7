{# An item's tokens: the source's own count, else an estimate from its size in bytes. #}
{% macro item_tokens(item) -%}
    coalesce({{ item }}.tokens, {{ item }}.size / 4)
{%- endmacro %}

{# Some stores write "never" as zero. #}
{% macro expiry(item) -%}
    case when year({{ item }}.expires_at) > 1970 then {{ item }}.expires_at end
{%- endmacro %}

{# Whether the store or the config says what a row's mark means, so that it is no guess. #}
{% macro is_declared(item, mark) -%}
    (
        {{ item }}.source not in {{ kinds_with('guesses_marks') }}
        or contains(coalesce({{ item }}.attributes, ''), '"{{ mark }}"')
    )
{%- endmacro %}

{# Each item as the archive last saw it, up to the run's snapshot, even if it has gone since. #}
{% macro last_known_items(changes) -%}
    select * from (
        {{ up_to_snapshot("(select * from " ~ changes ~ " where change <> 'removed')", ['item_id']) }}
    )
    where is_current
{%- endmacro %}

{# The kinds of source that have a column for such a mark, whether or not any item bears it. #}
{% macro sources_marking(mark) -%}
    (
        select seen.source from {{ source('audit', 'observations') }} as seen
        where
            seen.evidence = '{{ mark }}'
            {% if mark == 'tombstones' %}
                or seen.source in {{ kinds_with('keeps_tombstones') }}
                and seen.evidence = 'snapshot' and seen.is_copy is not true
            {% endif %}
    )
{%- endmacro %}

{# Whether the store can bear such a mark. Without that, no marked item is not a zero. #}
{% macro has_marks(mark, changes) -%}
    (
        exists (from {{ sources_marking(mark) }})
        or exists (
            from {{ changes }} where {{ {
                'supersession': 'superseded_by_id is not null or supersedes_ids is not null',
                'expiry': 'expires_at is not null',
                'tombstones': 'deleted_at is not null',
            }[mark] }}
        )
    )
{%- endmacro %}

{# The Jaccard index of two texts' words, from the 128 bits that begin their signatures. Unrelated
   texts agree on half of the bits. readers/signature.py has the layout. #}
{% macro signature_similarity(one, other) -%}
    1 - (
        {% for start in (1, 17) %}
            cast(bit_count(xor(
                cast('0x' || substr({{ one }}, {{ start }}, 16) as ubigint),
                cast('0x' || substr({{ other }}, {{ start }}, 16) as ubigint)
            )) as integer){{ ' +' if loop.first }}
        {% endfor %}
    ) / 64
{%- endmacro %}

{# The key of a signature's band, 0 to 3, which only items of one owner can share. #}
{% macro signature_band(signature, band, owner) -%}
    hash({{ owner }}, substr({{ signature }}, {{ 33 + 8 * band }}, 8))
{%- endmacro %}

{# Where following `links` (item_id, next_id) leads from each item. Each step doubles the distance,
   so a long chain takes few. From a cycle, end_id is an item that has a link itself. #}
{% macro chain_ends(links) -%}
    with recursive walk (item_id, end_id, distance) using key (item_id) as (
        select item_id, next_id, cast(1 as bigint) from {{ links }}
        union all
        select walk.item_id, ahead.end_id, walk.distance + ahead.distance
        from walk
        inner join recurring.walk as ahead on walk.end_id = ahead.item_id
        where walk.distance <= (select count(*) from {{ links }})
    )
    select item_id, end_id from walk
{%- endmacro %}
