"""Reading a warehouse that release 0.1.0 published."""

import json
from typing import Any

from memcensus.config.policy import Policy, overlaid
from memcensus.core.sql import Connection

_POLICY = """
    select key, to_json(value) from audit.settings where starts_with(key, 'policy.')
    union all
    select 'policy.routing.global_scope', to_json(global_scope) from audit.policy
    union all
    select if(role = 'global', 'policy.coverage.', 'policy.routing.') || role || '_patterns',
        to_json(coalesce(list(pattern) filter (pattern is not null), []))
    from unnest(['global', 'agent', 'scope']) as roles(role)
    left join audit.path_patterns using (role) group by role
"""


def policy_from_tables(db: Connection) -> Policy:
    # A setting that is null is not listed, and these two would default to a number.
    data: dict[str, Any] = {"main": {"shortlist": None, "pin_pain": None}}
    for key, text in db.execute(_POLICY).fetchall():
        nested = json.loads(text)
        for part in reversed(key.split(".", 3)[1:]):
            nested = {part: nested}
        data = overlaid(data, nested)
    data["salience"].setdefault("importance_by_kind", {})
    return Policy.model_validate(data)
