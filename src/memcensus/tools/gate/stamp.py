"""Writing an id into an incoming file. Nothing else in the file changes."""

import codecs
import json
import re
import shutil
import uuid
from pathlib import Path

from memcensus.core import files
from memcensus.errors import InputError
from memcensus.readers.markdown import records
from memcensus.tools.gate.judge import Decision

_FRONTMATTER = re.compile(rb"(\s*\n)?---[ \t]*\r?\n")


def stamp(decisions: list[Decision], id_field: str) -> tuple[dict[str, str], list[str]]:
    """The new ids by file, and a note for each file that could not take one."""
    stamped, notes = {}, []
    given: dict[str, str] = {}
    for decision in decisions:
        incoming, record = decision.incoming, decision.incoming.record
        # Adding an id must never make a conflict pass.
        if decision.verdict == "conflict" or record.problem or record.value(id_field):
            continue
        new_id = given.setdefault(record.item_id, str(uuid.uuid4()))
        if incoming.file and _write(incoming.file, record, id_field, new_id):
            stamped[incoming.label] = new_id
        else:
            notes.append(f"{incoming.label} could not be stamped safely; add its id by hand.")
    return stamped, notes


def _with_id(data: bytes, record: records.Record, id_field: str, new_id: str) -> bytes:
    mark = codecs.BOM_UTF8 if data.startswith(codecs.BOM_UTF8) else b""
    data = data.removeprefix(mark)
    end = b"\r\n" if b"\r\n" in data else b"\n"
    line = f"{id_field}: {json.dumps(new_id)}".encode()
    opening = _FRONTMATTER.match(data)
    if not opening or record.body == record.text:
        return mark + end.join([b"---", line, b"---", data])
    if id_field.lower() in record.fields:  # the key is there, with no value
        blank = re.compile(b"^" + re.escape(id_field.encode()) + rb":[^\r\n]*", re.M | re.I)
        return mark + blank.sub(line, data, count=1)
    return mark + data[: opening.end()] + line + end + data[opening.end() :]


def _write(file: Path, record: records.Record, id_field: str, new_id: str) -> bool:
    draft = file.with_name(f".{uuid.uuid4().hex}")
    try:
        data = _with_id(file.read_bytes(), record, id_field, new_id)
        after = records.parse(record.item_id, data)
        expected = (None, record.body, record.fields | {id_field.lower(): new_id})
        if file.is_symlink() or (after.problem, after.body, after.fields) != expected:
            return False
        draft.write_bytes(data)
        shutil.copymode(file, draft)
        files.move_into_place(draft, file)
    except OSError as error:
        raise InputError(f"cannot stamp {file}: {error.strerror}") from None
    finally:
        draft.unlink(missing_ok=True)
    return True
