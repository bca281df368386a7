"""A folder that is read or written directly, with no mirror: on a disk, or at an s3:// URL."""

import threading
from pathlib import Path

from memcensus.storage import urls
from memcensus.storage.bucket import Bucket

# Homes are read in threads, which would otherwise each make a client of their own.
_connecting = threading.Lock()


class Folder:
    def __init__(self, place: object) -> None:
        self._path = Path(str(place))
        with _connecting:
            self._bucket = Bucket(urls.parse(str(place))) if urls.is_s3(place) else None

    def names(self, below: str = "", start: str = "") -> list[str] | None:
        """None if there is no such folder. `below` ends in a slash.

        A bucket is asked only for names with this `start`, which may be all that its policy allows.
        """
        if self._bucket:
            listed = self._bucket.children(below + start)
            return sorted(name.removeprefix(below) for name in listed) or None
        try:
            return sorted(each.name for each in (self._path / below).iterdir())
        except (FileNotFoundError, NotADirectoryError):
            return None

    def read(self, name: str) -> bytes:
        return self._bucket.read(name).content if self._bucket else (self._path / name).read_bytes()
