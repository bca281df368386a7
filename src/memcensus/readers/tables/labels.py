"""Names, switches and free text in a table's cells."""

import hashlib
import json
import re
from collections.abc import Callable
from decimal import Decimal
from unicodedata import normalize
from uuid import UUID

from memcensus.readers import values

# How database exports write NULL.
NULLS = {"", "NULL", "\\N"}
_TRUE = {"true", "t", "yes", "y", "1", "1.0"}
_FALSE = {"false", "f", "no", "n", "0", "0.0"}
_GOOD = "true t yes y pass passed success succeeded successful ok resolved solved correct up"
_BAD = "false f no n fail failed failure unsuccessful unresolved unsolved incorrect down"
_OUTCOMES = dict.fromkeys(_GOOD.split(), 1.0) | dict.fromkeys(_BAD.split(), 0.0)
_SURFACES = {
    **dict.fromkeys(("brief", "briefs", "push", "inject", "injection", "injected"), "brief"),
    **dict.fromkeys(("search", "searches", "pull", "query", "recall", "retrieval"), "search"),
}


def label(value: object) -> str | None:
    if isinstance(value, UUID | Decimal):
        return str(value)
    if isinstance(value, float) and value.is_integer():
        value = int(value)
    found = values.text(value).strip().rstrip("\0")
    return None if found in NULLS else normalize("NFC", found)


def keyword(value: object) -> str | None:
    found = label(value)
    return found and normalize("NFKC", found).lower().removesuffix(".")


def switch(value: object) -> bool | None:
    word = keyword(str(value) if isinstance(value, bool) else value)
    if word is not None and word not in _TRUE | _FALSE:
        raise values.refuse(value, "true or false")
    return None if word is None else word in _TRUE


def outcome(value: object, number: Callable[[object], float]) -> float:
    """A yes is 1, and a no is 0."""
    if isinstance(value, bool):
        return float(value)
    if isinstance(value, str) and (word := keyword(value)) in _OUTCOMES:
        return _OUTCOMES[word]
    try:
        return number(value)
    except values.Unreadable:
        raise values.refuse(value, "a number, or a word such as yes, no, pass or fail") from None


def surface(value: object) -> str | None:
    word = keyword(value)
    if word is not None and word not in _SURFACES:
        raise values.refuse(value, "brief or search")
    return word and _SURFACES[word]


def fingerprint(body: bytes) -> dict[str, object]:
    """With `text_hash`, the intake signs the text."""
    digest, text = hashlib.sha256(body).hexdigest(), body.decode(errors="replace")
    return {"content_hash": digest, "size": len(body), "text": text, "text_hash": digest}


def body(value: object) -> bytes:
    """The bytes of an item's text, which are what is hashed."""
    if isinstance(value, dict | list):
        value = json.dumps(value, sort_keys=True, default=str)
    return value if isinstance(value, bytes) else str(value).encode(errors="surrogatepass")


def error_class(value: object) -> str | None:
    """An error's short name. A whole message may quote the query or a key, so it is not kept."""
    text = str(value).strip()
    if text.lower() in {"", "{}", "[]", "-", "\\n", "null", "none", "nan", "ok", *_FALSE}:
        return None
    if re.fullmatch(r"[A-Za-z_. ]{1,30}\d{0,3}|\d{3}", text) and text.count(" ") < 2:
        return "error" if text.lower() in _TRUE else text
    return "timeout" if re.search(r"time[d _-]*out|deadline", text, re.I) else "error"
