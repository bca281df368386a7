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
from pathlib import Path
from typing import Any, NamedTuple, TypeVar

from memcensus.errors import InputError, Overtaken, StepError, full_disk
from memcensus.storage import aws_connection
from memcensus.storage.urls import Url

_T = TypeVar("_T")
_R = TypeVar("_R")
_AT_ONCE = 8
_PART_BYTES = 8 << 20
_REFUSED = ("AccessDenied", "InvalidAccessKeyId", "SignatureDoesNotMatch", "403", "401")
_NOT_MET = ("PreconditionFailed", "ConditionalRequestConflict")
NO_CONDITIONS = (
    "the store of {} does not honour conditional writes (If-Match and If-None-Match), so two "
    "writers could lose a load; use a store that does, or a local home"
)


class Refused(InputError):
    """The store does not allow this request."""


class Entry(NamedTuple):
    etag: str
    size: int
    modified: float


class Version(NamedTuple):
    content: bytes
    etag: str
    age: float  # in seconds, by the server's own clock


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
        self._top = f"{url.bucket}/{url.key}".rstrip("/") + "/"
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

    def _find(self, start: str, **how: Any) -> dict[str, Any]:
        # As a prefix, so that s3fs asks for nothing else, which a policy may not allow.
        bucket, _, prefix = (self._top + start).partition("/")
        with self._explained(start):
            if prefix or not how:
                found = self.client.find(bucket, prefix=prefix, detail=True, **how).values()
            else:
                found = self.client.ls(bucket, detail=True)
        named = {each["name"].removeprefix(self._top): each for each in found}
        # Neither a folder's marker, nor a name that would lead out of a local folder.
        return {k: x for k, x in named.items() if {"", ".", ".."}.isdisjoint(k.split("/"))}

    def listing(self, start: str) -> dict[str, Entry]:
        """The objects whose names begin so."""
        found = self._find(start).items()
        return {k: Entry(x["ETag"], x["size"], x["LastModified"].timestamp()) for k, x in found}

    def children(self, start: str) -> list[str]:
        """The objects and folders whose names begin so, and have no further slash."""
        return list(self._find(start, maxdepth=1, withdirs=True))

    @contextmanager
    def _reading(self, name: str) -> Iterator[None]:
        try:
            with self._explained(name):
                yield
        except Refused:
            # S3 may say that an object is missing only to those who can list the whole bucket.
            if name in self.listing(name):
                raise
            raise FileNotFoundError(f"{self.url}/{name}") from None

    def get(self, name: str, file: Path) -> None:
        with self._reading(name):
            # In one request, since ranges might come from two versions.
            self.client.get_file(self._top + name, str(file), max_concurrency=1)

    def read(self, name: str) -> Version:
        """Not by `cat`, which does not say what version it read."""
        from fsspec.asyn import sync

        bucket, _, key = (self._top + name).partition("/")
        with self._reading(name):
            answer = self.client.call_s3("get_object", Bucket=bucket, Key=key)
            with closing(answer["Body"]) as body:
                content = sync(self.client.loop, body.read)
        now = parsedate_to_datetime(answer["ResponseMetadata"]["HTTPHeaders"]["date"])
        return Version(content, answer["ETag"], (now - answer["LastModified"]).total_seconds())

    def write(self, name: str, content: bytes, **conditions: str) -> str:
        """In one request, whatever its size. Gives the new ETag."""
        kind = mimetypes.guess_type(name)[0] or "application/octet-stream"
        how = {"chunksize": len(content) + 1, "ContentType": kind, **conditions}
        with self._explained(name):
            return str(self.client.pipe_file(self._top + name, content, **how)["ETag"])

    def put(self, name: str, file: Path) -> str:
        if file.stat().st_size <= 4 * _PART_BYTES:
            return self.write(name, file.read_bytes())
        with self._explained(name):
            path = self._top + name
            self.client.put_file(str(file), path, chunksize=_PART_BYTES, max_concurrency=4)
            return str(self.client.info(path)["ETag"])

    def swap(self, name: str, content: bytes, etag: str | None) -> str:
        """Write only if the object still has this ETag, or with None, if there is no object."""
        condition = {"IfMatch": etag} if etag else {"IfNoneMatch": "*"}
        with suppress(Overtaken, FileNotFoundError):
            return self.write(name, content, **condition)
        # If an answer was lost, the client's retry has met this very write.
        with suppress(FileNotFoundError):
            if (now := self.read(name)).content == content:
                return now.etag
        raise Overtaken(f"another run changed {self.url}/{name} first; try again")

    def delete(self, names: Iterable[str]) -> None:
        """One by one, since `rm` does not report an object that it could not delete."""
        with self._explained(""):
            in_parallel(lambda name: self.client.rm_file(self._top + name), names)
