"""Moving a home."""

from pathlib import Path
from typing import Annotated

import typer


def move(
    source: Annotated[str, typer.Argument(metavar="FROM", help="A folder or an s3:// URL.")],
    target: Annotated[str, typer.Argument(metavar="TO", help="One that holds no home.")],
    delete: Annotated[
        bool, typer.Option("--delete", help="Delete the original once the copy is verified.")
    ] = False,
) -> None:
    """Move a home into a bucket, or back. It verifies each file, and overwrites no other home."""
    from memcensus.cli import console
    from memcensus.core import files
    from memcensus.core.formatting import things
    from memcensus.storage import urls
    from memcensus.storage.home import Home
    from memcensus.tools import move as tool

    old, new = (Home(files.absolute(Path.cwd(), urls.home_path(x))) for x in (source, target))
    with console.step("move") as progress:
        moved = tool.move(old, new, delete=delete, progress=progress)
        progress(f"{things(moved.files, 'file')}, {moved.size / 1e6:,.1f} MB, verified")
    console.say(f"The home is in {new}. Set `home: {new}` in its config.")
    console.say(
        f"The original in {old} is deleted."
        if delete
        else f"The original is still in {old}. Delete it, or run this again with --delete."
    )
