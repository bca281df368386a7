"""A plan as text. Each line comes with its style."""

import math
from collections.abc import Iterator
from typing import Any

from memcensus.core.formatting import clip, count, day, plain, share, things
from memcensus.tools.power.holdouts import MOST_WEEKS

Line = tuple[str, str]
Plan = dict[str, Any]
_NONE = "\N{EN DASH}"
_KINDS_SHOWN, _ITEMS_SHOWN = 8, 3
_BLANK = ("", "")


def _size(effect: float | None, plan: Plan) -> str:
    if effect is None:
        return _NONE
    if plan["baseline"]["is_yes_or_no"]:
        return f"{100 * effect:.{1 if effect >= 0.001 else 3}f}"
    return count(effect) if effect >= 100 else f"{effect:.3g}"


def _target(plan: Plan) -> str:
    if plan["baseline"]["is_yes_or_no"]:
        return f"{100 * plan['effect']:g} point{'' if plan['effect'] == 0.01 else 's'}"
    return f"{plan['effect']:g}"


def _table(heading: list[str], rows: list[list[str]]) -> Iterator[Line]:
    """A row of one cell is a subheading."""
    whole = [row for row in (heading, *rows) if len(row) > 1]
    widths = [max(map(len, column)) for column in zip(*whole, strict=True)]
    for row in (heading, *rows):
        cells = (x.rjust(width + 2) for x, width in zip(row[1:], widths[1:], strict=False))
        yield (row[0].ljust(widths[0]) + "".join(cells)).rstrip(), "bold" if row is heading else ""


def _opening(plan: Plan) -> Iterator[Line]:
    baseline, trial = plan["baseline"], plan["trial"]
    if plan["week"]:
        yield f"{plan['system']}, week of {plan['week']}", "bold"
    if plan["tasks_per_week"]:
        traffic = things(plan["tasks_per_week"], "task")
        yield f"Traffic: {traffic} a week, {share(plan['outcome_share'])} with an outcome.", ""
    if baseline["is_yes_or_no"]:
        usual = f"yes in {share(baseline['mean'])} of tasks"
    else:
        usual = f"a standard deviation of {_size(math.sqrt(baseline['variance']), plan)}"
    source = f"{baseline['name']}, over {things(baseline['tasks'], 'task')}"
    yield f"Baseline: {usual} ({source if baseline['tasks'] else 'assumed'}).", ""
    arms = f"{count(trial['treatment_units'])} tasks an arm"
    if trial["treatment_units"] != trial["control_units"]:
        arms = arms.replace(
            "an arm", f"in treatment and {count(trial['control_units'])} in control"
        )
    change = "rise" if trial["is_rise"] else "fall"
    yield f"A two-arm trial needs {arms} to show a {change} of {_target(plan)}.", ""


def _designs(plan: Plan) -> Iterator[Line]:
    def row(label: str, found: dict[str, Any]) -> list[str]:
        weeks = found["weeks_needed"]
        needed = count(weeks) if weeks and weeks <= MOST_WEEKS else f"over {MOST_WEEKS}"
        return [label, *(_size(x, plan) for x in found["detectable"]), needed]

    def of(scope: str) -> list[dict[str, Any]]:
        return [each for each in plan["holdouts"] if each["scope"] == scope]

    def name(found: dict[str, Any]) -> str:
        return clip(plain(found["subject"]), 32)

    rate, kinds, items = f"{100 * plan['rate']:g}%", of("kind"), of("item")
    rows = [row("Two-arm trial", plan["trial"])]
    rows.append(row(f"Holdout of all memory, {rate}", of("all_memory")[0]))
    if items:
        rows += [[f"Holdout by item, {rate}"], row("  One item, on average", of("average_item")[0])]
        rows += [row(f"  Kind {name(each)}", each) for each in kinds[:_KINDS_SHOWN]]
        rows += [row(f"  Item {name(each)}", each) for each in items[:_ITEMS_SHOWN]]
    if len(items) > _ITEMS_SHOWN:
        rows.append(row("  The median served item", items[len(items) // 2]))
    unit = ", in points," if plan["baseline"]["is_yes_or_no"] else ""
    yield _BLANK
    yield f"The smallest effect{unit} that shows 4 times in 5:", ""
    weeks = [things(each, "week") for each in plan["weeks"]]
    yield from _table(["", *weeks, f"Weeks for {_target(plan)}"], rows)
    yield _BLANK
    if any(_NONE in each[1:] for each in rows):
        yield f"{_NONE} is too few tasks for any effect to show.", ""
    if items:
        last = plan["weeks"][-1]
        reached = sum((each["weeks_needed"] or math.inf) <= last for each in items)
        yield (
            f"In {weeks[-1]}, {count(reached)} of {things(len(items), 'served item')} could show "
            f"an effect of {_target(plan)}. --json lists every kind and item.",
            "",
        )
    yield (
        "A holdout may be looked at every week. A trial's figures hold for one look, at its end.",
        "",
    )


def _ageing(treated: dict[str, Any] | None) -> str:
    if not treated:
        return "A ranker's own lists do not show when their items leave the pool."
    items = f"{count(treated['in_pool'])} of the {things(treated['items'], 'treated item')}"
    if treated["is_whole_pool"]:
        items = things(treated["items"], "item")
    if not treated["leaving"]:
        return "No treated item is in the pool any more."
    first, half, last = (
        f"{things(each['days'], 'day')} ({day(each['on'])})" for each in treated["leaving"].values()
    )
    return (
        f"The pool holds {items}. The first ages out in {first}, half in {half}, and the last in "
        f"{last}."
    )


def _replay(plan: Plan) -> Iterator[Line]:
    found = plan["replay"]
    yield _BLANK
    yield f"A bonus in the coverage pool, replayed on {things(found['states'], 'brief')}", "bold"
    heading = ["Dose", "Briefs changed", "Share", "Briefs a week", "Effect needed"]
    has_needed = found["briefs_a_week"] and found["treated"]
    rows = [
        [
            f"{row['dose']:,g}",
            count(row["moved"]),
            share(row["moved_share"]),
            _NONE if row["briefs_a_week"] is None else count(row["briefs_a_week"]),
            "out of reach" if row["effect_needed"] is None else _size(row["effect_needed"], plan),
        ][: 5 if has_needed else 4]
        for row in found["doses"]
    ]
    yield from _table(heading[: 5 if has_needed else 4], rows)
    yield _ageing(found["treated"]), ""
    if has_needed:
        yield (
            "A trial of the bonus sees only that share of its effect. Effect needed is the least, "
            "on a changed brief, that could show before the last item ages out.",
            "",
        )
    if found["reason"]:
        yield f"Estimate: {found['reason']}", ""


def of(plan: Plan) -> Iterator[Line]:
    yield from _opening(plan)
    if plan["holdouts"]:
        yield from _designs(plan)
    if plan["replay"]:
        yield from _replay(plan)
    if plan["notes"]:
        yield _BLANK
    for note in plan["notes"]:
        yield f"Note: {note}", ""
