"""An item's first line, by which the default policy tells that two items say the same thing."""

import hashlib
import re
from typing import NamedTuple

from memcensus.archive.redaction import AROUND_TITLE as AROUND_TITLE
from memcensus.archive.redaction import HASHED

_LONGEST = 140  # in UTF-16 units, as JavaScript counts
_FEWEST_TOKENS = 3
_SHARED_TOKENS = 0.6
# JavaScript's white space, which is not quite Python's.
_BLANKS = re.compile("[\t-\r \xa0\u1680\u2000-\u200a\u2028\u2029\u202f\u205f\u3000\ufeff]+")
# An unclosed tag is matched too, and kept, so that a line of many `<` is scanned only once.
_TAG = re.compile("<[^>]*(>)?")
_MARKERS = re.compile("(?:#{1,6} )?(?:[-*>] )?")
_LINE = re.compile("[^\n]+")
_TOKEN = re.compile(r"[\w.]{4,}")


def one_liner(text: str) -> str:
    """The first line that has content, without its markup."""
    for found in _LINE.finditer(text):
        line = found[0]
        if "<" in line:
            line = _TAG.sub(lambda tag: " " if tag[1] else tag[0], line)
        line = _BLANKS.sub(" ", line).strip(" ")
        if line in ("---", "```"):
            continue
        if line := _MARKERS.sub("", line, count=1).replace("**", "").strip(" "):
            if 2 * len(line) > _LONGEST and len(units := line.encode("utf-16-le")) > 2 * _LONGEST:
                return units[: 2 * (_LONGEST - 1)].decode("utf-16-le", "replace") + "\u2026"
            return line
    return ""


def _md5(text: str) -> str:
    return hashlib.md5(text.encode(), usedforsecurity=False).hexdigest()


class Signature(NamedTuple):
    key: str
    tokens: frozenset[str]

    @classmethod
    def of(cls, title: str, line: str) -> "Signature":
        words = f"{title} {line}".lower().replace("_", " ")
        return cls(f"{title}|{line}", frozenset(_TOKEN.findall(words)))

    @classmethod
    def archived(cls, title: str, line: str) -> "Signature":
        """With hashes in place of the text, which only earlier releases archived."""
        if line.startswith(HASHED):
            _, _, key, *tokens = line[:-1].split(" ")
            return cls(key, frozenset(tokens))
        plain = cls.of(title, line)
        return cls(_md5(plain.key)[:16], frozenset(_md5(token)[:8] for token in plain.tokens))

    def repeats(self, other: "Signature") -> bool:
        fewer = min(len(self.tokens), len(other.tokens))
        return self.key == other.key or (
            fewer >= _FEWEST_TOKENS and len(self.tokens & other.tokens) / fewer >= _SHARED_TOKENS
        )
