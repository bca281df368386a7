import codecs
import os
import random
import unicodedata

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from benchmarks.linked_store import prose
from memcensus.config.store import Store
from memcensus.readers.markdown import index_file, links, records, words
from memcensus.readers.markdown.duplicates import near_duplicates
from memcensus.readers.markdown.folder import read_folder
from memcensus.readers.markdown.nearest import SHORTLIST, Nearest
from memcensus.readers.markdown.resolve import Resolver
from memcensus.readers.markdown.tokens import TokenIndex
from tests.support.notes import note, write


def record(text, item_id="a.md"):
    return records.parse(item_id, text.encode())


def targets(text):
    return [link.target for link in links.links_of(record(text))]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("[[a]] [[b|label]] [[c#heading]] ![[d]] [[#here]] [[e#^block|x]]", list("abcde")),
        ("| x |\n|---|\n| [[a\\|label]] |", ["a"]),
        ("[x](a.md#top) [y](<b c.md>) [z](d%20e.md 't')", ["a.md", "b c.md", "d e.md"]),
        ("[x][r] and [s]\n\n[r]: a.md\n[s]: b.md\n[unused]: c.md", ["a.md", "b.md"]),
        ("[x](https://e.test/a.md) [y](mailto:a@b) [z](#top) [[1]](https://e.test)", []),
        ("`[[a]]` ``x ` [[b]]`` \\[[c]] <!-- [[d]] --> [[e]]", ["e"]),
        ("```\n[[a]]\n```\n~~~\n[b](b.md)\n~~~\n\n    [[c]]\n\n[[d]]", ["d"]),
        ("````\n```\n[[a]]\n```\n[[b]]\n````\n> ```\n> [[c]]\n> ```", []),
        ("- x\n    - [[a]]\n\n      ```\n      [[b]]\n      ```", ["a"]),
        ("Fact[^1].\n\n[^1]: [[a]]", ["a"]),
        (note("", related='["[[a]]", b]', description="not [[c]]"), ["a"]),
    ],
)
def test_links_are_read_from_prose_only(text, expected):
    assert targets(text) == expected


def test_a_name_wins_over_an_alias_a_path_and_a_stem():
    resolver = Resolver(
        [
            record(note(name="Cache"), "project_x.md"),
            record(note(aliases="[cache, Old Name]"), "aliased.md"),
            record("", "cache.md"),
            record("", "deep/down/Leaf.md"),
            record("", "other/leaf.md"),
        ]
    )

    def resolve(text, origin="a.md"):
        return resolver.resolve(origin, *links.links_of(record(text)))

    assert resolve("[[CACHE]]") == "project_x.md"
    assert resolve("[x](cache.md)") == "cache.md"
    assert resolve("[[old name]]") == "aliased.md"
    assert resolve("[[down/leaf]]") == resolve("[[leaf]]", "deep/down/b.md") == "deep/down/Leaf.md"
    assert resolve("[[leaf]]\n\n[leaf]: deep/down/Leaf.md") == "deep/down/Leaf.md"
    assert resolve("[x](../../cache.md)", "deep/down/b.md") == "cache.md"
    assert resolve("[x](../missing/leaf.md)") is None


@pytest.mark.parametrize(
    ("data", "problem"),
    [
        (codecs.BOM_UTF8 + b"---\r\nname: n\r\nid: 007\r\n---\r\nbody", None),
        ("---\nname: n\nmetadata:\n  id: 007\n---\nbody".encode("utf-16"), None),
        (b"---\nname: n\ndescription: a: b\nid: 007\n---\nbody", "not valid YAML at line 3"),
        (b"---\nname: n\nid: 007\n\nbody", "no closing"),
        (b"---\nname: n\nid: 007\n---\nbody\0", "NUL"),
        (b"---\nname: n\nid: 007\nby: Ren\xe9\n---\nbody", "not UTF-8"),
        (b"---\nname: n\nid: 007\nx: " + b"[" * 50_000 + b"\n---\nbody", "not valid YAML"),
    ],
    ids=range(7),
)
def test_a_damaged_file_keeps_what_can_be_read(data, problem):
    parsed = records.parse("a.md", data)
    assert (parsed.name, parsed.value("id"), parsed.body) == ("n", "007", "body")
    assert problem in parsed.problem if problem else parsed.problem is None


def test_odd_entries_are_named_and_no_record_is_read_twice(tmp_path):
    decomposed = unicodedata.normalize("NFD", "café.md")
    files = dict.fromkeys(["café.md", decomposed, "s/a.MD", ".trash/b.md", "templates/c.md"], "x")
    root = write(tmp_path / "store", files | {os.fsdecode(b"\xff.md"): "x"})
    (root / "s/up").symlink_to(root)
    (root / "self.md").symlink_to("self.md")
    (root / "again.md").symlink_to("s/a.MD")
    os.mkfifo(root / "pipe.md")
    folder = read_folder(root, Store(ignore=["templates"]))
    assert {each.item_id for each in folder.records} == {"café.md", "s/a.MD", "\\udcff.md"}
    assert set(folder.skipped) == {"s/up", "self.md", "again.md", "pipe.md", decomposed}
    assert "loops" in folder.skipped["s/up"]


def test_an_index_names_files_outside_code_and_comments():
    text = "# T\n- [A](a.md) — x\n- [B](b c.md), [[d]]\n```\n[E](e.md)\n```\n<!--\n[F](f.md)\n-->"
    found = [(line, link.target) for line, link in index_file.entries(text)]
    assert found == [(2, "a.md"), (3, "b c.md"), (3, "d")]


def test_the_cap_counts_characters_and_cuts_at_a_whole_line():
    assert index_file.loading("\n\n" + "x\n" * 9, 4, None) == (9, 17, 5, 10, 7)
    cuts = [index_file.loading("ééé\n" * 9, 200, cap).first_cut_line for cap in (10, 11, 12)]
    assert cuts == [3, 4, 4]


def test_a_token_is_text_that_no_other_record_has():
    bodies = [
        "The mailer retries three times.",
        "the MAILER retries\nthree times, and then pages Ana.",
        "TODO",
        "zebra-7f3a9c1",
        "one two three four five",
        "one two three four. Six two three four five",
        "缓存在三十分钟后过期",
    ]
    corpus = TokenIndex([record(body) for body in bodies], "id")
    tokens = [corpus.token(number, {number}) for number in range(len(bodies))]
    assert [token and token.value for token in tokens[:5]] == [
        *(None, "three times and then", None, "zebra 7f3a9c1", "one two three four five")
    ]
    assert tokens[6]


@settings(max_examples=2 * settings().max_examples)
@given(st.lists(st.text("ab", min_size=3, max_size=7), min_size=2, max_size=60))
def test_tokens_agree_with_a_search_of_every_record(spellings):
    bodies = [" ".join(letter * 4 for letter in each) for each in spellings]
    corpus = TokenIndex([record(body) for body in bodies], "id")
    for number, body in enumerate(bodies):
        is_unique = sum(body in other for other in bodies) == 1
        assert (corpus.token(number, {number}) is not None) == is_unique


def test_near_duplicates_are_found_among_many_and_nothing_else_is():
    chance = random.Random(3)
    texts = [prose(chance, 40) for _ in range(2000)]
    texts += [texts[number].replace(" ", " edited ", 1) for number in range(100)]
    found = near_duplicates([words.numbered(words.split(text)) for text in texts], 0.75)
    assert {later: twin for later, (twin, _) in found.items()} == {2000 + n: n for n in range(100)}


def test_the_nearest_name_is_found_in_a_large_store_too():
    names = [f"note-{number}" for number in range(3 * SHORTLIST)] + ["gateway-timeout"]
    nearest = Nearest({name: f"{name}.md" for name in names})
    for target in ("gatewy_timeout", "timeout gateway", "../x/Gateway-Timeouts.md"):
        assert nearest.to(target, "a.md")[0] == "gateway-timeout.md"
    assert nearest.to("note-2517x", "a.md")[0] == "note-2517.md"
