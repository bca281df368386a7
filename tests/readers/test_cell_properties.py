"""Seeded properties of date, id and number parsing."""

import json
from contextlib import suppress
from datetime import UTC, datetime, timedelta, timezone

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from memcensus.readers.tables import ids
from memcensus.readers.tables.ambiguity import Ambiguous
from memcensus.readers.tables.numbers import Numbers
from memcensus.readers.tables.times import Times
from memcensus.readers.values import Unreadable, identifier, instant

seeded = settings(max_examples=settings().max_examples * 3 // 2)
instants = st.datetimes(datetime(2002, 1, 1), datetime(2069, 1, 1))
seconds = instants.map(lambda at: at.replace(microsecond=0))
id_texts = st.from_regex(r"[0-9a-zA-Z][0-9a-zA-Z_./:-]{0,30}", fullmatch=True)
ORDERS = {"dmy": "%d/%m/%Y %H:%M:%S", "mdy": "%m/%d/%Y %H:%M:%S"}


@seeded
@given(instants, st.integers(-14 * 60, 14 * 60), st.sampled_from("T "), st.booleans())
def test_an_offset_gives_the_same_instant(at, minutes, separator, has_colon):
    text = (
        at.replace(tzinfo=UTC).astimezone(timezone(timedelta(minutes=minutes))).isoformat(separator)
    )
    text = text if has_colon else text[:-3] + text[-2:]
    assert Times(zone="Asia/Tokyo")(text) == at


@seeded
@given(seconds, st.sampled_from([1, 10**3, 10**6, 10**9]), st.sampled_from([int, str]))
def test_an_epoch_reads_in_any_unit_and_ignores_the_zone(at, per_second, form):
    number = int(at.replace(tzinfo=UTC).timestamp()) * per_second
    assert Times(zone="Asia/Tokyo")(form(number)) == at


@seeded
@given(
    st.integers(10**9, 10**10 - 1) | st.floats(1e9, 9e9), st.sampled_from([1, 10**3, 10**6, 10**9])
)
def test_a_systems_log_and_a_table_read_an_epoch_alike(since, per_second):
    assert instant(since * per_second) == Times()(since * per_second)


@seeded
@given(seconds, st.integers(6, 11))
def test_a_spreadsheet_serial_reads_to_the_second(at, digits):
    assert Times()(f"{(at - datetime(1899, 12, 30)) / timedelta(1):.{digits}f}") == at


@seeded
@given(st.lists(seconds, min_size=1, max_size=4), st.sampled_from(list(ORDERS)))
def test_day_and_month_are_right_or_refused_and_never_guessed(column, order):
    cells = [at.strftime(ORDERS[order]) for at in column]
    assert list(map(Times(order), cells)) == column
    unaided = Times(all_values=lambda: cells)
    if any(at.day > 12 for at in column) or all(at.day == at.month for at in column):
        assert list(map(unaided, cells)) == column
    else:
        with pytest.raises(Ambiguous, match="set date_order to dmy or mdy"):
            list(map(unaided, cells))


@seeded
@given(id_texts | st.from_regex(r"0{1,4}[0-9]{1,30}", fullmatch=True))
def test_an_id_stays_as_written(text):
    assert identifier(text) == identifier(f" {text} ") == text


@seeded
@given(st.integers(0, 10**30))
def test_a_number_as_an_id_is_exact_or_refused(number):
    assert identifier(number) == str(number)
    if number < 10**15:
        assert identifier(float(number)) == str(number)
    else:
        for rounded in (float(number), f"{number:.5E}"):
            with pytest.raises(Unreadable, match="rounded"):
                identifier(rounded)


@seeded
@given(st.lists(id_texts, max_size=6))
def test_a_list_of_ids_reads_in_every_notation(listed):
    joined = [mark.join(listed) for mark in (",", ", ", ";", "|")]
    objects = [{"id": each, "score": 1} for each in listed]
    for cell in (listed, objects, json.dumps(objects), repr(listed), f"{{{joined[0]}}}", *joined):
        assert ids.many(cell) == listed


@seeded
@given(st.decimals(0, 10**9, places=2), st.sampled_from([",.", ".,", " ,", "'.", "\u202f,"]))
def test_a_number_reads_with_any_marks(number, marks):
    assert Numbers().real(f"{number:,}".translate(str.maketrans(",.", marks))) == float(number)


@settings(max_examples=6 * settings().max_examples)
@given(
    st.text("0123456789-/.:,+ TZeEapm[]{}'\"\\%\n\0", max_size=26)
    | st.text(max_size=10)
    | st.floats()
    | st.integers()
)
def test_anything_is_read_or_refused_and_nothing_crashes(value):
    readers = {Times(): datetime | None, identifier: str, ids.many: list, Numbers().real: float}
    for read, result in readers.items():
        with suppress(Unreadable, Ambiguous):
            assert isinstance(read(value), result)


@pytest.mark.parametrize(
    "text", ["2026-02-30", "2026-01-05 25:00", "2026-01-05 10:00 CST", "1.7676E+12", "12", "10:30"]
)
def test_what_is_not_surely_an_instant_is_refused(text):
    with pytest.raises(Unreadable):
        Times()(text)


@pytest.mark.parametrize(
    "written", ["1767607200", "1767607200000", 1767607200, "2026-01-05T10:00Z"]
)
def test_a_time_that_a_program_wrote_is_the_same_in_every_source(written):
    assert instant(written) == Times()(written) == datetime(2026, 1, 5, 10)
