"""The published audit that an explanation is based on."""

from datetime import datetime
from functools import cached_property
from typing import Any

from memcensus.config.policy import Policy
from memcensus.core.sql import Connection
from memcensus.report.items import caveats
from memcensus.warehouse import published
from memcensus.warehouse.evidence import NOT_MEASURABLE, Evidence
from memcensus.warehouse.published import Row
from memcensus.warehouse.system import System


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
        self.words = System(db).words()
        self.fidelity = caveats.of_policy(db, self.evidence, self.words)
        self.callers = self.rows("from week_callers order by organic_requests desc, agent, scope")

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
