with weeks as (
    select * from {{ ref('int_holdout_sums') }}
),

span as (
    select
        max(last_at) as ended_at,
        max(week) - interval 3 weeks as recent_from
    from weeks
),

totals as (
    select
        weeks.scope,
        weeks.subject,
        min(weeks.example_unit_id) as example_unit_id,
        min(weeks.least_y) as least_y,
        max(weeks.most_y) as most_y,
        sum(columns(
            weeks.* exclude (
                scope, subject, week, first_at, last_at, example_unit_id, least_y, most_y
            )
        )),
        sum(weeks.o_v) filter (where weeks.week >= span.recent_from)
        * 7 / greatest(1, {{ days_between(
            'greatest(min(weeks.first_at), min(span.recent_from))', 'min(span.ended_at)'
        ) }}) as weekly_information
    from weeks
    cross join span
    group by weeks.scope, weeks.subject
),

-- Which comparisons share the 5% depends on what was selected, never on a draw or an outcome.
budgeted as (
    select
        *,
        {{ is_compared('v') }} as is_compared,
        count(*) filter (where {{ is_compared('v') }}) over (partition by scope) as compared
    from totals
),

-- With one rate, score / slope is the mean when kept less the mean when withheld. With several,
-- each draw is set against its own rate, so a change of rate is not taken for an effect.
scored as (
    select
        *,
        {{ effect_alpha('scope', 'compared') }} as alpha,
        n_y / nullif(n_w, 0) as mean,
        z_y - mean * z_w as score,
        zk_w - z_w * k_w / nullif(n_w, 0) as slope,
        greatest(0, z_z_y_y - 2 * mean * z_z_y_w + mean * mean * z_z_w_w) as observed,
        greatest(0, v_y_y - 2 * mean * v_y_w + mean * mean * v_w_w) as predicted,
        -- One more task, as extreme as any so far, stands for what a small arm has yet to see.
        pow(greatest(most_y - n_y / nullif(o_n, 0), n_y / nullif(o_n, 0) - least_y), 2) as margin,
        {{ draw_variance('observed', 'predicted') }} + margin as score_variance,
        o_n / n as joined_share,
        o_z - joined_share * z as missing_score,
        (1 - 2 * joined_share) * o_z_z + pow(joined_share, 2) * z_z as missing_observed,
        (1 - 2 * joined_share) * o_v + pow(joined_share, 2) * v as missing_predicted
    from budgeted
),

tested as (
    select
        *,
        slope > 1e-9 * n_w as has_effect,
        -- Squares that overflow give NaN, which DuckDB holds to be above 0.
        coalesce(most_y > least_y and isfinite(score_variance), false) as has_spread,
        coalesce(
            has_effect and is_compared and {{ has_enough_tasks('o', 'least(o_k, o_n - o_k)') }},
            false
        ) as has_enough,
        z * z / {{ draw_variance('z_z', 'v') }} as share_chi_square,
        -- The 1 is the same margin, for an outcome that is present or not.
        pow(missing_score, 2) / (1 + {{ draw_variance('missing_observed', 'missing_predicted') }})
            as missing_chi_square,
        c * c / (1 + {{ draw_variance('c_c', 'c_variance') }}) as together_chi_square,
        -- Short of an alarm, this is still enough to doubt a verdict.
        missing_chi_square > {{ chi_square_limit('v', 'alpha') }} as is_missing_unevenly,
        case when has_effect then score / slope end as effect,
        case
            when has_enough and has_spread and not is_missing_unevenly
                then {{ effect_half_width('score_variance * o_v / pow(slope, 2)', 'o_v', 'alpha') }}
        end as half_width
    from scored
)

select
    scope,
    subject,
    cast(o as bigint) as tasks,
    cast(o_k as bigint) as kept,
    cast(o_n - o_k as bigint) as withheld,
    -- The order of a parallel sum would otherwise show in the last digits.
    round(effect, 12) as effect,
    round(effect - half_width, 12) as low,
    round(effect + half_width, 12) as high,
    has_enough,
    has_spread,
    is_missing_unevenly,
    alpha,
    o_v as information,
    weekly_information,
    case when has_spread then predicted / o_v / pow(nullif(n_w, 0) / o_n, 2) end as variance,
    cast(n as bigint) as draws,
    cast(n - k as bigint) as draws_withheld,
    n - k + z as expected_withheld,
    cast(in_both_arms as bigint) as in_both_arms,
    example_unit_id,
    share_chi_square,
    missing_chi_square,
    together_chi_square,
    -- The check's 0.001 is shared out as the verdicts' 0.05 is, and between its three tests.
    case
        when is_compared then {{ chi_square_limit('v', 'alpha * 0.001 / 0.05 / 3') }}
    end as alarm_limit
from tested
