with facts as (
    select
        (select max(compared_requests) from {{ ref('delivery_summary') }}) as compared_requests,
        (select max(unrecorded_requests) from {{ ref('delivery_summary') }}) as unrecorded_requests,
        exists(select 1 from {{ ref('stg_deliveries') }}) as has_records,
        exists(select 1 from {{ ref('stg_shadow') }}) as has_shadow,
        exists(select 1 from {{ ref('shadow_summary') }}) as has_shadow_states,
        exists(select 1 from {{ ref('int_week_requests') }}) as has_requests,
        exists(
            select 1 from {{ ref('int_week_requests') }}
            where id_origin = 'logged'
        ) as has_request_ids
)

{% set no_comparison %}
    case
        when not has_records
            then 'No delivery is recorded. Log the request id and item ids of each response as '
                || 'it is sent, and add that file as a deliveries source.'
        when not has_requests then 'No request is logged in this week to compare deliveries with.'
        when not has_request_ids
            then 'The log has no request ids to match deliveries by. Log one with each row.'
        else 'No delivery record falls in this week and matches the log''s request ids.'
    end
{% endset %}
{% set no_shadow %}
    case
        when has_shadow then 'The shadow log has no organic request in this week.'
        else 'No shadow log is given. If the system writes one, add it as '
            || {{ kinds_to_add('has_shadow_log', 'FILE') }} || '.'
    end
{% endset %}

{{ evidence('delivery', 'compared_requests > 0', no_comparison) }}
from facts
union all
select
    'delivery.records' as evidence_id,
    case when unrecorded_requests > 0 then 'upper_bound' else 'exact' end as basis,
    case
        when unrecorded_requests > 0
            then
                'Requests with no delivery record, between others that have one, count as not '
                || 'delivered. It may be only their record that was lost.'
    end as reason
from facts
union all
{{ evidence('shadow', 'has_shadow_states', no_shadow) }}
from facts
