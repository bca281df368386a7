"""The fields of each table kind, and the names that their columns usually have."""

from dataclasses import replace

from memcensus.readers.tables.layout import Field, Shape

_TIME = "ts timestamp at datetime logged_at event_time occurred_at"
_MAYBE_TIME = "created_at created time when started_at start_time date day"
_CALLER = "agent agent_id agent_name requesting_agent caller"
_REQUEST = "brief_id search_id query_id retrieval_id call_id req_id request"
_SERVED = (
    Field(
        "item_ids",
        "ids",
        "chunk_ids memory_ids doc_ids document_ids note_ids top_chunk_ids result_ids returned_ids",
        "ids items memories chunks documents results hits",
        is_vital=True,
    ),
    Field(
        "item_id",
        "id_or_ids",
        "chunk_id memory_id",
        "doc_id document_id note_id record_id item memory_key id path",
        is_vital=True,
    ),
)
_USED_IDS = Field("used_ids", "ids", "used_item_ids used_memory_ids used_chunk_ids cited_ids")
# The day, where it has a column apart from the time of day.
_DAY = Field("date", "unread", possible="day")

ITEMS = Shape(
    "items",
    (
        Field(
            "item_id",
            "id",
            "id chunk_id memory_id",
            "uuid doc_id document_id note_id record_id key item",
            is_vital=True,
        ),
        Field("content", "content", "text chunk_text body memory page_content document"),
        Field("vector", "vector", "embedding embeddings"),
        Field("path", "label", "source_file file file_path file_name", "source"),
        Field("kind", "label", "chunk_type memory_type type category"),
        Field("name", "label"),
        Field("title", "label"),
        Field("created_at", "time", "created inserted_at added_at", "ts timestamp date datetime"),
        Field("updated_at", "time", "updated modified_at modified last_modified mtime"),
        Field("content_at", "time", "source_date content_date"),
        Field("deleted_at", "time", "removed_at"),
        Field("is_deleted", "switch", "deleted"),
        Field("importance", "real"),
        Field("pain", "real"),
        Field("access_count", "whole", "recall_count retrieval_count hit_count times_accessed"),
        Field("last_accessed_at", "time", "last_accessed last_access accessed_at last_recalled_at"),
        Field("retention_days", "real"),
        Field("content_hash", "label", possible="hash sha256"),
        Field("size", "whole", "bytes size_bytes"),
        Field("owner", "label", "user_id owner_id"),
        Field("superseded_by", "request"),
        Field("supersedes", "ids"),
        Field("expires_at", "time", "invalid_at valid_to"),
        Field("tokens", "whole", "token_count n_tokens num_tokens"),
    ),
    needs=(("item_id", "path", "content_hash"),),
    is_log=False,
    reads_every_column=True,
)
# An application's own keys on a stored item. The store gives the id, and a key such as `date` may
# be a part of what is remembered, so no name counts that is only possible.
METADATA = Shape(
    "items",
    tuple(
        replace(x, usual=f"{x.usual} data" if x.name == "content" else x.usual, possible="")
        for x in ITEMS.fields
        if x.name != "item_id"
    ),
    needs=(),
    is_log=False,
)
# In a profile these are a person's name, shoe size or passport's expiry, so only the config's
# `columns` can name them.
ONLY_IF_MAPPED = ("name", "title", "size", "pain", "content_hash", "expires_at")
SERVES = Shape(
    "serves",
    (
        *_SERVED,
        Field(
            "served_at", "time", f"{_TIME} retrieved_at searched_at requested_at", _MAYBE_TIME, True
        ),
        Field("request_id", "request", _REQUEST, "trace_id id", is_vital=True),
        Field("surface", "surface", is_vital=True),
        Field("agent", "label", _CALLER),
        Field("scope", "label", "namespace"),
        Field("user", "label", "user_id"),
        Field("session_id", "label"),
        Field("rank", "whole", "position"),
        Field("score", "scores"),
        Field("scores", "scores"),
        Field("channel", "label"),
        Field("is_probe", "switch", "probe"),
        _USED_IDS,
        Field("is_used", "switch", "was_used"),
        Field("withheld_ids", "ids", "withheld_item_ids held_out_ids holdout_ids"),
        Field("exempt_ids", "ids"),
        Field("holdout_rate", "share"),
        Field("holdout_design", "keyword"),
        # Never read. That a log has one shows that it is of searches.
        Field("query", "unread", "query_text search_query query_hash"),
        _DAY,
    ),
    needs=(("item_id", "item_ids"), ("served_at", "date")),
    row_needs=(("item_id", "item_ids", "withheld_ids"), ("served_at", "date")),
)
DELIVERIES = Shape(
    "deliveries",
    (
        *_SERVED,
        Field("request_id", "request", _REQUEST, "trace_id id", is_vital=True),
        Field("delivered_at", "time", f"sent_at {_TIME}", _MAYBE_TIME, is_vital=True),
        Field("agent", "label", _CALLER),
        _DAY,
    ),
    needs=(("request_id",), ("item_id", "item_ids")),
)
SEARCHES = Shape(
    "searches",
    (
        Field("searched_at", "time", f"{_TIME} requested_at", _MAYBE_TIME, is_vital=True),
        Field("request_id", "request", _REQUEST, "trace_id id"),
        Field("latency_ms", "milliseconds", "duration_ms elapsed_ms took_ms time_ms"),
        Field("latency_s", "seconds", "latency_seconds duration_s duration_seconds elapsed_s"),
        Field("mode_requested", "keyword", "requested_mode requested"),
        Field("mode_used", "keyword", "used_mode actual_mode effective_mode used", "mode"),
        Field(
            "result_count",
            "count",
            "results_count n_results num_results hit_count",
            "results hits item_ids chunk_ids memory_ids",
        ),
        Field("caller", "label", _CALLER, "client"),
        Field("error", "error", "error_type error_code error_message err exception"),
        _DAY,
    ),
    needs=(("searched_at", "date"),),
)
USES = Shape(
    "uses",
    (
        *_SERVED,
        replace(_USED_IDS, is_vital=True),
        Field("request_id", "request", _REQUEST, "trace_id id", is_vital=True),
        Field("used_at", "time", f"cited_at {_TIME}", _MAYBE_TIME, is_vital=True),
        Field("is_used", "switch", "was_used used cited", is_vital=True),
        _DAY,
    ),
    needs=(("request_id",), ("item_id", "item_ids", "used_ids")),
    row_needs=(("request_id",),),
)
OUTCOMES = Shape(
    "outcomes",
    (
        Field(
            "session_id",
            "request",
            "task_id",
            "session task conversation_id thread_id episode_id unit_id unit",
            is_vital=True,
        ),
        Field("request_id", "request", _REQUEST, "trace_id", is_vital=True),
        Field(
            "outcome_at",
            "time",
            f"{_TIME} finished_at ended_at completed_at",
            f"{_MAYBE_TIME} epoch",
            is_vital=True,
        ),
        Field("name", "keyword", "outcome_name metric metric_name", is_vital=True),
        Field(
            "value",
            "outcome",
            "outcome_value numerator",
            "outcome success succeeded passed resolved reward result score rating",
            is_vital=True,
        ),
        Field("denominator", "real", "out_of", is_vital=True),
        Field("arm", "keyword", possible="variant", is_vital=True),
        _DAY,
    ),
    # A trial's row needs no id, since it is a unit of its own.
    needs=(("session_id", "request_id", "arm"), ("outcome_at", "date"), ("value",)),
    # A task that has no value yet is no fault.
    row_needs=(("session_id", "request_id", "arm"), ("outcome_at", "date")),
)
SHAPES = {x.kind: x for x in (ITEMS, SERVES, DELIVERIES, SEARCHES, USES, OUTCOMES)}
