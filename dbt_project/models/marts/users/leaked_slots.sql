-- The canary's latest run shows a leak that has reached no user yet.
with asked as (
    select
        serves.*,
        {{ as_owner('serves.user_id', 'aliases.owner_id') }} as user_owner_id,
        if(aliases.owner_id is null, serves.user_id, aliases.owner_id) as other_own_id
    from {{ ref('stg_serves') }} as serves
    semi join {{ ref('int_canary_calls') }} as calls
        on serves.request_id = calls.request_id and calls.is_reported
    left join {{ source('audit', 'owner_aliases') }} as aliases on serves.user_id = aliases.user_id
    where serves.source in {{ kinds_with('is_canary') }}
),

leaks as (
    select
        unnest(leaked_item_ids) as item_id,
        owner_id,
        user_id,
        requested_at,
        surface,
        request_id,
        'log' as witness
    from {{ ref('user_slots') }}
    where verdict = 'cross'
    union all
    select
        asked.item_id,
        asked.owner_id,
        asked.user_id,
        asked.served_at as requested_at,
        asked.surface,
        asked.request_id,
        'canary' as witness
    from asked
    anti join {{ source('audit', 'shared_owners') }} as shared on asked.owner_id = shared.owner_id
    where asked.owner_id not in (asked.user_owner_id, asked.other_own_id)
)

select slots.* from leaks as slots
where not exists (
    select 1 from {{ source('audit', 'exceptions') }} as exceptions
    where
        exceptions.check_id = 'owner_isolation'
        -- With neither, nothing says which leak it was written for.
        and (exceptions.owner is not null or exceptions.last_day is not null)
        and exceptions.subject in (slots.user_id, '*')
        and coalesce(exceptions.owner, '*') in (slots.owner_id, '*')
        and coalesce(cast(slots.requested_at as date) <= exceptions.last_day, true)
)
