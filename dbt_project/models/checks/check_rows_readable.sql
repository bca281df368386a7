with sources as (
    select distinct source from {{ source('audit', 'ledger') }}
)

select
    sources.source,
    count(rejects.reason) as unreadable,
    min(rejects.file || ', ' || rejects.location || ': ' || rejects.reason) as example
from sources
left join {{ ref('rejected_rows') }} as rejects on sources.source = rejects.source
group by sources.source
