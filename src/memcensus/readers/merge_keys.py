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
_STAND_IN = re.compile(
    r"\A\s*(?:\W*|\[.*\]|<.*>|\(.*\)|null|none|nan|n/a|unknown|tbd|deleted|removed|hidden)\s*\Z"
    r"|redacted|\*{3}|x{4}[- ]|(?-i:X{4}|[<\[][A-Z_]{3,}[_\d]*[>\]])",
    re.I | re.S,
)
_LONGEST_STAND_IN = 200
_CUT_OFF = (b"...", "…".encode())
_VECTOR = re.compile(r"(?:\A|[_ ])(?:embedding|vector)s?\Z", re.I)


def of(*parts: object) -> str:
    """Equal parts may give two keys, if a mapping's order differs. Unequal ones never give one."""
    return hashlib.blake2b(repr(parts).encode(errors="surrogatepass"), digest_size=8).hexdigest()


def of_json(*parts: object) -> str:
    return of(json.dumps(parts, sort_keys=True, default=repr))


def is_generated(key: str) -> bool:
    """Whether a key is a UUID, a ULID or a hash. Any other, even `17`, may say what it holds."""
    return bool(_GENERATED.fullmatch(key))


def id_meaning(item_id: str) -> str:
    """An id without its serial part: `m1` and `m2` mean the same, `birth_city` and `city` not."""
    if item_id.isdigit() or is_generated(item_id):
        return ""
    return item_id if _ENDS_IN_A_DATE.search(item_id) else _SERIAL.sub("", item_id)


def is_stand_in(body: bytes) -> bool:
    """Whether a text is masked or cut short, so that equal ones may stand for different facts."""
    is_masked = len(body) <= _LONGEST_STAND_IN and _STAND_IN.search(body.decode(errors="replace"))
    return bool(is_masked) or body.endswith(_CUT_OFF)


def is_vector(column: str) -> bool:
    """An embedding follows from the text, and is far slower to read."""
    return bool(_VECTOR.search(column.strip()))
