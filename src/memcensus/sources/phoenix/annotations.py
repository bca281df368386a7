"""Phoenix's document annotations as uses. A document with a score above 0 counts as used."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from contextlib import closing, suppress

from memcensus.archive.intake import Intake
from memcensus.config.sources import SourceSpec
from memcensus.errors import InputError
from memcensus.readers.jsonl import add_row, reject
from memcensus.readers.tables.layout import Field, Shape
from memcensus.readers.tables.reader import TableReader
from memcensus.sources.otlp.index import Index, Trace, have_spans
from memcensus.sources.otlp.trace import Call, searches_in

# A span's id, a document's position in it from 0, and its score.
Annotation = tuple[str, int, float]

_EXPORT = Shape(
    "uses",
    (
        Field("span_id", "id", "context.span_id", is_vital=True),
        Field("document_position", "whole", is_vital=True),
        Field("score", "outcome", is_vital=True),
    ),
    needs=(("span_id",), ("document_position",), ("score",)),
    # An annotation may have only a label.
    row_needs=(("span_id",), ("document_position",)),
)
_NAMES = [re.compile(x, re.I) for x in (r"span[_ ]?id", r"document[_ ]?position")]


def are_named_in(header: str) -> bool:
    return all(each.search(header) for each in _NAMES)


def _verdicts(trace: Trace, used: dict[str, dict[int, bool]]) -> Iterator[tuple[Call, str, bool]]:
    """An inner retriever's or a reranker's document counts for the search that returned it."""
    own: dict[str, Call] = {}
    returning: dict[str, dict[Call, None]] = defaultdict(dict)
    for search in searches_in(trace.nodes):
        if (call := search.node.call) and not search.is_inner:
            own[search.node.span_id] = own[search.last.span_id] = call
            for _, item_id in search.last.results.ranked_ids or ():
                returning[item_id][call] = None
    for node in (each for each in trace.nodes.values() if each.span_id in used):
        for rank, item_id in node.results.ranked_ids or ():
            if (is_used := used[node.span_id].get((rank or 0) - 1)) is None:
                continue
            for call in [own[node.span_id]] if node.span_id in own else returning[item_id]:
                if call in returning[item_id]:
                    yield call, item_id, is_used


def add(intake: Intake, annotations: Iterable[Annotation]) -> list[str]:
    """Write those whose span the load has read, and give the ids of the other spans."""
    used: dict[str, dict[int, bool]] = defaultdict(dict)
    for span_id, position, score in annotations:
        used[span_id][position] = used[span_id].get(position, False) or score > 0
    if not used:
        return []
    intake.observe("uses", "events")
    missing = set(used)
    with closing(Index.of(intake)) as index:
        for trace in index.traces_of_spans(used):
            missing -= trace.nodes.keys()
            verdicts: dict[tuple[Call, str], bool] = defaultdict(bool)
            for call, item_id, is_used in _verdicts(trace, used):
                verdicts[call, item_id] |= is_used
            for (call, item_id), is_used in verdicts.items():
                use = {"item_id": item_id, "used_at": call.at, "is_used": is_used}
                add_row(intake, "uses", request_id=call.request_id, origin="judged", **use)
    return sorted(missing)


def read_export(spec: SourceSpec, intake: Intake) -> None:
    """The table names spans and positions, so its ids and times come from the spans beside it."""
    others = [each for each in have_spans(intake.beside) if each.path != spec.path]
    if intake.beside and not others:
        raise InputError(f"{spec.label} has annotations and no spans; add the export of spans too")
    with closing(Index.of(intake)) as index:
        for other in others:
            with suppress(InputError):  # its own reading will say so
                index.add(other, may_be_stale=True)
    records = TableReader(spec, intake, _EXPORT).records()
    scored = ((x["span_id"], x["document_position"], x["score"]) for x in records if "score" in x)
    if missing := add(intake, scored):
        intake.waits_for_others = True
        reason = "is in no export of spans, so its annotations are not counted yet"
        for span_id in missing if others else ():
            reject(intake, "uses", f"span {span_id!a:.40}", reason, row_kept=True)
