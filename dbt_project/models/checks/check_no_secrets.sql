with changes as (
    {{ up_to_snapshot(ref('stg_text_marks'), ['item_id', 'mark']) }}
),

-- One that was taken out during the week may have been served before that.
marks as (
    select
        marks.item_id,
        max(marks.detail) as secret,
        bool_or(marks.is_current) as is_stored
    from changes as marks
    cross join {{ source('audit', 'run') }} as run
    where marks.mark = 'secret'
    group by marks.item_id
    having is_stored or max(marks.snapshot_id) > any_value(run.baseline_id)
),

marked as (
    select
        item_id,
        min(snapshot_id) as snapshot_id
    from changes
    where mark = 'secret'
    group by item_id
),

-- A secret that an edit brought in was not in what was served before the snapshot that lacked it.
clean as (
    select
        versions.item_id,
        max(loads.as_of) as until_at
    from {{ ref('stg_item_changes') }} as versions
    inner join {{ source('audit', 'loads') }} as loads on versions.snapshot_id = loads.load_id
    inner join
        marked
        on versions.item_id = marked.item_id and versions.snapshot_id < marked.snapshot_id
    semi join {{ ref('stg_item_changes') }} as edited
        on
            marked.item_id = edited.item_id and marked.snapshot_id = edited.snapshot_id
            and versions.content_hash <> edited.content_hash
    group by versions.item_id
),

served as (
    select
        serves.item_id,
        count(distinct serves.surface || serves.request_id) as requests,
        count(distinct serves.user_id) as users,
        string_agg(distinct serves.user_id, ', ' order by serves.user_id) as recipient_ids,
        cast(min(serves.served_at) as date) as first_day,
        cast(max(serves.served_at) as date) as last_day,
        max(serves.served_at) >= any_value(run.week_start) as is_recent
    from {{ ref('int_serves') }} as serves
    semi join marks on serves.item_id = marks.item_id
    anti join clean on serves.item_id = clean.item_id and serves.served_at < clean.until_at
    cross join {{ source('audit', 'run') }} as run
    group by serves.item_id
)

select
    marks.item_id,
    marks.secret,
    items.owner_id,
    coalesce(served.requests, 0) as requests,
    coalesce(served.users, 0) as users,
    served.recipient_ids,
    served.first_day,
    served.last_day,
    if(served.item_id is null, 'warn', 'fail') as severity
from marks
left join served on marks.item_id = served.item_id
left join {{ ref('int_live_item_details') }} as items on marks.item_id = items.item_id
where (marks.is_stored and items.item_id is not null) or served.is_recent
