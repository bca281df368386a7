{{ config(materialized='view') }}

select count(*) as links
from {{ ref('dangling_links') }}
where is_unwritten
having exists (
    select 1 from {{ source('audit', 'ledger') }} as ledger
    where ledger.source in {{ kinds_with('allows_unwritten_links') }}
)
