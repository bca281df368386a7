{{ config(materialized='view') }}

select
    item_id,
    coalesce(shared_id, shared_name) as shared,
    case
        when shared_id is not null then 'a shared id'
        when shared_name is not null then 'a shared name'
        when shares_path then 'a path that differs from another only in case or Unicode form'
        when token is null then 'no unique token'
    end as problem
from {{ ref('store_records') }}
