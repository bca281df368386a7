"""A source's files by name alone, so that a worker need not download a source to read a part."""

import io
import os
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path
from typing import Any, BinaryIO

from memcensus.archive import ranges
from memcensus.config.sources import SourceSpec
from memcensus.core import globs, source_copies, urls
from memcensus.core.bucket import Bucket

# A file's form shows in this many of its first bytes.
_HEAD_BYTES = 65_536


@dataclass(frozen=True)
class LogFile:
    # For an object in a bucket, where a load would copy it.
    path: Path
    size: int
    modified: float
    bucket: Bucket | None = None
    name: str = ""

    def open(self) -> BinaryIO:
        return (
            io.BufferedReader(_Ranged(self), _HEAD_BYTES) if self.bucket else self.path.open("rb")
        )

    def on_disk(self, folder: Path, spans: Iterable[tuple[int, int]] = ()) -> Path:
        """The file itself, or a sparse copy of an object with its head and these of its bytes."""
        if not self.bucket:
            return self.path
        folder.mkdir(parents=True, exist_ok=True)
        with (copy := folder / self.path.name).open("wb") as stream:
            for span in ranges.union([(0, min(_HEAD_BYTES, self.size)), *spans]):
                stream.seek(span[0])
                self.bucket.download(self.name, stream, span)
            stream.truncate(self.size)
        os.utime(copy, (self.modified, self.modified))
        return copy


def listed(spec: SourceSpec) -> list[LogFile]:
    """All that the source's path holds or matches, in one order on every machine."""
    if url := urls.source_url(spec.path):
        bucket = Bucket(url._replace(key=""))
        return [
            LogFile(urls.source_path(str(url._replace(key=name))), x.size, x.modified, bucket, name)
            for name, x in sorted(source_copies.objects(bucket, url).items())
        ]
    paths = [spec.path] if spec.path.is_file() else globs.contents(spec.path).files.values()
    return [LogFile(path, (facts := path.stat()).st_size, facts.st_mtime) for path in paths]


class _Ranged(io.RawIOBase):
    """An object, read by a request for each range."""

    def __init__(self, file: LogFile) -> None:
        self._file, self._at = file, 0

    def readable(self) -> bool:
        return True

    def seekable(self) -> bool:
        return True

    def seek(self, offset: int, whence: int = io.SEEK_SET) -> int:
        self._at = offset + (0, self._at, self._file.size)[whence]
        return self._at

    def readinto(self, buffer: Any) -> int:
        file, data = self._file, io.BytesIO()
        if file.bucket and self._at < (stop := min(self._at + len(buffer), file.size)):
            file.bucket.download(file.name, data, (self._at, stop))
        buffer[: data.tell()] = data.getbuffer()
        self._at += data.tell()
        return data.tell()
