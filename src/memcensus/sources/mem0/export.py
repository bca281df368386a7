"""JSON files of what mem0's `get_all` returned, for one user or for many."""

import re
from collections import Counter
from collections.abc import Collection, Iterator
from contextlib import suppress
from datetime import date, timedelta
from pathlib import Path
from typing import Any

from memcensus.archive.intake import Intake
from memcensus.config.sources import SourceSpec
from memcensus.core import globs
from memcensus.errors import InputError
from memcensus.readers.json_values import Fault, Value, begins_with, json_values
from memcensus.readers.streams import File
from memcensus.readers.tables.guess import guess
from memcensus.readers.tables.reader import ParsedRow
from memcensus.sources.metadata import MetadataReader, Stored

# How many memories get_all returns unless it is told: today, and in earlier releases.
_DEFAULT_LIMITS = (20, 100)
# A count that is this round is a top_k, even if only one user has it.
_ROUND = re.compile(r"(1|2|25|5)00+|250")
# What mem0 keeps about a memory, and in which its copies differ.
_BOOKKEEPING = {"id", "created_at", "updated_at", "structured_attributes"}
_RESPONSE_KEYS = {"results", "relations", "count", "next", "previous", "user_id"}


def _parts(value: Any) -> Iterator[Any]:
    """The responses, and the memories outside any, in lists or in objects by user."""
    if isinstance(value, dict) and not all(isinstance(x, dict | list) for x in value.values()):
        yield value
    elif isinstance(value, dict) and "results" not in value:
        yield from _parts(list(value.values()))
    elif isinstance(value, list):
        for each in value:
            yield from _parts(each)
    else:
        yield value


def _is_response(part: Any) -> bool:
    return isinstance(part, dict) and isinstance(part.get("results"), list)


def is_export(path: Path) -> bool:
    """A search's results and a log of them have the same memories, but scores or a time too."""
    if not begins_with(path, r'\A(\s*+(//|#|```).*+)*+\s*[\[{](?s:.*)"memory"\s*:'):
        return False
    with suppress(InputError):
        found = (x.value for x in json_values(File(path, is_log=False)) if isinstance(x, Value))
        for part in (part for value in found for part in _parts(value)):
            if _is_response(part) and not part.keys() <= _RESPONSE_KEYS:
                return False
            for entry in part["results"] if _is_response(part) else [part]:
                keys = entry.keys() if isinstance(entry, dict) else set()
                is_memory = {"id", "memory"} <= keys and not keys.isdisjoint({"hash", "categories"})
                is_memory = is_memory and not entry.get("score")
                return is_memory and guess(path.name, list(keys)) == [{"kind": "items"}]
    return False


def _stored(place: str, entry: dict[str, Any]) -> Stored:
    # mem0's own fields outrank the application's keys of the same meaning.
    keys = entry | {"content": entry.get("memory")}
    if entry.get("user_id") is not None:
        keys["owner"] = entry["user_id"]
    # A memory is served to the end of its expiration date.
    with suppress(KeyError, TypeError, ValueError, OverflowError):
        day_after = date.fromisoformat(entry["expiration_date"]) + timedelta(days=1)
        keys["expiration_date"] = f"{day_after}T00:00:00Z"
    marks = {"expires_at": "expiration_date", "superseded_by": "replaced_by"}
    own = {field: keys[name] for field, name in marks.items() if name in keys}
    written = {name: value for name, value in entry.items() if name not in _BOOKKEEPING}
    return Stored(place, entry["id"], keys, own, written)


def _limit(counts: Collection[int]) -> int | None:
    """The top_k at which these answers seem to stop."""
    most = max(counts, default=0)
    at_most = sum(count == most for count in counts)
    # Two small users may have ten each by chance.
    is_shared = at_most > 1 and (at_most == len(counts) or most > 20)
    is_round = most >= 10 and (most % 10 == 0 or most % 25 == 0 or most.bit_count() == 1)
    is_limit = most in _DEFAULT_LIMITS or _ROUND.fullmatch(str(most)) or (is_shared and is_round)
    return most if is_limit else None


def _files(path: Path) -> list[Path]:
    if path.is_file():
        return [path]
    found = list(globs.matches(path).values())
    if not (found := [x for x in found if is_export(x)] if path.is_dir() else found):
        raise InputError(f"no export of get_all is at {path}")
    return found


class Export:
    def __init__(self, spec: SourceSpec, paths: list[Path], intake: Intake) -> None:
        self._spec = spec
        self._intake = intake
        self._entries: dict[str, Stored] = {}
        self._faults: list[Fault] = []
        # The number of memories in each file and each response, apart from pages that have a count.
        self._per_file: list[int] = []
        self._per_response: list[int] = []
        self._promised = self._listed = self._pages_lacking = 0
        for file in dict.fromkeys(file for path in paths for file in _files(path)):
            self._take(file)

    def items(self, *, has_ledger: bool) -> Iterator[ParsedRow]:
        stored: list[Stored | Fault] = [*self._entries.values(), *self._faults]
        reader = MetadataReader(self._spec, self._intake, lambda: stored)
        for rows, vectors in reader.batches(is_copy=not has_ledger):
            yield from (x | {"vectors": y} for x, y in zip(rows.to_pylist(), vectors, strict=True))

    def require_whole(self) -> None:
        if self._promised > self._listed:
            raise InputError(
                f"{self._spec.label}: the export has {self._listed:,} of the {self._promised:,} "
                "memories that it counts; export every page"
            )
        if self._pages_lacking or (self._listed and not self._promised):
            raise InputError(f"{self._spec.label}: the export lacks a page; export every page")
        if self._spec.complete or not any(self._per_file):
            return
        by_user = Counter(str(x.metadata.get("user_id")) for x in self._entries.values())
        for counts in (by_user.values(), self._per_response, self._per_file):
            if most := _limit(counts):
                raise InputError(
                    f"{self._spec.label}: the export looks cut at {most} memories, as get_all "
                    "stops at its top_k. Export again with a larger top_k and show_expired=True, "
                    "or set complete: true on the source if it is whole"
                )

    def _take(self, path: Path) -> None:
        file = File.of(self._spec.model_copy(update={"path": path}), self._intake, is_log=False)
        if not file.head_text().lstrip().startswith(("{", "[", "//", "#", "```")):
            raise InputError(f"{path} is neither mem0's ledger nor the JSON that get_all returns")
        listed = self._listed
        count, name = 0, "" if path == self._spec.path else f"{path.name}, "
        for found in json_values(file):
            if isinstance(found, Fault):
                if found.is_open:
                    raise InputError(f"{path} was cut short; export or copy it again")
                self._faults.append(found)
                continue
            for part in _parts(found.value):
                entries = part["results"] if _is_response(part) else [part]
                # The hosted service answers in pages, each with the count of them all.
                if _is_response(part) and type(part.get("count")) is int:
                    self._promised += 0 if part.get("previous") else part["count"]
                    self._listed += len(entries)
                    self._pages_lacking += bool(part.get("next")) - bool(part.get("previous"))
                elif _is_response(part) and entries:
                    self._per_response.append(len(entries))
                for entry in entries:
                    count += 1
                    self._add(f"{name}memory {count}", entry)
        self._per_file.append(count - (self._listed - listed))

    def _add(self, place: str, entry: Any) -> None:
        if not isinstance(entry, dict) or not {"id", "memory"} <= entry.keys():
            self._faults.append(Fault(place, "is not an object with an id and a memory"))
        else:
            # Exports by user and by agent may overlap.
            key = place if entry["id"] is None else str(entry["id"])
            self._entries[key] = _stored(place, entry)
