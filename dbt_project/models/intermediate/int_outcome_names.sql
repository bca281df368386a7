with names as (
    select
        name,
        count(*) as outcomes,
        bool_or(is_named) as is_named
    from {{ ref('stg_outcomes') }}
    group by name
)

select
    names.name,
    names.outcomes,
    -- The only outcome needs no choosing, unless its rows and the config name different ones.
    coalesce(names.name = lower(trim(config.name)), false)
    or (count(*) over () = 1 and (config.name is null or not names.is_named)) as is_chosen
from names
cross join {{ source('audit', 'outcome') }} as config
