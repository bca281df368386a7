"""A trial reading of some sources, to say which of the audit's questions they can answer."""

from contextlib import closing
from dataclasses import dataclass, field
from datetime import datetime
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any, NamedTuple

import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq

from memcensus.archive.intake import Intake
from memcensus.config import source_kinds
from memcensus.config.source_kinds import Capability
from memcensus.config.sources import SourceSpec
from memcensus.core.progress import Progress
from memcensus.errors import InputError
from memcensus.sources import discovery

_NOUNS = {
    "items": "items",
    "serves": "served ids",
    "deliveries": "delivered ids",
    "uses": "use records",
    "holdouts": "ids under a holdout",
    "outcomes": "outcomes",
    "searches": "searches",
    "index_entries": "index entries",
    "links": "links",
}
# Facts that hold where a column has any value.
_FILLED = {
    "deliveries": ("deliveries", "request_id"),
    "uses": ("uses", "request_id"),
    "outcomes": ("outcomes", "value"),
    "holdout": ("holdouts", "holdout_rate"),
    "arms": ("outcomes", "arm"),
    "index": ("index_entries", "item_id"),
    "links": ("links", "target"),
    "latency": ("searches", "latency_ms"),
    "mode_requested": ("searches", "mode_requested"),
    "mode_used": ("searches", "mode_used"),
}
# Each field's word, and for one that an audit can hardly do without, its column in the archive.
_ROLES = {
    "item_id": ("id", None),
    "content": ("text", "content_hash"),
    "created_at": ("time", "created_at"),
    "owner": ("owner", None),
}
CONTEXT = "with memcensus_recorder.context(user=user_id):"
_NO_TEXT = pa.chunked_array([], pa.string())
_ADD_A_CORPUS = "Export each stored item's id, kind and created_at, and add items:FILE."
_ADD_A_LOG = "Log the time and item ids of each {}, and add serves:FILE{}."


class Answer(NamedTuple):
    question: str
    is_answered: bool
    # A limit of the answer, or what to log to get one.
    remark: str = ""


@dataclass
class Survey:
    facts: set[str] = field(default_factory=set)
    found: list[str] = field(default_factory=list)
    last_event_at: datetime | None = None
    users: set[str] = field(default_factory=set)
    owners: set[str] = field(default_factory=set)
    outcomes: set[str] = field(default_factory=set)

    def take(self, spec: SourceSpec, progress: Progress) -> None:
        counts = dict.fromkeys([*_NOUNS.values(), "unreadable rows"], 0)
        listing = discovery.listing(spec)
        remarks = [f"{name} is left out: it {listing.left_out[name]}." for name in listing.unopened]
        why_empty = []
        for part in listing.files:
            with TemporaryDirectory() as scratch:
                intake = Intake(part.kind, part.label, Path(scratch, "trial"), {}, progress)
                with closing(intake):
                    source_kinds.get(part.kind).read(part, intake)
                for table, rejected in intake.rejected.items():
                    if rejected == intake.read[table]:
                        raise InputError(f"{part.label}, {intake.first_reject[table]}")
                self._note(intake)
                remarks += [f"{part.label} is cut short."] if intake.is_cut_short else []
                remarks += self._on_columns(intake) if "items" in intake.staged else []
                why_empty += [f"{part.label} {intake.remark}."] * bool(intake.remark)
                for table in _NOUNS.keys() & intake.staged.keys():
                    counts[_NOUNS[table]] += pq.read_metadata(intake.staged[table]).num_rows
                counts["items"] -= len(_column(intake, "items", "deleted_at"))
                counts["unreadable rows"] += sum(intake.rejected[table] for table in intake.staged)
        held = ", ".join(f"{noun} {count:,}" for noun, count in counts.items() if count)
        self.found.append(f"{spec.label} is read as {spec.kind}: {held or 'no rows yet'}.")
        self.found += [*dict.fromkeys(remarks), *why_empty[: not held]]

    def _on_columns(self, intake: Intake) -> list[str]:
        if (
            not source_kinds.has(intake.kind, Capability.GUESSES_MARKS)
            or not intake.written["items"]
        ):
            return []
        taken = [
            f"{x} is {intake.columns[y]!r}" for y, (x, _) in _ROLES.items() if y in intake.columns
        ]
        questions = [
            f"Which column is the {role}? None was found. Name it on the source, as "
            f"columns: {{{name}: COLUMN}}."
            for name, (role, column) in _ROLES.items()
            if column and column not in intake.filled
        ]
        return [f"Of its columns, the {', the '.join(taken)}."] * bool(taken) + questions

    def _note(self, intake: Intake) -> None:
        if source_kinds.has(intake.kind, Capability.FOLLOWS_DEFAULT_POLICY):
            self.facts.add("policy")
        self.facts |= {fact for fact, where in _FILLED.items() if len(_column(intake, *where))}
        logged = set(pc.unique(_column(intake, "serves", "surface")).to_pylist())
        if len(_column(intake, "sessions", "event")):
            logged |= {"brief", "search"}
        self._note_people(intake)
        names = (_column(intake, "outcomes", x) for x in ("name", "value_column"))
        self.outcomes |= set(pc.unique(next(filter(len, names), _NO_TEXT)).to_pylist())
        for seen in intake.observations:
            if (seen.subject, seen.evidence) == ("search", "events"):
                self.facts.add("search_log")
            if seen.evidence == "snapshot" or (
                seen.evidence == "events" and seen.subject in logged
            ):
                self.facts.add(seen.subject)
            elif seen.evidence == "counter" and _largest(intake, "items", "access_count"):
                self.facts.add("counter")
        if isinstance(at := _largest(intake, "serves", "served_at"), datetime):
            self.last_event_at = max(at, self.last_event_at or at)

    def _note_people(self, intake: Intake) -> None:
        def distinct(table: str, name: str) -> set[Any]:
            return set(pc.unique(_column(intake, table, name)).to_pylist())

        self.users |= distinct("requests", "user_id") | distinct("serves", "user_id")
        self.owners |= distinct("items", "owner_id")
        self.owners |= distinct("serves", "owner_id") | distinct("serves", "writer_id")
        is_unnamed = len(_column(intake, "serves", "user_id")) < intake.written["serves"]
        if is_unnamed or True in distinct("serves", "is_user_from_filter"):
            is_wrapped = source_kinds.has(intake.kind, Capability.WRAPS_STORE)
            self.facts.add("needs_context" if is_wrapped else "needs_user")

    def _on_leaks(self) -> list[Answer]:
        if len(self.users) < 2 and len(self.owners) < 2:
            return []
        lacking = {
            "Log reads with a user_id, by the recorder or as serves:FILE.": not self.has_reads,
            f"Put each read inside `{CONTEXT}`.": "needs_context" in self.facts,
            "Log the user_id of each request.": "needs_user" in self.facts,
            "Have the store give owners, by its `columns`, `namespace` or `exports`.": (
                not self.owners
            ),
        }
        remark = " ".join(cure for cure, is_lacking in lacking.items() if is_lacking)
        return [Answer("Does any user get another's memories?", not remark, remark)]

    @property
    def has_reads(self) -> bool:
        """Whether reads are recorded, even if none has been yet."""
        return not self.facts.isdisjoint({"search_log", "brief"})

    def answers(self) -> list[Answer]:
        has = self.facts.__contains__
        has_events = has("brief") or has("search")
        is_observed = has_events or has("counter")
        either_log = _ADD_A_LOG.format("brief or search", "")
        search_log = _ADD_A_LOG.format("search", " with surface: search, or traces")
        questions = [
            ("How many items are stored?", has("corpus"), _ADD_A_CORPUS),
            (
                "How much of it has never reached an agent?",
                has("corpus") and is_observed,
                either_log if has("corpus") else _ADD_A_CORPUS,
            ),
            ("Which items are pushed in briefs?", has("brief"), _ADD_A_LOG.format("brief", "")),
            ("Which items do searches return?", has("search") or has("counter"), search_log),
            ("Do a few items take most of the week's slots?", has_events, either_log),
            (
                "Was what was logged really delivered?",
                has("deliveries") and has_events,
                either_log
                if has("deliveries")
                else "After rendering, log the request id and item ids, and add deliveries:FILE.",
            ),
            (
                "Does semantic search fall back to lexical?",
                has("mode_requested") and has("mode_used"),
                "Log mode_requested and mode_used for each call, and add searches:FILE.",
            ),
            (
                "How long do searches take?",
                has("latency"),
                "Log latency_ms for each call, and add searches:FILE.",
            ),
            (
                "Which served items were used?",
                has("uses") and has_events,
                either_log if has("uses") else "Log used_ids with each request, or add uses:FILE.",
            ),
            (
                "Did the memory help?",
                has("outcomes") and (has("holdout") or has("arms")),
                "Run a holdout. Without one, outcomes give only associations."
                if has("outcomes")
                else "Run a holdout, log each task's result, and add outcomes:FILE.",
            ),
        ]
        answers = [
            Answer(text, bool(yes), "" if yes else advice) for text, yes, advice in questions
        ]
        if has("counter") and not has("search"):
            answers[3] = answers[3]._replace(remark=f"Only roughly, by a counter. {search_log}")
        if len(names := sorted({each.lower() for each in self.outcomes})) > 1:
            choice = f"Set outcomes.name to one of: {', '.join(f'{x!a:.40}' for x in names[:8])}."
            answers[-1] = answers[-1]._replace(remark=f"{answers[-1].remark} {choice}".strip())
        extras = {
            "index": "Is the index in step with the store?",
            "links": "Which links dangle, and which records are isolated?",
            "policy": "Why do these items win, and which can never be picked?",
        }
        answers = self._on_leaks() + answers
        return answers + [Answer(text, True) for fact, text in extras.items() if has(fact)]


def _column(intake: Intake, table: str, name: str) -> pa.ChunkedArray:
    if table not in intake.staged:
        return _NO_TEXT
    return pq.read_table(intake.staged[table], columns=[name])[name].drop_null()


def _largest(intake: Intake, table: str, name: str) -> object:
    return pc.max(_column(intake, table, name)).as_py()
