select * from {{ ref('int_trial_arms') }}
