with comparisons as (
    select
        *,
        case scope when 'item' then subject end as item_id,
        case scope
            when 'item' then 'Item ' || subject || ' was'
            when 'kind' then 'Items of kind ' || subject || ' were'
            when 'average_item' then 'Items were'
            else 'All memory was'
        end as who_was,
        scope in ('average_item', 'all_memory') as is_whole
    from {{ ref('int_comparisons') }}
),

trial as (
    select
        max(units) filter (where role = 'treatment') as treated,
        max(units) filter (where role = 'control') as controls,
        {{ setting('experiment.treatment_share') }} as share,
        max(in_both_arms) as in_both_arms,
        min(example_unit_id) as example_unit_id
    from {{ ref('int_trial_arms') }}
),

tests as (
    select
        'both_arms' as test,
        item_id,
        is_whole,
        null as chi_square,
        in_both_arms > 0 as is_broken,
        format(
            'Memory was both kept and withheld within {:,} of the tasks, such as {}.',
            in_both_arms, example_unit_id
        ) as problem
    from comparisons
    where is_whole
    union all
    select
        'share' as test,
        item_id,
        is_whole,
        share_chi_square as chi_square,
        share_chi_square > alarm_limit as is_broken,
        format(
            '{} withheld in {:,} of {:,} draws, where the logged rate gives about {:,}.',
            who_was, draws_withheld, draws, cast(expected_withheld as bigint)
        ) as problem
    from comparisons
    union all
    select
        'missing' as test,
        item_id,
        is_whole,
        missing_chi_square as chi_square,
        missing_chi_square > alarm_limit as is_broken,
        format(
            '{} kept in {:,} draws, of which {:.1f}% have an outcome, and withheld in {:,}, '
            || 'of which {:.1f}% have one.',
            who_was, draws - draws_withheld, 100 * kept / (draws - draws_withheld),
            draws_withheld, 100 * withheld / draws_withheld
        ) as problem
    from comparisons
    union all
    select
        'together' as test,
        item_id,
        is_whole,
        together_chi_square as chi_square,
        -- A wrong rate makes independent draws look related.
        together_chi_square > alarm_limit and share_chi_square <= alarm_limit as is_broken,
        'The items of one task were not withheld independently of each other.' as problem
    from comparisons
    where scope = 'average_item'
    union all
    select
        'trial_both_arms' as test,
        null as item_id,
        true as is_whole,
        null as chi_square,
        in_both_arms > 0 as is_broken,
        format(
            'The trial has {:,} of its units in two arms, such as {}.',
            in_both_arms, example_unit_id
        ) as problem
    from trial
    union all
    select
        'trial_share' as test,
        null as item_id,
        true as is_whole,
        pow(treated - (treated + controls) * share, 2)
        / ((treated + controls) * share * (1 - share)) as chi_square,
        -- Like the trial's interval, this is for a single look: chi-square's 99.9th percentile.
        chi_square > 10.8276 as is_broken,
        format(
            'The trial has {:,} units in treatment and {:,} in control, where '
            || '`experiment.treatment_share` is {}.', treated, controls, share
        ) as problem
    from trial
)

select
    test,
    item_id,
    is_whole,
    round(cast(chi_square as double), 4) as chi_square,
    cast(is_broken as integer) as faults,
    case when is_broken then problem end as problem
from tests
where is_broken or (is_whole and is_broken is not null)
