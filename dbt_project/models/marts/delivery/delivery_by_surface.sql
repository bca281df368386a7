{{ config(materialized='view') }}

select
    logged.surface,
    count(*) as logged_requests,
    count(*) filter (where compared.has_record) as verified_requests,
    {{ ratio('verified_requests', 'logged_requests') }} as verified_share
from {{ ref('int_week_requests') }} as logged
left join {{ ref('delivery_requests') }} as compared on logged.request_id = compared.request_id
group by logged.surface
having count(compared.request_id) > 0
