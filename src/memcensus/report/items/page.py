"""items.html: one file with its script and its data, which loads and sends nothing."""

import base64
import hashlib
import json
import re
import shlex
from collections.abc import Collection
from importlib import resources
from pathlib import Path
from typing import Any
from unicodedata import normalize

import jinja2
from markupsafe import Markup

from memcensus.archive.redaction import MARK
from memcensus.config import Config
from memcensus.core import csv_text, files, formatting
from memcensus.core.sql import Connection
from memcensus.core.words import USUAL
from memcensus.report import links, wording
from memcensus.report.items import caveats, rows
from memcensus.report.items.lists import Listing
from memcensus.report.view import Report
from memcensus.storage import urls
from memcensus.warehouse import published
from memcensus.warehouse.evidence import Evidence

NAME = "items.html"
_POLICY = (
    "default-src 'none'; script-src {}; style-src 'unsafe-inline'; img-src data:; "
    "base-uri 'none'; form-action 'none'"
)
_SCRIPT = (resources.files("memcensus.report") / "templates/items.js").read_text("utf-8")
_HASH = f"'sha256-{base64.b64encode(hashlib.sha256(_SCRIPT.encode()).digest()).decode()}'"
_COLUMNS = re.compile(r'<script type="application/json" id="columns">([^<]*)</script>')
_TEMPLATES = jinja2.Environment(
    loader=jinja2.PackageLoader("memcensus.report"),
    autoescape=jinja2.select_autoescape(["html"]),
    undefined=jinja2.StrictUndefined,
    trim_blocks=True,
    keep_trailing_newline=True,
)
_TEMPLATES.filters.update(formatting.FILTERS, day=formatting.day, capital=caveats.capital)


def text(
    db: Connection, config: Config, report: Report, listings: list[Listing], found: rows.Rows
) -> str:
    words = _words(report)
    about = _about(db, Evidence(db), words, wording.has_briefs(report)) | {
        "week": report["week"],
        "reasons": found.reasons,
        "is_cut": found.items < found.total,
        "explain": f"memcensus explain --home {shlex.quote(urls.shown(config.home))} "
        f"--week {report['week']}",
        "lists": {
            each.id: {
                "title": each.title,
                "file": each.entry.get("file"),
                "named": listed.items,
                "rows": listed.rows,
                "is_of_finding": each.is_of_finding,
                "columns": [_column(each, name) for name in listed.columns],
                "caveat": each.entry.get("reason"),
            }
            for each in listings
            if (listed := found.lists.get(each.id))
        },
    }
    cells = ",".join(f"{json.dumps(name)}:{each.cells}" for name, each in found.lists.items())
    return _TEMPLATES.get_template(NAME).render(
        report=report,
        words=words,
        policy=_POLICY.format(_HASH),
        has_titles=config.report.titles or config.report.text,
        script=Markup(_SCRIPT),
        about=_inert(json.dumps(about)),
        lists=_inert("{" + cells + "}"),
        columns=_inert(found.columns),
        details=_inert(found.details),
    )


def _column(listing: Listing, name: str) -> dict[str, Any]:
    unit = formatting.unit_of(name, listing.entry.get("units", {}).get(name))
    unit = "item" if links.names_item(name) else unit
    return {"name": name, "label": listing.headings[name], "unit": unit}


def without_items(report: Report, why: str) -> str:
    """A page to stay at the address, since alerts and bookmarks lead there."""
    return _TEMPLATES.get_template(NAME).render(
        report=report, words=_words(report), policy=_POLICY.format("'none'"), gone=why
    )


def served_policy(path: Path) -> str:
    """Only this release's script may run in a server's origin. Any other gets a sandbox.

    Not all do, because a browser sends no login cookie with a link from a sandboxed frame.
    """
    with path.open("rb") as stream:
        own = re.search(rb"sha256-[\w+/=]+", stream.read(1024))
    if own and f"'{own[0].decode()}'" != _HASH:
        return "sandbox allow-scripts allow-downloads; " + _POLICY.format("'unsafe-inline'")
    return _POLICY.format(_HASH)


def blank_titles(path: Path, item_ids: Collection[str]) -> None:
    """A title is the only text of an item that the page holds. Raises ValueError on damage."""
    page = path.read_bytes().decode()
    if not page.endswith("</html>\n"):
        raise ValueError(f"{path} is cut short")
    if match := _COLUMNS.search(page):
        columns = json.loads(match[1])
        titles = [
            MARK if title is not None and normalize("NFC", item_id) in item_ids else title
            for item_id, title in zip(columns["id"], columns["title"], strict=True)
        ]
        if titles != columns["title"]:
            data = inert_json(columns | {"title": titles})
            before, after = page[: match.start(1)], page[match.end(1) :]
            files.write_atomically(path, f"{before}{data}{after}")


def inert_json(data: object) -> str:
    return str(_inert(json.dumps(data, ensure_ascii=False, separators=(",", ":"))))


def _words(report: Report) -> dict[str, str]:
    return USUAL | dict(report.get("words") or {})


def _inert(data: str) -> Markup:
    """JSON that cannot end its script element."""
    return Markup(data.replace("<", "\\u003c"))


def _about(
    db: Connection, evidence: Evidence, words: dict[str, str], has_briefs: bool
) -> dict[str, Any]:
    counts = "select surface, sum(requests) as requests from week_callers group by all"
    requests = {row["surface"]: row["requests"] for row in published.rows(db, counts)}
    # Where the log's ids are not the corpus's, a missing row proves nothing.
    surfaces = {
        name: {
            "requests": requests.get(name, 0),
            "some": evidence.weakest([f"{name}.events"])._asdict(),
            "none": evidence.weakest([f"{name}.events", f"{name}.ids"])._asdict(),
        }
        for name in (("brief", "search") if has_briefs else ("search",))
    }
    fidelity = caveats.of_policy(db, evidence, words)
    return {
        "words": words,
        "states": {name: label.format_map(words) for name, label in rows.STATES.items()},
        "caveats": {
            "no_record": list(caveats.of_no_record(db, evidence, words)),
            "not_measurable": [evidence.weakest(["exposure.reached"]).reason],
        },
        "policy_caveat": None if fidelity["is_confirmed"] or not has_briefs else fidelity["reason"],
        "delivery_basis": evidence.weakest(["delivery", "delivery.records"]).basis,
        "surfaces": surfaces,
        "details": rows.DETAILS,
        "csv": {"formula": csv_text.FORMULA, "controls": csv_text.CONTROLS},
    }
