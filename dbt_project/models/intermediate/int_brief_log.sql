{{ config(materialized='view') }}

select
    serves.request_id,
    serves.item_id,
    serves.served_at,
    {{ is_probe('named.request_id is not null', 'serves.agent') }} as is_probe,
    -- In a log that is not known to be in order, the order only breaks ties in time.
    (
        if(serves.source in {{ kinds_with('logs_in_order') }}, 0, epoch_us(serves.served_at)),
        serves.load_id,
        serves.log_order
    ) as place
from {{ ref('int_serves') }} as serves
left join {{ ref('int_named_probes') }} as named
    on
        serves.source = named.source
        and serves.surface = named.surface
        and serves.request_id = named.request_id
where serves.surface = 'brief'
