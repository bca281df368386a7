-- Wilson's interval for each arm's share.
with arms as (
    select
        *,
        case when is_yes_or_no then (total + 1.920729) / (units + 3.841459) end as centre,
        case
            when is_yes_or_no and units > 2
                then 1.959964 * sqrt(total * (1 - total / units) + 0.960365) / (units + 3.841459)
        end as reach,
        mean - (centre - reach) as below,
        centre + reach - mean as above
    from {{ ref('trial_arms') }}
),

compared as (
    select
        treatment.units + control.units as units,
        treatment.mean - control.mean as effect,
        treatment.mean_variance + control.mean_variance as variance,
        variance * variance / (
            pow(treatment.mean_variance, 2) / (treatment.units - 1)
            + pow(control.mean_variance, 2) / (control.units - 1)
        ) as freedom,
        {{ t_quantile('freedom') }} * sqrt(variance) as half_width,
        -- Newcombe's interval for yes or no, which holds with few or no events, and else Welch's.
        effect - coalesce(sqrt(pow(treatment.below, 2) + pow(control.above, 2)), half_width) as low,
        effect + coalesce(sqrt(pow(treatment.above, 2) + pow(control.below, 2)), half_width) as high
    from arms as treatment
    inner join arms as control on treatment.role = 'treatment' and control.role = 'control'
),

trial as (
    select
        (select coalesce(sum(arms.units), 0) from arms) as units,
        better,
        better = 'lower' as is_lower_better,
        (select coalesce(max(faults), 0) > 0 from {{ ref('int_balance_tests') }})
            as is_broken
    from {{ source('audit', 'outcome') }}
    where (select count(arm) > 0 from {{ ref('stg_outcomes') }})
)

select
    (select min(name) from {{ ref('int_outcomes') }}) as outcome,
    trial.better,
    cast(coalesce(compared.units, trial.units) as bigint) as units,
    round(compared.effect, 12) as effect,
    round(compared.low, 12) as low,
    round(compared.high, 12) as high,
    {{ effect_verdict('compared.low', 'compared.high', 'trial.is_lower_better') }} as verdict
from trial
left join compared on not trial.is_broken
