"""Delivering a run's Prometheus metrics: to a file, or to a Pushgateway."""

from pathlib import Path

from memcensus.alerts import channels
from memcensus.core import files


def write(target: str, system: str, text: str) -> list[str]:
    """Replace what the last run wrote. The report is published by now, so a failure is returned."""
    if target.lower().startswith(("http://", "https://")):
        cause = channels.ping(target, "PUT", text)
    else:
        cause = _save(target, f"memcensus_{system}.prom", text)
    return [f"the Prometheus metrics were not written: {cause}"] if cause else []


def _save(target: str, name: str, text: str) -> str | None:
    file = Path(target)
    try:
        file = file / name if target.endswith("/") or file.is_dir() else file
        files.write_atomically(file, text)
    except OSError as error:
        return f"{file}: {error.strerror}"
    return None
