"""Seeded worlds with pins, thin pools, duplicates, ties, births and both sub-pools."""

import random
from contextlib import suppress
from itertools import pairwise

import numpy as np
import pytest

from memcensus.config.policy import Policy
from memcensus.config.replay import Replay
from memcensus.errors import TooLarge
from memcensus.readers.first_line import Signature, one_liner
from memcensus.replay import contenders, doses, draws, main_pools
from memcensus.replay.composer import Composer
from memcensus.replay.corpus import NEVER, SECOND, Corpus
from memcensus.replay.designation import designations
from memcensus.replay.fidelity import latest_stretch
from memcensus.replay.main_pools import NO_CUT, Ask
from tests.replay import plain
from tests.support.stores import at

UNIT = 0.043
FOLDERS = ["sessions/ada", "Sessions/BO", "memory/entities", "my_docs", "myxdocs", "other"]
WORDS = ["alpha", "bravo", "delta", "gamma", "kappa", "omega", "sigma", "theta", "v1.2", "of"]


class World:
    def __init__(self, seed):
        self.chance = chance = random.Random(seed)
        vocabulary = WORDS + [f"word{n}" for n in range(chance.choice([0, 10, 200]))]
        self.items = []
        for number in range(chance.choice([12, 60, 200])):
            born = at(days=chance.choice([-40, -29, -8, -6, -1, -1, 2]))
            self.items.append(
                {
                    "path": f"{chance.choice(FOLDERS)}/{number}.md",
                    "title": chance.choice(["a", "b"]),
                    "one_liner": chance.choice([" ", "_"]).join(chance.sample(vocabulary, 3)),
                    "kind": chance.choice(["lesson", "daily", "other"]),
                    "importance": chance.choice([None, 0.4, 0.7, 0.9, chance.random()]),
                    "pain": chance.choice([None, 0.2, 0.2, 0.2, 0.7, 0.95]),
                    "access_count": chance.choice([0, 0, 3, 2000]),
                    "last_accessed_at": chance.choice([None, at(days=-3), at(days=1)]),
                    "retention_days": chance.choice([None, 0, 3, 90]),
                    "dated_at": born,
                    "created_at": born,
                    "updated_at": at(days=chance.randint(-3, 0)),
                }
            )
        self.cuts = chance.choice([5, 50, 500]), chance.choice([3, 400])
        shortlists = {"main": {"shortlist": self.cuts[0]}, "coverage": {"shortlist": self.cuts[1]}}
        self.span = span = plain.microseconds(at()), plain.microseconds(at(days=7))
        self.composer = Composer(Corpus(plain.as_table(self.items)), Policy(**shortlists), span)
        chosen = chance.sample(range(len(self.items)), len(self.items) // 3)
        self.severities = {item: chance.choice([0.25, 0.5, 1]) for item in chosen}

    def states(self, distinct_keys=False):
        chance, size = self.chance, len(self.items)
        for day in range(7):
            keys = [chance.choice([NEVER, 1, 2, 3]) for _ in range(size)]
            self.last_served = np.array(chance.sample(range(size), size) if distinct_keys else keys)
            self.last_served = self.last_served * SECOND
            self.now = at(days=day, hours=5)
            self.ask = Ask(
                chance.choice(["ada", "bo", None]),
                chance.choice(["global", "my_docs"]),
                chance.choice([1, 3, 10, 25]),
                plain.microseconds(self.now),
            )
            yield self.composer.slate(self.ask, self.last_served)

    def plain(self, dose):
        bonus = {item: dose * UNIT * severity for item, severity in self.severities.items()}
        return plain.brief(self.items, *self.ask[:3], self.now, self.last_served, self.cuts, bonus)


@pytest.fixture(params=[0, 1, 2, *(pytest.param(n, marks=pytest.mark.slow) for n in range(3, 25))])
def world(request):
    return World(request.param)


def test_the_fast_path_equals_a_plain_one_and_dose_0_moves_nothing(world):
    for slate in world.states():
        assert slate.serve(world.severities, 0).served == slate.serve().served
        assert world.composer.served(world.ask, world.last_served) == slate.serve().served
        for dose in (0, 1.7, 100_000):
            served = slate.serve(world.severities, dose * UNIT).served
            assert world.composer.in_final_order(served, world.ask) == world.plain(dose)


def test_a_bonus_never_reorders_across_strata(world):
    for slate in world.states():
        for pool in slate.pools:
            order = list(pool.order(world.severities, 1e9))
            assert [pool.keys[at] for at in order] == sorted(pool.keys)
            assert sorted(order) == list(range(len(pool.items)))


def test_distinct_keys_give_a_ceiling_of_0(world):
    for slate in world.states(distinct_keys=True):
        assert slate.serve(world.severities, 1e9).served == slate.serve().served
        assert doses.steps(slate, slate.serve(), world.severities, UNIT) == []


def test_exact_thresholds_predict_every_dose(world):
    for slate in world.states():
        control = slate.serve()
        steps = doses.steps(slate, control, world.severities, UNIT)
        edges = [0, *(step.dose for step in steps), 1000]
        tried = [(low + high) / 2 for low, high in pairwise(edges) if high > low]
        for dose in tried + [world.chance.uniform(0, 30) for _ in range(20)]:
            entering = set(slate.serve(world.severities, dose * UNIT).served) - set(control.served)
            assert len(entering) == [0, *(s.entering for s in steps if s.dose < dose)][-1]


def test_all_draws_at_once_equal_one_at_a_time(world):
    pool = list(range(len(world.items)))
    _, others = designations(Replay(draws=40, sample_share=0.3), None, {}, pool)
    each = [
        designations(Replay(seed=s, draws=0, sample_share=0.3), None, {}, pool)[0]
        for s in others.seeds
    ]
    for slate in world.states():
        control = slate.serve()
        singly = [set(slate.serve(one, 4300).served) != set(control.served) for one in each]
        assert others.tally([draws.moved(slate, control, others, 4300)]).tolist() == singly


@pytest.mark.slow
@pytest.mark.parametrize(
    "main",
    [
        {"shortlist": 5},
        {"shortlist": None},
        {"shortlist": NO_CUT},
        {"shortlist": NO_CUT, "sort_by_salience": False},
        {"shortlist": None, "rotation_penalty": 0.05},
    ],
)
def test_the_contenders_give_the_whole_corpuss_briefs_or_none(main, monkeypatch):
    for module in (contenders, main_pools):
        monkeypatch.setattr(module, "HELD_DEPTH", 12)
    monkeypatch.setattr(main_pools, "_DEPTH", 4)
    policy, compared, left_out = Policy(main=main), 0, 0
    callers = [Ask(a, s, 0, 0) for a in ("ada", "bo", None) for s in ("global", "my_docs")]
    for world in map(World, range(12)):
        numbers = range(len(world.items))
        rows = plain.as_table([world.items[n] | {"item_id": str(n), "number": n} for n in numbers])
        batches = rows.take(world.chance.sample(numbers, len(numbers))).to_batches(37)
        ids = contenders.sift(batches, [policy], callers, world.span, len(rows))["item_id"]
        held = np.array(ids.to_pylist(), dtype=int)
        left_out += len(rows) - len(held)
        for sign in (1, -1):
            whole = Composer(Corpus(rows), policy, world.span, sign * np.array(numbers))
            part = Composer(Corpus(rows.take(held), True), policy, world.span, sign * held)
            for _ in world.states():
                last = np.where(world.last_served > SECOND, world.ask.clock, world.last_served)
                with suppress(TooLarge):
                    served = part.slate(world.ask, last[held]).serve().served
                    assert held[served].tolist() == whole.slate(world.ask, last).serve().served
                    compared += 1
    assert compared > 80 and left_out > 100


def test_the_worlds_do_move_states():
    moved = [
        slate.serve(world.severities, 4300).picks != slate.serve().picks
        for world in map(World, range(25))
        for slate in world.states()
    ]
    assert 0.1 < np.mean(moved) < 0.9


@pytest.mark.parametrize(
    ("text", "line"),
    [
        ("<!-- a -->\n---\n```\n\n## * **Bold**\u00a0 a<br>b\nmore", "Bold a b"),
        ("####### seven", "####### seven"),
        ("- - twice\r\n", "- twice"),
        ("****\n> 1 < 2", "1 < 2"),
        ("x" * 140, "x" * 140),
        ("\U0001f600" * 60 + "x" * 21, "\U0001f600" * 60 + "x" * 19 + "\u2026"),
    ],
)
def test_the_one_liner(text, line):
    assert one_liner(text) == line


def test_tokens_split_on_underscores_and_keep_dots():
    assert Signature.of("Ação_rápida", "v1.20 of the-plan").tokens == {
        "ação",
        "rápida",
        "v1.20",
        "plan",
    }


@pytest.mark.parametrize(
    ("pattern", "stretch"),
    [
        ([(True, 500)], range(150, 500)),
        ([(False, 400), (True, 100)], range(400, 500)),
        ([(True, 400), (False, 300)], range(50, 400)),
        ([(False, 400), (True, 20)], None),
        ([(True, 3)], range(3)),
    ],
)
def test_the_latest_stretch_that_reproduces(pattern, stretch):
    matches = [match for match, times in pattern for _ in range(times)]
    assert latest_stretch(matches, 350, 0.75) == stretch


def test_the_contenders_of_two_policies_are_those_of_each():
    world, callers = World(0), [Ask("ada", "global", 0, 0)]
    numbers = range(len(world.items))
    rows = plain.as_table([world.items[n] | {"item_id": str(n), "number": n} for n in numbers])
    policies = [
        Policy(main={"shortlist": 5, "proxy": {"importance": weight}}, coverage={"slots": 0})
        for weight in (1, -1)
    ]

    def held(*tried):
        found = contenders.sift(rows.to_batches(), tried, callers, world.span, len(rows))
        return set(found["item_id"].to_pylist())

    assert held(*policies) == held(policies[0]) | held(policies[1]) != held(policies[1])
