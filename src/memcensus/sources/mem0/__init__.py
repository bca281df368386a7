"""mem0: its history ledger, exports of `get_all`, or both as one corpus. It records no search."""

from pathlib import Path
from typing import Any

from memcensus.archive.intake import Intake
from memcensus.config import source_kinds
from memcensus.config.source_kinds import Capability, SourceKind
from memcensus.config.sources import SourceSpec
from memcensus.errors import InputError
from memcensus.readers import sqlite
from memcensus.sources import metadata
from memcensus.sources.item_rows import LONG_AGO
from memcensus.sources.mem0 import defaults, ledger
from memcensus.sources.mem0.export import Export, is_export

_Items = dict[str, dict[str, Any]]
_OF_THE_TEXT = ("content_hash", "size", "text_hash", "text", "updated_at")
_SHARED = (
    "is mem0's default ledger. All of an account's applications write to it, and it does not say "
    "whose a memory is"
)
_REMEDY = "Name this application's vector store as a source, or a JSON file of what get_all returns"


def _written_at(item: dict[str, Any]) -> Any:
    return item.get("updated_at") or item.get("created_at") or LONG_AGO


def _merged(logged: dict[str, Any], exported: dict[str, Any]) -> dict[str, Any]:
    """The ledger knows of deletions, and the later of the two has today's text."""
    merged = exported | {name: value for name, value in logged.items() if value is not None}
    if _written_at(exported) > _written_at(logged):
        merged |= {name: exported.get(name) for name in _OF_THE_TEXT}
    elif logged.get("content_hash") != exported.get("content_hash"):
        merged["merge_key"] = None  # the rest of the memory may have been edited too
    if merged.get("deleted_at"):
        merged["merge_key"] = None
    unreadable = [*(logged.get("unreadable") or ()), *(exported["unreadable"] or ())]
    return merged | {"unreadable": unreadable or None}


def _add_export(items: _Items, export: Export, intake: Intake, *, has_ledger: bool) -> None:
    exported = {item["item_id"]: item for item in export.items(has_ledger=has_ledger)}
    exported_at = max(map(_written_at, exported.values()), default=LONG_AGO)
    lacking = [
        item_id
        for item_id, item in items.items()
        if item_id not in exported and not item.get("deleted_at")
        if not exported or (item["created_at"] or LONG_AGO) <= exported_at
    ]
    if lacking or not has_ledger:
        export.require_whole()
    for item_id in lacking:
        reason = "is in the ledger but in no export, so its owner is unknown"
        intake.reject("items", f"memory {item_id}", reason, row_kept=True)
    for item_id, item in exported.items():
        items[item_id] = _merged(items[item_id], item) if item_id in items else item


def _of_this_application(logged: _Items, export: Export) -> _Items:
    """A deletion in a shared ledger may be anyone's, so deleted items leave no tombstone."""
    export.require_whole()
    exported = {item["item_id"]: item for item in export.items(has_ledger=False)}
    found = (_merged(logged[x], item) if x in logged else item for x, item in exported.items())
    return {item["item_id"]: item for item in found if not item.get("deleted_at")}


def _is_vector_store(spec: SourceSpec) -> bool:
    return spec.kind != "mem0" and source_kinds.has(spec.kind, Capability.HAS_CORPUS)


def read(spec: SourceSpec, intake: Intake) -> None:
    has_ledger = sqlite.is_database(spec.path)
    exports = spec.exports if has_ledger else [spec.path, *spec.exports]
    items = ledger.replay(spec.path, intake) if has_ledger else {}
    is_shared = has_ledger and ledger.is_shared(spec.path)
    if is_shared and exports:
        items = _of_this_application(items, Export(spec, exports, intake))
    elif is_shared and not spec.complete and any(map(_is_vector_store, intake.beside)):
        items = {}  # that store has all that is known to be this application's
    elif is_shared and not spec.complete:
        raise InputError(
            f"{spec.path} {_SHARED}. {_REMEDY} too, or set complete: true on the source if no "
            "other application uses mem0"
        )
    elif exports:
        _add_export(items, Export(spec, exports, intake), intake, has_ledger=has_ledger)
    elif spec.columns:
        raise InputError(f"{spec.label}: the ledger has no metadata for columns; add exports")
    else:
        intake.observe("corpus", "snapshot")
    intake.expect("items", len(items))
    for item in items.values():
        intake.add("items", **item)


def _join(specs: list[SourceSpec]) -> list[SourceSpec]:
    """Exports belong to the ledger beside them. Of several ledgers, none is known to be theirs."""
    ledgers = [spec for spec in specs if sqlite.is_database(spec.path)]
    if len(ledgers) > 1:
        return specs
    main, *others = ledgers + [spec for spec in specs if spec not in ledgers]
    keys: dict[str, Any] = {}
    for spec in (*others, main):
        keys |= spec.model_dump(exclude_defaults=True)
    exports = [*main.exports, *(path for x in others for path in (x.path, *x.exports))]
    return [main.model_copy(update=keys | {"exports": list(dict.fromkeys(exports))})]


def _elsewhere(code: list[Path]) -> str:
    path = ledger.default_path()
    is_used = path.is_file() and defaults.is_used_in(code)
    return f"{path} is left out: it {_SHARED}. {_REMEDY}." if is_used else ""


SOURCE = SourceKind(
    read,
    recognise=lambda path: ledger.is_ledger(path) or is_export(path),
    keys=("exports", "complete", "encoding", "max_decompressed_mb", *metadata.KEYS),
    hints={"exports: get_all.json": "what get_all returns, for owners and metadata"},
    capabilities=(
        *(Capability.HAS_CORPUS, Capability.KEEPS_TOMBSTONES, Capability.SHARES_ITEMS),
        *(Capability.HIDES_OWNERS, Capability.GUESSES_MARKS),
    ),
    blind_spots={
        "search": "mem0 itself records no search.",
        "other": "It records no injection either, so it shows only what is stored.",
    },
    join=_join,
    elsewhere=_elsewhere,
    wrapped_as="memory",
    searched_with=lambda *_: 'filters={"user_id": "{user}"}',
    words={"item": "memory", "items": "memories"},
    lacks=("briefs", "importance"),
)
