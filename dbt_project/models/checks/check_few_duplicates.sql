{% set fewest_copies = 10 %}
{% set fewest_repeating = 3 %}

with places as (
    select
        'store' as place,
        duplicates as copies,
        listed_duplicates as judged_copies,
        live_items as total,
        most_copies,
        unowned_duplicates > 0 as is_owner_unknown
    from {{ ref('waste_summary') }}
    where hashed_items > 0
    union all
    select
        surface as place,
        duplicate_slots as copies,
        -- In a tiny store, one pair can be in every request.
        case when repeating_items >= {{ fewest_repeating }} then duplicate_slots else 0 end
            as judged_copies,
        slots as total,
        null as most_copies,
        false as is_owner_unknown
    from {{ ref('week_waste') }}
    where compared_slots > 0
)

select
    * exclude (judged_copies),
    {{ ratio('copies', 'total') }} as copy_share,
    case
        when judged_copies < {{ fewest_copies }} then 0
        -- Users have facts in common, so with no owners only a store of mostly copies warns.
        when
            is_owner_unknown
            and copy_share <= 0.5
            and copy_share > {{ setting('checks.few_duplicates.threshold') }}
            then null
        else {{ ratio('judged_copies', 'total') }}
    end as judged_share
from places
