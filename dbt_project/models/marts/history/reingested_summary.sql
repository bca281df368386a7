select count(*) as items
from {{ ref('reingested_items') }}
having (select run.snapshots from {{ source('audit', 'run') }} as run) > 1
