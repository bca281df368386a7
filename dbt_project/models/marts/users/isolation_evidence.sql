{% set add_context = 'Put each read inside `with memcensus_recorder.context(user=user_id):`.' %}
{% set add_store -%}
    'Add the store as a source, or extract more often: `extract_schedule: "0 * * * *"`.'
{%- endset %}
{% set add_owner -%}
    'Have the source give owners, by its `columns`, `namespace` or `exports`. Only if such items '
    || 'are written for everyone, add `owners: {unowned_are_shared: true}`.'
{%- endset %}
{# Each verdict that judges nothing, with why, and the SQL for what to do. #}
{% set causes = [
    ('no_user', 'their request names no user', 'add_user'),
    ('filter_only', 'only the filter says who asked', 'if(no_user_slots = 0, add_user, null)'),
    ('unknown_item', 'no snapshot holds their item', add_store),
    ('no_owner', 'their item has no owner', add_owner),
    ('moved', 'their item changed owner between two snapshots', 'null'),
] %}

with logs as (
    select
        count(*) > 0 as has_log,
        coalesce(max(logs.last_event_at >= run.week_start), false) as has_requests,
        if(
            bool_or(logs.source in {{ kinds_with('wraps_store') }}),
            '{{ add_context }}',
            'Log the `user_id` of each request.'
        ) as add_user
    from {{ ref('int_event_logs') }} as logs
    cross join {{ source('audit', 'run') }} as run
),

owners as (
    select coalesce(min(items.owner_id) <> max(items.owner_id), false) as has_several_owners
    from {{ ref('stg_item_details') }} as items
    anti join {{ source('audit', 'shared_owners') }} as shared on items.owner_id = shared.owner_id
),

facts as (
    select
        *,
        case
            when not has_log
                then
                    'No log shows who was served what. Add a log with each request''s `user_id`, '
                    || 'or in Python, `store = memcensus_recorder.wrap(store, "memory-reads")`.'
            when users = 0 and has_requests then 'No request names a user. ' || add_user
            when unjudged_slots > 0
                then concat_ws(
                    ' ',
                    {% for name, why, cure in causes %}
                        case
                            when {{ name }}_slots > 0
                                then format(
                                    'Results not checked, as {{ why }}: {:,}.', {{ name }}_slots
                                )
                        end,
                        case when {{ name }}_slots > 0 then {{ cure }} end{{ ',' if not loop.last }}
                    {% endfor %}
                )
        end as doubts,
        coalesce(doubts, 'No request returned an item that belongs to one user.') as unproven
    from {{ ref('slot_verdicts') }}
    cross join logs
    cross join owners
)

select
    'owners.cross' as evidence_id,
    case
        when cross_slots = 0 and (own_slots = 0 or unjudged_slots > own_slots) then 'not_measurable'
        when unjudged_slots > 0 then 'lower_bound'
        else 'exact'
    end as basis,
    case when basis <> 'exact' then unproven end as reason
from facts
union all
{{ evidence('owners.isolation', 'doubts is null and own_slots + cross_slots > 0', 'unproven') }}
from facts
union all
{{ evidence(
    'owners.isolation_seen', 'doubts is null or (users < 2 and not has_several_owners)', 'doubts'
) }}
from facts
