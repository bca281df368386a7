"""The search canary."""

import json
from typing import TYPE_CHECKING, Annotated

import typer

from memcensus.cli.options import ConfigFile, HomeFolder

if TYPE_CHECKING:
    from memcensus.tools.canary.canary import Run


def canary(
    config_file: ConfigFile = None,
    home: HomeFolder = None,
    as_json: Annotated[bool, typer.Option("--json", help="Print the result as JSON.")] = False,
) -> None:
    """Send canary queries, paraphrases of known records, to the live search. Archive the results.

    These are real searches, and can raise the system's access counters. Exit status: 0 semantic
    search works; 1 lexical only, down or inconclusive; 2 bad usage.
    """
    from memcensus.cli import console
    from memcensus.config import load_config
    from memcensus.tools.canary.canary import WORKS, run_canary

    config = load_config(config_file, home=home)
    with console.step("canary") as progress:
        run = run_canary(config, progress, config_file.parent if config_file else None)
    if as_json:
        print(json.dumps(run.as_json(), indent=1))
    else:
        _describe(run, config.retrieval.timeout_s)
    raise typer.Exit(0 if run.verdict == WORKS else 1)


def _describe(run: "Run", timeout_s: float | None) -> None:
    from statistics import median

    from memcensus.cli.console import say
    from memcensus.tools.canary import canary

    for call in run.calls:
        place = f"rank {call.rank}" if call.rank else f"not among {len(call.item_ids)} results"
        if call.target:
            outcome = {True: "found", False: "missed", None: "not judged"}[call.is_found]
            took = f"{call.latency_ms / 1000:7.2f} s"
            say(f"{call.query:<11}{outcome:<11}{took}  {call.target}: {call.error or place}")
    for note in run.notes:
        say(f"Note: {note}")

    asked = [call for call in run.calls if call.query == "paraphrase"]
    judged = [call for call in asked if call.is_found is not None]
    typical = median(call.latency_ms for call in asked) / 1000
    found = (
        f"{sum(bool(call.is_found) for call in judged)} of {len(judged)} paraphrases found their "
        f"record, and the median took {typical:.2f} s."
    )
    errors = [call.error for call in run.calls if call.error]
    meaning = {
        canary.WORKS: found,
        canary.LEXICAL_ONLY: found,
        canary.INCONCLUSIVE: "The search returns these records first for any query. Add others.",
        canary.DOWN: f"No query found its record: {errors[0]}."
        if errors
        else "No query found its record, even by its own words. --json shows the ids returned.",
    }
    say()
    style = "bold green" if run.verdict == canary.WORKS else "bold red"
    say((f"{run.verdict.capitalize()}. ", style), meaning[run.verdict])
    if run.verdict == canary.LEXICAL_ONLY and timeout_s and typical >= 0.98 * timeout_s:
        say(f"Answers come at the {timeout_s:g} s timeout, so the semantic path is being cut off.")
    say(f"Archived for the next audit, and listed in {run.file}")
