with comparisons as (
    select * from {{ ref('int_comparisons') }}
),

yes_or_no as (
    select bool_and(is_yes_or_no) as is_yes_or_no from {{ ref('int_holdout_outcomes') }}
),

experiment as (
    select
        (select coalesce(max(faults), 0) > 0 from {{ ref('int_balance_tests') }})
            as is_broken,
        (select better = 'lower' from {{ source('audit', 'outcome') }}) as is_lower_better,
        (
            select max(sums.last_at) >= min(run.week_start)
            from {{ ref('int_holdout_sums') }} as sums
            cross join {{ source('audit', 'run') }} as run
        ) as is_running,
        (select yes_or_no.is_yes_or_no from yes_or_no) as is_yes_or_no,
        (select min(name) from {{ ref('int_outcomes') }}) as outcome,
        arg_max(variance, tasks) as usual_variance,
        coalesce(
            {{ setting('experiment.smallest_effect') }},
            case
                when (select yes_or_no.is_yes_or_no from yes_or_no) then 0.05
                else cast(format('{:.1e}', sqrt(usual_variance) / 10) as double)
            end
        ) as target_effect
    from comparisons
),

judged as (
    select
        comparisons.*,
        experiment.*,
        case
            when experiment.is_broken then 'unknown'
            else {{ effect_verdict('comparisons.low', 'comparisons.high', 'is_lower_better') }}
        end as verdict,
        case
            when comparisons.low is null then experiment.usual_variance else comparisons.variance
        end as own_variance
    from comparisons
    cross join experiment
),

forecast as (
    select
        *,
        {{ information_needed('own_variance', 'target_effect', 'alpha') }} as needed, -- noqa: PRS
        case
            when verdict <> 'unknown' or is_broken or is_missing_unevenly then null
            when greatest(-low, high) < target_effect then 0
            when is_running and weekly_information > 0 and own_variance > 0
                then greatest(1, ceil((needed - information) / weekly_information))
        end as weeks_needed
    from judged
)

select
    scope,
    subject,
    tasks,
    kept,
    withheld,
    case when not is_broken then effect end as effect,
    case when not is_broken then low end as low,
    case when not is_broken then high end as high,
    verdict,
    try_cast(weeks_needed as bigint) as weeks_needed,
    case when verdict = 'unknown' then target_effect end as target_effect,
    case
        when verdict <> 'unknown' then null
        when is_broken then 'The experiment is broken: see the check holdout_balanced.'
        when is_missing_unevenly then 'Outcomes are missing more often in one arm.'
        when tasks = 0 then 'None of its tasks has an outcome yet.'
        when weeks_needed = 0 then format('Any effect is smaller than {:g}.', target_effect)
        when weeks_needed > 520
            then format('An effect of {:g} would take over 10 years to show.', target_effect)
        when weeks_needed is not null
            then format(
                'An effect of {:g} would show in about {} more {}.', target_effect,
                cast(weeks_needed as bigint),
                case when weeks_needed = 1 then 'week' else 'weeks' end
            )
        when own_variance is null then 'The outcomes are all the same, or too large to square.'
        when not is_running then 'The holdout did not run this week.'
        else 'No task of the last four weeks selected it and has an outcome.'
    end as reason,
    case
        when verdict <> 'unknown'
            then format(
                '{}{} {} {} ({} to {})',
                {{ spoken('abs(effect)') }},
                if(is_yes_or_no, ' points', ''),
                if(effect > 0, 'more', 'less'),
                outcome,
                {{ spoken('least(abs(low), abs(high))') }},
                {{ spoken('greatest(abs(low), abs(high))') }}
            )
    end as in_words
from forecast
