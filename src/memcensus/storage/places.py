"""Reading one file or folder, local or at an s3:// URL, with no mirror."""

from pathlib import Path

from memcensus.storage import urls
from memcensus.storage.bucket import Bucket


def _located(place: str | Path) -> tuple[Bucket, str] | None:
    text = urls.shown(place)
    if not urls.is_s3(text):
        return None
    url = urls.parse(text)
    return Bucket(url._replace(key="")), url.key


def names(folder: str | Path) -> list[str] | None:
    """The files and folders directly in it. None if there is no such folder."""
    if found := _located(folder):
        start = f"{found[1]}/".lstrip("/")
        listed = found[0].listing(start, deep=False)
        return sorted({name.removeprefix(start).rstrip("/") for name in listed}) or None
    try:
        return sorted(each.name for each in Path(folder).iterdir())
    except (FileNotFoundError, NotADirectoryError):
        return None


def read(file: str | Path) -> bytes:
    """Raises FileNotFoundError, or a MemcensusError if the bucket cannot be read."""
    found = _located(file)
    return found[0].read(found[1]) if found else Path(file).read_bytes()
