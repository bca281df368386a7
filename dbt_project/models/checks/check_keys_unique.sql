select
    test,
    failures,
    status = 'fail' as has_failed
from {{ source('audit', 'dbt_tests') }}
