with policy as (
    select * from {{ source('audit', 'policy') }}
)

{% set no_policy %}
    'No scoring policy is set for this system. Describe it under policy in the config.'
{% endset %}
{% set no_coverage %}
    case when has_salience then 'The policy has no coverage slots.' else {{ no_policy }} end
{% endset %}

{{ evidence('salience', 'has_salience', no_policy) }}
from policy
union all
{{ evidence('pool', 'has_coverage', no_coverage) }}
from policy
union all
-- A log that misses serves undercounts the served, and so overcounts the never served.
select
    'brief.unserved' as evidence_id,
    replace(basis, 'lower_bound', 'upper_bound') as basis,
    reason
from {{ ref('exposure_evidence') }}
where evidence_id = 'brief.events'
