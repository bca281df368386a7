"""One command's time, and the peak memory of all its processes together."""

import os
import re
import subprocess
import sys
import threading
import time
from contextlib import suppress
from dataclasses import dataclass

import psutil

_SAMPLE_SECONDS = 0.1
_STEP = re.compile(r"^\N{CHECK MARK} (\w+) .*\(([\d.]+) s\)$", re.MULTILINE)


@dataclass(frozen=True)
class Measured:
    seconds: float
    peak_mb: float
    steps: dict[str, float]
    output: str


def _resident(root: psutil.Process) -> int:
    total = 0
    with suppress(psutil.Error):
        for process in (root, *root.children(recursive=True)):
            with suppress(psutil.Error):
                total += process.memory_info().rss
    return total


def module(name: str, *arguments: object, exit_codes: tuple[int, ...] = (0,)) -> Measured:
    """Run `python -m name`."""
    os.sync()  # so that it does not pay for writing what came before
    command = [sys.executable, "-m", name, *map(str, arguments)]
    peak, done, started = 0, threading.Event(), time.perf_counter()
    child = psutil.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True)

    def watch() -> None:
        nonlocal peak
        while not done.wait(_SAMPLE_SECONDS):
            peak = max(peak, _resident(child))

    threading.Thread(target=watch, daemon=True).start()
    output, errors = child.communicate()
    seconds = time.perf_counter() - started
    done.set()
    if child.returncode not in exit_codes:
        sys.exit(f"{' '.join(command)} exited {child.returncode}:\n{output[-2000:]}{errors}")
    steps = {step: float(took) for step, took in _STEP.findall(errors)}
    return Measured(seconds, peak / 1e6, steps, output)


def row(*cells: str) -> None:
    print(f"| {' | '.join(cells)} |", flush=True)


def heading(*names: str) -> None:
    print(f"\n| {' | '.join(names)} |\n|---|{'---:|' * (len(names) - 1)}")


def ratio(work: Measured, floor: Measured) -> str:
    return f"{work.seconds / floor.seconds:.1f}"
