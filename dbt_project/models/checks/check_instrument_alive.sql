{% set fewest_rows = 10 %}

with run as (
    select * from {{ source('audit', 'run') }}
    where not is_late
),

requests as (
    select requests.*
    from {{ ref('stg_requests') }} as requests
    semi join {{ ref('int_event_logs') }} as logs
        on requests.source = logs.source and requests.surface = logs.surface
),

-- For each column and hour: the rows that could have had a value, and those that did.
chances as (
    {% for name, condition in [
        ('request id', "id_origin <> 'inferred'"),
        ('agent', 'agent is not null'),
        ('scope', 'scope is not null'),
    ] %}
        select
            surface || ' log: {{ name }}' as instrument,
            date_trunc('hour', requested_at) as hour,
            count(*) as chances,
            count(*) filter (where {{ condition }}) as written
        from requests
        group by all
        union all
    {% endfor %}
    {% for column in ['importance', 'pain'] %}
        select
            'corpus: {{ column }}' as instrument,
            date_trunc('hour', created_at) as hour,
            count(*) as chances,
            count({{ column }}) as written
        from {{ ref('int_live_items') }}
        group by all
        union all
    {% endfor %}
    select
        'search log: returned ids' as instrument,
        date_trunc('hour', searches.searched_at) as hour,
        count(*) as chances,
        count(requests.request_id) as written
    from {{ ref('stg_searches') }} as searches
    left join requests on searches.request_id = requests.request_id and requests.surface = 'search'
    where searches.source not in {{ kinds_with('is_canary') }}
    group by all
),

timed as (
    select
        chances.*,
        max(hour) filter (where written > 0) over (partition by instrument) as last_written_at
    from chances
    inner join run on chances.hour < run.as_of
),

-- A column that was seldom filled cannot be said to have stopped.
log_columns as (
    select
        instrument,
        last_written_at,
        max(hour) as last_expected_at,
        coalesce(sum(chances) filter (where hour > last_written_at), 0) as chances_since
    from timed
    where last_written_at is not null
    group by instrument, last_written_at
    having sum(written) >= 0.5 * sum(chances) filter (where hour <= last_written_at)
),

last_writes as (
    select
        'delivery log' as instrument,
        max(delivered_at) as last_written_at
    from {{ ref('stg_deliveries') }}
),

-- This has no rows to count, so requests show that the system was in use.
others as (
    select
        last_writes.instrument,
        last_writes.last_written_at,
        max(requests.requested_at) as last_expected_at,
        count(*) filter (where requests.requested_at > last_writes.last_written_at) as chances_since
    from last_writes
    cross join run
    inner join requests on run.as_of > requests.requested_at
    where last_writes.last_written_at is not null
    group by last_writes.instrument, last_writes.last_written_at
),

instruments as (
    select * from log_columns
    union all
    select * from others
)

select
    instrument,
    last_written_at,
    cast(chances_since as bigint) as rows_since,
    case
        when chances_since >= {{ fewest_rows }}
            then {{ days_between('last_written_at', 'last_expected_at') }}
        else 0
    end as silent_days
from instruments
