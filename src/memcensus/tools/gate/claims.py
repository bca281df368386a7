"""A shared file of claims, for writers that pass the gate before either has merged."""

import hashlib
import time
from pathlib import Path

from filelock import FileLock, Timeout
from pydantic import BaseModel, TypeAdapter, ValidationError

from memcensus.core import files
from memcensus.errors import InputError
from memcensus.readers.markdown.names import caseless
from memcensus.readers.markdown.records import Record
from memcensus.tools.gate.judge import PASSING, Decision, claims, phrase

HELD_SECONDS = 3600
_LOCK_WAIT_SECONDS = 60


class Claim(BaseModel):
    writer: str
    at: float
    keys: list[tuple[str, str]]
    version: str
    # Hashes of the lines that it adds, which a later version must have seen.
    added: set[str]


_CLAIMS = TypeAdapter(list[Claim])


def _digest(text: bytes) -> str:
    return hashlib.sha256(text).hexdigest()[:16]


def _lines(record: Record | None) -> set[str]:
    return {_digest(phrase(line)) for line in record.text.split("\n")} if record else set()


def claim(decisions: list[Decision], file: Path, id_field: str) -> None:
    """Turn what another writer has claimed into conflicts; if all still pass, claim them."""
    try:
        with FileLock(f"{file}.lock", timeout=_LOCK_WAIT_SECONDS):
            active = [each for each in _read(file) if time.time() - each.at < HELD_SECONDS]
            active = _check_claims(decisions, active, id_field)
            files.write_atomically(file, _CLAIMS.dump_json(active).decode() + "\n")
    except Timeout:
        raise InputError(f"another gate has held {file} for a minute") from None
    except OSError as error:
        raise InputError(f"cannot keep claims in {file}: {error.strerror}") from None


def _read(file: Path) -> list[Claim]:
    try:
        return _CLAIMS.validate_json(file.read_bytes().strip() or b"[]")
    except FileNotFoundError:
        return []
    except ValidationError:
        raise InputError(f"{file} is not a file of claims; name another, or delete it") from None


def _check_claims(decisions: list[Decision], active: list[Claim], id_field: str) -> list[Claim]:
    by_key: dict[tuple[str, str], list[Claim]] = {}
    for each in active:
        for key in each.keys:
            by_key.setdefault(key, []).append(each)
    made = {}
    for decision in decisions:
        if decision.verdict not in ("new", "update"):
            continue
        record, writer = decision.incoming.record, decision.incoming.writer
        ours = Claim(
            writer=writer,
            at=time.time(),
            keys=list(claims(record, id_field)),
            version=_digest(f"{record.item_id}\n{record.text}".encode()),
            added=_lines(record) - _lines(decision.held),
        )
        made[writer, caseless(record.item_id)] = ours
        earlier = [(key, each) for key in ours.keys for each in by_key.get(key, [])]
        for key, theirs in earlier:
            is_same = theirs.writer == writer or theirs.version == ours.version
            has_seen = theirs.added <= _lines(record) & _lines(decision.held)
            if not is_same and not (has_seen and _is_merged(theirs, decision.held)):
                decision.verdict = "conflict"
                decision.reason = (
                    f"{theirs.writer} passed the gate with the {key[0]} {key[1]!r} "
                    f"{time.time() - theirs.at:.0f} s ago, and this does not build on it"
                )
                break
    if any(decision.verdict not in PASSING for decision in decisions):
        return active
    replaced = {id(each) for ours in made.values() for each in by_key.get(ours.keys[0], [])}
    return [each for each in active if id(each) not in replaced] + list(made.values())


def _is_merged(theirs: Claim, held: Record | None) -> bool:
    return held is not None and theirs.version == _digest(f"{held.item_id}\n{held.text}".encode())
