"""Putting pseudonyms in the place of ids in a published week. No figure is computed again."""

import csv
import io
import json
import re
import sys
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

from memcensus.archive.pseudonyms import OF_A_USER, Pseudonyms
from memcensus.core import csv_text, files
from memcensus.report.items import page
from memcensus.report.view import Report

_WITH_IDS = ("notes", "figures", "checks", "table_info", "findings")
# These hold the report's own words, which an id such as `default` must not disturb.
_OWN_WORDS = {
    *("id", "file", "basis", "status", "level", "source", "kind", "severity", "unit", "units"),
    *("section", "table", "figures", "definition", "label", "universe", "title", "why", "surface"),
    *("columns", "problem"),
}
_BLOCK = re.compile(r'(<script type="[\w/]+" id="(about|columns|details)">)([^<]*)')
_LISTS = re.compile(r'<script type="application/json" id="lists">([^<]*)')
# A value among the page's details that can hold text.
_CELL = re.compile(r'(?<![^\t\n])["\[{][^\t\n]*')


def row(cells: Report, names: Pseudonyms) -> Report:
    return {
        column: cell if column in ("surface", "source") else names.data(cell, column, True)
        for column, cell in cells.items()
    }


def _entry(value: Any, key: str, names: Pseudonyms) -> Any:
    if key == "sample":
        return [row(each, names) for each in value]
    if isinstance(value, dict):
        return {k: x if k in _OWN_WORDS else _entry(x, k, names) for k, x in value.items()}
    if isinstance(value, list):
        return [_entry(each, key, names) for each in value]
    return names.data(value, key, True)


def in_report(report: Report, names: Pseudonyms) -> None:
    for key in filter(report.__contains__, _WITH_IDS):
        report[key] = _entry(report[key], key, names)
    for rows in report["tables"].values():
        rows[:] = [row(each, names) for each in rows]
    origin = report["provenance"]
    origin["probes"] = names.data(origin["probes"], "", True)
    if "folders" in origin:
        origin["folders"] = names.data(origin["folders"], "file", True)
    for source in origin["sources"]:
        source["file"] = names.text(source["file"], "file", True)


def rows_of(report: Report) -> list[Report]:
    rows = [each for table in report["tables"].values() for each in table]
    sampled = [*report["checks"], *(x["list"] for x in report.get("findings", []) if "list" in x)]
    return rows + [each for entry in sampled for each in entry.get("sample", [])]


def users_in(report: Report) -> Iterator[str]:
    for cells in rows_of(report):
        yield from (x for k, x in cells.items() if isinstance(x, str) and OF_A_USER.fullmatch(k))


def in_page(path: Path, names: Pseudonyms) -> None:
    """Raises ValueError on damage."""

    def renamed(block: re.Match[str]) -> str:
        opening, name, text = block.groups()
        if name == "details":
            is_suspect = names.suspects(text).search
            lines = text.split("\n")
            return opening + "\n".join(_CELL.sub(cell, x) if is_suspect(x) else x for x in lines)
        data = json.loads(text)
        if name == "about":
            new = data | {x: _entry(data[x], x, names) for x in ("lists", "surfaces", "caveats")}
        else:
            new = row(data, names)
        return opening + (text if new == data else page.inert_json(new))

    def cell(found: re.Match[str]) -> str:
        new = names.data(data := json.loads(found[0]), "", True)
        return found[0] if new == data else page.inert_json(new)

    old = path.read_bytes().decode()
    if (new := _BLOCK.sub(renamed, old)) != old:
        files.write_atomically(path, new)


def in_page_lists(path: Path, change: Callable[[dict[str, str]], dict[str, str]]) -> None:
    """As `in_list`, for the rows that the items page has of each."""
    old = path.read_bytes().decode()
    if not (found := _LISTS.search(old)):  # an earlier release's page has no such rows
        return
    blocks = {name: text for _, name, text in _BLOCK.findall(old)}
    about, ids = json.loads(blocks["about"])["lists"], json.loads(blocks["columns"])["id"]
    lists = json.loads(found[1])
    for name, rows in lists.items():
        columns = [each["name"] for each in about[name]["columns"]]
        for cells in rows if columns else ():
            given = dict(zip(columns, cells[1:], strict=True))
            texts = {k: x for k, x in given.items() if isinstance(x, str)}
            new = change({"item_id": ids[cells[0]]} | texts)
            cells[1:] = [new.get(k, x) for k, x in given.items()]
    if lists != json.loads(found[1]):
        before, after = old[: found.start(1)], old[found.end(1) :]
        files.write_atomically(path, before + page.inert_json(lists) + after)


def in_list(
    file: Path,
    change: Callable[[dict[str, str]], dict[str, str]],
    suspects: Callable[[str], re.Pattern[str]],
) -> None:
    """`change` gives a row's new cells. The lines that do not change keep their bytes.

    It is asked of the rows that match what `suspects` gives for the file's text.
    """
    text = file.read_bytes().decode()
    lines, is_suspect = io.StringIO(text, newline="").readlines(), suspects(text).search
    csv.field_size_limit(sys.maxsize)
    reader = csv.reader(lines, strict=True)
    columns = next(reader, [])
    done, is_changed = reader.line_num, False
    for values in reader:
        start, done = done, reader.line_num
        old = dict(zip(columns, values or [""], strict=True))
        if not is_suspect("".join(lines[start:done])):
            continue
        # Without the mark that keeps a spreadsheet from evaluating a cell.
        given = {k: x[1:] if csv_text.cell(x[1:]) == x else x for k, x in old.items() if x}
        if new := {k: csv_text.cell(x) for k, x in change(given).items() if x != given[k]}:
            quoted = ('"' + x.replace('"', '""') + '"' if x else "" for x in (old | new).values())
            lines[start:done] = [",".join(quoted) + "\n"] + [""] * (done - start - 1)
            is_changed = True
    if is_changed:
        files.write_atomically(file, "".join(lines))
