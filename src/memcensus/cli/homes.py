"""Opening the home that a command's flags point at."""

from pathlib import Path

from memcensus.archive.manifest import Manifest
from memcensus.archive.store import Archive
from memcensus.config import Config, load_config
from memcensus.core.home import Home


def archive_of(
    config_file: Path | None, home: Path | None, name: str | None
) -> tuple[Config, Archive, Manifest]:
    config = load_config(config_file, home=home, name=name)
    archive = Archive(Home(config.home).archive)
    return config, archive, archive.open_existing(config.name)
