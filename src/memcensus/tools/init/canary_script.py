"""The script by which the canary calls an application's search, and the config that names it."""

import ast
import os
import shlex
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

import yaml

from memcensus.config import source_kinds
from memcensus.config.sources import SourceSpec
from memcensus.tools.init import application

_NAME = "memcensus_search.py"
_SCRIPT = '''"""Answers `memcensus canary` from the application's search. Nothing is recorded."""

import memcensus_recorder

{opening}

# Keep these the same as the application's own settings. Better still, give its search itself, as
# a function of (query, user, k), so that a change to it shows.
memcensus_recorder.answer_canary({name}, {settings})
'''


class Script(NamedTuple):
    path: Path
    # None where the application has such a script already.
    text: str | None
    needs_editing: bool = False


def _assigned(file: Path, name: str) -> str | None:
    """A variable of the module that holds the store: one of the usual name, or a wrapped one."""
    with suppress(SyntaxError, ValueError, OSError):
        for node in ast.parse(file.read_bytes()).body:
            match node:
                case ast.Assign(targets=[ast.Name(found), *_]) | ast.AnnAssign(ast.Name(found)):
                    if found == name or "memcensus_recorder.wrap(" in ast.unparse(node):
                        return found
    return None


def script_for(specs: list[SourceSpec], has_owners: bool, folder: Path) -> Script | None:
    kinds = ((spec, source_kinds.get(spec.kind)) for spec in specs)
    spec, kind = next(((x, y) for x, y in kinds if y.searched_with), (None, None))
    if not spec or not kind or not kind.searched_with:
        return None
    code = [file for file in application.code_files(folder) if file.suffix == ".py"]
    for file in code:
        with suppress(OSError):
            if file.name == _NAME or b".answer_canary(" in file.read_bytes():
                return Script(file, None)
    name, settings = kind.wrapped_as, kind.searched_with(spec, has_owners)
    todo = f"Edit {_NAME}: open `{name}` as the application does, with its embedding model."
    opening = f"raise SystemExit({todo!r})"
    for file in code:
        parts = file.relative_to(folder).with_suffix("").parts
        if all(map(str.isidentifier, parts)) and (found := _assigned(file, name)):
            name, opening = found, f"from {'.'.join(parts)} import {found}"
            break
    text = _SCRIPT.format(opening=opening, name=name, settings=settings)
    return Script(folder / _NAME, text, opening.startswith("raise") or "..." in settings)


def config_text(script: Script, folder: Path, *, is_on: bool) -> str:
    own = (f"{name}/bin/python" for name in (".venv", "venv"))
    python = next((each for each in own if (folder / each).exists()), "python")
    command = [python, os.path.relpath(script.path, folder)]
    listed = yaml.safe_dump(command, default_flow_style=True, width=float("inf")).strip()
    lines = ["canary:", f"  command: {listed}", "  stream: true"]
    about = "\n# Asks the live search for a sample of the store. A search can move counters.\n"
    return about + "".join(f"{'' if is_on else '# '}{line}\n" for line in lines)


def next_steps(script: Script | None, config_file: Path, *, is_on: bool) -> Iterator[str]:
    if not script:
        yield "The canary is not on: it needs your search, as canary.command or canary.url."
        return
    if script.text:
        todo = "Fill it in" if script.needs_editing else "Check its settings"
        yield f"Wrote {_NAME}, by which the canary asks your search. {todo}."
    command = f"memcensus canary --config {shlex.quote(str(config_file))}"
    first = "" if is_on else "uncomment `canary` in the config, and "
    yield f"To learn whether the search still finds what is stored, {first}run: {command}"
