"""What counts as having reached the caller, within a file and across files and loads."""

import json
import shutil
from datetime import datetime
from itertools import combinations
from pathlib import Path

import pytest

from memcensus.archive import gaps
from memcensus.archive.store import Archive
from memcensus.sources.otlp.spans import spans_in
from memcensus.sources.otlp.trace import node_of, searches_in
from tests.support import spans
from tests.support.spans import WEEK_OF_SPANS, lines, outcomes, reranker, retriever, span
from tests.support.stores import AS_OF, archived

pytestmark = pytest.mark.slow

ROOT = span(100)
MEMORY = {"gen_ai.operation.name": "search_memory"}
COUNT = "gen_ai.memory.record.count"
RULES = {
    "Langfuse's retriever": (
        [
            span(
                100,
                None,
                {
                    spans.KIND: "",
                    "langfuse.observation.type": "retriever",
                    "langfuse.observation.output": json.dumps(
                        [
                            {"id": "a", "page_content": "x"},
                            {"metadata": {"id": "b"}, "page_content": "y"},
                        ]
                    ),
                },
            ),
            span(
                101,
                None,
                {"langfuse.observation.type": "tool", "langfuse.observation.output": "[]"},
            ),
        ],
        {100: "ab"},
    ),
    "outermost retriever": (
        [retriever(100, None, "b"), span(101, 100), retriever(102, 101, "abc")],
        {100: "b"},
    ),
    "inner span with no documents": (
        [retriever(100, None, "ab"), retriever(101, 100, None)],
        {100: "ab"},
    ),
    "outer span with no documents": (
        [retriever(100, None, None), retriever(101, 100, "ab")],
        {100: None},
    ),
    "reranker inside a retriever": (
        [retriever(100, None, "c"), retriever(101, 100, "abc"), reranker(102, 100, "abc", "cb")],
        {100: "c"},
    ),
    "two rerankers in a row": (
        [
            ROOT,
            retriever(101, 100, "abc"),
            reranker(102, 100, "abc", "cb"),
            reranker(103, 100, "cb", "b"),
        ],
        {101: "b"},
    ),
    "reranker in a wrapper": (
        [
            ROOT,
            retriever(101, 100, "abc"),
            reranker(102, 100, None, None),
            reranker(103, 102, "abc", "b"),
        ],
        {101: "b"},
    ),
    "reranker in another step": (
        [
            ROOT,
            span(101, 100),
            retriever(102, 101, "abc"),
            span(103, 100),
            reranker(104, 103, None, "b"),
        ],
        {102: "b"},
    ),
    "hybrid search": (
        [
            ROOT,
            retriever(101, 100, "ab"),
            retriever(102, 100, "abc"),
            reranker(103, 100, "abc", "ca"),
        ],
        {101: "ca"},
    ),
    "two searches, each reranked": (
        [
            ROOT,
            retriever(101, 100, "abc"),
            reranker(102, 100, "abc", "a"),
            retriever(103, 100, "abd"),
            reranker(104, 100, "abd", "da"),
        ],
        {101: "a", 103: "da"},
    ),
    "two searches at once that share an item": (
        [
            ROOT,
            retriever(101, 100, "abc"),
            retriever(102, 100, "cde"),
            reranker(103, 100, "abc", "a"),
            reranker(104, 100, "cde", "e"),
        ],
        {101: "a", 102: "e"},
    ),
    "only the second search is reranked": (
        [
            ROOT,
            retriever(101, 100, "az"),
            retriever(102, 100, "abc"),
            reranker(103, 100, "abc", "a"),
        ],
        {101: "az", 102: "a"},
    ),
    "reranker of something else": (
        [ROOT, retriever(101, 100, "ab"), reranker(102, 100, "xy", "y")],
        {101: "ab"},
    ),
    "reranker before the search": (
        [ROOT, reranker(101, 100, "ab", "a"), retriever(102, 100, "ab")],
        {102: "ab"},
    ),
    "candidates were not recorded": (
        [ROOT, retriever(101, 100, None), reranker(102, 100, None, "b")],
        {101: "b"},
    ),
    "reranker keeps nothing": (
        [ROOT, retriever(101, 100, "ab"), reranker(102, 100, "ab", "")],
        {101: ""},
    ),
    "reranker fails": (
        [ROOT, retriever(101, 100, "ab"), reranker(102, 100, "ab", "", failed=True)],
        {101: None},
    ),
    "half of a hybrid search fails": (
        [
            ROOT,
            retriever(101, 100, "ab"),
            retriever(102, 100, None, failed=True),
            reranker(103, 100, "ab", "b"),
        ],
        {101: "b", 102: None},
    ),
    "reranker after an empty search": (
        [ROOT, retriever(101, 100, ""), reranker(102, 100, None, None)],
        {101: ""},
    ),
    "count of 0": ([span(100, None, MEMORY | {COUNT: 0})], {100: ""}),
    "count with no records": ([span(100, None, MEMORY | {COUNT: 2})], {100: None}),
    "failure with a count of 0": ([span(100, None, MEMORY | {COUNT: 0}, failed=True)], {100: None}),
    "parents are never exported": (
        [retriever(101, 100, "a"), retriever(201, 200, "b")],
        {101: "a", 201: "b"},
    ),
    "parent was lost long ago": (
        [
            retriever(101, 100, "ab"),
            retriever(9001, 9000, "cd"),
            retriever(9000, None, "c", name="compress"),
        ],
        {101: None, 9000: "c"},
    ),
    "spans that are each other's parent": ([span(100, 101), retriever(101, 100, "a")], {}),
}


@pytest.mark.parametrize("rule", RULES)
def test_what_reached_the_caller_in_any_order_and_any_files(rule, write, reading):
    given, expected = RULES[rule]
    for order in (given, given[::-1]):
        assert outcomes(reading("otlp", write("t.jsonl", lines(order)))) == expected
    files = [write(f"t/{at}", lines([each])) for at, each in enumerate(given)]
    assert outcomes(reading("otlp", files[0].parent)) == expected


def test_a_batch_of_searches_is_reranked_after_the_last_of_them():
    lists = ["".join(each) for each in combinations("abcdefghijkl", 3)]
    given = [retriever(1000 + at, 100, ids) for at, ids in enumerate(lists)]
    given += [reranker(2000 + at, 100, ids, ids[1]) for at, ids in enumerate(lists)]
    nodes = [node_of(x) for each in given for x in spans_in(json.loads(each.to_json()))]
    found = searches_in({each.span_id: each for each in nodes})
    kept = [x.last.results.ranked_ids for x in found if not x.is_inner]
    assert kept == [[(1, ids[1])] for ids in lists]


def test_the_nearest_span_names_the_user(write, reading):
    given = [
        span(100, None, {"user.id": "far", "gen_ai.conversation.id": "c"}),
        span(101, 100, {"user.id": 7}),
        retriever(102, 101, "a"),
    ]
    found = reading("otlp", write("t", spans.console(given)))
    assert found("serves", "user_id session_id") == [("7", "c")]


def counted(home):
    slots = "".join(x for (x,) in archived(home, "serves", "item_id"))
    return slots, len(archived(home, "requests")), len(archived(home, "searches"))


def causes(home):
    return {gap.cause for gap in gaps.find(Archive(home / "archive").open(None), AS_OF)}


THE_WEEK = "ace", 3, 4


@pytest.mark.parametrize(("waiting", "is_rotated"), [(1, True), (2, False), (6, False)])
def test_a_child_waits_for_a_parent_that_the_next_load_brings(
    waiting, is_rotated, write, home, load
):
    earlier = [retriever(1, 2, "z", at=0), span(2, at=0)]
    file = write("t/traces", lines(earlier + WEEK_OF_SPANS[:waiting]))
    load(f"otlp:{file.parent}")
    assert (counted(home)[0], causes(home)) == ("acz" if waiting == 6 else "z", {"waiting"})
    if is_rotated:
        file.rename(file.with_name("traces-1"))
    file.write_text(("" if is_rotated else file.read_text()) + lines(WEEK_OF_SPANS[waiting:]))
    load(f"otlp:{file.parent}")
    assert (counted(home), causes(home)) == (("acez", 4, 5), set())


def test_a_busy_log_has_a_gap_only_at_its_end(write, home, load):
    given = []
    for day in (1, 2):
        at, first = day * 86_400, day * 200
        given += [retriever(first + 1, first, "a", at=at), span(first, at=at)]
        given += [retriever(first + 101, first + 100, "b", at=at + 1)]
        load(f"otlp:{write('t', lines(given))}", as_of=datetime(2026, 1, 5 + day, 2))
        given += [span(first + 100, at=at + 1)]
    found = gaps.find(Archive(home / "archive").open(None), datetime(2026, 1, 7, 2))
    assert {(gap.cause, gap.first_at.day) for gap in found} == {("waiting", 7)}
    assert counted(home) == ("aab", 3, 3)


@pytest.mark.parametrize("form", [lines, spans.console, spans.body])
def test_a_cut_file_is_a_gap_until_it_is_whole(form, write, home, load):
    whole = form([retriever(n, None, "a") for n in (100, 200)])
    load(f"otlp:{write('t', whole[:-40])}")
    assert (counted(home), causes(home)) == (("a", 1, 1), {"cut"})
    load(f"otlp:{write('t', whole)}")
    assert (counted(home), causes(home)) == (("aa", 2, 2), set())


def test_a_trace_may_be_split_between_sources(write, home, load):
    load(*(str(write(f"{at}.jsonl", lines([each]))) for at, each in enumerate(WEEK_OF_SPANS)))
    assert counted(home) == THE_WEEK


def test_every_form_and_kind_at_once_counts_once(write, tmp_path, home, load):
    sources = [
        write("console.json", spans.console(WEEK_OF_SPANS)),
        write("body.pb", spans.body(WEEK_OF_SPANS)),
        write("tempo.json", spans.tempo(WEEK_OF_SPANS)),
        write("export.csv", spans.dataframe(WEEK_OF_SPANS).to_csv()),
        spans.phoenix(tmp_path / "p.db", shop=[*WEEK_OF_SPANS, retriever(500, None, "z")]),
    ]
    for _ in range(2):
        load(*map(str, sources))
        assert counted(home) == ("acez", 4, 5)


@pytest.mark.parametrize("step", [1, -1])
def test_one_kind_takes_over_from_the_other(step, write, tmp_path, home, load):
    database = spans.phoenix(tmp_path / "p.db", shop=WEEK_OF_SPANS)
    for source in [write("t.jsonl", lines(WEEK_OF_SPANS)), database][::step]:
        load(str(source))
        assert counted(home) == THE_WEEK


@pytest.mark.parametrize("forms", [(lines, lines), (spans.console, lines)])
def test_candidates_that_release_0_1_0_archived_are_replaced(forms, write, home, load):
    """The fixture is what that release extracted from these lines."""
    shutil.copytree(Path(__file__).parents[1] / "fixtures/candidates-format-1", home / "archive")
    assert counted(home) == ("abcdeefg", 5, 5)
    for form in forms:
        load(f"otlp:{write('t.jsonl', form(WEEK_OF_SPANS))}")
        assert (counted(home), causes(home)) == (THE_WEEK, set())
