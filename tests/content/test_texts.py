"""What is found in a text with no model."""

import json
import random

import pyarrow as pa
import pytest

from memcensus.content import secrets
from memcensus.content.marks import Marks
from memcensus.readers.tables.labels import fingerprint
from tests.support.credentials import SENTENCES, credentials, look_alikes


def marks(*texts):
    found, hashes = Marks(), [fingerprint(x.encode())["content_hash"] for x in texts]
    found.add(pa.array(map(str, range(len(texts)))), pa.array(texts), pa.array(hashes))
    return {int(each.item_id): each.mark for each in found.found()}


@pytest.mark.parametrize("seed", range(5))
def test_each_kind_of_credential_is_found_and_masked(seed):
    for kind, (hidden, words) in credentials(random.Random(seed)).items():
        for text in (sentence.format(words) for sentence in SENTENCES):
            assert marks(text) == {0: "secret"}, kind
            assert hidden[-8:] not in secrets.masked(text), kind


def test_what_only_looks_like_one_is_not():
    texts = look_alikes(random.Random(0))
    assert marks(*texts) == {} and [*map(secrets.masked, texts)] == texts


@pytest.mark.parametrize(
    ("text", "mark"),
    [
        *((each, "empty") for each in ("", " \n", "{}", "None", '""', "[null]", "[object Object]")),
        ("Error: connection reset by peer", "empty"),
        ("openai.RateLimitError: Error code: 429", "empty"),
        ('{"error": {"code": 503}}', "empty"),
        ("KeyError: 'id' happens when the export is old; the fix is to export again", None),
        ("None of her sisters live nearby", None),
        ("0", None),
        ("<relevant-memories>\n- likes green tea a lot\n- lives near the sea\n</x>", "echo"),
        ("Shopping:\n- a loaf of dark bread\n- two litres of oat milk", None),
        ("Has a dentist's appointment tomorrow", "relative_date"),
        ("Fährt nächste Woche nach Graz", "relative_date"),
        ("明天去看医生", "relative_date"),
        ("Flies to Oslo tomorrow, 5 March", None),
        ("Flies to Oslo next week (2026-03-09)", None),
    ],
)
def test_junk(text, mark):
    assert marks(text).get(0) == mark


def test_a_list_of_other_items_is_an_echo_under_any_heading():
    facts = ["Ana takes her coffee black.", "Bo restores old radios.", "Chen sings in a choir."]
    block = "Was ich weiß:\n" + "".join(f"1. [fact] {each} (score 0.8)\n" for each in facts)
    assert marks(*facts, block) == {3: "echo"} and marks(facts[0], block) == {}


def test_real_memories_are_left_alone(samples):
    lines = (samples / "memories/memories.jsonl").read_text().splitlines()
    found = marks(*(json.loads(line)["text"] for line in lines))
    assert sum(mark != "relative_date" for mark in found.values()) < 0.001 * len(lines)
