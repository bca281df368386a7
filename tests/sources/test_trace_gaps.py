"""Exports that stop at a limit, spans that wait, and forms that round their times."""

import json
from base64 import b64encode
from datetime import timedelta

import pytest

from memcensus.archive import gaps
from memcensus.archive.store import Archive
from tests.sources.test_trace_rules import THE_WEEK, causes, counted
from tests.support import models, spans
from tests.support.spans import WEEK_OF_SPANS, lines, retriever, span
from tests.support.stores import AS_OF, archived

pytestmark = pytest.mark.slow

# Seconds from the first span's hour to the end of the week.
WEEK_END = 7 * 86_400 - 3600


def newest_first(numbers):
    return [retriever(100 * n, None, "a", at=200 * n) for n in sorted(numbers, reverse=True)]


def found_gaps(home):
    found = gaps.find(Archive(home / "archive").open(None), AS_OF)
    return [each for each in found if each.subject == "search"]


def weakened(tmp_path, source):
    with models.extracted(tmp_path, source, as_of=AS_OF + timedelta(hours=1)) as db:
        found = models.rows("archive_evidence", db)
    return [(x["basis"], x["reason"]) for x in found if x["evidence_id"] == "search.requests"]


def test_a_dataframe_at_the_default_limit_gives_a_bound_that_names_it(tmp_path, write):
    file = write("e.parquet", spans.dataframe(newest_first(range(1, 1121))[:1000]).to_parquet())
    ((basis, reason),) = weakened(tmp_path, f"phoenix:{file}")
    assert basis == "lower_bound"
    assert "e.parquet has exactly 1,000 spans" in reason


@pytest.mark.parametrize(
    "form",
    [lambda x: spans.dataframe(x).to_csv(), lambda x: json.dumps(list(map(spans.record, x)))],
)
def test_a_limit_is_a_gap_back_to_the_last_export_until_one_covers_it(form, write, home, load):
    def export(first, last):
        load(f"phoenix:{write('e', form(newest_first(range(first, last))))}")
        return [x for x in found_gaps(home) if x.cause == "limited"]

    assert export(1, 51) == []
    assert export(41, 141) == []
    (gap,) = export(161, 261)
    assert (gap.last_at - gap.first_at).seconds == 21 * 200
    assert export(201, 301) == [gap]
    assert export(130, 301) == []


def page(form, numbers, following):
    def row_id(number):
        return b64encode(f"Span:{number}".encode()).decode()

    found = json.loads(form([newest_first([n])[0] for n in numbers]))
    for each, number in zip(found["data"] * (form is spans.rest), numbers, strict=False):
        each["id"] = row_id(number)
    return json.dumps(found | {"next_cursor": following and row_id(following)})


@pytest.mark.parametrize("form", [spans.rest, spans.rest_otlp])
def test_pages_are_a_gap_until_each_cursor_is_followed(form, write, home, load):
    pages = [page(form, [9, 8, 7], 6), page(form, [6, 5, 4], 3), page(form, [3, 2, 1], None)]
    for number, expected in ((0, {"limited"}), (2, {"limited"}), (1, set())):
        load(f"phoenix:{write(f'e/{number}.json', pages[number]).parent}")
        assert causes(home) == expected
    assert counted(home)[1] == 9


@pytest.mark.parametrize("form", [spans.rest, spans.rest_otlp])
@pytest.mark.parametrize(
    ("pages", "open_ends"),
    [
        ([([4, 3], 2), ([2, 1], None)], []),
        ([([6, 5], 4), ([4, 3], 2)], [(True, False)]),
        ([([1, 2], 3)], [(False, True)]),
    ],
)
def test_the_last_page_of_a_file_shows_which_side_is_missing(
    form, pages, open_ends, write, home, load
):
    load(f"phoenix:{write('e.json', ''.join(page(form, *each) for each in pages))}")
    assert [(not x.first_at, not x.last_at) for x in found_gaps(home)] == open_ends


@pytest.mark.parametrize(
    ("whole_at", "waiting_at", "is_bound"), [(-600, -60, True), (60, -60, True), (-600, 60, False)]
)
def test_a_waiting_span_bounds_its_own_week_and_says_why(
    whole_at, waiting_at, is_bound, tmp_path, write
):
    given = [retriever(101, 100, "a", at=WEEK_END + whole_at), span(100, at=WEEK_END + whole_at)]
    file = write("t", lines([*given, retriever(201, 200, "b", at=WEEK_END + waiting_at)]))
    found = weakened(tmp_path, f"otlp:{file}")
    assert [(x, "parent span is not written yet" in y, "cut" in y) for x, y in found] == [
        ("lower_bound", True, False)
    ] * is_bound


@pytest.mark.parametrize(("kept", "expected"), [(1, set()), (0, {"waiting"})])
def test_a_span_that_waited_alone_is_a_gap_only_if_it_was_lost(kept, expected, write, home, load):
    waiting = [retriever(101, 100, "a")]
    load(f"otlp:{write('t', lines(waiting))}")
    later = [span(100), retriever(200, None, "b")]
    load(f"otlp:{write('t', lines(waiting * kept + later))}")
    assert causes(home) - {"skipped"} == expected


@pytest.mark.parametrize(
    ("kind", "forms"),
    [
        ("otlp", [spans.console, lines, spans.console]),
        ("otlp", [spans.body, spans.console]),
        ("phoenix", [spans.rest, spans.rest_otlp]),
    ],
)
def test_a_later_load_in_a_form_that_rounds_otherwise_adds_nothing(kind, forms, write, home, load):
    for number, form in enumerate(forms):
        load(f"{kind}:{write(f't/{number}', form(WEEK_OF_SPANS)).parent}")
        assert (counted(home), causes(home)) == (THE_WEEK, set())
    file = write("t/0", forms[1]([*WEEK_OF_SPANS, retriever(500, None, "z")]))
    load(f"{kind}:{file}")
    assert (counted(home), causes(home)) == (("acez", 4, 5), set())
    assert len({at for (at,) in archived(home, "searches", "searched_at")}) == 5
