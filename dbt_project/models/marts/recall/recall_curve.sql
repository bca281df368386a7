{% set usual_ks = [1, 2, 3, 5, 10, 20, 50, 100] %}

with queries as (
    select * from {{ ref('recall_queries') }}
),

run as (
    select
        max(todays_k) as todays_k,
        bool_or(is_distance) as is_distance,
        quantile_disc(score, [0.02, 0.1, 0.25, 0.5, 0.75, 0.9, 0.98]) as quantiles
    from queries
),

cuts as (
    select distinct
        is_distance,
        cast(printf('%.2g', unnest(quantiles)) as double) as cut
    from run
),

settings as (
    select distinct
        'k' as setting,
        cast(unnest(list_append({{ usual_ks }}, todays_k)) as bigint) as k
    from run
    union all by name
    select
        'threshold' as setting,
        case when not is_distance then cut end as min_score,
        case when is_distance then cut end as max_distance
    from cuts
    where is_distance is not null
    union all by name
    select
        'asked' as setting,
        cast({{ setting('what_if.k') }} as bigint) as k,
        {{ setting('what_if.min_score') }} as min_score,
        {{ setting('what_if.max_distance') }} as max_distance
    where coalesce(k, min_score, max_distance) is not null
),

measured as (
    select
        settings.setting,
        settings.k,
        settings.min_score,
        settings.max_distance,
        queries.origin,
        count(*) as queries,
        avg(cast(queries.is_found as int)) as todays_share,
        {{ recall_change('settings.k', 'settings.min_score', 'settings.max_distance') }}
            as change_share
    from settings
    cross join queries
    group by settings.setting, settings.k, settings.min_score, settings.max_distance, queries.origin
)

select
    origin,
    setting,
    k,
    min_score,
    max_distance,
    queries,
    todays_share + change_share as recall_share,
    change_share
from measured
where change_share is not null and k is distinct from 0
