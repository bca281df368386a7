with records as (
    select
        count(surface) as matched_records,
        count(distinct [surface, request_id]) filter (where is_in_week and surface is not null)
            as recorded_requests,
        count(distinct request_id) filter (where is_in_week and surface is null)
            as unmatched_requests,
        count(*) filter (where is_in_week and is_served) as served_uses,
        count(item_id) filter (where is_in_week and surface is not null and not is_served)
            as unserved_uses,
        count(item_id) filter (where surface is not null) > 0 and not bool_or(is_served)
            as has_other_ids,
        bool_or(is_judged) filter (where is_in_week) as has_judgements
    from {{ ref('int_uses') }}
    having count(*) > 0
),

slots as (
    select
        cast(coalesce(sum(week_recorded_slots), 0) as bigint) as recorded_slots,
        cast(coalesce(sum(week_used_slots), 0) as bigint) as used_slots,
        cast(sum(week_judged_slots) as bigint) as judged_slots,
        sum(week_tokens) as tokens,
        sum(week_unused_tokens) as unused_tokens,
        count(*) filter (where is_passed_over and week_recorded_slots > 0) as passed_over_items,
        coalesce(sum(week_tokens) filter (where is_passed_over), 0) as passed_over_tokens,
        bool_or(is_estimated or week_tokens is null) filter (where week_recorded_slots > 0)
            as is_estimated
    from {{ ref('item_use') }}
),

requests as (
    select count(*) as requests from {{ ref('int_week_requests') }}
    where not is_probe
)

select
    records.matched_records,
    requests.requests,
    records.recorded_requests,
    records.unmatched_requests,
    records.served_uses,
    records.unserved_uses,
    records.has_other_ids,
    slots.recorded_slots,
    slots.used_slots,
    slots.passed_over_items,
    slots.is_estimated,
    funnel.recorded as recorded_items,
    funnel.used as used_items,
    case when records.has_judgements then slots.judged_slots end as judged_slots,
    case
        when records.has_judgements then 'in whole or in part by a judgement'
        else 'by a log'
    end as marked_by,
    cast(round(slots.unused_tokens) as bigint) as unused_tokens,
    {{ ratio('records.recorded_requests', 'requests.requests') }} as recorded_share,
    {{ ratio('slots.used_slots', 'slots.recorded_slots') }} as used_share,
    {{ ratio('slots.passed_over_tokens', 'slots.tokens') }} as passed_over_token_share
from records
cross join slots
cross join requests
left join {{ ref('use_funnel') }} as funnel on funnel.grouped_by = 'all'
