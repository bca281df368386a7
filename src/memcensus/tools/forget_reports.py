"""Taking a forgotten item's text out of the published reports. No figure is computed again."""

import csv
import io
import json
import re
import shutil
import sys
from pathlib import Path

from memcensus.archive.redaction import MARK, MARKED, QUOTE, TEXT_COLUMNS
from memcensus.archive.traces import Traces
from memcensus.core import csv_text, files, formatting
from memcensus.core.mirror import fetched
from memcensus.readers.markdown.names import composed
from memcensus.report import render
from memcensus.report.items import lists, page, weeks
from memcensus.report.view import Report

_STAYS = re.compile("(.*_)?(id|path|kind|file|location|source|surface|agent)")
# A shorter text may be an ordinary word of a sentence that is about something else.
_DISTINCT_LENGTH = 8


def blank(folder: Path, found: Traces, project: Path | None) -> list[Path]:
    """Rewrite each week that holds the text. Return those that were damaged, and are deleted."""
    damaged = []
    for week in sorted(fetched(folder).glob("????-??-??")):
        for draft in (*week.glob(".report.*"), *week.glob(".items.*"), *week.glob("*/.*.csv.*")):
            draft.unlink()
        try:
            saved = (week / "report.json").read_bytes()
            report = json.loads(saved)
        except (FileNotFoundError, ValueError):
            shutil.rmtree(week)
            damaged.append(week)
            continue
        _blank(report, found)
        if report != json.loads(saved):
            # report.json follows the pages, so it has the text for as long as they do.
            for name, text in render.week_files(report, project, folder).items():
                files.write_atomically(week / name, text)
        try:
            for file in week.glob(f"{lists.FOLDER}/*"):
                _blank_list(file, found)
            if (week / page.NAME).exists():
                page.blank_titles(week / page.NAME, set(found.item_ids))
        except (ValueError, LookupError, csv.Error):
            weeks.remove(week, project, "were damaged, and are deleted")
            damaged += [week / page.NAME, week / lists.FOLDER]
    return damaged


def _blank_list(file: Path, found: Traces) -> None:
    """By the rules for a report's rows. The lines that do not change keep their bytes."""
    texts = (*found.item_ids, *(text for pair in found.replacements for text in pair))
    original = {csv_text.cell(text): text for text in texts}
    holders = {*found.item_ids, *(holder for holder, _ in found.replacements)}
    lines = io.StringIO(file.read_bytes().decode(), newline="").readlines()
    csv.field_size_limit(sys.maxsize)
    reader = csv.reader(lines, strict=True)
    names = next(reader, [])
    has_rejects = not {"location", "example"}.isdisjoint(names)
    done, is_changed = reader.line_num, False
    for values in reader:
        start, done = done, reader.line_num
        row = {k: original.get(v, v) for k, v in zip(names, values or [""], strict=True) if v}
        is_suspect = has_rejects or not holders.isdisjoint(map(composed, row.values()))
        if is_suspect and (changes := _changes(row, found)):
            new = {column: csv_text.cell(text) for column, (_, text) in changes.items()}
            cells = (new.get(name, value) for name, value in zip(names, values, strict=True))
            quoted = ('"' + cell.replace('"', '""') + '"' if cell else "" for cell in cells)
            lines[start:done] = [",".join(quoted) + "\n"] + [""] * (done - start - 1)
            is_changed = True
    if is_changed:
        files.write_atomically(file, "".join(lines))


def _blank(report: Report, found: Traces) -> None:
    rows = [row for table in report["tables"].values() for row in table]
    rows += [row for check in report["checks"] for row in check.get("sample", [])]
    replacements = dict(found.replacements)
    for row in rows:
        for column, (holder, new) in _changes(row, found).items():
            replacements[holder, row[column]] = new
            row[column] = new
    for entries, key in ((report["checks"], "observed"), (report.get("findings", []), "says")):
        for entry in (each for each in entries if each.get(key)):
            entry[key] = _in_sentence(entry[key], replacements)


def _changes(row: Report, found: Traces) -> dict[str, tuple[str, str]]:
    cells = {name: composed(x) for name, x in row.items() if isinstance(x, str)}
    columns = (name for name in cells if not _STAYS.fullmatch(name))
    return {x: change for x in columns if (change := _changed(x, row[x], cells, found))}


def _changed(
    column: str, text: str, cells: dict[str, str], found: Traces
) -> tuple[str, str] | None:
    """The id or place that a cell belongs to and its new text, if it must change."""
    if re.search(f"{MARKED}$", text):
        return None
    for holder in cells.values():
        if new := found.replacements.get((holder, text)):
            return holder, new
    # The rest go by their column, since the archive may have lost the file that they came from.
    holder = cells.get("item_id") or cells.get("from_item_id") or cells.get("location") or ""
    is_reject = (column == "reason" and "location" in cells) or (
        column == "example" and "source" in cells
    )
    if holder in found.item_ids and (is_reject or column in (*TEXT_COLUMNS, "target", "shared")):
        return holder, MARK
    if is_reject and re.search(QUOTE, text):
        return holder, f"{re.sub(QUOTE, '', text)} {MARK}".strip()
    return None


def _in_sentence(sentence: str, replacements: dict[tuple[str, str], str]) -> str:
    for (holder, old), new in sorted(replacements.items(), key=lambda each: -len(each[0][1])):
        is_meant = len(old) >= _DISTINCT_LENGTH or holder in sentence
        if is_meant and old not in holder and any(map(str.isalpha, old)):
            for shown in (old, formatting.clip(formatting.plain(old), 200)):
                if shown in sentence:
                    sentence = re.sub(
                        rf"(?<!\w){re.escape(shown)}(?!\w)", new.replace("\\", r"\\"), sentence
                    )
    return sentence
