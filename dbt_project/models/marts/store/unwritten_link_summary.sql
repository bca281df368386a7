{{ config(materialized='view') }}

select count(*) as links
from {{ ref('dangling_links') }}
where source in {{ kinds_with('allows_unwritten_links') }} and deleted_item_id is null
having exists (
    select 1 from {{ source('audit', 'ledger') }} as ledger
    where ledger.source in {{ kinds_with('allows_unwritten_links') }}
)
