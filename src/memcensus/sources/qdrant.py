"""Qdrant: the folder of its local mode, or a server by its scroll API."""

import json
from collections.abc import Iterator
from contextlib import closing, suppress
from functools import partial
from pathlib import Path
from typing import Any
from urllib.parse import quote

from memcensus.archive.intake import Intake
from memcensus.config.source_kinds import Capability, SourceKind
from memcensus.config.sources import SourceSpec
from memcensus.content.vectors import Vector
from memcensus.errors import InputError, StepError
from memcensus.readers import merge_keys, pickles, values
from memcensus.readers.json_values import Fault
from memcensus.readers.sqlite import open_database
from memcensus.sources import metadata
from memcensus.sources.mem0 import defaults
from memcensus.sources.metadata import MetadataReader, Stored

_CLASSES = [f"qdrant_client.http.models.models.{x}" for x in ("PointStruct", "SparseVector")]
_PAGE_POINTS, _WAIT_SECONDS = 256, 60
Point = dict[str, Any]


class _Folder:
    """It is read as plain SQLite. Qdrant's client would lock it, and may write."""

    def __init__(self, spec: SourceSpec, intake: Intake) -> None:
        self._folder, self._scratch = spec.path, intake.folder

    def collections(self) -> list[str]:
        if not _is_store(self._folder):
            raise InputError(
                f"{self._folder} has no meta.json of a local Qdrant. For a server, give its url"
            )
        return sorted(json.loads((self._folder / "meta.json").read_bytes())["collections"])

    def points(self, collection: str) -> Iterator[Point | Fault]:
        file, after = self._folder / "collection" / collection / "storage.sqlite", 0
        with open_database(file, self._scratch) as db:
            db.require("points", ["point"])
            # In pages, since the application cannot write while a statement reads.
            query = "select rowid, point from points where rowid > {} order by rowid limit 1000"
            while rows := list(db.rows(query.format(after))):
                for after, data in map(dict.values, rows):
                    try:
                        yield pickles.fields(data, _CLASSES)
                    except values.Unreadable as error:
                        yield Fault(f"{collection}, row {after}", f"point {error}")


class _Server:
    def __init__(self, spec: SourceSpec, intake: Intake) -> None:
        self._spec, self._with_vectors = spec, bool(intake.vectors)

    def _ask(self, path: str, body: object = None) -> Any:
        import httpx

        spec = self._spec
        assert spec.url
        url = f"{spec.url.get_secret_value().rstrip('/')}/collections{path}"
        key = {"api-key": spec.api_key.get_secret_value()} if spec.api_key else {}
        try:
            with closing(httpx.Client(trust_env=False, timeout=_WAIT_SECONDS)) as client:
                answer = client.request("POST" if body else "GET", url, json=body, headers=key)
            if answer.is_success:
                return answer.json()["result"]
        except httpx.TransportError as error:
            raise StepError(f"{spec.label}: no answer ({type(error).__name__})") from None
        except (ValueError, KeyError, TypeError, httpx.InvalidURL):
            raise InputError(f"{spec.label}: the url is not that of Qdrant's REST API") from None
        hint = "; set api_key to a key that may read" * (answer.status_code in (401, 403))
        failure = StepError if answer.is_server_error or answer.status_code == 429 else InputError
        raise failure(f"{spec.label}: HTTP status {answer.status_code}{hint}")

    def collections(self) -> list[str]:
        return sorted(each["name"] for each in self._ask("")["collections"])

    def points(self, collection: str) -> Iterator[Point | Fault]:
        body = {"limit": _PAGE_POINTS, "with_payload": True, "with_vector": self._with_vectors}
        while True:
            page = self._ask(f"/{quote(collection, safe='')}/points/scroll", body)
            yield from page["points"]
            if page.get("next_page_offset") is None:
                return
            body["offset"] = page["next_page_offset"]


def _vectors(point: Point, collection: str) -> Iterator[Vector]:
    """The dense ones. A sparse vector is no list, and a multivector is one of lists."""
    named = point.get("vector")
    for name, each in named.items() if isinstance(named, dict) else [("", named)]:
        if isinstance(each, list):
            with suppress(values.Unreadable):
                yield Vector(values.vector(each), index_name=f"{collection} {name}".strip())


def _stored(spec: SourceSpec, intake: Intake) -> Iterator[Stored | Fault]:
    store = (_Server if spec.url else _Folder)(spec, intake)
    names = store.collections()
    metadata.require_collection(spec, names)
    homes: dict[str, str] = {}
    for collection in (name for name in names if metadata.is_read(spec, name, names)):
        for number, point in enumerate(store.points(collection), 1):
            if isinstance(point, Fault):
                yield point
                continue
            item_id = f"{collection}/" * spec.qualify_ids + str(point.get("id"))
            if homes.setdefault(item_id, collection) != collection:
                raise metadata.clash(spec, item_id, homes[item_id], collection)
            payload = point["payload"] if isinstance(point.get("payload"), dict) else {}
            # LlamaIndex keeps the text inside a serialised node.
            own = {}
            with suppress(values.Unreadable, KeyError, TypeError):
                own["content"] = values.from_json(payload["_node_content"])["text"]
            scope = collection, merge_keys.id_meaning(item_id)
            vectors = [*_vectors(point, collection)] if intake.vectors else []
            place = f"{collection}, point {number}"
            yield Stored(place, item_id, payload, own, payload, scope, vectors=vectors)


def read(spec: SourceSpec, intake: Intake) -> None:
    MetadataReader(spec, intake, partial(_stored, spec, intake)).add_all()


def _is_store(path: Path) -> bool:
    with suppress(OSError, ValueError, AttributeError):
        return {*json.loads((path / "meta.json").read_bytes()).keys()} >= {"collections", "aliases"}
    return False


def _recognise(path: Path) -> bool | Path:
    return path.parent if path.name == "meta.json" and _is_store(path.parent) else _is_store(path)


def _default_place(code: list[Path]) -> Path | None:
    is_default = defaults.is_used_in(code) and _is_store(defaults.VECTOR_FOLDER)
    return defaults.VECTOR_FOLDER if is_default else None


SOURCE = SourceKind(
    read,
    recognise=_recognise,
    keys=("url", "api_key", "collection", "qualify_ids", *metadata.KEYS),
    schemes=("http", "https"),
    hints={"collection: memories": "to read only one"} | metadata.HINTS,
    capabilities=(Capability.HAS_CORPUS, Capability.HIDES_OWNERS, Capability.GUESSES_MARKS),
    blind_spots={
        "search": "Qdrant records no query.",
        "other": "It keeps no trace of a deleted item.",
    },
    default_place=_default_place,
    wrapped_as="memory",
    searched_with=lambda *_: 'filters={"user_id": "{user}"}',
    words={"item": "memory", "items": "memories"},
    lacks=("briefs", "importance", "tombstones"),
)
