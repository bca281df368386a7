"""The model of report.json. It validates each report, and `make docs` writes its schema."""

from datetime import date, datetime
from typing import Any, Literal

from pydantic import BaseModel, ConfigDict, Field

from memcensus.project.checks import Result

Basis = Literal["exact", "lower_bound", "upper_bound", "estimate", "not_measurable"]
Unit = Literal["count", "share", "ratio", "number"]
Transition = Literal["started", "worsened", "unchecked", "eased", "recovered"]
# A user's project may take a figure from a boolean column.
Value = int | float | bool | None
Row = dict[str, Any]
_DEFINITION = "`shipped`, or a hash of the edits and settings that it rests on."
_REDEFINED = "Its `definition` differs from the last audited week's."
_UNITS = "The `meta.unit` of each column that has one."


class _Part(BaseModel):
    # This release may write no undocumented key. The schema allows those that later releases add.
    model_config = ConfigDict(extra="forbid", json_schema_extra={"additionalProperties": True})


class _Measured(_Part):
    basis: Basis = Field(description="How the numbers relate to the true ones.")
    reason: str | None = Field(None, description="Why the basis is not exact.")
    applies: bool = Field(True, description="False if it is about a part that the system lacks.")


class Figure(_Measured):
    value: Value = Field(description="Null if not measurable. A share is an unrounded fraction.")
    label: str = Field(description="The figure's name on the page.")
    unit: Unit = Field(description="The kind of number.")
    universe: str = Field(description="What was counted.")
    numerator: Value = Field(None, description="The numerator, if the value is a quotient.")
    denominator: Value = Field(None, description="The denominator, if the value is a quotient.")
    definition: str | None = Field(None, description=_DEFINITION)
    edits: list[str] = Field([], description="The project's own files that the value rests on.")
    is_redefined: bool = Field(False, description=_REDEFINED)
    previous: Value = Field(None, description="Last week's value, if the weeks are comparable.")
    previous_basis: Basis | None = Field(None, description="The basis of `previous`.")
    change: Value = Field(None, description="`value` minus `previous`, even if their bases differ.")
    change_size: float | None = Field(
        None, description="The size of `change`: absolute for a share, else relative to `previous`."
    )


class TableInfo(_Measured):
    rows: int | None = Field(description="The table's full row count. Null if not measurable.")
    file: str | None = Field(None, description="A CSV file with all its rows, while that is kept.")
    units: dict[str, str] = Field({}, description=_UNITS)


class ItemsPage(_Part):
    file: str = Field(description="The page's name, beside report.json.")
    items: int = Field(description="How many items it holds.")
    total: int = Field(description="How many there are: live, deleted, or known only to a log.")


class Check(Result, _Part):
    file: str | None = Field(None, description="A CSV file with all failing rows, while kept.")
    units: dict[str, str] = Field({}, description=_UNITS)
    definition: str | None = Field(None, description=_DEFINITION)
    applies: bool = Field(description="False if turned off, or about a part that the system lacks.")


class FindingList(_Part):
    rows: int = Field(description="How many rows it has.")
    columns: dict[str, str] = Field(description="The heading of each column.")
    sample: list[Row] = Field(description="The first 100 rows.")
    units: dict[str, str] = Field({}, description=_UNITS)
    file: str | None = Field(None, description="A CSV file with all its rows, while that is kept.")


class Finding(_Part):
    rank: int = Field(description="The finding's position, from 1.")
    id: str = Field(description="The id of the check, or of the finding in the report's YAML.")
    source: Literal["check", "census"] = Field(description="A check, or conditions on figures.")
    level: Literal["fail", "error", "warn", "info", "gap"] = Field(
        description="The check's status, `info` for an observation, or `gap` for a blind spot."
    )
    priority: int = Field(description="Within a level, lower comes first.")
    is_new: bool = Field(description="The check passed or was skipped last week.")
    title: str = Field(description="The problem, in one line.")
    says: str = Field(description="What was observed.")
    why: str = Field(description="Why it matters.")
    next_step: str = Field(description="What to do about it.")
    figures: list[str] = Field([], description="Census only: the ids of the figures that it uses.")
    caveats: list[str] = Field([], description="Census only: why those figures are not exact.")
    section: str | None = Field(None, description="Census only: the id of its section of the page.")
    table: str | None = Field(None, description="Census only: the id of a table with its evidence.")
    listed: FindingList | None = Field(
        None, alias="list", description="What it counts, if not the rows of its check or table."
    )


class CheckChange(_Part):
    id: str = Field(description="The check's id.")
    title: str = Field(description="The check's title.")
    change: Transition = Field(description="How the status changed. `unchecked`: now skipped.")
    before: str = Field(description="Last week's status.")
    now: str = Field(description="This week's status.")
    is_redefined: bool = Field(False, description=_REDEFINED)


class Changes(_Part):
    compared_with: date | None = Field(description="Last week's first day. Null if not compared.")
    reason: str | None = Field(None, description="Why there is no comparison.")
    checks: list[CheckChange] = Field(description="Health checks whose status changed.")
    figures: list[str] = Field(description="Ids of figures that moved by their `notable_change`.")
    redefined: list[str] = Field([], description="Ids of figures whose `definition` changed.")


class Project(_Part):
    folder: str = Field(description="The config's `project`.")
    files: list[str] = Field(description="Its files that were added or edited.")
    fingerprint: str = Field(description="A hash of those files.")


class Settings(_Part):
    file: str | None = Field(description="The config file, if there was one.")
    keys: list[str] = Field(description="Its top-level keys that change a default.")
    fingerprint: str = Field(description="`shipped`, or a hash of those keys' values.")


class Provenance(_Part):
    generated_at: datetime = Field(description="When the report was made.")
    versions: dict[str, str] = Field(description="The versions of memcensus and its main tools.")
    archive_format: int = Field(description="The version of the archive's format.")
    load_id: int = Field(description="The newest load of the archive that the audit read.")
    snapshot_id: int | None = Field(description="The load that holds the snapshot used, if any.")
    snapshot_as_of: datetime | None = Field(description="The time that this snapshot describes.")
    sources: list[dict[str, str]] = Field(description="The `kind` and `file` of each source.")
    ledger: list[Row] = Field(description="The newest load's row counts, by `source` and `table`.")
    probes: dict[str, Any] = Field(description="The config's rules for health-check traffic.")
    project: Project | None = Field(None, description="The user's project. Null with none.")
    config: Settings | None = Field(None, description="The config, without sources and alerts.")
    flags: dict[str, str | None] = Field(
        {}, description="The flags that name this audit's config and home to a command."
    )
    schedule: str | None = Field(None, description="The config's `schedule`, if it sets one.")
    fleet_url: str | None = Field(None, description="The config's `report.fleet_url`.")
    folders: list[str] = Field([], description="Where the store is, if it is one of files.")


class Report(_Part):
    """One week's audit of one memory system."""

    version: Literal[1] = Field(alias="schema", description="The version of this format.")
    system: str = Field(description="The audited system's name.")
    week: date = Field(description="The week's first day, in UTC.")
    as_of: datetime = Field(description="The time that the audit describes.")
    partial: bool = Field(description="The week had not ended at `as_of`.")
    late: bool = Field(description="`as_of` is 7 days or more after the week's end.")
    simulated: bool = Field(description="The data describe no real system.")
    status: Literal["pass", "warn", "fail"] = Field(description="The worst result of any check.")
    words: dict[str, str] = Field(
        {},
        description="The system's own words, under the keys `item`, `items`, `brief`, `briefs`, "
        "`search`, `searches`, `no_record` and `index`.",
    )
    notes: list[str] = Field(description="Cautions about this run and its data.")
    figures: dict[str, Figure] = Field(description="Every figure, by id.")
    checks: list[Check] = Field(description="Every check's result, worst first.")
    tables: dict[str, list[Row]] = Field(description="The first 2,000 rows of each table, by id.")
    table_info: dict[str, TableInfo] = Field(description="About each table of a section, by id.")
    provenance: Provenance = Field(description="What the report was made from, and with.")
    changes: Changes = Field(description="What differs from last week.")
    findings: list[Finding] = Field(description="What to act on, most urgent first.")
    items_page: ItemsPage | None = Field(None, description="The items page, while it is kept.")
