select
    load_id as snapshot_id,
    change,
    item_id,
    path,
    kind,
    {{ unless_hashed('coalesce(title, name)') }} as title,
    one_liner,
    created_at,
    updated_at,
    importance,
    pain,
    access_count,
    last_accessed_at,
    retention_days,
    content_hash,
    deleted_at,
    -- Only a missing date falls through to the next one. An unreadable one leaves it undated.
    case
        when not {{ is_unreadable('content_at') }} then coalesce(content_at, created_at)
    end as dated_at,
    {{ is_unreadable('deleted_at') }} as is_deletion_undated,
    {{ is_unreadable('last_accessed_at') }} as is_last_access_unreadable
from {{ source('archive', 'items') }}
