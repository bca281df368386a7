"""The terms that a page explains, each where the page first uses it."""

import re

from markupsafe import Markup

from memcensus.core.words import reword
from memcensus.report import view, wording

_OF_ANY = {
    "at least|at most|about \\d": "“At least”, “at most” and “about” mark a bound or an estimate.",
    "live": "A live item is one that is stored and not deleted.",
    "canary": "The canary sends the search queries whose answers are known.",
    "holdouts?": "A holdout withholds items at random, to measure what they do.",
    "slots?|serves": "A slot, or a serve, is one item given to an agent one time.",
    "snapshots?": "A snapshot is the store as one audit read it.",
    "corpus": "The corpus is all that is stored.",
    "as-of": "As-of is the time that the audit describes.",
    "surfaces?": "A surface is one way in which items reach an agent.",
    "probes?|organic": "A probe is a request made by a health check. All others are organic.",
    "established": "An established item is not new, machine-written or always loaded.",
    "floor": "The floor is the score from which an item counts as important.",
    "gini": "The Gini coefficient is 0 if all are served alike, and near 1 if a few take all.",
    "levers?": "A lever is one change of a setting, tried on the week's requests.",
}
_OF_BRIEFS = {
    "briefs?": "A brief is memory that an agent is given without asking.",
    "pool|coverage (slots?|channel)": "The pool is the items that take turns in the places that "
    "a brief keeps for unseen ones, its coverage slots.",
    "pain|pinned": "Pain is how costly it would be to forget an item. High pain pins it in briefs.",
    "salience": "Salience is the score by which the system ranks items for a brief.",
    "replay": "Replay composes the week's briefs again, by the policy in the config.",
    "states": "A state is the store as it was when one brief was composed.",
    "dose|ceiling": "A dose is a bonus added to some items' scores. The ceiling is the share of "
    "briefs that any dose could change.",
}
_NOT_PROSE = re.compile(r"<(svg|code|tbody)\b.*?</\1>|<[^>]*>", re.S)


class Glossary:
    """Called with each block of one page, in order."""

    def __init__(self, report: view.Report) -> None:
        terms = _OF_ANY | (_OF_BRIEFS if wording.has_briefs(report) else {})
        self._due = {term: reword(text, report.get("words")) for term, text in terms.items()}

    def __call__(self, block: str) -> Markup:
        prose = _NOT_PROSE.sub(" ", block)
        used = [x for x in self._due if re.search(rf"\b({x})(?![^\W\d])", prose, re.I)]
        said = " ".join(self._due.pop(term) for term in used)
        return Markup(block) + (Markup('<p class="terms">{}</p>').format(said) if said else "")
