"""Building a load: its logs, its snapshot, and the commit that makes both visible at once."""

from collections.abc import Sequence
from datetime import datetime
from pathlib import Path

from memcensus.archive import own_tables, resumed
from memcensus.archive.intake import Intake
from memcensus.archive.logs import Logs
from memcensus.archive.manifest import Load, Manifest
from memcensus.archive.pseudonyms import Pseudonyms
from memcensus.archive.snapshots import Snapshot
from memcensus.archive.source_files import SourceParts, staged
from memcensus.archive.store import Archive
from memcensus.archive.tables import Table
from memcensus.archive.uncommitted import Drafts
from memcensus.core import clock, files
from memcensus.core.sql import Connection


class LoadBuilder:
    """Build one load on top of a manifest. The caller holds the home's lock."""

    def __init__(
        self,
        archive: Archive,
        manifest: Manifest,
        db: Connection,
        scratch: Path,
        as_of: datetime,
        *,
        titles: bool = False,
    ) -> None:
        self._archive = archive
        self._titles = titles
        self._pseudonyms = Pseudonyms(manifest)
        self._manifest = manifest
        self.load = Load(load_id=manifest.next_load_id, extracted_at=clock.now(), as_of=as_of)
        self.drafts = Drafts(archive, manifest, self.load, db, scratch)
        self._sources: list[SourceParts] = []

    @property
    def manifest(self) -> Manifest:
        """The manifest as it would be with this load."""
        before, kinds = self._manifest, {each.kind for each in self.load.sources}
        return before.model_copy(
            update={
                "loads": [*before.loads, self.load],
                "cursors": before.cursors | self.load.cursors,
                "must_reread": [kind for kind in before.must_reread if kind not in kinds],
            }
        )

    def add_sources(self, sources: list[SourceParts]) -> None:
        """Add their logs."""
        self._sources += sources
        for part in (part for each in sources for part in each.parts):
            resumed.settle(self.drafts, part)
        readings = (part.reading for each in sources for part in each.parts)
        self._pseudonyms.label((each.source for each in sources), readings)
        Logs(self.drafts, sources).add()
        for intake in (part.intake for each in sources for part in each.parts if part.intake):
            if intake.cursor and intake.cursor != self._manifest.cursors.get(intake.kind):
                self.load.cursors[intake.kind] = intake.cursor

    def _parsed(self) -> list[Intake]:
        return [part.intake for each in self._sources for part in each.parts if part.intake]

    def staged(self, table: Table) -> str:
        """A subquery over the rows that this load's sources gave."""
        return staged(self._parsed(), table, self.drafts.scratch)

    def derived(self) -> Intake | None:
        """For rows that are worked out from the corpus, if there is one."""
        for each in self._sources:
            if any("items" in part.reading.counts for part in each.parts):
                about = each.source.kind, each.source.label, self.drafts.scratch / "derived"
                return Intake(*about, {}, lambda _: None, pseudonyms=self._pseudonyms)
        return None

    def add_snapshot(self, derived: Sequence[Intake] = ()) -> None:
        """Store the corpus of the sources that were added."""
        Snapshot(self.drafts, titles=self._titles).add(self._sources, derived)

    def add_own_table(self, staged: own_tables.Staged) -> None:
        if self._pseudonyms:
            renamed = staged.draft.with_suffix(".renamed")
            staged = staged._replace(
                draft=self._pseudonyms.file(staged.draft, renamed, is_own=True)
            )
        own_tables.add(self.drafts, staged)

    def commit(self, manifest: Manifest) -> None:
        if not self._archive.manifest_path.exists():
            # Saved first, so that Parquet files with no manifest mean damage, never a crash.
            self._archive.save(self._manifest)
        for path, draft in self.drafts.paths.items():
            files.move_into_place(draft, self._archive.root / path)
        self._archive.save(manifest)
