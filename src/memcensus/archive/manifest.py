"""The manifest: the one file whose replacement makes a load visible."""

from datetime import date, datetime, timedelta
from typing import Any, Literal, Self

from pydantic import BaseModel, field_serializer, field_validator, model_validator

from memcensus.archive import ranges
from memcensus.archive.ranges import Continued, Ranges

FORMAT_VERSION = 3
# What comes before the name of a table of the user's own, in `File.table`.
OWN = "own."
# An as-of that is further ahead of the clock than this is most likely mistyped.
FAR_AHEAD = timedelta(days=14)


class Precision(BaseModel, frozen=True):
    """How much detail a file gives of its events. Two exports of one log may differ in it."""

    # The unit of its times in microseconds, or None if it has no times.
    grain: int | None
    # The names of the parts of the table's key that it fills.
    filled: tuple[str, ...]


class File(BaseModel):
    table: str
    path: str
    rows: int
    sha256: str
    first_at: datetime | None = None
    last_at: datetime | None = None
    # False in the files of release 0.1.0, which holds some sources' ids as they were written.
    has_nfc_ids: bool = False
    # Log rows are numbered through the whole archive. A snapshot's rows have no number.
    first_row: int | None = None
    # The kind of source that its rows are from, and their shape. Format 1 recorded neither.
    source: str | None = None
    shape: Precision | None = None
    # It holds requests that have serves. They count while their serves do.
    follows_serves: bool = False
    # Those say more than their serves do: one is a probe, or two share an id and a minute.
    has_marks: bool = False
    # `repair` found it damaged.
    is_lost: bool = False

    @property
    def is_own(self) -> bool:
        return self.table.startswith(OWN)

    @property
    def numbers(self) -> Ranges:
        return [] if self.first_row is None else [(self.first_row, self.first_row + self.rows)]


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


class Observation(BaseModel, frozen=True):
    """Something that a source can see. What no source declares is not measurable."""

    source: str
    subject: Literal["corpus", "brief", "search", "deliveries", "shadow", "uses", "outcomes"]
    evidence: Literal[
        "snapshot", "events", "counter", "supersession", "expiry", "tombstones", "texts"
    ]
    # When logging began, if that is known to be before the first event.
    since: datetime | None = None
    # Events: the archive has every one since the surface's first use.
    # Counter: it counts every return over an item's life, and perhaps more.
    is_complete: bool = False
    # The same requests are in the system's main log, which wins where it is archived.
    # Snapshot: it is an export, which lacks the tombstones that its store keeps.
    is_copy: bool = False


class Span(BaseModel):
    first_at: datetime
    last_at: datetime
    # The longest time between two requests in its last four weeks.
    pause: timedelta = timedelta()
    # By the day of their start, the pauses that will be the longest as older ones age.
    later_pauses: dict[date, timedelta] = {}


class Loss(BaseModel):
    """Events that a log's own writer shows to be missing from it."""

    cause: Literal["dropped", "killed"]
    # What the source did, as in "dropped 3 reads".
    what: str
    subjects: list[str]
    first_at: datetime
    last_at: datetime


class Uptime(BaseModel):
    """What a log says of its own writers. `archive/uptime.py` makes gaps of it."""

    # The times of its oldest and newest lines, and the UTC days with a writer, as ordinals.
    first_at: datetime
    last_at: datetime
    days: Ranges
    # Lines up to this time may have been deleted. All later ones were there.
    deleted_until: datetime | None = None
    losses: list[Loss] = []

    @field_validator("days", mode="before")
    @classmethod
    def _as_ranges(cls, days: list[Any]) -> Any:
        """A source gives dates, and format 2 stored them."""
        if days and isinstance(days[0], str | date):
            ordinals = (date.fromisoformat(str(each)).toordinal() for each in days)
            return ranges.union([(each, each + 1) for each in ordinals])
        return days


class Prefix(BaseModel):
    """The start of a file, up to a line end."""

    size: int
    sha256: str


class Resume(BaseModel):
    """Where the reading of a log that grows may go on."""

    # A hash of how it was read.
    settings: str = ""
    # By name, for a folder.
    files: dict[str, Prefix]
    # What its source needs to know of the rows before.
    state: dict[str, Any] = {}


class Reading(BaseModel):
    """What one file or database held when it was parsed. Later loads reuse it while it stays so."""

    number: int = 0
    name: str
    # A hash of the file and of how it was read. None if it must be parsed every time.
    digest: str | None = None
    # The archive's rows that it held, whichever load stored them.
    rows: Ranges = []
    # The number of a reading that has no row but these. A log gains a range with each load, so
    # only the ranges from that reading's last one on are stored.
    follows: int | None = None
    # The rows that the same content gave under earlier settings, by the id of that source.
    replaces: dict[str, Ranges] = {}
    # By surface, or for the other logs by table.
    spans: dict[str, Span] = {}
    # By table: the rows read, and those of them that were rejected.
    counts: dict[str, tuple[int, int]] = {}
    observations: list[Observation] = []
    guessed_encoding: str | None = None
    # If it has rejects: the number of the first reading of the same log that had any.
    log: int | None = None
    lacks_request_ids: bool = False
    # Its rows are numbered at the source, which therefore sees for itself whether any is missing.
    is_numbered: bool = False
    # It ends in the middle of a line, or of a compressed stream.
    is_open: bool = False
    is_cut_short: bool = False
    # What it shows itself to lack. `archive/declared_gaps.py` says for how long.
    gaps: list["Gap"] = []
    uptime: Uptime | None = None
    # Only a log's latest reading keeps this.
    resume: Resume | None = None

    def follow(self, earlier: "Reading") -> None:
        """Do so if this has its rows, and no others but later ones."""
        kept = len(earlier.rows) - 1
        is_start = kept > 0 and self.rows[:kept] == earlier.rows[:kept]
        if is_start and not ranges.minus(earlier.rows[-1:], self.rows):
            self.follows, self.rows = earlier.number, Continued(earlier.rows, self.rows[kept:])

    @field_serializer("rows")
    def _as_stored(self, rows: Ranges) -> list[ranges.Range]:
        return [*(rows.tail if isinstance(rows, Continued) else rows)]


class Source(BaseModel):
    """One of the config's sources, as one load found it."""

    kind: str
    label: str
    # Hashes of where it is, and of that with its kind and settings. Format 1 recorded neither.
    place: str = ""
    id: str = ""
    # The config keys that decide what its rows mean.
    settings: dict[str, Any] = {}
    # For when the package that adds its kind is no longer installed.
    capabilities: list[str] = []
    readings: Ranges = []
    # The reason for each file that was not read, and those of them that may hold rows.
    left_out: dict[str, str] = {}
    unopened: list[str] = []


class Gap(BaseModel):
    """A time for which the archive cannot vouch for a log."""

    cause: str
    reason: str
    # The kind of source, if it is known, and a surface or the name of another log's table.
    source: str | None
    subject: str
    # None is no limit on that side.
    first_at: datetime | None = None
    last_at: datetime | None = None
    # Rows may count twice, as well as be missing.
    may_overcount: bool = False
    # It lasts while one of these rows counts. With none, it lasts while its load does.
    rows: Ranges = []


class OwnTable(BaseModel):
    """A table of the user's own, as one load found it."""

    label: str
    # Of its file, whichever load stored that.
    sha256: str
    rows: int
    # What was left out, or read otherwise than its owner may expect.
    remarks: list[str] = []
    guessed_encoding: str | None = None


class Pin(BaseModel):
    snapshot_id: int | None
    as_of: datetime
    # By table of the user's own, the load whose version the week saw.
    tables: dict[str, int] = {}


class Pseudonym(BaseModel):
    """What stands for a forgotten user's ids, or for a forgotten note's."""

    name: str
    is_owner: bool
    # The length of each id, by its salted hash.
    ids: dict[str, int]
    # The same of others' ids that contain one of those, as ana-maria does ana.
    spared: dict[str, int] = {}


class Load(BaseModel):
    load_id: int
    extracted_at: datetime
    as_of: datetime
    # Rows by table in this load's snapshot; empty when it took none.
    snapshot: dict[str, int] = {}
    files: list[File] = []
    ledger: list[LedgerLine] = []
    observations: list[Observation] = []
    sources: list[Source] = []
    # The readings that it made. Its sources may also name earlier ones.
    readings: list[Reading] = []
    gaps: list[Gap] = []
    tables: dict[str, OwnTable] = {}
    # The digests of the files that its snapshot is of, if each has one and no row was rejected.
    snapshot_of: list[str] = []
    # The cursors that it moved.
    cursors: dict[str, dict[str, Any]] = {}
    # By a lost file's path, the rows that it stored in their place.
    restored: dict[str, Ranges] = {}
    is_retracted: bool = False
    # The pins of its snapshot, kept here while it is retracted.
    pins: dict[date, Pin] = {}
    # A file with this snapshot's changes, or with those of one before it, was damaged.
    is_snapshot_lost: bool = False
    # How many rows its sources had from before `Manifest.expired_before`.
    expired_rows: int = 0

    @property
    def is_far_ahead(self) -> bool:
        return self.as_of > self.extracted_at + FAR_AHEAD


class Manifest(BaseModel):
    format_version: int = FORMAT_VERSION
    system: str
    loads: list[Load] = []
    pins: dict[date, Pin] = {}
    # Where each source kind may resume. A cursor only saves reading: rows are matched anyway.
    cursors: dict[str, dict[str, Any]] = {}
    # The kinds that must read everything once, since rows that they would skip may be gone.
    must_reread: list[str] = []
    # Items whose text is blanked, in old snapshots and in new ones.
    forgotten: list[str] = []
    pseudonyms: list[Pseudonym] = []
    salt: str = ""
    # No log row from before this is stored. These are the numbers of those that were.
    expired_before: datetime | None = None
    expired: Ranges = []

    @model_validator(mode="after")
    def _with_whole_readings(self) -> Self:
        for each in (every := self.readings()):
            if each.follows is not None and not isinstance(each.rows, Continued):
                each.rows = Continued(every[each.follows].rows, each.rows)
        return self

    @property
    def active(self) -> list[Load]:
        return [load for load in self.loads if not load.is_retracted]

    @property
    def next_load_id(self) -> int:
        return self.loads[-1].load_id + 1 if self.loads else 1

    def files(self, table: str | None = None) -> list[File]:
        """Those that can be read. A retracted load's are among them: others may need its rows."""
        listed = (file for load in self.loads for file in load.files if not file.is_lost)
        return [file for file in listed if table in (None, file.table)]

    def lost_files(self) -> list[File]:
        """Those of logs and snapshots."""
        lost = (file for load in self.loads for file in load.files if file.is_lost)
        return [file for file in lost if not file.is_own]

    def snapshots(self) -> list[Load]:
        return [x for x in self.active if "items" in x.snapshot and not x.is_snapshot_lost]

    def readings(self) -> list[Reading]:
        """Every reading, at the index of its number."""
        return [reading for load in self.loads for reading in load.readings]

    def observations(self) -> list[Observation]:
        """Each kind's last declarations. Those of a removed source still apply."""
        declared: dict[tuple[str, str, str], Observation] = {}
        for load in self.active:
            own: dict[tuple[str, str, str], Observation] = {}
            for seen in load.observations:
                key = seen.source, seen.subject, seen.evidence
                other = own.get(key, seen)
                since = min(filter(None, (seen.since, other.since)), default=None)
                is_complete = seen.is_complete and other.is_complete
                own[key] = seen.model_copy(update={"since": since, "is_complete": is_complete})
            declared |= own
        return list(declared.values())

    def seen_until(self, load: Load) -> datetime:
        """The load's as-of, unless that is far ahead of the clock and of every event."""
        if not load.is_far_ahead:
            return load.as_of
        events = [x.last_at + timedelta(days=7) for x in self.files() if x.last_at]
        return min(load.as_of, max(events, default=load.extracted_at))

    def up_to(self, load_id: int) -> "Manifest":
        """The archive as it stood after that load."""
        loads = [load for load in self.loads if load.load_id <= load_id]
        return self.model_copy(update={"loads": loads})
