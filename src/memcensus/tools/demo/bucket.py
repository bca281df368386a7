"""The demo's systems write local files, so it runs in its default folder and is then copied."""

from collections.abc import Iterator
from pathlib import Path

from memcensus import pipeline
from memcensus.errors import InputError
from memcensus.publish import Published
from memcensus.storage import places, urls
from memcensus.storage.home import Home
from memcensus.tools.move import move


def free_home(asked: Path | None) -> urls.Url | None:
    """The URL that was asked for, if it is one."""
    url = urls.home_url(urls.home_path(asked)) if asked else None
    if url and places.Folder(url).names("archive/"):
        raise InputError(f"{url} holds an audit; give the demo another --home")
    return url


def copy(audits: list[Published], url: urls.Url, step: pipeline.Step) -> Iterator[Home]:
    """The first system's home holds the others'."""
    roots = [each.html_path.parents[2] for each in audits]
    for root in roots:
        target = Home(urls.home_path(f"{url}/{root.relative_to(roots[0])}"))
        with step("copy") as progress:
            move(Home(root), target, progress=progress)
            progress(str(target))
        yield target
