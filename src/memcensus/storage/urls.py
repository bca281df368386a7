"""s3:// URLs, and the local paths that stand for them.

A home or a source in a bucket is read from a copy in the cache folder. The copy's path spells its
URL, so any code that has the path can find the bucket, in any process.
"""

import os
import re
import tempfile
from pathlib import Path
from typing import NamedTuple
from urllib.parse import quote, unquote

from memcensus.errors import InputError

_HOMES, _SOURCES = "s3-homes", "s3-sources"
# A Path keeps only one of a URL's two slashes.
_SCHEME = re.compile(r"([A-Za-z][\w+.-]+):/+(.*)", re.S)
_PLACE = re.compile(r"(?:([\w.-]+)@)?([A-Za-z0-9][\w.-]*)(?:/(.*))?", re.S | re.A)
_LONGEST_NAME = 255


class Url(NamedTuple):
    bucket: str
    key: str = ""
    # The id of an Airflow connection, written as in s3://aws_default@bucket/acme.
    connection: str | None = None

    @property
    def host(self) -> str:
        return f"{self.connection}@{self.bucket}" if self.connection else self.bucket

    def __str__(self) -> str:
        return f"s3://{self.host}/{self.key}".rstrip("/")


def is_s3(place: object) -> bool:
    found = _SCHEME.match(str(place).strip())
    return bool(found and found[1].lower() in ("s3", "s3a"))


def parse(place: str | Path) -> Url:
    """No error repeats the URL, which may have a secret in it."""
    rest = str(place).strip().partition(":")[2].lstrip("/")
    if not (found := _PLACE.fullmatch(rest)):
        if "@" in rest and ":" in rest.rpartition("@")[0]:
            raise InputError(
                "an s3:// URL may not hold credentials; set AWS_ACCESS_KEY_ID and "
                "AWS_SECRET_ACCESS_KEY, or name an Airflow connection: s3://CONNECTION@bucket/path"
            )
        raise InputError(
            "an s3:// URL starts with a bucket's name, as in s3://bucket/acme; "
            "a server's address goes in AWS_ENDPOINT_URL"
        )
    parts = [part for part in (found[3] or "").split("/") if part not in ("", ".")]
    if ".." in parts:
        raise InputError("an s3:// URL may not have .. in its path")
    return Url(found[2], "/".join(parts), found[1])


def cache_folder() -> Path:
    if given := os.environ.get("MEMCENSUS_CACHE"):
        return Path(os.path.abspath(Path(given).expanduser()))  # noqa: PTH100 (keeps symlinks)
    usual = Path(os.environ.get("XDG_CACHE_HOME") or os.path.expanduser("~/.cache"))  # noqa: PTH111
    nearest = next(x for x in (usual, *usual.parents) if os.path.exists(x))  # noqa: PTH110
    # A container's user may have no home folder to write in.
    if usual.is_absolute() and os.access(nearest, os.W_OK):
        return usual / "memcensus"
    return Path(tempfile.gettempdir(), f"memcensus-cache-{os.getuid()}")


def home_path(place: str | Path) -> Path:
    """The folder itself, or the mirror of a URL."""
    if not (found := _SCHEME.match(str(place).strip())):
        return Path(place)
    if not is_s3(place):
        raise InputError(f"a home is a folder or an s3:// URL; {found[1]}:// is not supported")
    url = parse(place)
    if "?" in url.key:
        raise InputError("a home's URL takes no ?options; set the AWS variables instead")
    name = quote(str(url).removeprefix("s3://"), safe="@/").replace("/", "+")
    if len(name) > _LONGEST_NAME:
        raise InputError(f"{url} is too long for a home; the limit is {_LONGEST_NAME} characters")
    return cache_folder() / _HOMES / name


def _home_url(name: str) -> Url:
    return parse(f"s3://{unquote(name.replace('+', '/'))}")


def home_url(root: Path) -> Url | None:
    """The URL that a folder mirrors, if it does."""
    return _home_url(root.name) if root.parent.name == _HOMES else None


def source_path(place: str | Path) -> Path:
    """The path itself, or where a URL's files are copied to."""
    if not is_s3(place):
        return Path(place)
    url = parse(place)
    return cache_folder() / _SOURCES / url.host / url.key


def source_url(path: Path) -> Url | None:
    if _SOURCES not in path.parts[:-1]:
        return None
    return parse("s3://" + "/".join(path.parts[path.parts.index(_SOURCES) + 1 :]))


def shown(text: object) -> str:
    """The text with URLs for the paths of copies. A work folder is local, and keeps its path."""
    text = str(text)
    if _HOMES not in text and _SOURCES not in text:
        return text
    cache = cache_folder()
    mirror = re.escape(f"{cache / _HOMES}/") + r"([\w@%+.~-]*+)(?!/work/)"
    text = re.sub(mirror, lambda x: f"s3://{unquote(x[1].replace('+', '/'))}", text)
    return text.replace(f"{cache / _SOURCES}/", "s3://")
