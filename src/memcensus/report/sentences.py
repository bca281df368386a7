"""Sentences from the report's YAML, filled in from report.json."""

import re
from typing import Any

from memcensus.core import commands, formatting, words
from memcensus.project.shipped_text import words_for
from memcensus.warehouse.evidence import NOT_MEASURABLE

QUALIFIERS = {"lower_bound": "at least ", "upper_bound": "at most ", "estimate": "about "}
# {figure.id}, {figure.id:reason} or {table[row].column}
_PLACEHOLDER = re.compile(
    r"\{(?:(?P<figure>[\w.]+)(?P<reason>:reason)?|(?P<table>\w+)\[(?P<row>\d+)\]\.(?P<column>\w+))\}"
)
# Sentences are written in the plural. This finds those that need the singular.
_COUNTED = re.compile(
    r"(\{[^}]*\})( (?:different |distinct |live )?"
    r"(?:item|brief|slot|id|record|link|group|search|result))"
    r"e?s\b( have| were| are| that repeat)?"
)
_SINGULAR = {" have": " has", " were": " was", " are": " is", " that repeat": " that repeats"}


def qualifier(entry: dict[str, Any]) -> str:
    """No count or share is below zero, so that bound is no doubt."""
    is_none = entry["value"] == 0 and entry["unit"] in ("count", "share")
    return "" if is_none and entry["basis"] == "upper_bound" else QUALIFIERS.get(entry["basis"], "")


def fixed(report: dict[str, Any], text: str) -> str:
    """Text from the project's YAML, with commands that run. If shipped, in the system's words."""
    return runnable(report, words.reword(text, words_for(text, report.get("words"))))


def runnable(report: dict[str, Any], text: str) -> str:
    flags = report["provenance"].get("flags")
    return commands.runnable(text, flags | {"--week": report["week"]}) if flags else text


def figures_in(template: str) -> list[str]:
    return [match["figure"] for match in _PLACEHOLDER.finditer(template) if match["figure"]]


def cells_in(template: str) -> list[tuple[str, str]]:
    """The table and column of each cell that the sentence quotes."""
    found = _PLACEHOLDER.finditer(template)
    return [(match["table"], match["column"]) for match in found if match["table"]]


def _text(report: dict[str, Any], match: re.Match[str]) -> str | None:
    if match["table"]:
        rows, at = report["tables"].get(match["table"], []), int(match["row"])
        value = rows[at].get(match["column"]) if at < len(rows) else None
        if value is None:
            return None
        basis = report["table_info"].get(match["table"], {}).get("basis")
        before = QUALIFIERS.get(basis, "") if type(value) in (int, float) else ""
        return before + formatting.clip(formatting.cell(value, match["column"]), 200)
    entry = report["figures"].get(match["figure"])
    if entry is None or match["reason"]:
        return entry.get("reason") if entry and entry.get("applies", True) else None
    if entry["basis"] == NOT_MEASURABLE:
        return None
    return qualifier(entry) + formatting.figure(entry)


def fill(report: dict[str, Any], template: str) -> str | None:
    """The sentence, each number with its qualifier. None unless all that it quotes is known."""
    texts = {match[0]: _text(report, match) for match in _PLACEHOLDER.finditer(template)}
    if None in texts.values():
        return None

    def agree(match: re.Match[str]) -> str:
        is_one = (texts.get(match[1]) or "").rpartition(" ")[2] == "1"
        return match[1] + match[2] + _SINGULAR.get(match[3], "") if is_one else match[0]

    own = words_for(template, report.get("words"))
    worded = words.reword(_COUNTED.sub(agree, template), own)
    text = _PLACEHOLDER.sub(lambda match: texts[match[0]] or "", worded)
    # A cell is a user's text, such as an id, and keeps its case.
    opening = _PLACEHOLDER.match(template)
    return text if opening and opening["table"] else text[:1].upper() + text[1:]


def paragraph(report: dict[str, Any], templates: list[str]) -> str:
    return " ".join(filter(None, (fill(report, each) for each in templates)))
