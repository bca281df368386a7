"""What a retrieval span says was returned."""

import json
import re
from contextlib import suppress
from typing import Any, NamedTuple

from memcensus.readers import values
from memcensus.readers.markdown.names import printable
from memcensus.readers.tables import labels
from memcensus.sources.otlp.spans import Span

_DOCUMENTS, _RECORDS = "gen_ai.retrieval.documents", "gen_ai.memory.records"
_COUNT = "gen_ai.memory.record.count"
_LANGFUSE_TYPE, _LANGFUSE_OUTPUT = "langfuse.observation.type", "langfuse.observation.output"
_WRAPPER = re.compile(r'\s*\{\s*"(documents|results|memories)"\s*:\s*')
RETRIEVED = "retrieval.documents"
CANDIDATES, RERANKED = "reranker.input_documents", "reranker.output_documents"
_FLATTENED = re.compile(r"([\w.]+documents)\.([0-9]{1,9})\.document\.(\w+)")
_NO_DOCUMENTS = re.compile(r'\s*(\[\s*\]|\{\s*"documents"\s*:\s*\[\s*\]\s*\})\s*')
_BETWEEN_ENTRIES = re.compile(r"[\s,]*")
BY_CONTENT = "sha256:"


class Results(NamedTuple):
    # None where the span does not say.
    ranked_ids: list[tuple[int | None, str]] | None
    returned: int | None
    # By rank.
    scores: dict[int | None, float] | None = None


UNKNOWN = Results(None, None)


def _operation_and_kind(span: Span) -> tuple[str | None, ...]:
    kind = span.attributes.get("openinference.span.kind") or span.attributes.get(_LANGFUSE_TYPE)
    given = span.attributes.get("gen_ai.operation.name"), kind
    return tuple(labels.keyword(printable(str(each))) if each else None for each in given)


def is_reranker(span: Span) -> bool:
    kind = _operation_and_kind(span)[1]
    return kind == "reranker" if kind else any(x.startswith(RERANKED) for x in span.attributes)


def is_retrieval(span: Span) -> bool:
    operation, kind = _operation_and_kind(span)
    if operation in ("retrieval", "search_memory") or kind == "retriever":
        return True
    if operation or kind:
        return False
    # A span over the attribute limit loses its oldest attributes, and its kind was the first.
    if _RECORDS in span.attributes:  # writes carry records too
        return span.name.startswith("search_memory")
    return _DOCUMENTS in span.attributes or bool(_flattened(span, RETRIEVED))


def _entries(text: str) -> tuple[list[Any], bool]:
    """A JSON list, and whether it is whole. The limit on a value's length cuts it anywhere."""
    entries: list[Any] = []
    text, at = text.strip(), 1
    if not text.startswith("["):
        return [], False
    while True:
        at = _BETWEEN_ENTRIES.match(text, at).end()  # type: ignore[union-attr]
        if text.startswith("]", at):
            return entries, True
        try:
            entry, at = json.JSONDecoder(strict=False).raw_decode(text, at)
        except (ValueError, RecursionError):
            return entries, False
        if at < len(text) or isinstance(entry, dict):  # a number at the very end may be cut
            entries.append(entry)


def _parsed(document: Any) -> Any:
    if isinstance(document, str) and document.startswith("{"):
        return next(iter(_entries(f"[{document}]")[0]), {})
    if isinstance(document, dict) and "page_content" in document:  # as LangChain has one
        fields = document["metadata"] if isinstance(document.get("metadata"), dict) else {}
        return {"id": document.get("id") or fields.get("id"), "content": document["page_content"]}
    return document


def _id(document: Any, *, may_be_lost: bool = False) -> str | None:
    if not isinstance(document, dict):
        # Bare text with spaces in it is a document's content, which must not become its id.
        is_content = isinstance(document, str) and " " in document.strip()
        document = {"content" if is_content else "id": document}
    try:
        if document.get("id") not in (None, ""):
            return values.identifier(document["id"])
    except values.Unreadable:
        return None
    if may_be_lost or document.get("content") in (None, "", "__REDACTED__"):
        return None
    return f"{BY_CONTENT}{labels.fingerprint(labels.body(document['content']))['content_hash']}"


def _results(
    documents: dict[int, Any], ids: dict[int, str | None], returned: int | None
) -> Results:
    ranked: list[tuple[int | None, str]] = [(at + 1, x) for at, x in sorted(ids.items()) if x]
    scores: dict[int | None, float] = {}
    for at, document in documents.items():
        if isinstance(document, dict) and "score" in document:
            with suppress(values.Unreadable):
                scores[at + 1] = values.number(document["score"])
    return Results(ranked if ranked or returned == 0 else None, returned, scores)


def _flattened(span: Span, name: str) -> dict[int, dict[str, Any]]:
    documents: dict[int, dict[str, Any]] = {}
    for key, value in span.attributes.items():
        if key.startswith(name) and (part := _FLATTENED.match(key)) and part[1] == name:
            documents.setdefault(int(part[2]), {})[part[3]] = value
    return documents


def documents_in(span: Span, name: str) -> Results:
    """One of a span's lists. A document's rank is its position there, counted from 1."""
    listed, is_whole = span.attributes.get(name), True
    if isinstance(listed, str):
        listed, is_whole = _entries(
            _WRAPPER.sub("", listed, 1) if _WRAPPER.match(listed) else listed
        )
    if isinstance(listed, list):
        entries = dict(enumerate(map(_parsed, listed)))
        ids = {at: _id(each) for at, each in entries.items()}
        return _results(entries, ids, len(listed) if is_whole else None)
    if not (documents := _flattened(span, name)):
        return UNKNOWN
    # Where attributes were dropped, a missing id was most likely among them.
    is_cut = span.has_lost_attributes
    has_ids = any("id" in document for document in documents.values())
    ids = {at: _id(each, may_be_lost=is_cut and has_ids) for at, each in documents.items()}
    # The Python SDK drops the first attributes, which the numbering reveals. Others drop the last.
    is_count_known = not is_cut or ids.get(0) is None
    return _results(documents, ids, max(documents) + 1 if is_count_known else None)


def _count(span: Span) -> int | None:
    with suppress(values.Unreadable):
        if (count := values.whole_number(span.attributes.get(_COUNT))) >= 0:
            return count
    # An empty list flattens to nothing, just as one that was never recorded does.
    return 0 if _NO_DOCUMENTS.fullmatch(str(span.attributes.get("output.value"))) else None


def results_of(span: Span) -> Results:
    names = (
        [_DOCUMENTS, _RECORDS, RETRIEVED, _LANGFUSE_OUTPUT] if is_retrieval(span) else [RERANKED]
    )
    lists = (documents_in(span, name) for name in names)
    found = next((x for x in lists if x.ranked_ids or x.returned is not None), UNKNOWN)
    if found.returned is None and (count := _count(span)) is not None:
        ids = found.ranked_ids or ([] if count == 0 else None)
        found = Results(ids, count, found.scores) if count >= len(ids or ()) else found
    # A search that failed did not find nothing.
    return UNKNOWN if span.has_failed and found.returned == 0 else found
