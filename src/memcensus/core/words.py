"""A system's own words, put in place of the glossary's in the report's fixed text.

Text is reworded before any value is put into it, so users' ids, titles and paths never change.
"""

import re
from collections.abc import Mapping

USUAL = {
    "item": "item",
    "items": "items",
    "brief": "brief",
    "briefs": "briefs",
    "search": "search",
    "searches": "searches",
    "no_record": "no record",
    "index": "the index",
}
PLURALS = {"item": "items", "brief": "briefs", "search": "searches"}
# An own `no_record` is a participle, such as "never loaded", and takes another verb.
_VERBS = {"have": "were ", "had": "were ", "has": "was ", "with": ""}
_TERM = re.compile(
    r"""`[^`]*` | \{[^}]*\} | (?<![\w./-]) (?:
        (?P<article>an?\ )?(?P<noun>items?|briefs?|search(?:es)?)
        | (?P<verb>have|had|has|with)\ no\ record(?:\ of\ being\ served)?
        | (?P<no_record>^no\ record(?=,|$))
        | (?P<index>the\ index(?:\ file)?)
    ) (?![.:/-]?\w)""",
    re.IGNORECASE | re.VERBOSE,
)
_VOWEL_SOUND = re.compile(r"(?!uni|us[aeu]|eu)[aeiou]", re.IGNORECASE)


def completed(own: Mapping[str, str] | None) -> dict[str, str]:
    """Every word. A plural that is not given ends in s."""
    own = own or {}
    return USUAL | {many: f"{own[one]}s" for one, many in PLURALS.items() if one in own} | {**own}


def reword(text: str, own: Mapping[str, str] | None) -> str:
    """The text in these words. Placeholders, code in backticks and names such as item_id stay."""
    words = {key: word for key, word in completed(own).items() if word != USUAL.get(key)}

    def replace(match: re.Match[str]) -> str:
        key = (match["noun"] or "").lower() or ("no_record" if match["verb"] else match.lastgroup)
        if key not in words:
            return match[0]
        word = _VERBS.get((match["verb"] or "").lower(), "") + words[key]
        if match["article"]:
            word = f"{'an' if _VOWEL_SOUND.match(word) else 'a'} {word}"
        return word[:1].upper() + word[1:] if match[0][0].isupper() else word

    return _TERM.sub(replace, text)
