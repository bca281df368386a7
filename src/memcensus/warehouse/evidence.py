"""How sure a figure is, from the marts that are tagged `evidence`."""

from collections.abc import Iterable
from typing import NamedTuple

from memcensus.core.sql import Connection, identifier
from memcensus.core.yaml_models import suggestion
from memcensus.errors import StepError
from memcensus.warehouse import models

NOT_MEASURABLE = "not_measurable"
_COLUMNS = ("evidence_id", "basis", "reason")


class Basis(NamedTuple):
    basis: str
    reason: str | None = None

    @property
    def is_measurable(self) -> bool:
        return self.basis != NOT_MEASURABLE


class Evidence:
    def __init__(self, db: Connection) -> None:
        self._known: dict[str, list[Basis]] = {}
        tagged = {name for name, model in models.read(db).items() if "evidence" in model.tags}
        listed = db.execute(
            "select name, column_names from (show all tables) where schema = 'main'"
        )
        for table, columns in sorted(listed.fetchall()):
            # Projects of release 0.1.0 have no tags.
            if table in tagged or (table.endswith("_evidence") and {*_COLUMNS} <= {*columns}):
                query = f"select {', '.join(_COLUMNS)} from {identifier(table)}"
                # Several marts may have a row for one id. The weakest basis applies.
                for evidence_id, *basis in db.execute(query).fetchall():
                    self._known.setdefault(evidence_id, []).append(Basis(*basis))

    def weakest(self, needs: Iterable[str]) -> Basis:
        """The basis of something that rests on all of these. Opposite bounds make an estimate."""
        inexact = []
        for need in needs:
            if need not in self._known:
                raise StepError(f"no evidence mart has {need!r}; {suggestion(need, self._known)}")
            for found in self._known[need]:
                if not found.is_measurable:
                    return found
                if found.basis != "exact":
                    inexact.append(found)
        if not inexact:
            return Basis("exact")
        bases = {each.basis for each in inexact}
        reasons = dict.fromkeys(each.reason for each in inexact if each.reason)
        return Basis(bases.pop() if len(bases) == 1 else "estimate", " ".join(reasons))
