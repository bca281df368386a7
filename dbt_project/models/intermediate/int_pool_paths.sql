with patterns as (
    select * from {{ source('audit', 'path_patterns') }}
),

callers as (
    select distinct
        requests.agent,
        nullif(requests.scope, policy.global_scope) as scope
    from {{ ref('int_week_requests') }} as requests
    cross join {{ source('audit', 'policy') }} as policy
    where requests.surface = 'brief'
),

-- A request with neither agent nor scope gives a NULL pattern, and so adds nothing.
expanded as (
    select
        'global' as sub_pool,
        pattern
    from patterns
    where role = 'global'
    union
    select
        'local' as sub_pool,
        replace(
            patterns.pattern,
            '{' || patterns.role || '}',
            {{ like_literal("if(patterns.role = 'agent', callers.agent, callers.scope)") }}
        ) as pattern
    from patterns
    cross join callers
    where patterns.role <> 'global'
),

folded_patterns as (
    select
        sub_pool,
        {{ ascii_lower('pattern') }} as pattern
    from expanded
    where pattern is not null
),

paths as (
    select
        path,
        {{ ascii_lower('path') }} as folded
    from {{ ref('int_live_items') }}
    group by path
)

select distinct
    folded_patterns.sub_pool,
    paths.path,
    case
        when folded_patterns.sub_pool = 'global' then policy.global_window_days
        else policy.local_window_days
    end as window_days
from paths
inner join folded_patterns on paths.folded like folded_patterns.pattern escape '\'
inner join {{ source('audit', 'policy') }} as policy on policy.has_coverage
