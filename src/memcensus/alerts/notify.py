"""Send alerts after a report, a step or a crash. Each returns what could not be sent."""

import hashlib
import json
import os
from collections.abc import Callable, Sequence
from contextlib import ExitStack, suppress
from datetime import date
from functools import partial
from pathlib import Path
from typing import Any, Literal

from memcensus.alerts import channels, digest
from memcensus.alerts.outbox import Notice, Outbox, has_ended
from memcensus.archive.store import Archive
from memcensus.config import UNNAMED, Config
from memcensus.core import clock, commands, files
from memcensus.errors import InputError, MemcensusError, describe
from memcensus.plan import Plan
from memcensus.project.checks import Result, Verdict
from memcensus.storage import urls
from memcensus.storage.home import Home


def after_report(
    config: Config, report: dict[str, Any], verdicts: Sequence[Verdict] = ()
) -> list[str]:
    """The `verdicts` have what an alert needs of each check, and a report leaves out."""
    more = {each.id: each.model_dump(exclude=set(Result.model_fields)) for each in verdicts}
    ranks = {each["id"]: each["rank"] for each in report.get("findings", [])}
    ranked = sorted(report["checks"], key=lambda each: ranks.get(each["id"], len(ranks) + 1))
    # The columns of each check's list.
    lists = {x["id"]: x["sample"][0] for x in ranked if x.get("sample")}
    lists |= {x["id"]: x["list"]["columns"] for x in report.get("findings", []) if "list" in x}
    checks = [x | more.get(x["id"], {}) | {"listed": lists.get(x["id"], {})} for x in ranked]
    whole = report | {"checks": checks}
    published = partial(last_closed_week, Home(config.home))
    problems = _update(config, lambda outbox: outbox.note_report(whole, published))
    if config.alerts.targets and date.fromisoformat(report["week"]) > clock.now().date():
        problems.append(f"the week of {report['week']} has not begun, so its checks send no alert")
    return problems + (_heartbeat(config) if report.get("published", True) else [])


def after_check(config: Config, plan: Plan, verdicts: Sequence[Verdict]) -> list[str]:
    advice = "`memcensus check` lists what it found."
    advice = commands.runnable(advice, config.flags())
    found = [each.model_dump() | {"advice": advice} for each in verdicts]
    return _update(config, lambda outbox: outbox.note_check(found, plan.week, plan.as_of))


def after_step(config: Config, step: str) -> list[str]:
    """Call this after a step that runs outside the audit has succeeded."""
    return _update(config, lambda outbox: outbox.note_working([step]))


def after_crash(
    config: Config, step: str, error: BaseException | str, week: date | None = None
) -> list[str]:
    """`week` is the audited one, if that is known. A crash in an old week sends no alert."""
    cause = error if isinstance(error, str) else describe(error)
    cause = commands.runnable(urls.shown(cause), config.flags())

    def note(outbox: Outbox) -> None:
        if not (week and outbox.is_old(week, partial(last_closed_week, Home(config.home)))):
            outbox.note_crash(step, cause)

    return _update(config, note)


def try_out(config: Config) -> list[tuple[str, str | None]]:
    """Send a test to every target and the heartbeat: each one's name, and its error if any."""
    title = f"memcensus {config.name or UNNAMED}: test"
    text, link = ["This is a test of the alert set-up. Nothing is wrong."], digest.link(config, [])
    results = [
        (f"target {number} ({target.scheme})", channels.send(target, title, text, link, "info"))
        for number, target in enumerate(config.alerts.targets, 1)
    ]
    if url := config.alerts.heartbeat_url:
        results.append(("heartbeat", channels.ping(url.get_secret_value())))
    return results


def last_closed_week(home: Home) -> date | None:
    """The latest that was published after its end. One that was dated ahead never counts."""
    for path in reversed(home.in_each_week("report.json")):
        with suppress(OSError, ValueError, KeyError):
            week = date.fromisoformat(path.parent.name)
            report = json.loads(home.fetch(path).read_bytes())
            made_at = clock.from_iso(report.get("provenance", {}).get("generated_at", ""))
            if not report["partial"] and has_ended(week, made_at):
                return week
    return None


def _heartbeat(config: Config) -> list[str]:
    url = config.alerts.heartbeat_url
    cause = channels.ping(url.get_secret_value()) if url else None
    return [f"the heartbeat was not taken: {cause}"] if cause else []


def _update(config: Config, note: Callable[[Outbox], None]) -> list[str]:
    if not config.alerts.targets:
        return []
    home = Home(config.home)
    system, is_own_home = _owner(config, home)
    path, outbox = home.root / "alerts.json", Outbox()
    with ExitStack() as held:
        # Alerts must still go out with a full disk or a lost mount, so the file is optional.
        with suppress(OSError, ValueError, MemcensusError):
            if is_own_home:
                held.enter_context(home.locked("alerts"))
                outbox = Outbox.model_validate_json(path.read_bytes())

        def save() -> None:
            with suppress(OSError, MemcensusError):
                if is_own_home:
                    files.write_atomically(path, outbox.model_dump_json(indent=1))
                    home.send("alerts")

        place = hashlib.sha256(os.fsencode(str(home))).hexdigest()[:8]
        outbox.incident_prefix = outbox.incident_prefix or f"memcensus-{system[:40]}-{place}"
        note(outbox)
        if not any(target.details for target in config.alerts.targets):
            outbox.pending = [each.model_copy(update={"details": None}) for each in outbox.pending]
        save()
        ids_folder = home.root / "alerts" if is_own_home else None
        problems = _flush(config, system, outbox, save, ids_folder)
        with suppress(MemcensusError):
            held.close()
        return problems


def _owner(config: Config, home: Home) -> tuple[str, bool]:
    """The system's name, and False if the home belongs to another system."""
    try:
        home.refresh(rows=False)
        return Archive(home.archive).open(config.name).system, True
    except (MemcensusError, OSError) as error:
        return config.name or UNNAMED, not isinstance(error, InputError)


def _tone(notices: list[Notice]) -> Literal["success", "warning", "failure"]:
    severities = {notice.severity for notice in notices if notice.kind != "recovery"}
    return "failure" if "fail" in severities else "warning" if severities else "success"


def _flush(
    config: Config, system: str, outbox: Outbox, save: Callable[[], None], ids_folder: Path | None
) -> list[str]:
    """Send each target one digest, or an incident service each notice, in the order they came.

    A notice is marked sent only after its delivery.
    """
    problems = []
    for number, target in enumerate(config.alerts.targets, 1):
        if not (due := [notice for notice in outbox.pending if notice.is_due(target)]):
            continue
        has_incidents = channels.tracks_incidents(target)
        causes: dict[str, str] = {}
        for notices in [[notice] for notice in due] if has_incidents else [due]:
            key = f"{outbox.incident_prefix}-{notices[0].problem}"
            if key in causes:  # a recovery must not overtake its problem
                continue
            shown = digest.worst_first(notices)
            lines = digest.lines(shown, with_details=target.details)
            lines += filter(None, [commands.reminder(lines, config.flags())])
            words = digest.title(system, shown), lines, digest.link(config, shown)
            incident = channels.Incident(key, ids_folder) if has_incidents else None
            item_links = digest.item_links(config, shown)
            if cause := channels.send(target, *words, _tone(shown), incident, item_links):
                causes[key] = cause
                continue
            for notice in notices:
                notice.sent_to.append(target.key)
            save()
        name = f"target {number} ({target.scheme})"
        for cause in dict.fromkeys(causes.values()):
            problems.append(f"the alert to {name} stays pending for the next run: {cause}")
    targets = config.alerts.targets
    outbox.pending = [each for each in outbox.pending if any(map(each.is_due, targets))]
    save()
    return problems
