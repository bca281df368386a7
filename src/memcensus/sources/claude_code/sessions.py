"""The sessions that transcripts show: whether each had its memory, and what no log counts."""

from datetime import datetime, timedelta

from memcensus.archive.intake import Intake
from memcensus.config.store import Store
from memcensus.readers.jsonl import add_row
from memcensus.sources.claude_code.projects import Project
from memcensus.sources.claude_code.transcripts import Transcript, modified_at

# The earliest version that is known to write the delivered index into its transcripts.
_SHOWS_INDEX = (2, 1, 358)


def _have_own_times(transcripts: list[Transcript]) -> bool:
    """Whether most files are as old as their last reply. In a copy, all are new."""
    lags = [
        x.modified_at - max(x.replies.values()) for x in transcripts if x.modified_at and x.replies
    ]
    return 2 * sum(abs(each) < timedelta(days=1) for each in lags) > len(lags)


def add(project: Project, intake: Intake, settings: Store) -> None:
    shown = [x.version for x in project.transcripts if x.version and x.has_instructions]
    earliest = min([_SHOWS_INDEX, *shown])
    # A resumed or forked session repeats its parent's records.
    rows: dict[tuple[datetime, str], str] = {}
    for each in project.transcripts:
        if each.version and each.version < earliest:
            continue
        given = [x.at for x in each.events if x.channel == "index"]
        attached = [
            x.at
            for x in each.events
            if x.channel == "relevant_memories" and any(map(project.is_named_in, x.paths))
        ]
        first_given = min(given + attached, default=datetime.max)
        seen = [(at, "opened_record") for at in attached]
        seen += [(first_given, "with_memory")] if given or attached else []
        for at in each.replies.values():
            # An unreadable line may have been the index.
            if at >= first_given or not each.has_lost_rows:
                seen.append((at, "with_memory" if at >= first_given else "without_memory"))
        for touch in (x for x in each.touches if project.is_named_in(x.text)):
            names_index = settings.index_file in touch.text
            # Writing a record, or printing the index, shows neither.
            if touch.is_write == names_index:
                seen.append((touch.at, "wrote_index" if names_index else "opened_record"))
        for key in seen:
            rows.setdefault(key, each.session_id)
    # An index that was written by hand shows in no transcript, and no earlier session missed it.
    is_dated = any(event in ("with_memory", "wrote_index") for _, event in rows)
    written = modified_at(project.memory / settings.index_file)
    if written and not is_dated and _have_own_times(project.transcripts):
        for at, event in sorted(key for key in rows if key[0] < written)[-1:]:
            rows[at, "wrote_index"] = rows[at, event]
    for (at, event), session_id in sorted(rows.items()):
        add_row(intake, "sessions", session_id=session_id, seen_at=at, event=event)
