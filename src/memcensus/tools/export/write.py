"""A mart's rows as a file."""

from dataclasses import dataclass, replace
from pathlib import Path
from tempfile import TemporaryDirectory

import duckdb

from memcensus.config import Config
from memcensus.core import csv_text, files, formatting, sql
from memcensus.core.sql import Connection, identifier, literal
from memcensus.core.yaml_models import suggestion
from memcensus.errors import InputError, full_disk
from memcensus.sources import live
from memcensus.storage import permissions
from memcensus.tools.export import marts
from memcensus.warehouse import models

GRACE_DAYS = 7
_TEXT_CHARACTERS = 2000
_DRAFT = ".memcensus-"
_WITH_GRACE = "important_no_record"


@dataclass(frozen=True)
class Selection:
    rows: str
    types: dict[str, str]
    notes: list[str]
    # The file's, since its rows are as private as the home's.
    mode: int = permissions.MODES["owner"]


def select(
    db: Connection, config: Config, mart: str, grace_days: float | None, titles: bool
) -> Selection:
    if mart not in (known := marts.names(db)):
        hint = suggestion(mart, known)
        hint = hint if hint.endswith("?") else "memcensus export lists them"
        if mart in marts.declared(config.project, mart) and mart not in models.read(db):
            hint = "the next memcensus run will build it"
        raise InputError(f"the last audit has no mart {mart!r}; {hint}")
    rows = f"main.{identifier(mart)}"
    types = {row[0]: row[1] for row in db.execute(f"describe {rows}").fetchall()}
    if not (titles or config.report.titles):
        types = {name: kind for name, kind in types.items() if name.lower() != "title"}
    if not types:
        raise InputError(f"{mart} holds only titles; give --titles")
    if grace_days is not None and "days_stored" not in types:
        raise InputError(f"--grace-days needs a days_stored column, which {mart} does not have")
    if grace_days is not None and not 0 <= grace_days < float("inf"):
        raise InputError("--grace-days must be a number of days, 0 or more")
    notes = marts.caveats(db, mart, config.project)
    if mart == _WITH_GRACE:
        notes += marts.unseen_surfaces(db)
        grace_days = GRACE_DAYS if grace_days is None else grace_days
    if grace_days:
        if new := sql.count(db, f"{rows} where days_stored < {grace_days}"):
            days = f"{grace_days:g} day{'s' * (grace_days != 1)}"
            notes.append(f"left out {formatting.things(new, 'item')} stored for under {days}.")
        if undated := sql.count(db, f"{rows} where days_stored is null"):
            count = formatting.things(undated, "item")
            notes.append(f"kept {count} with no creation date, which may be new.")
        rows += f" where coalesce(days_stored >= {grace_days}, true)"
    return Selection(rows, types, notes, permissions.MODES[config.privacy.readable_by or "owner"])


def with_text(db: Connection, config: Config, selection: Selection) -> Selection:
    """With the text of each item that a row names, as the store has it now."""
    columns = [x for x in selection.types if x.endswith("item_id") or x == "keep_id"]
    if not columns:
        raise InputError("--text needs a mart with a column of item ids")
    listed = (
        f"select distinct unnest([{', '.join(map(identifier, columns))}]) from {selection.rows}"
    )
    ids = [item_id for (item_id,) in db.execute(listed).fetchall()]
    db.register("texts", live.texts(config, ids, _TEXT_CHARACTERS))
    names = {x: x.removesuffix("item_id").removesuffix("id") + "text" for x in columns}
    texts = (
        f"(select text from texts where texts.item_id = listed.{identifier(x)}) as {identifier(y)}"
        for x, y in names.items()
    )
    rows = f"(select *, {', '.join(texts)} from (from {selection.rows}) as listed)"
    return replace(
        selection, rows=rows, types=selection.types | dict.fromkeys(names.values(), "VARCHAR")
    )


def stacked(selection: Selection) -> Selection:
    """With the audit's system and week in front. A mart may have such columns of its own."""
    taken = {name.lower() for name in selection.types}
    system, week = (f"audit_{name}" if name in taken else name for name in ("system", "week"))
    rows = f"""(
        select (select system from audit.run) as {system},
            (select week_start::date from audit.run) as {week}, *
        from {selection.rows})"""
    return replace(selection, rows=rows, types={system: "VARCHAR", week: "DATE", **selection.types})


def _copy(selection: Selection, form: str, path: Path) -> str:
    if form == "csv":
        return csv_text.copy(selection.rows, selection.types, path)
    # Parquet has no 128-bit integer, which is what a sum gives, and a double would round it.
    columns = [
        f"{identifier(name)}{'::decimal(38, 0)' * (kind == 'HUGEINT')} as {identifier(name)}"
        for name, kind in selection.types.items()
    ]
    query = f"select {', '.join(columns)} from {selection.rows}"
    return f"copy ({query}) to {literal(path)} (format parquet, compression zstd)"


def write(db: Connection, selection: Selection, form: str, path: Path) -> int:
    """Write the file atomically, and return the number of rows."""
    try:
        # A closed folder, since DuckDB takes no mode for the files that it makes.
        with TemporaryDirectory(prefix=_DRAFT, dir=path.parent) as folder:
            draft = Path(folder, "rows")
            ((count,),) = db.execute(_copy(selection, form, draft)).fetchall()
            draft.chmod(selection.mode)
            files.move_into_place(draft, path)
    except OSError as error:
        raise InputError(f"cannot write {path}: {error.strerror}") from None
    except duckdb.IOException as error:
        if _DRAFT not in str(error):
            raise
        cause = (full_disk(error) or str(error)).rpartition(": ")[2]
        raise InputError(f"cannot write {path}: {cause}") from None
    except duckdb.DataError as error:
        raise InputError(f"the mart's query fails: {str(error).splitlines()[0]}") from None
    return int(count)
