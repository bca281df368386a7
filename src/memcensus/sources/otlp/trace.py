"""What reached the caller in one trace: the outermost retriever's results, or their reranker's."""

from collections.abc import Iterable
from dataclasses import dataclass
from datetime import datetime
from typing import Any, NamedTuple

from memcensus.readers.tables import labels
from memcensus.sources.otlp import results
from memcensus.sources.otlp.results import UNKNOWN, Results
from memcensus.sources.otlp.spans import Span

_AGENT = ("gen_ai.agent.name", "gen_ai.agent.id", "agent.name", "service.name")
_SCOPE = ("gen_ai.data_source.id", "gen_ai.memory.store.id")
_USER = ("user.id", "enduser.id")
_SESSION = ("session.id", "gen_ai.conversation.id")
# How many of the searches before a reranker may have fed it.
_MOST_FEEDERS = 50


class Call(NamedTuple):
    """What a retrieval span says of itself."""

    request_id: str
    id_as_written: str
    at: datetime
    agent: str | None
    scope: str | None
    latency_ms: float | None
    error: str | None


class Node(NamedTuple):
    """All that is kept of a span. It has no text of a query or a document."""

    span_id: str
    parent_id: str | None
    has_remote_parent: bool
    name: str
    start: int
    end: int
    user_id: str | None
    session_id: str | None
    # Only a retriever has this.
    call: Call | None = None
    # Only a reranker has this: the ids that it was given, as far as it recorded them.
    candidates: frozenset[str] | None = None
    results: Results = UNKNOWN


def _ids(found: Results) -> frozenset[str]:
    return frozenset(item_id for _, item_id in found.ranked_ids or ())


def node_of(span: Span) -> Node:
    more: dict[str, Any] = {}
    if results.is_retrieval(span):
        error = labels.error_class(span.text("error.type") or "error") if span.has_failed else None
        ids = span.id, "-".join(filter(None, span.ids_as_written))
        caller = span.text(*_AGENT), span.text(*_SCOPE)
        more["call"] = Call(*ids, span.started_at, *caller, span.latency_ms, error)
    elif results.is_reranker(span):
        more["candidates"] = _ids(results.documents_in(span, results.CANDIDATES))
    return Node(
        span.ids[1],
        span.parent_id,
        span.has_remote_parent,
        span.name,
        span.start or 0,
        span.end or span.start or 0,
        span.text(*_USER),
        span.text(*_SESSION),
        results=results.results_of(span) if more else UNKNOWN,
        **more,
    )


@dataclass
class Search:
    node: Node
    user_id: str | None
    session_id: str | None
    # The span that lists what reached the caller: the retriever, or the last reranker.
    last: Node
    # It only fetched candidates for another search.
    is_inner: bool
    # A span above it is missing, which may be a retriever, or name the user.
    is_orphan: bool

    @property
    def is_reranked(self) -> bool:
        return self.last is not self.node

    @property
    def has_failed(self) -> bool:
        return bool(self.node.call and self.node.call.error and not self.node.results.ranked_ids)

    @property
    def may_feed(self) -> bool:
        return not self.is_inner and not self.has_failed


def _lineage(node: Node, nodes: dict[str, Node]) -> list[Node]:
    """The span, and its ancestors from the nearest up."""
    found = {node.span_id: node}
    while (parent := nodes.get(node.parent_id or "")) and parent.span_id not in found:
        found[parent.span_id] = node = parent
    return list(found.values())


def _rerankers(nodes: dict[str, Node]) -> list[Node]:
    """Those outside any retriever, in order. Of one that wraps another, the one with results."""
    outermost: dict[str, Node] = {}
    for node in (each for each in nodes.values() if each.candidates is not None):
        lineage = _lineage(node, nodes)
        if not any(each.call for each in lineage):
            top = [each for each in lineage if each.candidates is not None][-1]
            known = outermost.setdefault(top.span_id, top)
            if known.results == UNKNOWN:
                outermost[top.span_id] = node._replace(parent_id=top.parent_id)
    return sorted(outermost.values(), key=lambda each: each.start)


def _feeders(reranker: Node, searches: Iterable[Search]) -> list[Search]:
    """The searches whose results it was given: by their ids, or else the last one beside it."""
    before = [x for x in searches if x.may_feed and x.node.start <= reranker.start]
    before.sort(key=lambda x: (x.node.parent_id != reranker.parent_id, -x.last.start))
    given = (reranker.candidates or frozenset()) | _ids(reranker.results)
    unexplained, found = set(given), list[Search]()
    for search in before[:_MOST_FEEDERS]:
        ids, returned = _ids(search.last.results), search.last.results.returned
        is_beside = search.node.parent_id == reranker.parent_id
        is_partial = returned is None or returned > len(search.last.results.ranked_ids or ())
        if is_beside and not found and (not given or (is_partial and not search.is_reranked)):
            return [search]
        # The second half of a hybrid search may find nothing that the first did not.
        is_covered = is_beside and not search.is_reranked and bool(ids) and ids <= given
        if ids & unexplained or is_covered:
            found.append(search)
            unexplained -= ids
    return found


def searches_in(nodes: dict[str, Node]) -> list[Search]:
    """Every retrieval span of a trace, whose spans are given by their ids."""
    searches = []
    for node in (each for each in nodes.values() if each.call):
        lineage = _lineage(node, nodes)
        top = lineage[-1]
        search = Search(
            node,
            next((each.user_id for each in lineage if each.user_id), None),
            next((each.session_id for each in lineage if each.session_id), None),
            last=node,
            is_inner=any(each.call for each in lineage[1:]),
            is_orphan=top.parent_id is not None and not top.has_remote_parent,
        )
        searches.append(search)
    for reranker in _rerankers(nodes):
        feeders = sorted(_feeders(reranker, searches), key=lambda x: (x.node.start, x.node.span_id))
        # A reranker adds nothing to a search that found nothing.
        if feeders and feeders[0].last.results.returned != 0:
            feeders[0].last = reranker
        for other in feeders[1:]:
            other.is_inner = True
    return searches
