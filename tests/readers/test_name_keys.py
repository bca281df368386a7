"""The source archives a record's names as keys, and SQL makes the key of a link's target."""

import sys
import unicodedata

import duckdb
from hypothesis import example, given, settings
from hypothesis import strategies as st

from memcensus.readers.markdown.names import composed, stem
from memcensus.sources.markdown import _key
from tests.support import compiled

CASED = [x for x in map(chr, range(sys.maxunicode)) if x.upper() != x.lower() or x.casefold() != x]


def assert_same_keys(targets):
    query = f"select {compiled.macro('name_key', 'target')} from unnest(?) as links (target)"
    in_sql = dict(zip(targets, duckdb.execute(query, [targets]).fetchall(), strict=True))
    assert [target for target in targets if in_sql[target] != (_key(stem(target)),)] == []


def test_every_cased_letter():
    assert_same_keys([composed(f"a{letter}.md") for letter in CASED])


names = st.text(st.sampled_from(CASED) | st.sampled_from("aZ0 .-/\u0301ßΣİ"), max_size=8)
targets = st.tuples(names, st.sampled_from(["", ".md", ".MD", ".markdown"])).map("".join)


@settings(max_examples=settings().max_examples // 4)
@given(st.lists(targets, min_size=1, max_size=40))
@example(["./Straße.md", "notes/ΟΔΟΣ", "İzmir .MD"])
def test_any_target(listed):
    assert_same_keys([unicodedata.normalize("NFC", target) for target in listed])
