"""A system whose home is in a real S3 server. A "machine" is a cache folder that no other has."""

import os
import subprocess
import sys
from datetime import timedelta
from pathlib import Path
from tempfile import mkdtemp

import yaml

from memcensus.archive.store import Archive
from memcensus.config import load_config
from memcensus.storage.home import Home
from tests.support.stores import NO_REPLAY, archived, at, write_lines

DAYS_7 = timedelta(days=7)


class Site:
    """One system with a home in the bucket."""

    def __init__(self, server, proxy, folder, patch):
        self.server, self.proxy, self.folder, self._patch = server, proxy, folder, patch
        self.url, self.files, self.file = server.url(), server.files(), folder / "memcensus.yml"
        for name, value in (server.environment | {"AWS_ENDPOINT_URL": proxy.endpoint}).items():
            patch.setenv(name, value)
        self.machine()

    def machine(self, cache=None):
        cache = cache or Path(mkdtemp(prefix="cache ", dir=self.folder))
        self._patch.setenv("MEMCENSUS_CACHE", str(cache))
        return cache

    def configure(self, sources, **settings):
        settings = {"home": self.url, "sources": sources, **NO_REPLAY, **settings}
        self.file.write_text(yaml.safe_dump(settings))
        return self.config

    @property
    def config(self):
        return load_config(self.file)

    def names(self, url=None):
        start = (url or self.url).removeprefix("s3://") + "/"
        return {name.removeprefix(start) for name in self.files.find(start)}

    def read(self, name):
        return self.files.cat_file(f"{self.url}/{name}")

    def downloaded(self):
        folder = Path(mkdtemp(dir=self.folder))
        self.files.get(f"{self.url}/", str(folder), recursive=True)
        return folder

    def calls(self, method):
        """The names that were asked for since the last look."""
        start = self.url.removeprefix("s3://") + "/"
        found = [x.path for x in self.proxy.calls if x.method == method and "/" in x.path]
        self.proxy.calls.clear()
        return {name.removeprefix(start) for name in found} - {".lock"}

    def take(self, home):
        found = filter(Path.is_file, home.rglob("[!.]*"))
        kept = [x for x in found if not x.is_relative_to(home / "cache/dbt")]
        targets = [f"{self.url}/{x.relative_to(home)}" for x in kept]
        self.files.put(list(map(str, kept)), targets, batch_size=8)


def log(folder, name, rows=3):
    lines = [
        {"served_at": str(at(hours=n)), "request_id": f"{name}{n}", "item_id": name}
        for n in range(rows)
    ]
    return f"serves:{write_lines(folder / f'{name}.jsonl', lines)}"


def extracting(site, name, code="pass"):
    """On another machine."""
    program = f"{code}; from memcensus.cli import main; main()"
    arguments = ["extract", log(site.folder, name), "--home", site.url]
    cache = {"MEMCENSUS_CACHE": str(site.folder / f"cache-{name}")}
    return subprocess.Popen([sys.executable, "-c", program, *arguments], env=os.environ | cache)


def served(site):
    site.machine()
    (home := Home(load_config(home=site.url).home)).refresh()
    archive = Archive(home.archive)
    archive.require_intact(archive.open(None))
    return [item for (item,) in archived(home.root, "serves", "item_id")]
