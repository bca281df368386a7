"""What dbt starts from: views over the archive, and the run's settings as tables."""

import unicodedata
from calendar import timegm
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import closing
from datetime import date
from functools import partial
from pathlib import Path
from typing import Any

import pyarrow as pa

from memcensus.archive import gaps, views
from memcensus.archive.manifest import Manifest
from memcensus.archive.store import Archive
from memcensus.archive.tables import TABLES, parse_columns
from memcensus.config import Config, source_kinds
from memcensus.core import sql
from memcensus.core.sql import Connection
from memcensus.errors import StepError
from memcensus.plan import Plan
from memcensus.project import checks
from memcensus.storage.home import Home
from memcensus.warehouse import recall_tables, replay_tables, rollup
from memcensus.warehouse.system import System

# DuckDB names a database after its file and dbt writes that name into views, so it never changes.
FILE_NAME = "warehouse.duckdb"
# dbt's results, beside a run's warehouse and then beside its report.
RUN_RESULTS = "run_results.json"
_FILLED_LATER = {
    "dbt_tests": "test status failures:bigint",
    "figures": """system week:date figure_id label unit value:double basis as_of:timestamp
        describes_week:boolean definition""",
    "changes": "changed_on:date note",
}


def is_filled_later(source: str) -> bool:
    """Whether a source of dbt's gets rows after the models are built. Replay's are in `main`."""
    schema, _, name = source.partition(".")
    return schema == "main" or (schema == "audit" and name in _FILLED_LATER)


def path_for(config: Config, plan: Plan) -> Path:
    return Home(config.home).work(plan.run_id) / FILE_NAME


def built_for(config: Config, plan: Plan) -> Path:
    """The run's warehouse, for a step that comes after transform."""
    path = path_for(config, plan)
    if not path.exists():
        raise StepError(f"{path} is gone; run the transform step again")
    return path


def open_built(config: Config, plan: Plan, *, read_only: bool = True) -> Connection:
    limit = f"{config.limits.memory_mb}MB"
    return sql.connect(built_for(config, plan), read_only=read_only, memory_limit=limit)


def prepare(
    path: Path,
    config: Config,
    plan: Plan,
    manifest: Manifest,
    what_if: Mapping[str, float] | None = None,
) -> None:
    with closing(sql.connect(path, memory_limit=f"{config.limits.memory_mb}MB")) as db:
        db.execute("create schema archive; create schema audit")
        _add_run(db, config, plan, manifest)
        attach_archive(db, Archive(Home(config.home).archive), manifest)
        replay_tables.create(db)
        _add_row(db, "words", **{key: ("varchar", x) for key, x in System(db).words().items()})
        _add_policy(db, config, manifest)
        _add_owners(db, config)
        _add(db, "outcome", "name better", [(config.outcomes.name, config.outcomes.better)])
        _add(db, "changes", _FILLED_LATER["changes"], [(x.date, x.note) for x in config.changes])
        for table in recall_tables.tables(db, config, plan):
            _add(db, *table)
        rollup.carry(db, config, plan, manifest)
        settings = dict(_numbers(config.model_dump() | {"what_if": dict(what_if or {})}))
        for check in checks.catalog(config.project):
            if (threshold := config.threshold(check)) is not None:
                settings[f"checks.{check}.threshold"] = threshold
        _add(db, "settings", "key value:double", settings.items())


def attach_archive(db: Connection, archive: Archive, manifest: Manifest) -> None:
    """Make, or make again, the views and tables that depend on the archive alone."""
    filtered, found = views.create(db, archive, manifest)
    _add_manifest(db, archive, manifest)
    for name in filtered:
        _enter_uncounted(db, name, archive.rows(TABLES[name], manifest.files(name)))
    for load, file in ((x, file) for x in manifest.loads for file in x.files if file.is_lost):
        lines = f"load_id = {load.load_id} and table_name = {sql.literal(file.table)}"
        db.execute(f"delete from audit.ledger where {lines}")
    ((as_of,),) = db.execute("select as_of from audit.run").fetchall()
    _add(
        db,
        "gaps",
        "cause reason source subject first_at:timestamp last_at:timestamp may_overcount:boolean",
        [[*x.model_dump(exclude={"rows"}).values()] for x in gaps.find(manifest, as_of) + found],
    )
    sources = [each for load in manifest.active[-1:] for each in load.sources]
    left_out = [(each.label, *file) for each in sources for file in each.left_out.items()]
    _add(db, "left_out", "source file reason", left_out)
    _add_source_kinds(db, manifest)
    for name, columns in _FILLED_LATER.items():
        db.execute(f"create table if not exists audit.{name} ({_layout(columns)})")


def _enter_uncounted(db: Connection, name: str, stored: str) -> None:
    """Enter what a view leaves out of its files, so that the ledger and the files still close."""
    is_new = "change <> 'removed'" if TABLES[name].is_snapshot else "true"
    db.execute(f"""
        create or replace temp table uncounted as
        select load_id, source, sum(sign) as rows, sum(if(is_new, sign, 0)) as new_rows from (
            select load_id, source, 1 as sign, {is_new} as is_new from {stored}
            union all select load_id, source, -1, {is_new} from archive.{name}
        ) group by all;
        insert into audit.files
        select '{name}', 'rows that do not count', -sum(rows), true from uncounted;
        insert into audit.ledger by name
        select load_id, source, '{name}' as table_name, 0 as read, new_rows as held,
            0 as rejected, 0 as deferred
        from uncounted where new_rows <> 0 and '{name}' <> 'rejects'
            and load_id in (select load_id from audit.loads)
    """)


def add_test_results(db: Connection, results: Iterable[tuple[str, str, int]]) -> None:
    _add(db, "dbt_tests", _FILLED_LATER["dbt_tests"], results)


def add_figures(db: Connection, figures: Iterable[Sequence[Any]]) -> None:
    _add(db, "figures", _FILLED_LATER["figures"], figures)


def _layout(columns: str) -> str:
    return ", ".join(f"{name} {kind}" for name, kind in parse_columns(columns).items())


def _add(db: Connection, name: str, columns: str, rows: Iterable[Sequence[Any]]) -> None:
    types = parse_columns(columns)
    db.execute(f"create or replace table audit.{name} ({_layout(columns)})")
    if records := [dict(zip(types, row, strict=True)) for row in rows]:
        db.from_arrow(pa.Table.from_pylist(records)).insert_into(f"audit.{name}")


def _add_row(db: Connection, name: str, **fields: tuple[str, Any]) -> None:
    columns = " ".join(f"{column}:{kind}" for column, (kind, _) in fields.items())
    _add(db, name, columns, [[value for _, value in fields.values()]])


def _numbers(section: dict[str, Any], prefix: str = "") -> Iterator[tuple[str, float]]:
    """The config's numbers, switches and dates (as epoch seconds). Text may be a secret."""
    for key, value in section.items():
        if isinstance(value, dict):
            yield from _numbers(value, f"{prefix}{key}.")
        elif isinstance(value, int | float):
            yield prefix + key, float(value)
        elif isinstance(value, date):
            yield prefix + key, float(timegm(value.timetuple()))


def _add_run(db: Connection, config: Config, plan: Plan, manifest: Manifest) -> None:
    taken = [load for load in manifest.snapshots() if load.load_id <= (plan.snapshot_id or 0)]
    probes = config.probes
    earlier_audits = [pin.as_of for pin in manifest.pins.values() if pin.as_of < plan.as_of]
    _add_row(
        db,
        "run",
        system=("varchar", plan.system),
        week_start=("timestamp", plan.week_start),
        window_end=("timestamp", min(plan.week_end, plan.as_of)),
        checked_until=("timestamp", plan.checked_until or min(plan.week_end, plan.as_of)),
        as_of=("timestamp", plan.as_of),
        is_partial=("boolean", plan.is_partial),
        load_id=("bigint", plan.load_id),
        snapshot_id=("bigint", plan.snapshot_id),
        snapshot_as_of=("timestamp", taken[-1].as_of if taken else None),
        snapshots=("bigint", len({load.as_of for load in taken})),
        is_late=("boolean", plan.is_late),
        baseline_id=("bigint", plan.baseline_id),
        last_audit_as_of=("timestamp", max(earlier_audits, default=None)),
        probes_without_agent=("boolean", probes.without_agent),
        has_probe_rule=(
            "boolean",
            bool(probes.without_agent or probes.request_ids or probes.agents),
        ),
        prefix_depth=("bigint", config.report.prefix_depth),
    )
    named: list[tuple[str | None, str | None]] = [(each, None) for each in probes.request_ids]
    _add(db, "probes", "request_id agent", named + [(None, agent) for agent in probes.agents])


def _add_owners(db: Connection, config: Config) -> None:
    owners, nfc = config.owners, partial(unicodedata.normalize, "NFC")
    _add(db, "shared_owners", "owner_id", {(nfc(each),) for each in owners.shared})
    aliases = {nfc(user): nfc(owner) for user, owner in owners.aliases.items()}
    _add(db, "owner_aliases", "user_id owner_id", aliases.items())
    settings = [(nfc(owners.pattern), owners.unowned_are_shared)]
    _add(db, "owners", "pattern unowned_are_shared:boolean", settings)
    exceptions = [
        (check, nfc(each.subject), each.owner and nfc(each.owner), each.until)
        for check, override in config.checks.items()
        for each in override.exceptions
    ]
    _add(db, "exceptions", "check_id subject owner last_day:date", exceptions)


def _add_policy(db: Connection, config: Config, manifest: Manifest) -> None:
    policy = config.policy
    salience, coverage, routing = policy.salience, policy.coverage, policy.routing
    applies = policy.applies_to({seen.source for seen in manifest.observations()})
    _add_row(
        db,
        "policy",
        has_salience=("boolean", applies),
        has_coverage=("boolean", applies and coverage.slots > 0),
        **{f"{term}_weight": ("double", weight) for term, weight in salience.weights},
        access_saturation=("double", salience.access_saturation),
        access_half_life_days=("double", salience.access_half_life_days),
        default_importance=("double", salience.default_importance),
        default_pain=("double", salience.default_pain),
        undated_recency=("double", salience.undated_recency),
        stale_after_days=("double", salience.stale_after_days),
        importance_floor=("double", policy.floor.importance),
        pain_floor=("double", policy.floor.pain),
        coverage_slots=("bigint", coverage.slots),
        global_window_days=("double", coverage.global_window_days),
        local_window_days=("double", coverage.local_window_days),
        global_scope=("varchar", routing.global_scope),
        as_json=("varchar", policy.model_dump_json()),
    )
    _add(db, "kind_importance", "kind importance:double", salience.importance_by_kind.items())
    roles = {
        "global": coverage.global_patterns,
        "agent": routing.agent_patterns,
        "scope": routing.scope_patterns,
    }
    patterns = [(role, pattern) for role, listed in roles.items() for pattern in listed]
    _add(db, "path_patterns", "role pattern", patterns)


def _add_source_kinds(db: Connection, manifest: Manifest) -> None:
    # Only the plug-ins that this system uses, so that a broken one stops no other's audit.
    read = {line.source for load in manifest.loads for line in load.ledger}
    names = [name for name in source_kinds.names() if name in (*source_kinds.BUILT_IN, *read)]
    kinds = [(name, source_kinds.get(name)) for name in names]
    capabilities = [(name, str(each)) for name, kind in kinds for each in kind.capabilities]
    stored = {x.kind: x.capabilities for load in manifest.loads for x in load.sources}
    capabilities += [(name, x) for name, own in stored.items() if name not in names for x in own]
    _add(db, "source_kinds", "kind capability", capabilities)
    notes = [(name, *each) for name, kind in kinds for each in kind.blind_spots.items()]
    _add(db, "blind_spots", "kind subject note", notes)


def _add_manifest(db: Connection, archive: Archive, manifest: Manifest) -> None:
    sizes = {load.load_id: load.snapshot["items"] for load in manifest.snapshots()}
    _add(
        db,
        "loads",
        "load_id:bigint extracted_at:timestamp as_of:timestamp snapshot_items:bigint",
        [(x.load_id, x.extracted_at, x.as_of, sizes.get(x.load_id)) for x in manifest.active],
    )
    _add(
        db,
        "ledger",
        """load_id:bigint source table_name read:bigint archived:bigint held:bigint
        rejected:bigint deferred:bigint had:bigint skipped:bigint is_edited:boolean
        guessed_encoding""",
        [
            (load.load_id, *line.model_dump().values())
            for load in manifest.active
            for line in load.ledger
        ],
    )
    _add(
        db,
        "files",
        "table_name path listed_rows:bigint is_intact:boolean",
        # No staging model counts a user's own tables, so only their hashes are checked.
        [
            (x.table, x.path, 0 if x.is_own else x.rows, archive.is_intact(x))
            for x in manifest.files()
        ],
    )
    _add(
        db,
        "observations",
        "source subject evidence since:timestamp is_complete:boolean is_copy:boolean",
        [
            (x.source, x.subject, x.evidence, x.since, x.is_complete, x.is_copy)
            for x in manifest.observations()
        ],
    )
