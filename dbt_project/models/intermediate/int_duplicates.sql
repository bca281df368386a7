{% set most_variants = 20 %}

with items as not materialized (
    select * from {{ ref('int_live_item_details') }}
),

stale as (
    select * from {{ ref('int_stale_items') }}
),

-- Most content is unique, so only short keys are grouped over the whole store.
repeated as (
    select hash(content_hash) as content_key
    from {{ ref('int_live_items') }}
    where content_hash is not null
    group by all
    having count(*) > 1
),

-- In a log with several users, items that name no owner may still have one.
unowned as (
    select source from items
    where
        (
            select min(requests.user_id) <> max(requests.user_id)
            from {{ ref('stg_requests') }} as requests
        )
    group by source
    having count(owner_id) = 0
    union
    select kind as source from {{ kinds_with('hides_owners') }}
),

copies as (
    select
        items.item_id,
        items.owner_id,
        items.content_hash,
        items.merge_key,
        items.role,
        {{ expiry('items') }} as expires_at,
        harmful.item_id is not null as is_harmful,
        stale.item_id is not null as is_stale,
        coalesce(effects.verdict = 'helps', false) as is_helpful,
        items.owner_id is null
        and items.source in (select unowned.source from unowned) as is_owner_unknown,
        items.source,
        -- By the items alone, never by the log: two audits of one store must keep the same copy.
        row_number() over (
            partition by items.owner_id, items.content_hash
            order by
                is_stale asc,
                items.role is not distinct from 'always_loaded' desc,
                items.role is not distinct from 'machine_written' asc,
                {{ expiry('items') }} desc nulls first,
                items.created_at asc nulls last,
                items.item_id asc
        ) as place
    from items
    semi join repeated on hash(items.content_hash) = repeated.content_key
    left join stale on items.item_id = stale.item_id
    left join {{ ref('int_effects') }} as effects
        on items.item_id = effects.subject and effects.scope = 'item'
    left join {{ ref('int_harmful_items') }} as harmful on items.item_id = harmful.item_id
    where items.content_hash is not null and items.size is distinct from 0
),

keepers as (
    select
        *,
        arg_min(item_id, place) over (partition by owner_id, content_hash) as first_id,
        arg_min(item_id, place) over equals as equal_id,
        arg_min_null(expires_at, place) over equals as equal_expires_at
    from copies
    window equals as (partition by owner_id, content_hash, source, merge_key)
),

exact as (
    select
        item_id,
        true as is_exact,
        is_owner_unknown,
        case
            -- The system itself would write these again, or needs each where it is.
            when is_stale or role in ('machine_written', 'always_loaded') then null
            when merge_key is null or equal_id = item_id or is_owner_unknown then 'review'
            when is_helpful or is_harmful then 'review'
            when equal_expires_at < coalesce(expires_at, 'infinity') then 'review'
            else 'merge'
        end as action,
        case when action = 'merge' then equal_id else first_id end as keep_id,
        first_id
    from keepers
    where place > 1
),

signed as materialized (
    select
        {% for band in range(4) %}
            {{ signature_band('items.signature', band, 'items.owner_id') }} as band_{{ band }},
        {% endfor %}
        items.item_id,
        items.signature
    from items
    anti join exact on items.item_id = exact.item_id
    anti join stale on items.item_id = stale.item_id
    where items.signature is not null
),

{% for band in range(4) %}
    repeated_{{ band }} as (
        select band_{{ band }} as band from signed
        group by all
        having count(*) > 1
    ),

    shared_{{ band }} as (
        select signed.band_{{ band }} as band from signed
        semi join repeated_{{ band }} as repeated on signed.band_{{ band }} = repeated.band
        group by all
        -- More texts that differ a little are facts from one template.
        having count(distinct signed.signature) <= {{ most_variants }}
    ),
{% endfor %}

-- An item meets only its neighbour in each band, so that a crowded band stays linear.
neighbours as (
    {% for band in range(4) %}
        select
            signed.item_id,
            signed.signature,
            lag(signed.item_id) over in_band as other_id,
            lag(signed.signature) over in_band as other_signature
        from signed
        semi join shared_{{ band }} as shared on signed.band_{{ band }} = shared.band
        window in_band as (partition by band_{{ band }} order by signature, item_id)
        {% if not loop.last %}union all{% endif %}
    {% endfor %}
),

pairs as (
    select
        item_id,
        other_id
    from neighbours
    where
        {{ signature_similarity('signature', 'other_signature') }}
        >= {{ setting('store.near_duplicate_similarity') }}
    union all
    -- Linked records were compared when they were read.
    select
        item_id,
        twin_id as other_id
    from {{ ref('int_record_versions') }}
    where is_live and twin_id is not null
    union all
    select
        older_id as item_id,
        newer_id as other_id
    from {{ ref('int_pairs') }}
    where verdict = 'paraphrase'
),

near as (
    select
        pairs.item_id,
        false as is_exact,
        bool_or(
            items.owner_id is null and items.source in (select unowned.source from unowned)
        ) as is_owner_unknown,
        'review' as action,
        min(coalesce(other_copy.keep_id, pairs.other_id)) as keep_id,
        null as first_id
    from pairs
    inner join items on pairs.item_id = items.item_id
    inner join items as others on pairs.other_id = others.item_id
    left join exact as other_copy on pairs.other_id = other_copy.item_id
    anti join exact on pairs.item_id = exact.item_id
    -- Like words are weak evidence. Where the judge has read the pair, its verdict stands instead.
    anti join {{ ref('int_pairs') }} as judged
        on
            least(pairs.item_id, pairs.other_id) = least(judged.older_id, judged.newer_id)
            and greatest(pairs.item_id, pairs.other_id) = greatest(judged.older_id, judged.newer_id)
            and judged.verdict <> 'paraphrase'
    anti join stale on pairs.item_id = stale.item_id
    anti join stale as other_stale on pairs.other_id = other_stale.item_id
    where
        items.owner_id is not distinct from others.owner_id
        and coalesce(items.content_hash <> others.content_hash, true)
    group by pairs.item_id
)

select * from exact
union all
select * from near
