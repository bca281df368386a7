with changes as (
    {{ up_to_snapshot(ref('stg_item_details'), ['item_id']) }}
),

-- A stub has no text to tell it by, and none to lose.
stubs as (
    select item_id from changes
    where
        case
            when is_current and source in {{ kinds_with('is_record_store') }}
                then {{ attribute('is_stub', 'boolean') }}
        end
)

select
    records.item_id,
    coalesce(records.shared_id, records.shared_name) as shared,
    case
        when records.shared_id is not null then 'a shared id'
        when records.shared_name is not null then 'a shared name'
        when records.shares_path
            then 'a path that differs from another only in case or Unicode form'
        when records.token is null and stubs.item_id is null then 'no unique token'
    end as problem
from {{ ref('store_records') }} as records
left join stubs on records.item_id = stubs.item_id
