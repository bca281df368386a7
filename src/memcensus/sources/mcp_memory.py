"""The knowledge graph of the MCP memory server. An entity is an item, and a relation a link."""

from memcensus.archive.intake import Intake
from memcensus.config.source_kinds import Capability, SourceKind
from memcensus.config.sources import SourceSpec
from memcensus.readers import values
from memcensus.readers.json_values import begins_with
from memcensus.readers.jsonl import Fields, add_row, read_lines
from memcensus.readers.tables.labels import fingerprint

_ENTITY = r'(?m)^\W*\{(?=.*"type":\s*"entity").*"entityType":'


def _observations(value: object) -> str:
    if not isinstance(value, list):
        raise values.refuse(value, "a list")
    return "\n".join(map(values.text, value))


def read(spec: SourceSpec, intake: Intake) -> None:
    intake.observe("corpus", "snapshot")
    names: set[str] = set()
    relations: dict[tuple[str, str], None] = {}

    def take(line: Fields) -> None:
        if line.require(values.text, "type") == "relation":
            origin, target = (line.require(values.identifier, x) for x in ("from", "to"))
            relations[origin, target] = None
            return
        name = line.require(values.identifier, "name")
        if name in names:
            raise values.Unreadable(f"repeats the id {name!r:.80}; the first with it is kept")
        # Two entities with the same observations are still two things.
        text = f"{name}\n{line.get(_observations, 'observations') or ''}"
        kind = line.get(values.text, "entitytype")
        names.add(name)
        add_row(intake, "items", item_id=name, kind=kind, **fingerprint(text.encode()))

    read_lines(spec.path, intake, "items", take, spec.encoding)
    intake.expect("links", 0)
    for origin, target in relations:
        known = target if target in names else None
        add_row(intake, "links", from_item_id=origin, target=target, kind="wiki", to_item_id=known)


SOURCE = SourceKind(
    read,
    recognise=lambda path: begins_with(path, _ENTITY),
    keys=("encoding",),
    capabilities=(Capability.HAS_CORPUS,),
    blind_spots={
        "search": "The MCP memory server records no read.",
        "other": "It keeps no times, owners or trace of a deleted entity.",
    },
    words={"item": "entity", "items": "entities"},
    lacks=("briefs", "importance", "expiry", "supersession", "tombstones"),
)
