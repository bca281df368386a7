select
    scope,
    case scope when 'kind' then subject end as kind,
    case scope
        when 'all_memory' then 'All memory, against none'
        when 'average_item' then 'One item, on average'
        else 'One item of this kind, on average'
    end as comparison,
    * exclude (scope, subject)
from {{ ref('int_effects') }}
where scope <> 'item'
