"""Delivering a run's Prometheus metrics: to a file, a bucket or a Pushgateway."""

from pathlib import Path

from memcensus.alerts import channels
from memcensus.core import files
from memcensus.errors import InputError, MemcensusError, describe
from memcensus.storage import urls
from memcensus.storage.bucket import Bucket


def write(target: str, system: str, text: str) -> list[str]:
    """Replace what the last run wrote. The report is published by now, so a failure is returned."""
    cause = None
    try:
        if target.lower().startswith(("http://", "https://")):
            cause = channels.ping(target, "PUT", text)
        else:
            _save(target, f"memcensus_{system}.prom", text)
    except OSError as error:
        cause = f"{target}: {error.strerror}"
    except (MemcensusError, ValueError) as error:
        cause = describe(error)
    return [f"the Prometheus metrics were not written: {cause}"] if cause else []


def _save(target: str, name: str, text: str) -> None:
    """`name` is the file's, if the target is a folder."""
    if urls.is_s3(target):
        url = urls.parse(target)
        key = f"{url.key}/{name}" if target.endswith("/") or not url.key else url.key
        Bucket(url._replace(key="")).write(key.lstrip("/"), text.encode())
    elif "://" in target:
        raise InputError("give a path, or an s3://, http:// or https:// URL")
    else:
        file = Path(target)
        files.write_atomically(file / name if target.endswith("/") or file.is_dir() else file, text)
