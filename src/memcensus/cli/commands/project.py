"""Commands for a user's copy of the project."""

from pathlib import Path
from typing import Annotated

import typer

Folder = Annotated[Path, typer.Argument(metavar="DIR", help="The project's folder.")]


def copy(folder: Folder) -> None:
    """Copy the models, suites and report sections out, for you to add to and edit."""
    from memcensus.cli import console
    from memcensus.project import copies

    console.say(f"Copied {copies.copy(folder)} files. To use them, add this to your config:")
    console.say(f"  project: {folder.absolute()}")


def status(folder: Folder) -> None:
    """List the files that you added, edited or deleted, and conflicts with this release."""
    from memcensus.cli import console
    from memcensus.core.formatting import things
    from memcensus.project import overlay

    found = overlay.compare(folder)
    for word, names in (
        ("added", found.added),
        ("edited", found.edited),
        ("deleted", found.deleted),
    ):
        for name in names:
            console.say(f"{'conflict' if name in found.conflicts else word:<9}{name}")
    behind = things(len(found.outdated), "file")
    console.say(
        f"Behind this release by {behind}, which runs make up for."
        if found.outdated
        else "Up to date."
    )


def update(folder: Folder) -> None:
    """Update the files that you have not changed to this release. Your changes are kept."""
    from memcensus.cli import console
    from memcensus.core.formatting import things
    from memcensus.project import copies, overlay

    found = copies.update(folder)
    console.say(f"Updated {things(len(found.outdated), 'file')}.")
    console.warn(
        [
            f"this release changed {name} too; merge {name}{overlay.THEIRS}, then delete it"
            if name in found.release
            else f"this release no longer has {name}, which you edited; it is kept"
            for name in found.conflicts
        ]
    )
