with helpful as (
    select item_id from {{ ref('item_effects') }}
    where verdict = 'helps'
),

harmful as (
    select * from {{ ref('int_harmful_items') }}
),

stale as (
    select
        stale.*,
        -- Why it is not retired.
        case
            when helpful.item_id is not null then 'a holdout shows that it helps'
            when stale.is_past_declared_expiry then null
            when not stale.is_declared_superseded
                then 'that is a guess from a field''s name, which the config does not confirm'
            when stale.is_latest_deleted then 'its replacement has since been deleted'
            when harmful.item_id is not null then 'a holdout shows that its replacement hurts'
        end as doubt,
        stale.is_expired or stale.latest_id is not null as is_out_of_date,
        is_out_of_date and doubt is null as is_retired
    from {{ ref('int_stale_items') }} as stale
    left join helpful on stale.item_id = helpful.item_id
    left join harmful on stale.latest_id = harmful.item_id
    where stale.is_live
),

duplicates as (
    select * from {{ ref('int_duplicates') }}
    where action is not null
),

costs as (
    select
        costs.item_id,
        sum(costs.duplicate_slots * costs.tokens_each) as duplicate_tokens,
        sum(costs.stale_slots * costs.tokens_each) as stale_tokens,
        sum(costs.tokens - costs.slots * costs.median_tokens) filter (
            where costs.is_heavy
            and weeks.heavy_share > {{ setting('checks.tokens_spread.threshold') }}
        ) as excess_tokens
    from {{ ref('week_item_costs') }} as costs
    inner join {{ ref('week_waste') }} as weeks on costs.surface = weeks.surface
    group by costs.item_id
),

removals as (
    select
        stale.item_id,
        'retire' as action,
        case
            when stale.latest_id is null or not stale.is_declared_superseded
                then 'It is past its expiry.'
            when latest.is_retired then 'It is superseded, and its replacement has expired.'
            else 'It is superseded.'
        end as reason,
        case
            when latest.is_retired or stale.is_latest_deleted then null
            else coalesce(merged.keep_id, stale.latest_id)
        end as keep_id
    from stale
    left join stale as latest on stale.latest_id = latest.item_id
    left join duplicates as merged on stale.latest_id = merged.item_id and merged.action = 'merge'
    where stale.is_retired
    union all
    select
        item_id,
        action,
        'It is an exact copy.' as reason,
        keep_id
    from duplicates
    where action = 'merge'
),

repairs as (
    select
        item_id,
        'review' as action,
        case ambiguity
            when 'cycle' then 'Its replacements form a cycle, so none is the latest.'
            when 'other_owner' then 'It is marked as superseded by an item of another owner.'
            else 'It is marked as superseded by an item that is not in the store.'
        end as reason,
        cast(null as varchar) as keep_id
    from stale
    where ambiguity is not null
    union all
    select
        item_id,
        'review' as action,
        case when latest_id is null then 'It is past its expiry' else 'It is superseded' end
        || ', but ' || doubt || '.' as reason,
        null as keep_id
    from stale
    where is_out_of_date and not is_retired
    union all
    select
        item_id,
        'review' as action,
        reason,
        null as keep_id
    from harmful
    union all
    select
        item_id,
        action,
        case
            when is_exact and item_id in (select helpful.item_id from helpful)
                then 'It has the same text as another, and a holdout shows that it helps.'
            when is_exact and is_owner_unknown then 'It has the same text as another.'
            when is_exact
                then 'It has the same text as another, but its name, scope or fields may differ.'
            else 'It has nearly the same words as another. Both may be true.'
        end
        || case
            when is_owner_unknown then ' No owner is recorded, so they may be two users'' memories.'
            else ''
        end as reason,
        keep_id
    from duplicates
    where action = 'review' and item_id not in (select harmful.item_id from harmful)
    union all
    select
        item_id,
        'shorten' as action,
        'It is always loaded, and is cut off at the cap. Move detail to other items.' as reason,
        null as keep_id
    from {{ ref('int_live_item_details') }}
    where characters_beyond_cap > 0 or lines_beyond_cap > 0
    union all
    select
        item_id,
        'shorten' as action,
        'It is one of a few long items that take most of the tokens served. Split it.' as reason,
        null as keep_id
    from costs
    where excess_tokens is not null
    union all
    select
        item_id,
        'reindex' as action,
        case
            when index_name <> 'listing' and problem = 'names no record'
                then 'The search index still holds it, though it is gone. Rebuild that index.'
            when index_name <> 'listing' then 'Search index: ' || problem || '. Index it again.'
            when problem = 'names no record'
                then
                    'It does not exist. Remove line ' || position
                    || {{ in_own_words(' of {index}.') }}
            when problem = 'not in the index'
                then {{ in_own_words('Add a line for it to {index}, or delete it.') }}
            else {{ in_own_words('Its line is past the loading cap. Shorten {index}.') }}
        end as reason,
        null as keep_id
    from {{ ref('index_items') }}
    cross join {{ source('audit', 'words') }}
    where problem is not null
    union all
    select
        item_id,
        action,
        says as reason,
        null as keep_id
    from {{ ref('item_flags') }}
    where action is not null
),

listed as (
    select removals.* replace (concat_ws(' ', removals.reason, harmful.reason) as reason)
    from removals
    left join harmful on removals.item_id = harmful.item_id
    union all
    select
        repairs.item_id,
        repairs.action,
        string_agg(repairs.reason, ' ' order by repairs.reason) as reason,
        min(repairs.keep_id) as keep_id
    from repairs
    anti join removals on repairs.item_id = removals.item_id
    group by repairs.item_id, repairs.action
),

logged as (
    select count(tokens) > 0 as has_tokens
    from {{ ref('week_waste') }}
)

select
    listed.item_id,
    items.owner_id as owner,
    listed.action,
    listed.reason,
    case when harmful.item_id is null then listed.keep_id end as keep_id,
    cast(round(case
        when listed.action = 'shorten' then costs.excess_tokens
        when listed.action not in ('merge', 'retire') or not logged.has_tokens then null
        when costs.item_id is null then 0
        when listed.action = 'merge' then costs.duplicate_tokens
        else costs.stale_tokens
    end) as bigint) as tokens_saved,
    cast(round({{ item_tokens('items') }}) as bigint) as tokens_stored,
    items.path
from listed
cross join logged
left join {{ ref('int_live_item_details') }} as items on listed.item_id = items.item_id
left join harmful on listed.keep_id = harmful.item_id
left join costs on listed.item_id = costs.item_id
where items.item_id is not null or listed.action = 'reindex'
order by
    list_position(['retire', 'merge', 'shorten', 'reindex', 'review'], listed.action) asc,
    tokens_saved desc nulls last,
    listed.item_id asc
