"""The published audit that an explanation is based on."""

from datetime import datetime
from functools import cache, cached_property
from typing import Any

from memcensus.config.policy import Policy
from memcensus.core.sql import Connection
from memcensus.report.items import states
from memcensus.warehouse import published
from memcensus.warehouse.evidence import NOT_MEASURABLE, Evidence
from memcensus.warehouse.published import Row


def lacking(reason: str | None) -> Row:
    return {"basis": NOT_MEASURABLE, "reason": reason}


def is_known(section: Row) -> bool:
    return bool(section["basis"] != NOT_MEASURABLE)


class Audit:
    def __init__(self, db: Connection) -> None:
        self.db = db
        self.evidence = Evidence(db)
        (self.run,) = self.rows("from audit.run")
        self.as_of: datetime = self.run["as_of"]
        self.state = cache(self._state)

    def rows(self, query: str, **parameters: Any) -> list[Row]:
        return published.rows(self.db, query, **parameters)

    def first(self, query: str, **parameters: Any) -> Row | None:
        return published.first(self.db, query, **parameters)

    def basis(self, *needs: str) -> Row:
        """A section's `basis` and `reason`, from the weakest of this evidence."""
        return self.evidence.weakest(needs)._asdict()

    @cached_property
    def policy(self) -> Policy:
        """The policy that the audit used. The config may have changed since."""
        return Policy.model_validate_json(self.rows("from audit.policy")[0]["as_json"])

    @cached_property
    def callers(self) -> list[Row]:
        """Who asked for a brief in the week and for how many items, the busiest first."""
        return self.rows("""
            with sizes as (
                select request_id, count(*) as size from int_week_serves
                where surface = 'brief' group by request_id
            ),
            counted as (
                select agent, scope, size, count(*) filter (not is_probe) as requests
                from int_week_requests left join sizes using (request_id)
                where surface = 'brief' group by all
            )
            select agent, scope, sum(requests)::bigint as requests,
                arg_max(size, (requests, size)) as size
            from counted group by all order by requests desc, agent, scope
        """)

    @cached_property
    def fidelity(self) -> Row:
        return states.fidelity(self.db, self.evidence)

    def _state(self, item_id: str) -> Row:
        """The item's row of the query that also fills the items page."""
        query = states.query(self.db, self.evidence, "wanted")
        (row,) = self.rows(f"with wanted as (select $id as item_id) from ({query})", id=item_id)
        return row
