"""What each agent's index holds of the notes."""

import hashlib
from collections import Counter
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import Any

from memcensus.archive.intake import Intake
from memcensus.content.vectors import Vector
from memcensus.readers import values
from memcensus.readers.jsonl import Fields, add_row, rejecting
from memcensus.readers.markdown.names import composed
from memcensus.readers.sqlite import Database, open_database
from memcensus.sources.openclaw.notes import MAIN, Workspace, note_path

# The tables of files and of chunks, in the present layout and in the older one.
_LAYOUTS = (("memory_index_sources", "memory_index_chunks"), ("files", "chunks"))


def find_databases(state: Path) -> list[tuple[str, Path]]:
    """Each agent's index. The main agent's come first, and the present layout before the older."""
    found = [(x.parts[-3], x) for x in sorted(state.glob("agents/*/agent/openclaw-agent.sqlite"))]
    found += [(x.stem, x) for x in sorted(state.glob("memory/*.sqlite"))]
    return sorted(found, key=lambda each: each[0] != MAIN)


def _entries(db: Database) -> Iterator[dict[str, Any]]:
    for files, chunks in _LAYOUTS:
        if db.columns(files) and db.columns(chunks) and db.row(f"select 1 from {files}"):
            db.require(files, ["path", "hash"])
            db.require(chunks, ["path", "model"])
            # An embedding that failed is an empty blob, or [] in the older layout.
            is_stored = "length(embedding) > 2" if "embedding" in db.columns(chunks) else "1"
            yield from db.rows(f"""
                select path, hash, coalesce(chunks, 0) as chunks, has_vector
                from {files} left join (
                    select path, count(*) as chunks,
                        min(coalesce(model <> 'fts-only' and {is_stored}, 0)) as has_vector
                    from {chunks} group by path
                ) using (path)
            """)
            return


def _vectors(db: Database, name: str) -> Iterator[tuple[str, Vector]]:
    """Each chunk's, with its note's path. The index says which model its queries use."""
    chunks = next((x for _, x in _LAYOUTS if "embedding" in db.columns(x)), None)
    meta = next((x for x in ("memory_index_meta", "meta") if "value" in db.columns(x)), None)
    declared = meta and db.row(f"select value from {meta} where key = 'memory_index_meta_v1'")
    model = None
    with suppress(values.Unreadable, AttributeError):
        model = declared and values.from_json(declared[0]).get("model")
    rows = db.rows(f"select * from {chunks} order by rowid") if chunks else ()
    pieces: Counter[str] = Counter()
    for row in rows:
        with suppress(values.Unreadable):  # `has_vector` shows a chunk that has none
            path, own, text = (Fields(row).get(values.text, x) for x in ("path", "model", "text"))
            pieces[path := path or ""] += 1
            numbers = values.vector(row["embedding"], "<f8")  # OpenClaw packs doubles
            vector = Vector(numbers, text, name, str(pieces[path]), own)
            yield path, vector._replace(is_expected=own == model if model else None)


def _file_hash(indexed: str, file: Path) -> str:
    """OpenClaw hashes the decoded text, which differs from a file that is not valid UTF-8."""
    with suppress(OSError):
        raw = file.read_bytes()
        if hashlib.sha256(raw.decode(errors="replace").encode()).hexdigest() == indexed:
            return hashlib.sha256(raw).hexdigest()
    return indexed


def read(databases: list[tuple[str, Path]], workspaces: list[Workspace], intake: Intake) -> None:
    by_agent = {workspace.agent: workspace for workspace in workspaces}
    done: set[Workspace] = set()
    for agent, path in databases:
        workspace = by_agent.get(agent) or by_agent.get(MAIN)
        if workspace is None or workspace in done:
            continue
        entries: dict[str, dict[str, Any]] = {}
        with open_database(path, intake.folder) as db:
            # An index with no rows is a measurement.
            if any(db.columns(files) and db.columns(chunks) for files, chunks in _LAYOUTS):
                intake.expect("index_entries", 0)
            for number, row in enumerate(_entries(db), 1):
                with rejecting(intake, "index_entries", f"{path.name} row {number}"):
                    name, indexed = (Fields(row).get(values.text, x) for x in ("path", "hash"))
                    note = note_path(name or "")
                    # Of two names that differ only in Unicode form, the one in NFC is the item.
                    if note and (note == composed(note) or workspace.item_id(note) not in entries):
                        entries[workspace.item_id(note)] = {
                            "chunks": row["chunks"],
                            "content_hash": _file_hash(indexed or "", workspace.folder / note),
                            "has_vector": None
                            if row["has_vector"] is None
                            else bool(row["has_vector"]),
                        }
            for name, vector in _vectors(db, agent) if intake.vectors and entries else ():
                if intake.vectors and (note := note_path(name)):
                    intake.vectors.add(workspace.item_id(note), None, vector)
        for item_id, entry in entries.items():
            done.add(workspace)
            add_row(intake, "index_entries", index_name="retrieval", item_id=item_id, **entry)
