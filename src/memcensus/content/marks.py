"""What is wrong with a text, as far as that shows with no model."""

import hashlib
import re
from collections.abc import Iterator
from typing import NamedTuple

import pyarrow as pa
import pyarrow.compute as pc

from memcensus.content import secrets

_NOTHING = r"""(?i)^(?:[\s\pZ"'`{}\[\](),:.]|null|none|nan|undefined|n/a|\[object Object\])*$"""
_ERROR = (
    r"^\s*(?:Traceback \(most recent call last\):|[\w.]*(?:Error|Exception)(?: code)?: "
    r'|\{\s*"error"\s*:|(?:HTTP )?[45]\d\d (?:Internal|Bad|Service|Too Many|Unauthorized|Gateway))'
)
# A note that begins with an error and goes on to its remedy is a memory.
_REMEDY = re.compile(r"(?i)\b(fix(ed)?|solved|solution|workaround|caused? by|means|happens when)\b")
_LONGEST_ERROR = 400
_BULLET = r"[ \t]*(?:[-*•]|\d{1,2}[.)]) "
_LIST = rf"(?m)^{_BULLET}.*\n+{_BULLET}"
# Around a recalled memory, prompts put its kind, date or score.
_ENTRY = re.compile(
    rf"(?m)^(?:{_BULLET})+(?:\[[^\]\n]{{1,40}}\] ?)?(.{{15,}}?)(?: \([^()\n]*\))?\s*$"
)
_RECALLED = re.compile(
    r"(?im)^\s*<(relevant|recalled|retrieved)[-_ ]memor(y|ies)\b[^>\n]*>\s*$"
    r"|\A\W*(relevant|recalled|retrieved) memories\b[^\n]{0,40}:\W*$"
)
_MOST_ENTRIES = 50
# By the days after which they have passed: English, German, Spanish, French, Portuguese, Chinese.
_RELATIVE = {
    1: r"\b(?:tomorrow|tonight|übermorgen|morgen (?:früh|abend)|demain)\b|\bamanhã|pasado mañana"
    r"|明天|后天",
    14: r"\b(?:next (?:week|(?:mon|tues|wednes|thurs|fri|satur|sun)day)|this weekend"
    r"|nächste woche|semaine prochaine|próxima semana|semana que v(?:iene|em))\b|下周",
    62: r"\b(?:next month|nächsten monat|mois prochain|próximo m[eê]s)\b|下个月",
}
_MONTH = "(jan|feb|m[aä]r|apr|ma[yi]|jun|jul|aug|sep|o[ck]t|nov|de[cz])"
_DATE = re.compile(
    rf"(?i)\b(19|20)\d\d\b|\b\d\d?/\d\d?\b|\d月|\b{_MONTH}\w*\.? \d"
    rf"|\b\d\d?(st|nd|rd|th)?\.? (of |de )?{_MONTH}"
)
# In a longer text, such as a day's notes, a passing mention misleads nobody.
_LONGEST_FACT = 600


class Mark(NamedTuple):
    item_id: str
    mark: str
    # From a fixed list. It is never a part of the text.
    detail: str | None = None


def _matching(
    ids: pa.Array, texts: pa.Array, pattern: str, longest: int = 0
) -> Iterator[tuple[str, str]]:
    if longest:
        is_short = pc.less_equal(pc.binary_length(texts), longest)
        ids, texts = ids.filter(is_short), texts.filter(is_short)
    is_found = pc.match_substring_regex(texts, pattern)
    return zip(ids.filter(is_found).to_pylist(), texts.filter(is_found).to_pylist(), strict=True)


class Marks:
    """Takes a corpus in batches. Arrow finds the few texts that Python must look at."""

    def __init__(self) -> None:
        self._found: list[Mark] = []
        self._hashes: list[pa.Array] = []
        # The hash of each entry of a list, with its item and that item's number of entries.
        self._entries: list[tuple[str, str, int]] = []

    def add(self, ids: pa.Array, texts: pa.Array, hashes: pa.Array) -> None:
        self._hashes.append(hashes)
        for at in secrets.suspects(texts):
            kinds = [each.kind for each in secrets.find(texts[at].as_py())]
            self._found += [Mark(ids[at].as_py(), "secret", kind) for kind in kinds[:1]]
        self._found += [Mark(x, "empty", "nothing") for x, _ in _matching(ids, texts, _NOTHING)]
        for item_id, text in _matching(ids, texts, _ERROR):
            is_whole = len(text) <= _LONGEST_ERROR or text.lstrip().startswith("Traceback")
            if is_whole and not _REMEDY.search(text):
                self._found.append(Mark(item_id, "empty", "error"))
        for item_id, text in _matching(ids, texts, _LIST):
            self._take_list(item_id, text)
        relative = "(?i)" + "|".join(_RELATIVE.values()).replace(r"\b", "")
        for item_id, text in _matching(ids, texts, relative, _LONGEST_FACT):
            days = [x for x, words in _RELATIVE.items() if re.search(words, text, re.I)]
            if days and not _DATE.search(text):
                self._found.append(Mark(item_id, "relative_date", str(max(days))))

    def _take_list(self, item_id: str, text: str) -> None:
        if _RECALLED.search(text):
            self._found.append(Mark(item_id, "echo"))
        elif text.count("\n") <= _MOST_ENTRIES:
            entries = _ENTRY.findall(text)
            digests = (hashlib.sha256(each.encode()).hexdigest() for each in entries)
            self._entries += [(digest, item_id, len(entries)) for digest in digests]

    def found(self) -> list[Mark]:
        """An echo is a list of which two entries or more, and a third of all, are other items."""
        echoes = []
        if self._entries:
            digests, ids, sizes = zip(*self._entries, strict=True)
            is_item = pc.is_in(pa.array(digests), pa.chunked_array(self._hashes))
            lists = pa.table({"item_id": ids, "size": sizes, "is_item": is_item})
            totals = lists.group_by(["item_id", "size"]).aggregate([("is_item", "sum")]).to_pylist()
            echoes = [x["item_id"] for x in totals if x["is_item_sum"] >= max(2, x["size"] / 3)]
        return [*{x[:2]: x for x in self._found + [Mark(x, "echo") for x in echoes]}.values()]
