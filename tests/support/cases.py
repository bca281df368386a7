"""The public failure cases, audited in this process."""

import json
import os
import shutil
from datetime import date

from memcensus.config import load_config
from memcensus.core import clock
from memcensus.extract import extract_only
from memcensus.plan import Request
from tests.support.models import quick_run


def audited(case, folder):
    """What the case expects, and its report."""
    wanted = json.loads((case / "expected.json").read_text())
    copy = shutil.copytree(case, folder / "case", copy_function=shutil.copyfile)
    for name, seconds in wanted.get("modified", {}).items():
        os.utime(copy / name, (seconds, seconds))
    week, home = date.fromisoformat(wanted["week"]), folder / "home"
    if (copy / "before.yml").exists():
        extract_only(load_config(copy / "before.yml", home=home), clock.midnight(week))
    config = load_config(copy / "memcensus.yml", home=home)
    return wanted, quick_run(config, Request(week, clock.from_iso(wanted["as_of"]))).report


def faults(wanted, report):
    raised = {x["id"] for x in report["checks"] if x["status"] in ("warn", "fail", "error")}
    raised -= set(wanted.get("besides", ()))
    said = raised | {x["id"] for x in report["findings"]} | ({"*"} if raised else set())
    quiet = wanted.get("quiet", ())
    found = [f"not raised: {name}" for name in wanted.get("named", ()) if name not in said]
    found += [f"false alarm: {x}" for x in (raised if "*" in quiet else said & set(quiet))]
    for name, value in wanted.get("figures", {}).items():
        got = report["figures"][name]["value"]
        found += [f"{name} is {got}, not {value}"] * (got is None or abs(got - value) > 1e-9)
    return found
