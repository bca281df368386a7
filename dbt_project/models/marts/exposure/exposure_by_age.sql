with cohorts as (
    select
        *,
        case
            when age_days < 7 then 1
            when age_days < 28 then 2
            when age_days < 84 then 3
            when age_days is not null then 4
            else 5
        end as age_order
    from {{ ref('item_exposure') }}
)

select
    age_order,
    list_extract(
        ['under 1 week', '1 to 4 weeks', '4 to 12 weeks', 'over 12 weeks', 'undated'], age_order
    ) as age,
    {{ exposure_counts() }}
from cohorts
group by age_order
