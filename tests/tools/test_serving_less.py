"""Levers on logged results, and who received an item, against plain counts of a generated store."""

import json
import random
from contextlib import closing
from datetime import datetime, timedelta

import pytest

from memcensus.plan import Request
from memcensus.report import layout, view
from memcensus.tools.explain import lines
from memcensus.tools.explain.facts import explain
from memcensus.warehouse.evidence import Evidence
from tests.support import models
from tests.support.operation import COLUMNS, System, briefs
from tests.support.stores import AS_OF, START, WEEK, at, write_lines

pytestmark = pytest.mark.slow

NEVER = datetime(1970, 1, 1)
USERS = ["ana", "ben", "<b>chen</b>"]
COUNTED = ("slots", "tokens", "distinct_items", "empty_requests")
VALUES = ("k", "min_score", "max_distance", "drops_duplicates", "drops_stale")


class Store:
    """Few contents and much staleness, so that the levers overlap in most requests."""

    def __init__(self, seed=1, sign=1):
        draw = random.Random(seed)
        self.items = {
            f"m{n}": {
                "id": f"m{n}",
                "owner": draw.choice([*USERS, None]),
                "content": "é" * draw.randint(10, 15),
                "tokens": draw.choice([None, draw.randint(1, 50)]),
                "created_at": at(days=draw.randint(-9, 6)),
                "expires_at": draw.choice([*[None] * 4, NEVER, at(days=draw.randint(-2, 9))]),
                "superseded_by": draw.choice([*[None] * 7, f"m{draw.randrange(130)}"]),
                "supersedes": draw.choice([*[[]] * 9, [f"m{draw.randrange(120)}"]]),
                "deleted_at": draw.choice([*[None] * 15, at(days=6)]),
            }
            for n in range(120)
        }
        self.live = [each for each in self.items.values() if not each["deleted_at"]]
        self.log = []
        for n in range(100):
            ids = draw.sample(sorted(self.items), draw.choice([0, 1, 3, 8, 8]))
            scores = sorted((round(draw.uniform(-0.2, 1), 2) for _ in ids), reverse=True)
            self.log.append(
                {
                    "search_id": f"s{n}",
                    "ts": at(hours=2 * n - 24),
                    "user": draw.choice(USERS),
                    "agent": draw.choice(["ada", "bo"]),
                    "is_probe": n % 9 == 0,
                    "item_ids": ids,
                    "scores": [sign * each for each in scores],
                }
            )
        self.week = [x for x in self.log if START <= x["ts"] < AS_OF and not x["is_probe"]]

    def sources(self, folder, log=None):
        tables = {"items": self.items.values(), "serves": self.log if log is None else log}
        for kind, rows in tables.items():
            write_lines(folder / f"{kind}.jsonl", [json.dumps(x, default=str) for x in rows])
        return [f"{kind}:{kind}.jsonl" for kind in tables]

    def slots(self, *keys):
        """The log with a row for each item, whose ranks begin at 0 and skip numbers."""
        return [
            {key: request[key] for key in ("search_id", "ts", "is_probe")}
            | {"item_id": item}
            | {key: {"rank": 2 * n, "score": request["scores"][n]}[key] for key in keys}
            for request in self.log
            for n, item in enumerate(request["item_ids"])
        ]

    def successors(self, item):
        return [
            each
            for each in self.live
            if each is not item
            and (each["id"] == item["superseded_by"] or item["id"] in each["supersedes"])
        ]

    def is_stale(self, item, when):
        made = [each["created_at"] for each in self.successors(item)]
        times = [item["expires_at"], *(each for each in made if each >= item["created_at"])]
        return any(each and NEVER < each <= when for each in times)

    def count(self, k, min_score, max_distance, drops_duplicates, drops_stale):
        served, empty = [], 0
        for request in self.week:
            seen, before = set(), len(served)
            for n, (item_id, score) in enumerate(
                zip(request["item_ids"], request["scores"], strict=True)
            ):
                item = self.items[item_id]
                if drops_stale and self.is_stale(item, request["ts"]):
                    continue
                if drops_duplicates and (item["owner"], item["content"]) in seen:
                    continue
                seen.add((item["owner"], item["content"]))
                if (
                    (k is None or n < k)
                    and (min_score is None or score >= min_score)
                    and (max_distance is None or score <= max_distance)
                ):
                    served.append(item)
            empty += len(served) == before
        tokens = sum(x["tokens"] or len(x["content"].encode()) / 4 for x in served)
        return [len(served), int(tokens + 0.5), len({x["id"] for x in served}), empty]

    def check(self, rows):
        today = self.count(None, None, None, False, False)
        for row in rows:
            expected = self.count(*(row[name] for name in VALUES))
            assert [row[name] for name in COUNTED] == expected, row["lever"]
            if row["step"] > 1:
                changes = [row["tokens_saved"], row["items_lost"], -row["newly_empty"]]
                assert changes == [a - b for a, b in zip(today[1:], expected[1:], strict=True)]


def levers(db, **values):
    db.execute("delete from audit.settings where key like 'what_if.%'")
    db.execute("drop table if exists int_levers")
    for key, value in values.items():
        db.execute("insert into audit.settings values (?, ?)", [f"what_if.{key}", float(value)])
    return sorted(models.rows("result_levers", db), key=lambda row: row["step"])


def refusal(db, **values):
    _, row = levers(db, **values)
    assert [row[name] for name in COUNTED] == [None] * 4
    return row["reason"]


@pytest.fixture(scope="module")
def audited(tmp_path_factory, configure):
    folder, store = tmp_path_factory.mktemp("users"), Store()
    config = configure(folder, store.sources(folder))
    return store, config, models.quick_run(config, Request(WEEK, AS_OF)).report


def test_the_report_has_the_standard_levers(audited):
    store, _, report = audited
    rows = report["tables"]["search_levers"]
    store.check(rows)
    assert [row["k"] for row in rows[:4]] == [None, 5, 3, 2]
    assert len({row["slots"] for row in rows}) == len(rows) == 10
    about = report["table_info"]["search_levers"]
    assert about["basis"] == "estimate" and "bytes / 4" in about["reason"]
    (section,) = [each for each in view.sections(report) if each.spec.id == "result_levers"]
    assert [table.spec.id for table in section.tables] == ["search_levers"]


def test_what_if_refuses_before_it_builds_where_the_archive_shows_why(tmp_path, command):
    system = System(tmp_path)
    system.extract(system.log("log.csv", briefs(), (*COLUMNS, "rank")))
    for flags, cause in [
        (["--min-score", "0.5"], "No result has a score"),
        (["--slots", "3"], "No policy is set"),
        (["--week", WEEK - timedelta(7)], "No request with a result is logged"),
    ]:
        done = command("what-if", "--home", system.home.root, *flags)
        assert done.returncode == 2 and cause in done.stderr and "transform" not in done.stderr


def test_what_if_combines_the_users_values_and_refuses_a_larger_k(audited, command):
    store, config, _ = audited
    base = ["what-if", "--config", config.home.parent / "memcensus.yml"]
    flags = ["--k", "4", "--min-score", "0", "--drop-duplicates", "--drop-stale"]
    with models.without_dbt():
        done, larger = command(*base, *flags, "--json"), command(*base, "--k", "9")
    rows = json.loads(done.stdout)["surfaces"]["search"]["levers"]
    assert [rows[1][name] for name in VALUES] == [4, 0, None, True, True]
    store.check(rows)
    assert larger.returncode == 2 and "cannot show a larger k" in larger.stderr
    for wrong, cause in [
        (["--k", "0"], "must be from 1"),
        (["--min-score", "nan"], "finite"),
        (["--min-score", "1", "--max-distance", "1"], "not both"),
        (["--k", "2", "--slots", "1"], "one at a time"),
    ]:
        assert cause in command(*base, *wrong).stderr


def test_each_surface_is_counted_apart(tmp_path):
    store = Store(seed=4)
    for number, request in enumerate(store.log):
        request["surface"] = "brief" if number % 2 else "search"
    with closing(models.extracted(tmp_path, *store.sources(tmp_path))) as db:
        rows, week = levers(db), store.week
    assert len(rows) == 20
    for surface in ("brief", "search"):
        store.week = [each for each in week if each["surface"] == surface]
        store.check(each for each in rows if each["surface"] == surface)


def test_distances_are_told_by_their_order(tmp_path):
    store = Store(seed=2, sign=-1)
    with closing(models.extracted(tmp_path, *store.sources(tmp_path))) as db:
        rows = levers(db)
        assert sum(row["max_distance"] is not None for row in rows) == 3
        store.check([*rows, *levers(db, max_distance=-0.5, drop_duplicates=True)])
        assert "Use --max-distance" in refusal(db, min_score=-0.5)
        assert "cannot show a looser threshold" in refusal(db, max_distance=0.3)


def test_a_row_for_each_item_gives_the_same_but_no_count_of_empty_requests(tmp_path):
    store = Store(seed=3)
    sources = store.sources(tmp_path, store.slots("rank", "score"))
    with closing(models.extracted(tmp_path, *sources)) as db:
        today, row = levers(db, k=2, min_score=0.5)
        assert "cannot show a lower threshold" in refusal(db, min_score=-0.3)
    *expected, empty = store.count(2, 0.5, None, False, False)
    assert [row[name] for name in COUNTED] == [*expected, None] and today["empty_requests"] is None
    assert row["newly_empty"] == empty - sum(not x["item_ids"] for x in store.week) > 0


def test_scores_with_no_rank_or_no_order_give_no_threshold(tmp_path):
    store = Store()
    (tmp_path / "shuffled").mkdir()
    with closing(models.extracted(tmp_path, *store.sources(tmp_path, store.slots("score")))) as db:
        _, k, threshold, duplicates, *_ = levers(db)
    assert "no rank" in k["reason"] and "which way is better" in threshold["reason"]
    assert duplicates["slots"] == store.count(None, None, None, True, False)[0]
    for request in store.log:
        random.Random(request["search_id"]).shuffle(request["scores"])
    folder = tmp_path / "shuffled"
    with closing(models.extracted(folder, *store.sources(folder))) as db:
        assert "do not follow the ranks" in refusal(db, min_score=0.5)


def test_with_no_corpus_tokens_duplicates_and_staleness_are_unknown(tmp_path):
    store = Store()
    store.week[0]["item_ids"], store.week[0]["scores"] = ["m1", "m2"], [0.5]
    with closing(models.extracted(tmp_path, store.sources(tmp_path)[1])) as db:
        today, *rows = levers(db)
    assert {row["tokens"] for row in (today, *rows)} == {None} and "tokens" in today["reason"]
    assert [row["slots"] is None for row in rows] == [False] * 6 + [True] * 2
    assert f"no score are kept at any threshold (2 of {today['slots']})" in today["caveat"]


def test_a_log_with_no_ranks_or_scores_has_no_levers(tmp_path):
    store = Store()
    with closing(models.extracted(tmp_path, *store.sources(tmp_path, store.slots()))) as db:
        models.build(db, "result_levers_evidence")
        assert models.rows("int_lever_slots", db) == models.rows("result_levers", db) == []
        assert not Evidence(db).weakest(["search.result_levers"]).is_measurable


def test_a_gap_in_the_log_weakens_exact_levers(tmp_path):
    store = Store()
    for item in store.items.values():
        item |= {"tokens": 7, "superseded_by": None, "supersedes": []}
    sources = store.sources(tmp_path, [*store.log[:50], {"item_ids": ["m1"]}, *store.log[50:]])
    with closing(models.extracted(tmp_path, *sources)) as db:
        models.build(db, "result_levers_evidence", "concentration_evidence", "archive_evidence")
        evidence = Evidence(db)
    (table, _) = next(x.tables for x in layout.sections() if x.id == "result_levers")
    assert evidence.weakest(["search.result_levers"]).basis == "exact"
    assert evidence.weakest(table.needs).basis == "estimate"


def test_explain_says_who_received_an_item_and_what_repeats_or_replaces_it(audited):
    store, config, _ = audited
    said = []
    for item in list(store.items.values())[:10]:
        facts = explain(config, item["id"])
        said += [*facts["verdict"]["says"], *(x for _, each in lines.sections(facts) for x in each)]
        serves = [x for x in store.log if item["id"] in x["item_ids"] and x["ts"] < AS_OF]
        times = {}
        for each in serves:
            times.setdefault((each["user"], each["agent"]), []).append(each["ts"])
        assert {
            (x["user"], x["agent"]): (x["serves"], x["first_at"], x["last_at"])
            for x in facts["recipients"]["latest"]
        } == {who: (len(each), min(each), max(each)) for who, each in times.items()}
        others = {x["user"] for x in serves if item["owner"] not in (None, x["user"])}
        assert set(facts["recipients"]["other_user_ids"]) == others

        same = (item["owner"], item["content"])
        copies = {x["id"] for x in store.live if (x["owner"], x["content"]) == same} - {item["id"]}
        assert {each["item_id"] for each in facts["duplicates"]["oldest"]} == copies
        found = facts["replacement"]
        assert {x["item_id"] for x in found["replaced_by"]} == {
            each["id"] for each in store.successors(item)
        }
        assert found["has_expired"] == (NEVER < (item["expires_at"] or NEVER) <= AS_OF)
        assert (found["stale_serves"] or 0) == sum(store.is_stale(item, x["ts"]) for x in serves)
    for words in ("other user", "live duplicate", "replaced by", "It expired", "became stale"):
        assert words in " ".join(said)
