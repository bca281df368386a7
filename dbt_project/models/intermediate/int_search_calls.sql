with calls as (
    select
        searches.searched_at,
        searches.error,
        searches.latency_ms / 1000 as latency_s,
        {{ setting('retrieval.timeout_s') }} as timeout_s,
        {{ setting('retrieval.expects_semantic') }} = 1 as expects_semantic,
        {{ ranking('searches.mode_requested') }} as requested,
        {{ ranking('searches.mode_used') }} as used
    from {{ ref('stg_searches') }} as searches
    inner join {{ source('audit', 'run') }} as run
        on searches.searched_at >= run.week_start and searches.searched_at < run.window_end
    where searches.source not in {{ kinds_with('is_canary') }}
),

judged as (
    select
        *,
        coalesce(requested = 'semantic' or (requested is null and expects_semantic), false)
            as is_asked,
        is_asked and used is not null as is_judged,
        is_judged and used = 'lexical' as is_fallback,
        is_asked and used is null and error is not null as is_failed,
        -- A timer can fire a little early, and the log may round.
        is_asked and coalesce(used, '') <> 'semantic' and coalesce(
            latency_s >= timeout_s * 0.98
            or regexp_matches(lower(error), 'time[d _-]*out|deadline'),
            false
        ) as is_censored
    from calls
)

select
    * exclude (expects_semantic),
    -- A call that was cut off shows only that the semantic path needed at least this long.
    case
        when is_censored and latency_s >= timeout_s * 0.98 then timeout_s
        when is_censored or (is_asked and used = 'semantic') then latency_s
    end as semantic_s
from judged
