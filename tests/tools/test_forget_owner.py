"""`forget --owner`, judged by searching every byte of the home for the user's ids."""

import json
import re
from contextlib import nullcontext

import pytest

from memcensus.archive.manifest import Manifest
from memcensus.archive.pseudonyms import Pseudonyms
from memcensus.config.owners import Owners
from memcensus.errors import InputError
from memcensus.extract import extract_only
from memcensus.plan import Request
from memcensus.tools.forget import forget_owner, spellings
from tests.support import servers
from tests.support.applications import langgraph_store
from tests.support.models import quick_run, without_dbt
from tests.support.stores import (
    AS_OF,
    NO_REPLAY,
    WEEK,
    archived,
    at,
    checks,
    fingerprint,
    values,
    write_lines,
)
from tests.tools.test_forget import MARKER, holders

ANA, BOB, OTHER = "zoë@example.org", "bob", "zoë@example.org-2"
# Her id in the logs, and in the store.
HERS = re.compile(r"zo.{1,8}@example\.org(?!-2)|wombat")


def search(hour, user, *items):
    ids = {"request_id": f"{user}-{hour}", "session_id": f"{user}:s1", "user_id": user}
    return [ids | {"ts": str(at(hours=hour)), "surface": "search", "item_id": x} for x in items]


@pytest.mark.slow
def test_a_user_leaves_the_home_for_good_and_no_figure_changes(tmp_path, home, configure):
    city, pet = "memories.wombat/city", "memories.bob/pet"
    stored = {city: {"text": "Oslo", "title": MARKER}, pet: {"text": "A cat", "title": "Pet"}}
    stored |= {"memories.wombat/copy": {"text": "Oslo", "title": "Copy"}}
    langgraph_store(tmp_path / "store.db", stored)
    rows = search(1, ANA, city, pet) + search(2, BOB, pet, city) + search(3, OTHER, "gone")
    (tmp_path / "logs").mkdir()
    write_lines(tmp_path / f"logs/{ANA}.jsonl", rows)
    outcome = {"session_id": f"{ANA}:s1", "ts": str(at(hours=2)), "value": 1}
    write_lines(tmp_path / "outcomes.jsonl", [outcome])
    (tmp_path / "plans.csv").write_text(f"who,plan\n{ANA},free\nbob,paid\n")
    store = {"kind": "langgraph", "path": "store.db", "namespace": "memories.{owner}"}
    sources = [store | {"columns": {"title": "title"}}, "serves:logs", "outcomes:outcomes.jsonl"]
    sources += [{"kind": "table", "path": "plans.csv", "name": "plans"}]
    settings = {"owners": {"aliases": {ANA: "wombat"}}, "report": {"titles": True}, **NO_REPLAY}
    with servers.Webhook() as server:
        server.status = 500  # so that the alerts stay pending
        alerts = {"targets": [{"url": server.target("all"), "details": True}]}
        config = configure(tmp_path, sources, alerts=alerts, **settings)
        before = quick_run(config, Request(WEEK, AS_OF)).report
    config = configure(tmp_path, sources, **settings)
    assert checks(before)["owner_isolation"]["status"] == "fail"
    places = {"archive/items", "archive/serves", "archive/manifest.json", "warehouse.duckdb"}
    assert holders(home, HERS) > places | {f"reports/{WEEK}/items.html", "archive/own.plans"}
    assert "alerts.json" in holders(home, HERS)
    assert "archive/items" in holders(home)

    def forgetting(user):
        with without_dbt():
            return forget_owner(config, user, lambda _: nullcontext(print))

    untouched = fingerprint(home)
    with pytest.raises(InputError, match="names a user 'zoe'"):
        forgetting("zoe")
    assert fingerprint(home) == untouched
    name = forgetting(ANA)
    assert holders(home, HERS) == holders(home) == set()
    after = json.loads((home / f"reports/{WEEK}/report.json").read_text())
    assert values(after) == values(before)
    assert name in str(checks(after)["owner_isolation"]["sample"])
    assert archived(home, "serves", "distinct user_id") == [(BOB,), (name,), (OTHER,)]
    assert (f"memories.{name}/city", name) in archived(home, "items", "item_id, owner_id")
    assert ("Pet",) in archived(home, "items", "title")

    # The log grows, so its old rows are read again, as is the store.
    items = archived(home, "items")
    write_lines(tmp_path / f"logs/{ANA}.jsonl", rows + search(30, ANA, city))
    extract_only(config, at(days=8))
    assert len(archived(home, "serves")) == len(rows) + 1 and archived(home, "items") == items
    assert len(archived(home, "outcomes")) == len(list(home.glob("archive/own.plans/*"))) == 1
    later = quick_run(config, Request(WEEK, AS_OF, refresh=True)).report
    assert holders(home, HERS) == set()
    # Hers to herself is no leak, though the log and the store spell her id differently.
    assert values(later)["owners.week.cross_slots"] == 2


def test_every_spelling_of_a_user_is_found_from_any():
    owners = Owners(pattern="user-{user}", aliases={"a@x.org": "user-7", "old": "user-7"})
    for given in ("ana", "user-ana"):
        assert spellings(given, owners) == {"ana", "user-ana"}
    for given in ("a@x.org", "old", "user-7", "7"):
        assert spellings(given, owners) == {"a@x.org", "old", "user-7", "7"}
    assert spellings("ana", Owners()) == {"ana"}


@pytest.mark.parametrize(
    ("user", "column", "value", "wanted"),
    [
        ("ana", "item_id", "memories.ana/city", "memories.@/city"),
        ("ana", "item_id", "memories.hana/banana", None),
        ("ana", "item_id", "memories.ana-maria/ana", "memories.ana-maria/@"),
        ("ana", "user_id", "ana.b", None),
        ("ana", "writer_id", "ana", "@"),
        ("ana", "session_id", "ana_2026", "@_2026"),
        ("ana", "attributes", '{"twin": "users/\\u0061na/a.md"}', '{"twin": "users/@/a.md"}'),
        ("Jose\u0301", "path", "users/Jos\xe9.md", "users/@.md"),
        ("42", "owner_id", "42", "@"),
        ("42", "session_id", "42-1", "@-1"),
        ("42", "item_id", "memories.42/city", "memories.@/city"),
        ("42", "item_id", "42", None),
        ("12", "path", "memory/2026-01-12.md", None),
        ("42", "says", "User 42 got 42 of 42.5 (42/50).", "User @ got 42 of 42.5 (42/50)."),
    ],
)
def test_an_id_is_replaced_only_where_it_is_meant(user, column, value, wanted):
    names = Pseudonyms(Manifest(system="s"))
    name = names.add_owner([user], ["ana-maria"])
    assert names.text(value, column) == (wanted or value).replace("@", name)


def test_a_stored_row_ends_as_the_same_row_does_when_it_is_read_again():
    """Even where the second user, who came later, has an id that holds the first's."""
    manifest = Manifest(system="s")
    row = {
        "user_id": "ana-b",
        "item_id": "m.ana-b/k",
        "request_id": "2026-01-05T00:00:00Z-0a1b2c3d",
    }
    first = Pseudonyms(manifest).add_owner(["ana"], [])
    stored = Pseudonyms(manifest).data(row)
    second = Pseudonyms(manifest).add_owner(["ana-b"], [])
    names = Pseudonyms(manifest)
    assert names.data(stored) == names.data(row) == names.data(names.data(row))
    assert names.data(row)["item_id"] == f"m.{second}/k" and "0a1b2c3d" not in stored["request_id"]
    assert names.add_owner(["ana"], []) == first and len(manifest.pseudonyms) == 2
    # The pseudonym says nothing of the id.
    assert Pseudonyms(Manifest(system="s")).add_owner(["ana"], []) != first
