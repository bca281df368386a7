"""A run's result as lines for a terminal, as Markdown for a pull request, or as JSON."""

from collections.abc import Iterator
from dataclasses import asdict
from statistics import median
from typing import Any

from memcensus.core import formatting
from memcensus.recall.drops import found_share
from memcensus.recall.runs import ORIGINS, Answer
from memcensus.tools.canary import probes
from memcensus.tools.canary.canary import Result

_LISTED = 10
_CAVEAT = "Generated queries detect a change. They do not estimate the recall of real questions."
Line = tuple[str, str]


def _share(result: Result, origin: Any) -> float | None:
    answers = result.run.by_origin[origin].values()
    return found_share(answers) if answers else None


def _fate(answer: Answer) -> str:
    if answer.state != "asked":
        return "its memory was deleted, or never stored" if answer.state == "deleted" else "gone"
    if answer.deep_rank:
        return f"rank {answer.deep_rank}, and the search returned {answer.results}"
    return answer.error or f"not in the top {answer.depth or answer.results}"


def _listed(lines: list[str]) -> Iterator[Line]:
    yield from ((f"  {line}", "") for line in lines[:_LISTED])
    if len(lines) > _LISTED:
        yield f"  and {len(lines) - _LISTED:,} more, which --json lists", "dim"


def _recall(result: Result) -> Iterator[Line]:
    for each in result.comparisons:
        yield each.says, "bold red" if each.is_drop else ""
        if each.is_drop:
            yield from ((f"Of those lost, {words}.", "") for words in each.shares.values())
            yield from _listed([f"{answer.item_id}: {_fate(answer)}" for answer in each.lost])
    if deleted := [x.item_id for x in result.run.answers if x.state == "deleted"]:
        questions = formatting.things(len(deleted), "question is", "questions are")
        yield f"{questions} lost because the expected memories were deleted, or never stored:", ""
        yield from _listed(deleted)
    for origin in ORIGINS:
        if (share := _share(result, origin)) is not None:
            asked = len(result.run.by_origin[origin])
            yield f"recall.{origin} is {share:.1%}, of {asked:,}.", "bold"
    if result.run.by_origin["generated"]:
        yield _CAVEAT, "dim"


def _leaks(result: Result) -> Iterator[Line]:
    if result.leaks:
        results = formatting.things(result.leaks.total(), "result")
        yield f"The search leaks: {results} had another owner than the user who asked.", "bold red"
        pairs = result.leaks.most_common()
        yield from _listed(
            [f"asked as {user}, got {n:,} of {owner}'s" for (user, owner), n in pairs]
        )


def _probes(result: Result, timeout_s: float | None) -> Iterator[Line]:
    for call in result.calls:
        place = f"rank {call.rank}" if call.rank else f"not among {len(call.item_ids)} results"
        if call.target:
            outcome = {True: "found", False: "missed", None: "not judged"}[call.is_found]
            took = f"{call.latency_ms / 1000:7.2f} s"
            yield f"  {call.query:<11}{outcome:<11}{took}  {call.target}: {call.error or place}", ""
    asked = [call for call in result.calls if call.query == "paraphrase"]
    judged = [call for call in asked if call.is_found is not None]
    typical = median(call.latency_ms for call in asked) / 1000
    found = (
        f"{sum(bool(call.is_found) for call in judged)} of {len(judged)} paraphrases found their "
        f"record, and the median took {typical:.2f} s."
    )
    errors = [call.error for call in result.calls if call.error]
    meaning = {
        probes.INCONCLUSIVE: "The search returns these records first for any query. Add others.",
        probes.DOWN: f"No query found its record: {errors[0]}."
        if errors
        else "No query found its record, even by its own words. --json shows the ids returned.",
    }
    verdict = result.verdict or ""
    style = "bold green" if verdict == probes.WORKS else "bold red"
    yield f"{verdict.capitalize()}. {meaning.get(verdict, found)}", style
    if verdict == probes.LEXICAL_ONLY and timeout_s and typical >= 0.98 * timeout_s:
        yield (
            f"Answers come at the {timeout_s:g} s timeout, so the semantic path is being cut off.",
            "",
        )


def verdict(result: Result) -> str:
    if not result.run.answers:
        return result.verdict or ""
    if any(each.is_drop for each in result.comparisons):
        return "recall fell"
    if result.comparisons:
        return "recall held"
    return (
        f"the baseline is in {result.saved}" if result.saved else "no earlier run to compare with"
    )


def _headline(result: Result) -> str:
    said = [verdict(result), *["the search leaks"] * bool(result.leaks)]
    if result.verdict and result.verdict not in (probes.WORKS, said[0]):
        said.append(result.verdict)
    return f"{'Failed' if result.has_failed else 'Passed'}: {', and '.join(said)}"


def _details(result: Result, timeout_s: float | None) -> Iterator[Line]:
    yield from _probes(result, timeout_s) if result.calls else ()
    yield from _leaks(result)
    yield from _recall(result)
    yield from ((f"Note: {formatting.prose(note)}", "") for note in result.notes)
    if any(each.is_drop and each.test != "gone" for each in result.comparisons):
        yield "To see why one is missed: `memcensus explain ITEM --query TEXT --user ID`", ""


def lines(result: Result, timeout_s: float | None) -> Iterator[Line]:
    yield from _details(result, timeout_s)
    if result.run.answers or result.leaks:
        yield f"{_headline(result)}.", "bold red" if result.has_failed else "bold green"


def markdown(result: Result, timeout_s: float | None) -> str:
    text = f"## memcensus canary\n\n**{_headline(result)}.**\n"
    for line, _ in _details(result, timeout_s):
        shown = line if line.startswith("To see why") else formatting.markdown(line.strip())
        text += f"- {shown}\n" if line.startswith(" ") else f"\n{shown}\n"
    return text


def as_json(result: Result) -> dict[str, Any]:
    comparisons = [
        formatting.jsonable(vars(each))
        | {"says": each.says, "lost": [{"item_id": x.item_id, "why": _fate(x)} for x in each.lost]}
        for each in result.comparisons
    ]
    return {
        "schema": 1,
        "status": "fail" if result.has_failed else "pass",
        "verdict": result.verdict or verdict(result),
        "calls": [asdict(call) for call in result.calls],
        "recall": {origin: _share(result, origin) for origin in ORIGINS},
        "comparisons": comparisons,
        "leaks": [
            {"user_id": user, "owner_id": owner, "results": results}
            for (user, owner), results in result.leaks.most_common()
        ],
        "queries": [formatting.jsonable(vars(each)) for each in result.run.answers],
        "notes": result.notes,
    }
