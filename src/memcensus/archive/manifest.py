"""The manifest: the one file whose replacement makes a load visible."""

from datetime import date, datetime
from typing import Any, Literal

from pydantic import BaseModel

FORMAT_VERSION = 1


class File(BaseModel):
    table: str
    path: str
    rows: int
    sha256: str
    first_at: datetime | None = None
    last_at: datetime | None = None
    # False in the files of release 0.1.0, which holds some sources' ids as they were written.
    has_nfc_ids: bool = False


class LedgerLine(BaseModel):
    """What became of the rows that one source read for one table."""

    source: str
    table: str
    read: int = 0
    archived: int = 0
    held: int = 0
    rejected: int = 0
    deferred: int = 0
    # Only for a log that should never lose a row: how many it had at the load before, how many
    # the cursor skipped this time, and whether any of those has been edited.
    had: int | None = None
    skipped: int = 0
    is_edited: bool = False
    # Set where the file was neither UTF-8 nor of a configured encoding.
    guessed_encoding: str | None = None


class Observation(BaseModel):
    """Something that a source can see. What no source declares is not measurable."""

    source: str
    subject: Literal["corpus", "brief", "search", "deliveries", "shadow"]
    evidence: Literal["snapshot", "events", "counter"]
    # When logging began, if that is known to be before the first event.
    since: datetime | None = None
    # Events: the archive has every one since the surface's first use.
    # Counter: it counts every return over an item's life, and perhaps more.
    is_complete: bool = False
    # The same requests are in the system's main log, which wins where it is archived.
    is_copy: bool = False


class Load(BaseModel):
    load_id: int
    extracted_at: datetime
    as_of: datetime
    # Rows by table in this load's snapshot; empty when it took none.
    snapshot: dict[str, int] = {}
    files: list[File] = []
    ledger: list[LedgerLine] = []
    observations: list[Observation] = []


class Pin(BaseModel):
    snapshot_id: int | None
    as_of: datetime


class Manifest(BaseModel):
    format_version: int = FORMAT_VERSION
    system: str
    loads: list[Load] = []
    pins: dict[date, Pin] = {}
    # Where each source kind may resume. A cursor only saves reading: rows are matched anyway.
    cursors: dict[str, dict[str, Any]] = {}
    # Items whose text is blanked, in old snapshots and in new ones.
    forgotten: list[str] = []

    def files(self, table: str | None = None) -> list[File]:
        return [file for load in self.loads for file in load.files if table in (None, file.table)]

    def snapshots(self) -> list[Load]:
        return [load for load in self.loads if "items" in load.snapshot]

    def observations(self) -> list[Observation]:
        """Each source's last declarations. Those of a removed source still apply."""
        declared = (seen for load in self.loads for seen in load.observations)
        return list(
            {(seen.source, seen.subject, seen.evidence): seen for seen in declared}.values()
        )

    def up_to(self, load_id: int) -> "Manifest":
        """The archive as it stood after that load."""
        loads = [load for load in self.loads if load.load_id <= load_id]
        return self.model_copy(update={"loads": loads})
