select
    cast(sum(cast(never_decays as integer)) as bigint) as never_decays,
    cast(sum(cast(is_access_stale as integer)) as bigint) as stale_access
from {{ ref('item_salience') }}
