select
    * exclude (load_id, source),
    load_id as snapshot_id
from {{ source('archive', 'index_trials') }}
