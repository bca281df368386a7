with facts as (
    select
        exists (from {{ ref('stg_holdouts') }}) as has_holdout,
        exists (from {{ ref('trial_summary') }}) as has_trial,
        (select max(tasks) from {{ ref('holdout_summary') }}) as tasks,
        (select max(tasks_with_outcome) from {{ ref('holdout_summary') }}) as joined,
        exists (from {{ ref('item_effects') }}) as has_items,
        exists (from {{ ref('int_outcomes') }}) as has_outcomes,
        (select count(role) = 2 from {{ ref('trial_arms') }}) as has_arms,
        (select array_to_string(min(arm, 5), ', ') from {{ ref('trial_arms') }}) as arms,
        (
            select
                'Every verdict is withheld, because the check holdout_balanced fails. '
                || first(problem order by is_whole desc, test asc, item_id asc)
            from {{ ref('int_balance_tests') }}
            where faults > 0
        ) as broken,
        'No outcome is known. Add an `outcomes` source, and set `outcomes.name` if it has several.'
            as no_outcome
),

reasons as (
    select
        case when not has_holdout then 'No holdout is logged.' end as holdout_logged,
        coalesce(holdout_logged, broken, case
            when tasks = 0
                then
                    'No task has a holdout_rate between 0 and 1, or none since `experiment.since`.'
            when not has_outcomes then no_outcome
            when joined = 0 then 'No outcome has the session_id or request_id of a holdout''s task.'
        end) as holdout,
        coalesce(holdout, case
            when not has_items then 'Withholding all memory at once tells nothing of one item.'
        end) as holdout_items,
        case when not has_trial then 'No outcome has an arm.' end as trial_logged,
        coalesce(trial_logged, broken, case
            when not has_outcomes then no_outcome
            when not has_arms
                then
                    'A trial needs the arms treatment and control, or two arms with one of those '
                    || 'names. The outcomes have: ' || coalesce(arms, 'none') || '.'
        end) as trial
    from facts
)

select
    replace(name, '_', '.') as evidence_id,
    case when reason is null then 'exact' else 'not_measurable' end as basis,
    reason
from reasons unpivot include nulls (reason for name in (columns(*)))
