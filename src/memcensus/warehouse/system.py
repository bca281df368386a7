"""What the sources' descriptors say of the audited system: its words, and the parts it lacks."""

from memcensus.archive.tables import TABLES
from memcensus.config import source_kinds
from memcensus.config.source_kinds import Capability
from memcensus.core import words
from memcensus.core.sql import Connection

_LATER_STAGES = [name for name, table in TABLES.items() if table.is_feedback]


class System:
    def __init__(self, db: Connection) -> None:
        seen = db.execute("select source, subject, evidence from audit.observations").fetchall()
        read = db.execute("select distinct source from audit.ledger").fetchall()
        self._seen: list[tuple[str, str, str]] = seen
        # A table of uses or outcomes says nothing of which parts the system has, or of its words.
        later = {row[0] for row in seen if row[1] in _LATER_STAGES}
        later -= {row[0] for row in seen if row[1] not in _LATER_STAGES}
        self.kinds: set[str] = {row[0] for row in seen + read} - later
        # A plug-in may have been removed since its rows were archived.
        self._descriptors = {x: source_kinds.get(x) for x in self.kinds if source_kinds.is_kind(x)}
        self.stores = self.observers("corpus")

    def observers(self, subject: str, evidence: str | None = None) -> set[str]:
        """The kinds of source that observe the corpus, a surface or another log."""
        return {x[0] for x in self._seen if x[1] == subject and evidence in (None, x[2])}

    def lacks(self, part: str) -> bool:
        """Whether the source of the corpus declares that its system has no such part."""
        declared = {kind for kind, each in self._descriptors.items() if part in each.lacks}
        return bool(self.stores) and self.stores <= declared

    def records_folders(self) -> list[str]:
        """Below a source's path, for each kind that is a store of files."""
        kinds = self._descriptors.values()
        return [x.records_folder for x in kinds if Capability.IS_RECORD_STORE in x.capabilities]

    def is_blind_to(self, subject: str) -> bool:
        return any(subject in each.blind_spots for each in self._descriptors.values())

    def words(self) -> dict[str, str]:
        """A word is used only if every source that sees its subject has that word."""
        briefs, searches = (self.observers(x) or self.stores for x in ("brief", "search"))
        speakers = {"item": self.stores, "brief": briefs, "search": searches}
        speakers |= {many: speakers[one] for one, many in words.PLURALS.items()}
        own = {kind: words.completed(each.words) for kind, each in self._descriptors.items()}
        agreed = {}
        for key, usual in words.USUAL.items():
            said = {own.get(x, words.USUAL)[key] for x in speakers.get(key, self.kinds)}
            agreed[key] = said.pop() if len(said) == 1 else usual
        return agreed
