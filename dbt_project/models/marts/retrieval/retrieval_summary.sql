with counts as (
    select
        count(*) as calls,
        count(*) filter (where is_asked) as semantic_calls,
        count(*) filter (where is_judged) as judged_calls,
        count(*) filter (where is_fallback) as fallback_calls,
        count(*) filter (where is_failed) as failed_calls,
        count(*) filter (where is_censored) as censored_calls,
        count(used) as calls_with_mode,
        count(*) filter (
            where
            (is_asked and not is_judged and not is_failed)
            or (not is_asked and requested is null)
        ) as unclear_calls,
        count(*) filter (where is_fallback and not is_censored) as other_fallback_calls,
        quantile_disc(latency_s, 0.95) as latency_p95_s,
        quantile_disc(semantic_s, 0.95) as semantic_p95_s,
        min(semantic_s) filter (where is_censored) as earliest_cut_s,
        max(timeout_s) as timeout_s
    from {{ ref('int_search_calls') }}
)

select
    * exclude (earliest_cut_s),
    {{ ratio('fallback_calls', 'judged_calls') }} as fallback_share,
    -- Calls cut off above the percentile cannot move it, however long they would have run.
    coalesce(earliest_cut_s <= semantic_p95_s, false) as is_p95_censored,
    timeout_s - semantic_p95_s as timeout_headroom_s
from counts
