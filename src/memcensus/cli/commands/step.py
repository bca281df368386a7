"""The command through which a scheduler runs one step."""

import json
import logging
import os
import sys
import threading
from pathlib import Path
from typing import Annotated

import typer

from memcensus.errors import InputError


def step(
    name: Annotated[
        str,
        typer.Argument(
            metavar="STEP",
            help="canary, extract, archive, check, transform, replay, late_build, validate, "
            "publish or alert.",
        ),
    ],
    config_file: Annotated[Path, typer.Option("--config", metavar="FILE", help="A YAML config.")],
    source: Annotated[
        Path | None,
        typer.Option("--input", metavar="FILE", help="The input. Default: standard input."),
    ] = None,
    output: Annotated[
        Path | None,
        typer.Option(
            metavar="FILE", help="Write the answer here, and exit 0 even if it is an error."
        ),
    ] = None,
    attached: Annotated[
        bool,
        typer.Option("--attached", help="Read one line, and stop if standard input then closes."),
    ] = False,
) -> None:
    """Run one step of an audit, with JSON in and out. The thin Airflow DAG calls this."""
    from memcensus.scheduling import steps
    from memcensus.scheduling.systems import system_of

    handler = logging.StreamHandler()
    handler.setFormatter(logging.Formatter("%(levelname)s %(message)s"))
    logger = logging.getLogger("memcensus")
    logger.handlers, logger.propagate = [handler], False
    logger.setLevel(logging.INFO)
    # Whatever a library or a canary's command prints goes to the log, and not into the answer.
    answers = os.fdopen(os.dup(1), "w")
    os.dup2(2, 1)
    try:
        answer = steps.answer(system_of(config_file.absolute()), name, _input(source, attached))
    except InputError as error:
        answer = steps.failure(name, error)
    with answers:
        if output:
            output.write_text(json.dumps(answer), encoding="utf-8")
            return
        print(json.dumps(answer), file=answers)
    raise typer.Exit(answer.get("code", 0))


def _input(file: Path | None, attached: bool) -> object:
    try:
        if file:
            text = file.read_bytes()
        elif attached:
            text = sys.stdin.buffer.readline()
            threading.Thread(target=_end_when_closed, args=[os.dup(0)], daemon=True).start()
            os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
        else:
            text = b"" if sys.stdin.isatty() else sys.stdin.buffer.read()
        return json.loads(text.strip() or b"{}")
    except OSError as error:
        raise InputError(f"cannot read {file or 'the input'}: {error.strerror}") from None
    except (ValueError, RecursionError) as error:
        raise InputError(f"the step's input is not JSON: {error}") from None


def _end_when_closed(descriptor: int) -> None:
    while os.read(descriptor, 1024):
        pass
    # Every step is safe to kill.
    os._exit(3)
