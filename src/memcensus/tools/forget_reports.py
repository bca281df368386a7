"""Taking forgotten text and ids out of the published reports. No figure is computed again."""

import csv
import json
import re
import shutil
from collections.abc import Callable, Collection
from contextlib import suppress
from functools import partial
from pathlib import Path

from memcensus.archive.forget_targets import Traces
from memcensus.archive.pseudonyms import Pseudonyms, naming
from memcensus.archive.redaction import MARK, MARKED, QUOTE
from memcensus.core import csv_text, files, formatting
from memcensus.readers.markdown.names import composed
from memcensus.report import renaming, render
from memcensus.report.items import lists, page, weeks
from memcensus.report.view import Report
from memcensus.storage.home import Home

_DRAFTS = (".report.*", ".details.*", ".items.*", "*/.*.csv.*")
_STAYS = re.compile("(.*_)?(id|path|kind|file|location|source|surface|agent)")
# A shorter text may be an ordinary word of a sentence that is about something else.
_DISTINCT_LENGTH = 8
_FEW = 200


def blank(home: Home, found: Traces, project: Path | None) -> list[Path]:
    """Rewrite each week that holds the text. Return those that were damaged, and are deleted."""
    # A list shows control characters otherwise than the archive has them.
    texts = (*found.item_ids, *(text for pair in found.replacements for text in pair))
    original = {re.sub(csv_text.CONTROLS, "\ufffd", text): text for text in texts}
    holders = {*found.item_ids, *(holder for holder, _ in found.replacements)}

    def in_row(shown: dict[str, str]) -> dict[str, str]:
        row = {column: original.get(text, text) for column, text in shown.items()}
        is_reject = "location" in row or "example" in row
        if not is_reject and holders.isdisjoint(map(composed, row.values())):
            return {}
        return {column: text for column, (_, text) in _changes(row, found).items()}

    def suspects(text: str) -> re.Pattern[str]:
        has_rejects = re.match(".*(location|example)", text)
        return re.compile("") if has_rejects or len(holders) > _FEW else naming(holders)

    in_page = partial(page.blank_titles, item_ids=set(found.item_ids))
    return _rewrite(home, project, partial(_blank, found=found), in_row, in_page, suspects)


def rename(home: Home, names: Pseudonyms, project: Path | None) -> list[Path]:
    """The same for the ids that have pseudonyms."""
    in_report = partial(renaming.in_report, names=names)
    in_row, in_page = partial(renaming.row, names=names), partial(renaming.in_page, names=names)
    return _rewrite(home, project, in_report, in_row, in_page, names.suspects)


def name(home: Home, users: Collection[str]) -> bool:
    """Whether a report has a row for one of the users."""
    for file in home.in_each_week("report.json"):
        with suppress(ValueError, LookupError):
            if {*renaming.users_in(json.loads(home.fetch(file).read_bytes()))}.intersection(users):
                return True
    return False


def _rewrite(
    home: Home,
    project: Path | None,
    in_report: Callable[[Report], None],
    in_row: Callable[[dict[str, str]], dict[str, str]],
    in_page: Callable[[Path], None],
    suspects: Callable[[str], re.Pattern[str]],
) -> list[Path]:
    damaged = []
    for week in sorted(home.fetch(home.reports).glob("????-??-??")):
        for draft in (each for pattern in _DRAFTS for each in week.glob(pattern)):
            draft.unlink()
        try:
            saved = (week / "report.json").read_bytes()
            report = json.loads(saved)
        except (FileNotFoundError, ValueError):
            shutil.rmtree(week)
            damaged.append(week)
            continue
        in_report(report)
        if report != json.loads(saved):
            # report.json follows the pages, so it has the text for as long as they do.
            pages = render.week_files(report, project, home)
            for each in sorted(pages, key=lambda each: each == "report.json"):
                files.write_atomically(week / each, pages[each])
        try:
            for file in week.glob(f"{lists.FOLDER}/*"):
                renaming.in_list(file, in_row, suspects)
            if (week / page.NAME).exists():
                in_page(week / page.NAME)
                renaming.in_page_lists(week / page.NAME, in_row)
        except (ValueError, LookupError, csv.Error):
            weeks.remove(home, week, project, "were damaged, and are deleted")
            damaged += [week / page.NAME, week / lists.FOLDER]
    return damaged


def _blank(report: Report, found: Traces) -> None:
    replacements = dict(found.replacements)
    for row in renaming.rows_of(report):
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
    if holder in found.item_ids and (is_reject or column in found.columns):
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
