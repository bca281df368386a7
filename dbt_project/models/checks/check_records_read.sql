{% set fewest_records = 3 %}
{% set grace_days = 3 %}
{% set stopped_days, stopped_sessions = 28, 100 %}

-- An agent that has read before may go long without the need, so a stop takes more to show.
select
    summary.records,
    cast(summary.unread_since as date) as first_day,
    cast(summary.last_read_at as date) as last_read_day,
    case
        when summary.last_read_at is null then summary.sessions_since_read
        when
            summary.sessions_since_read >= {{ stopped_sessions }}
            and summary.unread_since <= run.as_of - interval {{ stopped_days }} day
            then summary.sessions_since_read
        else 0
    end as sessions_without_read
from {{ ref('loading_summary') }} as summary
cross join {{ source('audit', 'run') }} as run
where
    summary.records >= {{ fewest_records }}
    and (
        summary.last_read_at is not null
        or (
            summary.unread_since <= run.as_of - interval {{ grace_days }} day
            and summary.sessions_since_read >= {{ setting('checks.records_read.threshold') }}
        )
    )
