"""Arguments that several commands share."""

from pathlib import Path
from typing import Annotated

import typer

Sources = Annotated[
    list[str] | None,
    typer.Argument(metavar="[KIND:PATH]...", help="Sources to read, in place of the config's."),
]
ConfigFile = Annotated[Path | None, typer.Option("--config", metavar="FILE", help="A YAML config.")]
HomeFolder = Annotated[
    Path | None,
    typer.Option(metavar="DIR", help="A folder or an s3:// URL. Default: memcensus-home/NAME."),
]
Name = Annotated[str | None, typer.Option(help="The system's name. A home belongs to one name.")]
ProbesWithoutAgent = Annotated[
    bool, typer.Option("--probes-without-agent", help="Requests with no agent are probes.")
]
Week = Annotated[
    str | None,
    typer.Option(metavar="DATE", help="The week's first day. Default: that of the last audit."),
]
AsOf = Annotated[
    str | None,
    typer.Option(metavar="INSTANT", help="The instant that the snapshot describes. Default: now."),
]
WithText = Annotated[
    bool, typer.Option("--text", help="Add the items' text from the store, with secrets masked.")
]
