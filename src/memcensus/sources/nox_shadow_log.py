"""nox-mem's shadow log: each brief with its control arm and its treated arm."""

import hashlib
import json
from collections import Counter
from unicodedata import normalize

from memcensus.archive.intake import Intake
from memcensus.config.source_kinds import Capability, SourceKind
from memcensus.config.sources import SourceSpec
from memcensus.core import clock
from memcensus.readers import values
from memcensus.readers.json_values import begins_with
from memcensus.readers.jsonl import Fields, add_row, read_lines
from memcensus.readers.tables import labels
from memcensus.sources.search_log import RequestLog

_ARMS = {"controle": "control", "tratado": "treated"}


def _arm(value: object) -> str:
    if (name := values.text(value).strip().lower()) not in _ARMS:
        raise values.Unreadable(f"is neither controle nor tratado: {name!r:.40}")
    return _ARMS[name]


def _as_written(value: object) -> list[str]:
    return values.identifiers(value, values.identifier_as_written)


def read(spec: SourceSpec, intake: Intake) -> None:
    copies: Counter[str] = Counter()
    log = RequestLog(intake)

    def take(line: Fields) -> None:
        at = line.require(values.instant, "ts")
        arm = line.require(_arm, "servido")
        written = [line.require(_as_written, name) for name in ("ids_controle", "ids_tratado")]
        control, treated = ([normalize("NFC", each) for each in ids] for ids in written)
        caller = {name: line.get(values.text, name) for name in ("agent", "scope")}
        experiment = {
            "mode": line.get(labels.keyword, "modo"),
            "dose": line.get(values.number, "w"),
            "designated_ids": line.get(values.identifiers, "designated_ids"),
        }

        # The log has no request id. One made from the content survives rotation and overlap.
        # It takes the ids before NFC, as it did for the requests that are already archived.
        content = json.dumps([caller["agent"], caller["scope"], *written]).encode()
        stem = f"{clock.iso(at)}-{hashlib.sha256(content).hexdigest()[:8]}"
        copies[stem] += 1
        request_id = stem if copies[stem] == 1 else f"{stem}-{copies[stem]}"
        request = {"request_id": request_id, **caller}
        arms = {"arm_served": arm, "control_ids": control, "treated_ids": treated}
        add_row(intake, "shadow", requested_at=at, **request, **arms, **experiment)
        request |= {"surface": "brief", "id_origin": "assigned"}
        log.add_request(request, at, enumerate(treated if arm == "treated" else control, 1))

    intake.observe("shadow", "events")
    intake.observe("brief", "events", is_copy=True)
    read_lines(spec.path, intake, "shadow", take, spec.encoding)


SOURCE = SourceKind(
    read,
    recognise=lambda path: begins_with(path, '"ids_controle"'),
    keys=("encoding",),
    reads="files",
    capabilities=(Capability.HAS_SHADOW_LOG,),
)
