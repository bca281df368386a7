"""The quick readers give what the plain ones give."""

from unittest.mock import patch

import pyarrow as pa
import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from memcensus.readers.first_line import one_liner
from memcensus.readers.sqlite import open_database
from memcensus.readers.texts import first_lines
from memcensus.sources.nox_mem import packed_log
from tests.support.stores import NoxStore, at

EXAMPLES = settings().max_examples
PIECES = ["a", "Zz9", " ", "\n", "\r", "\t", "#", "## ", "- ", "* ", "> ", "**", "<b>", "<", "---"]
PIECES += ["```", "\xa0", "é", "\0", ".", "x" * 69]
TEXTS = st.lists(st.sampled_from(PIECES), max_size=8).map(lambda parts: "".join(parts).encode())


@given(st.lists(st.none() | TEXTS | st.binary(max_size=4), min_size=1))
@settings(max_examples=3 * EXAMPLES)
def test_first_lines(bodies):
    expected = [one_liner((body or b"").decode(errors="replace")) for body in bodies]
    assert first_lines(pa.array(bodies, pa.large_binary())).to_pylist() == expected


def mostly(usual, *odd):
    return st.sampled_from(usual * 8 + list(odd))


LABELS = mostly(["a", "b", None], "", "a\x1fb", "é", b"\xff", 7, "a\0b")
ROW = st.tuples(
    mostly([1, 2, 3], None, 1.5, "0x10", "1\x1f2", -4),
    LABELS,
    LABELS,
    mostly([str(at(seconds=n)) for n in (0, 1, 5)], None, "", 1767571200, "2026-01-05T01:00+01:00"),
    LABELS,
)


@given(st.dictionaries(st.integers(-3, 40), ROW, max_size=12))
@settings(max_examples=EXAMPLES * 3 // 5, suppress_health_check=list(HealthCheck))
def test_the_brief_log(reading, tmp_path_factory, rows):
    store = NoxStore(tmp_path_factory.mktemp("log") / "m.db")
    for row_id, row in rows.items():
        store.sql("insert into brief_log values (?, ?, ?, ?, ?, ?)", row_id, *row)
    with patch.object(packed_log, "BATCH_ROWS", 3):
        quick = reading("nox-mem", store.path)
    with patch.object(packed_log, "_unpacked", return_value=None):
        assert quick.tables == reading("nox-mem", store.path).tables


@pytest.mark.parametrize("has_key", [True, False])
def test_a_plain_log_is_read_by_column_where_it_has_a_key(has_key, reading, tmp_path):
    store = NoxStore(tmp_path / "m.db").brief("b", at(), [1, 2], agent=None)
    if not has_key:
        store.sql("alter table brief_log rename to old")
        store.sql("create table brief_log as select * from old")
    with open_database(store.path) as db:
        (batch,) = packed_log.batches(db, 0, "brief_id")
    assert (batch.serves is not None) == has_key
    assert reading("nox-mem", store.path)("serves", "item_id agent") == [("1", None), ("2", None)]
