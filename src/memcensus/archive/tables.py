"""The archive's tables. A later format may add nullable columns, and never drops one."""

from dataclasses import dataclass, field

import pyarrow as pa

_TYPES = {
    "varchar": pa.string(),
    "bigint": pa.int64(),
    "double": pa.float64(),
    "boolean": pa.bool_(),
    "timestamp": pa.timestamp("us"),
    "varchar[]": pa.list_(pa.string()),
}


@dataclass(frozen=True)
class Table:
    name: str
    columns: dict[str, str]
    # The columns that make two rows the same item, or with `time` the same event.
    key: tuple[str, ...]
    # A snapshot table holds changes from the snapshot before. The others are logs.
    is_snapshot: bool = False
    time: str | None = None
    # What takes the key's place between files of one shape. Parts of either may be in `DERIVED`.
    strict_key: tuple[str, ...] = ()
    # Columns that the archive fills in, and no source does.
    own_columns: dict[str, str] = field(default_factory=dict)
    # A row may correct another, so its view has each row's `number` and `last_load_id`.
    has_corrections: bool = False
    # The logs that a rejected row may be missing from.
    subjects: tuple[str, ...] = ()
    # Its rows are calls of their own, which a file may give without a request id.
    is_of_calls: bool = False
    # Its earliest rows say when the system's history begins.
    starts_history: bool = False
    # For rows that follow up a request: what each is about, which tells apart requests of one id.
    follows_up: str | None = None
    # It tells what came of a request, and nothing of which parts the system has.
    is_feedback: bool = False
    # It can hold an item's text, which `forget` removes.
    has_text: bool = False

    @property
    def schema(self) -> pa.Schema:
        return pa.schema([(name, _TYPES[kind]) for name, kind in self.columns.items()])

    @property
    def ids(self) -> list[str]:
        """The columns that hold ids, or lists of them. The archive returns those in NFC."""
        return [name for name in self.columns if name.endswith(("_id", "_ids"))]

    @property
    def stored_columns(self) -> dict[str, str]:
        change = {"change": "varchar"} if self.is_snapshot else {}
        return {
            **self.columns,
            **self.own_columns,
            **change,
            "source": "varchar",
            "load_id": "bigint",
        }


def parse_columns(text: str) -> dict[str, str]:
    """Columns are varchar unless a type follows the name."""
    pairs = (word.partition(":") for word in text.split())
    return {name: kind or "varchar" for name, _, kind in pairs}


# An inferred request id depends on where reading began, so it is part of no key.
DERIVED = {
    "logged_id": "case when id_origin = 'logged' then request_id end",
    "assigned_id": "case when id_origin = 'assigned' then request_id end",
    "content": "coalesce(row_hash, location)",
}
SURFACES = ("brief", "search")
_CALL = ("surface", "agent", "scope", "user_id", "logged_id")

_ALL = [
    Table(
        "items",
        parse_columns("""item_id path kind name description created_at:timestamp
            updated_at:timestamp content_at:timestamp importance:double pain:double
            access_count:bigint last_accessed_at:timestamp retention_days:double content_hash
            size:bigint title one_liner deleted_at:timestamp unreadable:varchar[] attributes
            owner_id superseded_by_id supersedes_ids:varchar[] expires_at:timestamp tokens:bigint
            signature role characters_beyond_cap:bigint lines_beyond_cap:bigint merge_key"""),
        key=("item_id",),
        is_snapshot=True,
        has_text=True,
    ),
    Table(
        "links",
        parse_columns("from_item_id target kind to_item_id"),
        key=("from_item_id", "target", "kind"),
        is_snapshot=True,
        has_text=True,
    ),
    Table(
        "index_entries",
        parse_columns("""index_name item_id chunks:bigint content_hash has_vector:boolean
            position:bigint"""),
        key=("index_name", "item_id"),
        is_snapshot=True,
    ),
    Table(
        "index_files",
        parse_columns("""path lines:bigint characters:bigint lines_beyond_cap:bigint
            characters_beyond_cap:bigint first_cut_line:bigint"""),
        key=("path",),
        is_snapshot=True,
    ),
    Table(
        "text_marks", parse_columns("item_id mark detail"), ("item_id", "mark"), is_snapshot=True
    ),
    Table(
        "vectors",
        parse_columns("""item_id index_name piece width:bigint model embedded_at:timestamp
            is_expected:boolean is_valid:boolean vector_hash text_hash family:bigint
            neighbour_ids:varchar[] similarity:double times_near:bigint among:bigint group_hash"""),
        key=("item_id", "index_name", "piece"),
        is_snapshot=True,
    ),
    Table(
        "index_trials",
        parse_columns("""index_name owner_id searches:bigint expected:bigint returned:bigint
            matched:bigint"""),
        key=("index_name", "owner_id"),
        is_snapshot=True,
    ),
    Table(
        "pairs",
        parse_columns(
            "item_id other_item_id pair_hash is_served:boolean model verdict is_credible:boolean"
        ),
        key=("item_id", "other_item_id"),
        is_snapshot=True,
    ),
    Table(
        "sessions",
        parse_columns("session_id seen_at:timestamp event"),
        # A fork repeats its parent's events under an id of its own.
        key=("event",),
        time="seen_at",
    ),
    Table(
        "requests",
        parse_columns("""request_id requested_at:timestamp surface agent scope id_origin
            is_probe:boolean user_id session_id purpose"""),
        key=_CALL,
        time="requested_at",
        strict_key=(*_CALL, "assigned_id"),
        own_columns={"slots": "bigint"},
        subjects=SURFACES,
        starts_history=True,
    ),
    Table(
        "serves",
        parse_columns("""item_id served_at:timestamp surface log_order:bigint request_id id_origin
            agent scope rank:bigint channel user_id session_id score:double purpose
            is_user_from_filter:boolean owner_id writer_id is_cut:boolean"""),
        key=("item_id", *_CALL),
        strict_key=("item_id", *_CALL, "assigned_id"),
        time="served_at",
        subjects=SURFACES,
        starts_history=True,
    ),
    Table(
        "deliveries",
        parse_columns("request_id item_id delivered_at:timestamp agent"),
        key=("request_id", "item_id"),
        time="delivered_at",
        subjects=("deliveries",),
        starts_history=True,
        is_of_calls=True,
    ),
    Table(
        "uses",
        # A row with no item, or one that is not `is_used`, shows that the request has a record.
        parse_columns("request_id item_id used_at:timestamp origin is_used:boolean"),
        key=("request_id", "item_id", "is_used"),
        time="used_at",
        subjects=("uses",),
        follows_up="item_id",
        is_feedback=True,
        has_corrections=True,
    ),
    Table(
        "holdouts",
        parse_columns("""request_id session_id requested_at:timestamp item_id is_withheld:boolean
            holdout_rate:double design"""),
        key=("request_id", "session_id", "item_id", "is_withheld"),
        time="requested_at",
        follows_up="item_id",
    ),
    Table(
        "outcomes",
        parse_columns("""session_id request_id outcome_at:timestamp name value:double
            denominator:double arm value_column"""),
        key=("session_id", "request_id", "name", "value", "denominator", "arm", "value_column"),
        time="outcome_at",
        subjects=("outcomes",),
        starts_history=True,
        follows_up="coalesce(name, value_column)",
        is_feedback=True,
        has_corrections=True,
    ),
    Table(
        "shadow",
        parse_columns("""request_id requested_at:timestamp agent scope mode dose:double arm_served
            control_ids:varchar[] treated_ids:varchar[] designated_ids:varchar[]"""),
        key=("agent", "scope", "control_ids"),
        time="requested_at",
        strict_key=("request_id",),
        subjects=("brief", "shadow"),
        is_of_calls=True,
    ),
    Table(
        "searches",
        parse_columns("""searched_at:timestamp request_id latency_ms:double mode_requested mode_used
            result_count:bigint caller error"""),
        key=("request_id", "caller", "latency_ms"),
        time="searched_at",
        subjects=("search", "searches"),
        starts_history=True,
        is_of_calls=True,
    ),
    Table(
        "recall",
        parse_columns("""run_id ran_at:timestamp query_id origin item_id state user_id owner_id kind
            created_at:timestamp has_expiry:boolean memory_keys:varchar[] results:bigint
            found_ids:varchar[] rank:bigint score:double is_distance:boolean depth:bigint
            deep_rank:bigint deep_score:double error"""),
        key=("run_id", "query_id"),
        time="ran_at",
    ),
    Table(
        "rejects",
        parse_columns("table_name file location reason is_row_kept:boolean row_hash"),
        key=("table_name", "is_row_kept", "location"),
        strict_key=("table_name", "is_row_kept", "log", "content"),
        own_columns={"log": "bigint"},
        has_text=True,
    ),
]
TABLES = {table.name: table for table in _ALL}
SNAPSHOTS = {table.name: table for table in _ALL if table.is_snapshot}
# One log in two tables, whose rows are matched together.
SURFACE_LOGS = tuple(table.name for table in _ALL if table.subjects == SURFACES)
