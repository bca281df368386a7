"""The key that two items of equal text must share before one may be deleted as a copy.

It is a hash of all that the application wrote, and of the scope in which a search finds the item.
"""

import hashlib
import json
import re

_RANDOM = r"[0-9a-f]{8}(?:-?[0-9a-f]{4}){3}-?[0-9a-f]{12}|[0-9a-f]{24,}|[0-7][0-9a-hjkmnp-tv-z]{25}"
_GENERATED = re.compile(_RANDOM, re.I)
_SERIAL = re.compile(rf"(?:{_RANDOM}|(?<![a-z\d])[0-9a-f]{{8,}}|\d+|\A[a-z])\Z", re.I)
_ENDS_IN_A_DATE = re.compile(
    r"(?<![a-z\d])(?:19|20)\d\d[-_/.]?[01]\d[-_/.]?[0-3]\d[-_:.tz\d]*\Z", re.I
)
_PLACEHOLDER = re.compile(
    r"\W*|\[.*\]|<.*>|\(.*\)|redacted|null|none|nan|n/a|unknown|tbd|deleted|removed|hidden", re.I
)
_LONGEST_PLACEHOLDER = 40
# Each branch starts with a literal, which keeps the search quick.
_MASK = re.compile(rb"\*\*\*|XXXX|\[[Rr]edacted|\[[A-Z_]{3,}[_\d]*\]|<[A-Z_]{3,}[_\d]*>")
_LONGEST_MASKED = 200
_CUT_OFF = (b"...", "…".encode())
_VECTOR = re.compile(r"(?:\A|[_ ])(?:embedding|vector)s?\Z", re.I)
_as_json = json.JSONEncoder(sort_keys=True, default=repr).encode


def _hashed(text: str) -> str:
    return hashlib.sha256(text.encode(errors="surrogatepass")).hexdigest()[:16]


def of(*parts: object) -> str:
    """Equal parts may give two keys, if a mapping's order differs. Unequal ones never give one."""
    return _hashed(repr(parts))


def of_json(*parts: object) -> str:
    return _hashed(_as_json(parts))


def key_meaning(key: str) -> str:
    """Nothing, for a UUID, a ULID or a hash. Any other key, even `17`, may say what it holds."""
    return "" if _GENERATED.fullmatch(key) else key


def id_meaning(item_id: str) -> str:
    """An id without its serial part: `m1` and `m2` mean the same, `birth_city` and `city` not."""
    if item_id.isdigit() or not key_meaning(item_id):
        return ""
    return item_id if _ENDS_IN_A_DATE.search(item_id) else _SERIAL.sub("", item_id)


def is_stand_in(body: bytes) -> bool:
    """Whether a text is masked or cut short, so that equal ones may stand for different facts."""
    if len(body) <= _LONGEST_PLACEHOLDER and _PLACEHOLDER.fullmatch(
        body.decode(errors="replace").strip()
    ):
        return True
    return body.endswith(_CUT_OFF) or (len(body) <= _LONGEST_MASKED and bool(_MASK.search(body)))


def is_vector(column: str) -> bool:
    """An embedding follows from the text, and is far slower to read."""
    return bool(_VECTOR.search(column.strip()))
