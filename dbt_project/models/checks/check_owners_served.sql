{% set least_requests = 5 %}
{% set least_items = 3 %}
{% set false_alarm_rate = 0.0001 %}

with holders as (
    select *
    from {{ ref('exposure_by_owner') }}
    where requests > 0 and older_items > 0
    -- A user with far fewer memories than the others is right to find less.
    qualify older_items >= greatest({{ least_items }}, median(older_items) over () / 4)
),

requests as (
    select
        slots.surface,
        holders.owner,
        holders.items,
        count(distinct slots.request_id) as requests,
        count(*) filter (where slots.verdict = 'empty') as empty_requests
    from {{ ref('user_slots') }} as slots
    inner join holders on slots.user_owner_id = holders.owner
    where not slots.is_outside_week and not slots.is_lookup
    group by all
),

shares as (
    select
        *,
        1 - empty_requests / requests as answered_share,
        1 - {{ ratio(
            'sum(empty_requests) over others - empty_requests', 'sum(requests) over others - requests'
        ) }} as others_share,
        count(*) over () as users
    from requests
    window others as (partition by surface)
),

-- Chernoff's bound on the chance of so few answers. Users differ, so no rate above 0.9 is assumed.
tested as (
    select
        *,
        least(greatest(others_share, 0.01), 0.9) as usual,
        requests * (
            answered_share * ln(greatest(answered_share, 1e-9) / usual)
            + (1 - answered_share) * ln(greatest(1 - answered_share, 1e-9) / (1 - usual))
        ) > ln(users / {{ false_alarm_rate }}) as is_beyond_chance
    from shares
    where requests >= {{ least_requests }} and others_share >= 0.1
)

select
    owner,
    surface,
    items as items_owned,
    requests,
    empty_requests,
    answered_share,
    others_share,
    case when is_beyond_chance then least(answered_share / others_share, 1) else 1 end
        as relative_share
from tested
