"""Opening the home that a command's flags point at."""

from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path

from memcensus import warehouse
from memcensus.archive.manifest import Manifest
from memcensus.archive.store import Archive
from memcensus.cli import console
from memcensus.config import Config, load_config
from memcensus.core import clock
from memcensus.storage.home import Home
from memcensus.warehouse import published


def archive_of(
    config_file: Path | None,
    home: Path | None,
    name: str | None,
    probes_without_agent: bool = False,
    **how: bool,
) -> tuple[Config, Archive, Manifest]:
    """`how` is for `Home.refresh`."""
    config = load_config(
        config_file, home=home, name=name, probes_without_agent=probes_without_agent
    )
    Home(config.home).refresh(**how)
    archive = Archive(Home(config.home).archive)
    return config, archive, archive.open_existing(config.name)


@contextmanager
def reading_week(config: Config, manifest: Manifest, asked: str | None) -> Iterator[Config]:
    """A config whose home has that week's warehouse: the published one, or one built for now."""
    week = clock.parse_week(asked)
    if week is None or week == published.week_of(config):
        yield config
        return
    from memcensus.pipeline import unpublished  # which is slow to import
    from memcensus.report import history

    with unpublished.built(config, manifest, week, console.step, through="late_build") as plan:
        with closing(warehouse.open_built(config, plan, read_only=False)) as db:
            history.restore(db, config)
        yield config.model_copy(update={"home": Home(config.home).work(plan.run_id)})
