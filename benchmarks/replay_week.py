"""Time the replay step on a simulated week that replay can reproduce.

python benchmarks/replay_week.py [--scale 10]
"""

import argparse
import sys
import tempfile
import time
from collections.abc import Iterator
from contextlib import closing
from datetime import datetime, timedelta
from pathlib import Path
from typing import Any

from memcensus.config import Config, load_config
from memcensus.config.replay import Replay
from memcensus.core import clock
from memcensus.extract import extract
from memcensus.plan import Plan, Request
from memcensus.replay import experiments, step
from memcensus.replay.corpus import Corpus
from memcensus.replay.findings import Findings
from memcensus.tools.demo.fleet import AGENTS, SHIFT, Fleet
from memcensus.transform import transform

START = datetime(2026, 3, 2)
ITEMS = 67_187
BURSTS_A_SHIFT = 83  # 4,648 briefs a week


class StillFleet(Fleet):
    """Its corpus stands still, so that every brief can be reproduced."""

    bursts = BURSTS_A_SHIFT
    _held: tuple[list[int], Corpus] | None = None

    def _maintain(self) -> None:
        pass

    def _search(self) -> None:
        pass

    def _corpus(self) -> tuple[list[int], Corpus]:
        self._held = self._held or super()._corpus()
        return self._held

    def _schedule(self) -> Iterator[tuple[datetime, str | None]]:
        for burst in range(self.bursts):
            at = self.now + timedelta(seconds=burst * ((SHIFT.seconds - 120) // self.bursts))
            for agent in AGENTS:
                at += timedelta(seconds=self.random.choice([0, 1]))
                yield at, agent
        yield at + timedelta(minutes=1), None


def build(folder: Path, scale: int) -> tuple[Config, Plan]:
    with closing(StillFleet(folder, START)) as fleet:
        fleet.bursts *= scale
        for _ in range(100 * scale):
            fleet.ingest("lesson", START - timedelta(days=5))
        newest = 0
        while newest < ITEMS * scale:
            born = START - timedelta(days=fleet.random.uniform(8, 200))
            newest = fleet.ingest(fleet.random.choice(["other", "team", "distilled"]), born)
        fleet.run_days(7)
    source = [f"nox-mem:{fleet.database}"]
    config = load_config(sources=source, home=folder / "home", probes_without_agent=True)
    plan = extract(config, Request(START.date(), START + clock.WEEK))
    transform(config, plan, select=step.MODELS)
    return config, plan


def timed(config: Config, plan: Plan, **settings: Any) -> str:
    replay = Replay(**settings)
    found, started = Findings(), time.perf_counter()
    with closing(step.open_warehouse(config, plan)) as db:
        model = step.todays_model(db, config)
        if isinstance(model, str):
            sys.exit(model)
        states = experiments.reproduced_states(model, found, replay, step.min_fidelity(config))
        gated = time.perf_counter()
        experiments.run(model, states, found, replay, True, lambda _: None)
    done, counts = time.perf_counter(), found.summary
    return (
        f"fidelity of {counts['requests']:,} requests {gated - started:.1f} s, then every "
        f"experiment on {counts['matched']:,} states with {counts['draws']:,} draws "
        f"{done - gated:.1f} s; in all {done - started:.1f} s"
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--scale", type=int, default=1, help="times the paper's size")
    scale = parser.parse_args().scale
    with tempfile.TemporaryDirectory() as folder:
        config, plan = build(Path(folder), scale)
        print("default:", timed(config, plan))
        print("all states:", timed(config, plan, states="all"))
        started = time.perf_counter()
        step.replay(config, plan)
        print(f"the default step, with the levers: {time.perf_counter() - started:.1f} s")


if __name__ == "__main__":
    main()
