"""A table's stored rows, for views. Each load adds a file, so the small ones are gathered."""

from memcensus.archive import ranges
from memcensus.archive.manifest import File
from memcensus.archive.ranges import Ranges
from memcensus.archive.store import Archive
from memcensus.archive.tables import Table
from memcensus.core.sql import Connection

# Copying a file with fewer rows takes less time than all the models take to open it.
_SMALL_FILE_ROWS, FEWEST_FILES = 20_000, 4


class Stored:
    def __init__(self, db: Connection, archive: Archive, table: Table, listed: list[File]) -> None:
        self._archive, self._table = archive, table
        plain = (x for x in listed if x.has_nfc_ids and (x.numbers or table.is_snapshot))
        small = {x.path: x for x in plain if x.rows < _SMALL_FILE_ROWS}
        small = small if len(small) >= FEWEST_FILES else {}
        self._small, self._large = [*small.values()], [x for x in listed if x.path not in small]
        self._gathered = f"archive.gathered_{table.name}"
        if small:
            rows = archive.rows(table, self._small, with_numbers=not table.is_snapshot)
            db.execute(f"create or replace table {self._gathered} as from {rows}")

    def rows(self, *, with_numbers: bool = False) -> str:
        large = self._archive.rows(self._table, self._large, with_numbers=with_numbers)
        if not self._small:
            return large
        columns = ", ".join([*self._table.stored_columns, *["number"] * with_numbers])
        return f"(from {large} union all by name select {columns} from {self._gathered})"

    def without(self, unwanted: Ranges) -> str:
        """With numbers. Only the files that hold both kinds of row are filtered."""
        whole, mixed = [], []
        for file in self._large:
            if not (dropped := ranges.common(file.numbers, unwanted)):
                whole.append(file)
            elif dropped != file.numbers:
                mixed.append(file)
        kept, rest = (self._archive.rows(self._table, x, with_numbers=True) for x in (whole, mixed))
        if self._small:
            rest = f"(from {rest} union all by name from {self._gathered})"
        dropped = ranges.common(unwanted, ranges.union(*(x.numbers for x in mixed + self._small)))
        return f"""(
            from {kept} union all by name from {rest} where number not in ({ranges.as_sql(dropped)})
        )"""
