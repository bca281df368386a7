"""Failures from public reports, rebuilt as invented inputs. None has a check of its own."""

import random
from datetime import timedelta

import pytest

from tests.support.stores import at, checks, write_lines

SINCE = at(days=1)
# By the thread on github.com that reports it: the checks that must tell of it.
FAILURES = {
    None: set(),
    "MemMachine/MemMachine/pull/38": {"signals_stable"},  # one kind crowds out the other
    "mem0ai/mem0/issues/3819": {"signals_stable"},  # the limit is ignored, and all come back
    "mem0ai/mem0/issues/5404": {"signals_stable"},  # the limit is ignored, and half come back
    "nbramia/LifeOS/issues/534": {"signals_stable"},  # only the latest memories are searched
    "vikasprogrammer/agentric/pull/421": {"signals_stable"},  # the longer writes are refused
    "volcengine/OpenViking/issues/3006": {"signals_stable"},  # whole documents are stored
    "MemPalace/mempalace/issues/608": {"signals_stable"},  # new memories reach no index
    "CherryHQ/cherry-studio/issues/19842": {"signals_stable"},  # now and then nothing is found
    "MemTensor/memmy-agent/pull/9": {"log_gaps"},  # an outage of three days is swallowed
    "vellum-ai/vellum-assistant/pull/20807": {"nothing_lost"},  # texts are cut at a fixed length
}


def simulated(failure):
    def has(number, when):
        return when >= SINCE and (failure or "").endswith(f"/{number}")

    draw, items, log = random.Random(0), [], []
    for hour in range(-24 * 63, 24 * 7):
        now = at(hours=hour)
        for _ in range(draw.randrange(3)):
            words = int(draw.lognormvariate(2.7, 0.5)) * (40 if has(3006, now) else 1)
            text = " ".join(f"w{draw.randrange(9999)}" for _ in range(words + 1))
            item = {"id": f"m{len(items)}", "kind": draw.choice(["fact", "episode"])}
            item |= {"text": text[: 80 if has(20807, at(days=9)) else None], "created_at": now}
            items += [item] * (not has(421, now) or words < 15)
        for _ in range(draw.randrange(2, 8) * (hour > -24 * 35)):
            if has(9, now) and now < SINCE + timedelta(days=3):
                continue
            pool = items[-100:] if has(534, now) else items
            pool = [x for x in pool if x["kind"] == "episode"] if has(38, now) else pool
            pool = [x for x in pool if x["created_at"] < SINCE] if has(608, now) else pool
            count = 100 if has(3819, now) else 5 if has(5404, now) else 10
            count *= draw.random() > (0.3 if has(19842, now) else 0.04)
            ids = [each["id"] for each in draw.sample(pool, count)]
            when = str(now + timedelta(minutes=draw.randrange(1, 60)))
            log.append({"request_id": len(log), "ts": when, "surface": "search", "item_ids": ids})
    return [item | {"created_at": str(item["created_at"])} for item in items], log


@pytest.mark.parametrize("failure", FAILURES)
def test_it_raises_an_alarm(failure, tmp_path, audit):
    items, log = simulated(failure)
    files = write_lines(tmp_path / "i.jsonl", items), write_lines(tmp_path / "s.jsonl", log)
    found = checks(audit(f"items:{files[0]}", f"serves:{files[1]}")).values()
    raised = {x["id"]: x.get("observed") for x in found if x["status"] not in ("pass", "skipped")}
    assert raised.keys() >= FAILURES[failure] if failure else not raised, raised
