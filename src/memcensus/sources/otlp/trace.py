"""What reached the caller in one trace: the outermost retriever's results, or their reranker's."""

from collections import OrderedDict, defaultdict
from collections.abc import Iterable
from dataclasses import dataclass
from datetime import datetime
from itertools import islice
from typing import Any, NamedTuple

from memcensus.readers.tables import labels
from memcensus.sources.otlp import results
from memcensus.sources.otlp.results import UNKNOWN, Results
from memcensus.sources.otlp.spans import Span

_AGENT = ("gen_ai.agent.name", "gen_ai.agent.id", "agent.name", "service.name")
_SCOPE = ("gen_ai.data_source.id", "gen_ai.memory.store.id")
_USER = ("user.id", "enduser.id", "langfuse.user.id")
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
        # Format 1 has ids as OTLP's JSON wrote them, and never as the console does.
        ids = span.id, "-".join(x.removeprefix("0x") for x in span.ids_as_written if x)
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


@dataclass(eq=False)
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


class _Begun:
    """The searches that may feed a reranker, grouped so that none has to look through them all."""

    def __init__(self) -> None:
        # In each group, the search that began or was reranked last is at the end.
        self._groups: dict[object, OrderedDict[Search, frozenset[str]]] = defaultdict(OrderedDict)

    @staticmethod
    def _keys(parent_id: str | None, ids: frozenset[str]) -> list[object]:
        """Of one parent, and then of any. In each, those with just these ids come first."""
        return [(parent, x) for parent in (parent_id, ...) for x in (ids, None) if x != frozenset()]

    def add(self, search: Search) -> None:
        ids = _ids(search.last.results)
        for key in self._keys(search.node.parent_id, ids):
            self._groups[key][search] = ids

    def remove(self, search: Search) -> None:
        for key in self._keys(search.node.parent_id, _ids(search.last.results)):
            del self._groups[key][search]

    def likeliest(
        self, parent_id: str | None, ids: frozenset[str]
    ) -> Iterable[tuple[Search, frozenset[str]]]:
        found: dict[Search, frozenset[str]] = {}
        for key in self._keys(parent_id, ids):
            if len(found) < _MOST_FEEDERS and key in self._groups:
                found.update(islice(reversed(self._groups[key].items()), _MOST_FEEDERS))
        return islice(found.items(), _MOST_FEEDERS)


def _feeders(reranker: Node, begun: _Begun) -> list[Search]:
    """The searches whose results it was given: by their ids, or else the last one beside it."""
    given = (reranker.candidates or frozenset()) | _ids(reranker.results)
    unexplained, found = set(given), list[Search]()
    for search, ids in begun.likeliest(reranker.parent_id, given):
        returned = search.last.results.returned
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
    to_begin = sorted((x for x in searches if x.may_feed), key=lambda x: -x.node.start)
    begun = _Begun()
    for reranker in _rerankers(nodes):
        while to_begin and to_begin[-1].node.start <= reranker.start:
            begun.add(to_begin.pop())
        feeders = sorted(_feeders(reranker, begun), key=lambda x: (x.node.start, x.node.span_id))
        # A reranker adds nothing to a search that found nothing.
        if feeders and feeders[0].last.results.returned != 0:
            begun.remove(feeders[0])
            feeders[0].last = reranker
            begun.add(feeders[0])
        for other in feeders[1:]:
            begun.remove(other)
            other.is_inner = True
    return searches
