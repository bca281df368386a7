"""A preview as lines for a terminal, or as Markdown for a pull request."""

from collections import Counter
from collections.abc import Iterator

from memcensus.core import formatting
from memcensus.tools.preview import Week
from memcensus.tools.preview.reports import Difference

_ARROW = "\N{RIGHTWARDS ARROW}"
# GitHub takes 65,536 characters in a comment.
_MOST_CHARACTERS = 60_000
Line = tuple[str, str]


def _headline(week: Week) -> str:
    counts = Counter(each.kind for each in week.differences)
    listed = ", ".join(formatting.things(count, kind) for kind, count in counts.items())
    return f"Week of {week.week}: {listed or 'nothing'} would change"


def _change(each: Difference) -> str:
    if each.before is None or each.after is None:
        return f"new: {each.after}" if each.after else f"gone, was {each.before}"
    return str(each.after) if each.before == each.after else f"{each.before} {_ARROW} {each.after}"


def fired(weeks: list[Week]) -> list[str]:
    """For each check that would start to warn or fail, the weeks in which it would."""
    by_check: dict[str, list[str]] = {}
    for week in weeks:
        for each in (x for x in week.differences if x.is_worse):
            by_check.setdefault(each.id, []).append(str(week.week))
    total = formatting.things(len(weeks), "week")
    return [
        f"{name} would newly fire in {len(when)} of {total}: {', '.join(sorted(when))}"
        for name, when in by_check.items()
    ]


def lines(weeks: list[Week]) -> Iterator[Line]:
    """Each line with its style."""
    for week in weeks:
        yield _headline(week), "bold"
        yield from ((f"  {note}", "yellow") for note in week.notes)
        for each in week.differences:
            yield f"  {each.kind:<8}{each.id}  {_change(each)}", "red" if each.is_worse else ""
            yield from ((f"{'':<12}{formatting.prose(x)}", "dim") for x in each.details)
    yield from ((each, "bold red") for each in fired(weeks))


def markdown(weeks: list[Week]) -> str:
    text = ["## memcensus preview", ""]
    text += [f"- **{formatting.markdown(each)}**" for each in fired(weeks)]
    for week in weeks:
        text += ["", f"### {_headline(week)}", "", *map(formatting.markdown, week.notes)]
        if week.differences:
            text += ["", "| Kind | Id | Change | Details |", "|---|---|---|---|"]
        for each in week.differences:
            cells = map(formatting.markdown, (each.kind, each.id, _change(each)))
            details = "<br>".join(formatting.markdown(formatting.prose(x)) for x in each.details)
            text.append(f"| {' | '.join(cells)} | {details} |")
    whole = "\n".join(text) + "\n"
    if len(whole) <= _MOST_CHARACTERS:
        return whole
    kept = whole[:_MOST_CHARACTERS].rpartition("\n")[0]
    return f"{kept}\n\nThe rest is cut, to fit a comment. `--format json` has it all.\n"
