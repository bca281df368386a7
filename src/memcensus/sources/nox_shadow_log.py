"""nox-mem's shadow log: each brief with its control arm and its treated arm."""

import hashlib
import itertools
import json
from collections import Counter

from memcensus.archive.intake import Intake
from memcensus.config.source_kinds import Capability, SourceKind
from memcensus.config.sources import SourceSpec
from memcensus.core import clock
from memcensus.readers import values
from memcensus.readers.json_values import begins_with
from memcensus.readers.jsonl import Record, read_lines
from memcensus.readers.tables import labels

_ARMS = {"controle": "control", "tratado": "treated"}


def _arm(value: object) -> str:
    if (name := values.text(value).strip().lower()) not in _ARMS:
        raise values.Unreadable(f"is neither controle nor tratado: {name!r:.40}")
    return _ARMS[name]


def read(spec: SourceSpec, intake: Intake) -> None:
    copies: Counter[str] = Counter()
    log_order = itertools.count(1)

    def take(record: Record) -> None:
        at = record.require(values.instant, "ts")
        arm = record.require(_arm, "servido")
        control = record.require(values.identifiers, "ids_controle")
        treated = record.require(values.identifiers, "ids_tratado")
        caller = {name: record.get(values.text, name) for name in ("agent", "scope")}
        experiment = {
            "mode": record.get(labels.keyword, "modo"),
            "dose": record.get(values.number, "w"),
            "designated_ids": record.get(values.identifiers, "designated_ids"),
        }

        # The log has no request id. One made from the content survives rotation and overlap.
        content = json.dumps([caller["agent"], caller["scope"], control, treated]).encode()
        stem = f"{clock.iso(at)}-{hashlib.sha256(content).hexdigest()[:8]}"
        copies[stem] += 1
        request_id = stem if copies[stem] == 1 else f"{stem}-{copies[stem]}"
        request = {"request_id": request_id, **caller}
        served = treated if arm == "treated" else control

        intake.expect("shadow", 1)
        intake.expect("requests", 1)
        intake.expect("serves", len(served))
        arms = {"arm_served": arm, "control_ids": control, "treated_ids": treated}
        intake.add("shadow", requested_at=at, **request, **arms, **experiment)
        request |= {"surface": "brief", "id_origin": "assigned"}
        intake.add("requests", requested_at=at, **request)
        for rank, item_id in enumerate(served, 1):
            intake.add(
                "serves",
                item_id=item_id,
                served_at=at,
                rank=rank,
                log_order=next(log_order),
                **request,
            )

    intake.observe("shadow", "events")
    intake.observe("brief", "events", is_copy=True)
    read_lines(spec.path, intake, "shadow", take)


SOURCE = SourceKind(
    read,
    recognise=lambda path: begins_with(path, '"ids_controle"'),
    reads="files",
    capabilities=(Capability.HAS_SHADOW_LOG,),
)
