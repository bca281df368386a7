"""The runs that a new one is compared with: a saved file's, or the archive's."""

from contextlib import closing
from datetime import datetime
from pathlib import Path
from typing import Literal

from pydantic import BaseModel, ValidationError

from memcensus.archive.store import Archive
from memcensus.archive.tables import TABLES
from memcensus.config import Config
from memcensus.core import files, sql
from memcensus.errors import InputError
from memcensus.recall import runs
from memcensus.recall.runs import Answer, Run
from memcensus.storage.home import Home

# Such a file is kept in a repository, so it has no more than a comparison needs.
_SAVED = {"query_id", "origin", "item_id", "state", "has_expiry", "memory_keys", "rank"}


class _File(BaseModel):
    memcensus_baseline: Literal[1]
    ran_at: datetime
    answers: list[Answer]


def load(path: Path) -> Run:
    try:
        saved = _File.model_validate_json(path.read_text(encoding="utf-8-sig", errors="replace"))
    except OSError as error:
        raise InputError(f"cannot read the baseline {path}: {error.strerror}") from None
    except ValidationError:
        raise InputError(f"{path} is not a baseline that `memcensus canary --save` wrote") from None
    return Run("baseline", saved.ran_at, saved.answers)


def require_replaceable(path: Path) -> None:
    if path.exists() and (path.is_dir() or path.stat().st_size):
        try:
            load(path)
        except InputError:
            raise InputError(f"{path} exists and is no baseline; name another file") from None


def save(path: Path, run: Run) -> None:
    answers = [each for each in run.answers if each.state != "gone"]
    file = _File(memcensus_baseline=1, ran_at=run.ran_at, answers=answers)
    kept = {"memcensus_baseline": True, "ran_at": True, "answers": {"__all__": _SAVED}}
    text = file.model_dump_json(include=kept, exclude_defaults=True)  # type: ignore[arg-type]
    try:
        files.write_atomically(path, text.replace('{"query_id"', '\n{"query_id"') + "\n")
    except OSError as error:
        raise InputError(f"cannot write {path}: {error.strerror}") from None


def archived(config: Config, until: datetime) -> list[Run]:
    home = Home(config.home)
    home.refresh()
    archive = Archive(home.archive)
    manifest = archive.open(config.name)
    # One load alone sees a run, so the others' rules for which rows count are not needed.
    listed = [file for load in manifest.active for file in load.files if not file.is_lost]
    if not (listed := [file for file in listed if file.table == "recall"]):
        return []
    with closing(sql.connect(None, read_only=False)) as db:
        return runs.archived(db, archive.rows(TABLES["recall"], listed), until)
