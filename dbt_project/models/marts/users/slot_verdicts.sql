{% set unjudged = ['no_user', 'filter_only', 'unknown_item', 'no_owner', 'moved'] %}

select
    count(distinct user_id) as users,
    count(*) filter (where user_id is null) > 0 as has_anonymous_requests,
    count(distinct surface || request_id) filter (where verdict = 'cross') as cross_requests,
    {% for verdict in ['own', 'cross'] + unjudged %}
        cast(coalesce(sum(slots) filter (where verdict = '{{ verdict }}'), 0) as bigint)
            as {{ verdict }}_slots,
    {% endfor %}
    {{ unjudged | join('_slots + ') }}_slots as unjudged_slots
from {{ ref('user_slots') }}
where not is_outside_week
