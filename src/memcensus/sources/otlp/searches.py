"""From a file's spans to its searches, for every kind of source that has spans."""

from collections.abc import Iterator
from contextlib import closing
from datetime import datetime
from functools import cache, partial
from typing import NamedTuple

from memcensus.archive.intake import Intake
from memcensus.archive.manifest import Gap
from memcensus.config.source_kinds import Capability
from memcensus.config.sources import SourceSpec
from memcensus.readers import values
from memcensus.readers.jsonl import leave_out
from memcensus.sources.otlp.index import Index, Indexed
from memcensus.sources.otlp.results import UNKNOWN, Results
from memcensus.sources.otlp.trace import Search, searches_in
from memcensus.sources.search_log import RequestLog

CAPABILITIES = (Capability.COUNTS_RESULTS, Capability.HASHES_IDS)
HINTS = {"complete: true": "if no span was ever sampled out or lost"}
SAMPLED = "Traces lack the searches that sampling dropped."
UNRECORDED = (
    "They show neither the corpus, nor the results of a span that was truncated or "
    "did not record them."
)
# A span is written when it ends, so a parent comes after its children. This is how long after.
_WAIT_NANOSECONDS = 3600 * 10**9
_NO_RETRIEVAL = (
    "has no retrieval span. One needs `openinference.span.kind` or `langfuse.observation.type` set "
    "to retriever, or `gen_ai.operation.name` to retrieval or search_memory. A store that is "
    "called directly emits none, so use the recorder for that"
)
_WAITING = (
    "has a search whose parent span is not written yet, and may change its results or its user. "
    "A later run counts it"
)


class _Habits(NamedTuple):
    """What the log's retrieval spans of one name show of the parent that one of them lacks."""

    # Else the log leaves their parents out, as an export of retrievers alone does.
    has_parents: bool
    fetches_candidates: bool
    inherits_user: bool

    def is_in_doubt(self, orphan: Search) -> bool:
        lacks_user = self.inherits_user and not orphan.user_id
        return lacks_user or (self.fetches_candidates and not orphan.is_reranked)


def _habits(index: Index, name: str) -> _Habits:
    by_trace = [searches_in(trace.nodes) for trace in index.traces_with(name)]
    alike = [x for searches in by_trace for x in searches if x.node.name == name]
    return _Habits(
        len(by_trace) == 1 or any(not x.is_orphan for x in alike),
        any(x.is_inner or x.is_reranked for x in alike),
        any(x.user_id != x.node.user_id for x in alike),
    )


def _own(index: Index, file: Indexed, kind: str) -> Iterator[Search]:
    for trace in index.traces_of(file):
        for search in searches_in(trace.nodes):
            span = search.node.span_id
            if file.number in trace.files[span] and trace.kinds[span] == kind:
                yield search


def _add(log: RequestLog, search: Search, results: Results, *, as_format_1: bool = False) -> None:
    call = search.node.call
    assert call
    request = {"request_id": call.id_as_written if as_format_1 else call.request_id}
    caller = {} if as_format_1 else {"user_id": search.user_id, "session_id": search.session_id}
    log.add(
        request | caller | {"id_origin": "logged", "agent": call.agent, "scope": call.scope},
        call.at,
        results.ranked_ids,
        results.scores,
        result_count=results.returned,
        latency_ms=call.latency_ms,
        error=call.error,
    )


def _declare(
    intake: Intake, cause: str, what: str, first_at: datetime | None, last_at: datetime | None
) -> None:
    gap = partial(Gap, cause=cause, reason=f"{intake.label} {what}.", source=intake.kind)
    intake.gaps += [
        gap(subject=each, first_at=first_at, last_at=last_at) for each in ("search", "searches")
    ]


def _declare_limit(index: Index, file: Indexed, intake: Intake) -> None:
    if (found := index.limit(file)) and found[0].is_page:
        index.add_all(intake.beside)
        found = index.limit(file)
    if found:
        limit, first, last = found
        intake.waits_for_others |= limit.is_page
        stop = values.from_epoch(last)
        _declare(intake, "limited", limit.what, *((stop, None) if first < last else (None, stop)))


def read(spec: SourceSpec, intake: Intake) -> None:
    intake.observe("search", "events", is_complete=spec.complete, since=spec.since)
    intake.expect("searches", 0)
    intake.has_new_rules = intake.may_round_times = True
    log, waiting = RequestLog(intake), list[datetime]()
    with closing(Index.of(intake)) as index:
        file = index.add(spec)
        index.add_context(file, spec, intake.beside)
        for fault in index.faults(file):
            leave_out(intake, "searches", fault)
        intake.is_cut_short = bool(file.is_cut_short or intake.deferred["searches"])
        _declare_limit(index, file, intake)
        habits_of, last_end = cache(partial(_habits, index)), index.last_end()
        for search in _own(index, file, spec.kind):
            if intake.is_as_format_1:
                # Every retriever was a request, and one that failed may have been an empty one.
                found = Results([], 0) if search.has_failed else search.node.results
                _add(log, search, found, as_format_1=True)
            elif search.is_inner:
                continue
            elif not search.is_orphan:
                _add(log, search, search.last.results)
            else:
                habits = habits_of(search.node.name)
                is_in_doubt = habits.is_in_doubt(search)
                is_recent = last_end - search.node.end < _WAIT_NANOSECONDS
                if is_recent and (habits.has_parents or is_in_doubt):
                    intake.expect("searches", 1)
                    intake.defer("searches")
                    waiting += [search.node.call.at] if search.node.call else []
                else:
                    _add(log, search, UNKNOWN if is_in_doubt else search.last.results)
    intake.guessed_encoding = file.guessed_encoding
    if not intake.read["searches"]:
        intake.remark = _NO_RETRIEVAL
    if waiting:
        _declare(intake, "waiting", _WAITING, min(waiting), max(waiting))
