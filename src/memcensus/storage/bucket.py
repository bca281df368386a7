"""The objects under an s3:// URL. Only this module calls s3fs.

Its errors name the URL and the server's code, and never quote the client, which knows the keys.
"""

import json
import logging
import mimetypes
import os
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, contextmanager, suppress
from email.utils import parsedate_to_datetime
from functools import lru_cache
from io import BytesIO
from pathlib import Path
from typing import Any, BinaryIO, NamedTuple, TypeVar

from memcensus.errors import InputError, StepError, full_disk
from memcensus.storage import aws_connection
from memcensus.storage.urls import Url

_T = TypeVar("_T")
_R = TypeVar("_R")
_AT_ONCE = 8
_CHUNK_BYTES = 8 << 20
_ONE_REQUEST_BYTES = 32 << 20
_REFUSED = ("AccessDenied", "InvalidAccessKeyId", "SignatureDoesNotMatch", "403", "401")
_NOT_MET = ("PreconditionFailed", "ConditionalRequestConflict")
NO_CONDITIONS = (
    "the store of {} does not honour conditional writes (If-Match and If-None-Match), so two "
    "writers could lose a load; use a store that does, or a local home"
)


class Overtaken(StepError):
    """Another writer changed the object first, so this write was not made."""


class Refused(InputError):
    """The store does not allow this request."""


class Entry(NamedTuple):
    etag: str
    size: int
    modified: float


def in_parallel(work: Callable[[_T], _R], each: Iterable[_T]) -> list[_R]:
    with ThreadPoolExecutor(_AT_ONCE) as pool:
        return list(pool.map(work, each))


@lru_cache(32)
def _client(options: str, _process: object) -> Any:
    """`options` are those of `aws_connection.options`, as JSON."""
    try:
        from s3fs import S3FileSystem
    except ImportError:
        raise InputError("s3:// URLs need s3fs; run: pip install 'memcensus[s3]'") from None
    # Their debug lines quote each request's headers.
    for logger in map(logging.getLogger, ("botocore", "aiobotocore", "s3fs")):
        logger.setLevel(logger.level or logging.WARNING)
    given = json.loads(options)
    settings = {"retries": {"mode": "standard", "max_attempts": 3}, "read_timeout": 30}
    settings |= given.pop("config_kwargs", {})
    region = given.pop("region_name", None) or os.environ.get("AWS_REGION")
    client = S3FileSystem(
        client_kwargs={"region_name": region, "verify": given.pop("verify", None)},
        config_kwargs=settings,
        use_listings_cache=False,
        skip_instance_cache=True,
        **given,
    )
    client.retries = 1  # botocore has retried already
    return client


class Bucket:
    """Names are below the URL. A missing object raises FileNotFoundError."""

    def __init__(self, url: Url) -> None:
        self.url = url
        self._prefix = f"{url.key}/" if url.key else ""
        options = aws_connection.options(url.connection) if url.connection else {}
        variables = tuple(x for x in os.environ.items() if x[0].startswith("AWS_"))
        self.client = _client(json.dumps(options), (os.getpid(), variables))

    @contextmanager
    def _explained(self, name: str) -> Iterator[None]:
        try:
            yield
        except Exception as error:
            cause = error.__cause__ if hasattr(error.__cause__, "response") else error
            answer = getattr(cause, "response", None)
            code = answer.get("Error", {}).get("Code") if isinstance(answer, dict) else None
            kind = type(cause).__name__
            if code in ("NoSuchKey", "404"):
                raise FileNotFoundError(f"{self.url}/{name}") from None
            if code in _NOT_MET:
                raise Overtaken(f"another run changed {self.url}/{name} first; try again") from None
            if code == "NotImplemented":
                raise InputError(NO_CONDITIONS.format(self.url)) from None
            if code in ("NoSuchBucket", "InvalidBucketName"):
                raise InputError(f"the bucket of {self.url} does not exist") from None
            if code in _REFUSED or "Credentials" in kind or kind == "ProfileNotFound":
                cure = "AWS_ACCESS_KEY_ID and AWS_SECRET_ACCESS_KEY"
                cure = f"the connection {self.url.connection}" if self.url.connection else cure
                raise Refused(f"no access to {self.url} ({code or kind}); check {cure}") from None
            if code:
                raise StepError(f"the store of {self.url} answered {code}") from None
            if type(error) is OSError and error.strerror:  # the local disk's
                reason = full_disk(error) or error.strerror
                raise StepError(f"cannot copy {self.url}/{name}: {reason}") from None
            raise StepError(
                f"cannot reach {self.url} ({kind}); check the server, and its endpoint URL"
            ) from None

    def _call(self, method: str, name: str, **more: Any) -> Any:
        with self._explained(name):
            key = self._prefix + name
            return self.client.call_s3(method, Bucket=self.url.bucket, Key=key, **more)

    def listing(self, start: str, *, deep: bool = True) -> dict[str, Entry]:
        """The objects whose names begin so. If not deep, a folder is listed, with a final slash."""
        asked: dict[str, str] = {"Bucket": self.url.bucket, "Prefix": self._prefix + start}
        asked |= {} if deep else {"Delimiter": "/"}
        found = {}
        while True:
            with self._explained(start):
                page = self.client.call_s3("list_objects_v2", **asked)
            for each in page.get("Contents", []):
                name = each["Key"].removeprefix(self._prefix)
                # Neither a folder's marker, nor a name that would lead out of a local folder.
                if {"", ".", ".."}.isdisjoint(name.split("/")):
                    found[name] = Entry(
                        each["ETag"], each["Size"], each["LastModified"].timestamp()
                    )
            for each in page.get("CommonPrefixes", []):
                found[each["Prefix"].removeprefix(self._prefix)] = Entry("", 0, 0)
            if not page.get("IsTruncated"):
                return found
            asked["ContinuationToken"] = page["NextContinuationToken"]

    def download(self, name: str, into: BinaryIO) -> tuple[str, float]:
        """Gives the object's ETag, and its age in seconds by the server's own clock."""
        from fsspec.asyn import sync

        try:
            answer = self._call("get_object", name)
        except Refused:
            # S3 may say that an object is missing only to those who can list the whole bucket.
            if name in self.listing(name, deep=False):
                raise
            raise FileNotFoundError(f"{self.url}/{name}") from None
        with self._explained(name), closing(answer["Body"]) as body:
            while chunk := sync(self.client.loop, body.read, _CHUNK_BYTES):
                into.write(chunk)
        now = parsedate_to_datetime(answer["ResponseMetadata"]["HTTPHeaders"]["date"])
        return answer["ETag"], (now - answer["LastModified"]).total_seconds()

    def read(self, name: str) -> bytes:
        self.download(name, content := BytesIO())
        return content.getvalue()

    def write(self, name: str, content: bytes, **conditions: str) -> str:
        """Gives the new ETag."""
        kind = mimetypes.guess_type(name)[0] or "application/octet-stream"
        return str(
            self._call("put_object", name, Body=content, ContentType=kind, **conditions)["ETag"]
        )

    def upload(self, name: str, file: Path) -> str:
        if file.stat().st_size <= _ONE_REQUEST_BYTES:
            return self.write(name, file.read_bytes())
        with self._explained(name):
            target = f"{self.url.bucket}/{self._prefix}{name}"
            self.client.put_file(str(file), target, chunksize=_CHUNK_BYTES, max_concurrency=4)
        return str(self._call("head_object", name)["ETag"])

    def swap(self, name: str, content: bytes, etag: str | None) -> str:
        """Write only if the object still has this ETag, or with None, if there is no object."""
        try:
            return self.write(
                name, content, **({"IfMatch": etag} if etag else {"IfNoneMatch": "*"})
            )
        except (Overtaken, FileNotFoundError):
            # If an answer was lost, the client's retry has met this very write.
            with suppress(FileNotFoundError):
                etag, _ = self.download(name, now := BytesIO())
                if now.getvalue() == content:
                    return etag
            raise Overtaken(f"another run changed {self.url}/{name} first; try again") from None

    def delete(self, names: Iterable[str]) -> None:
        in_parallel(lambda name: self._call("delete_object", name), names)
