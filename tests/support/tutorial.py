"""The files that docs/extending.md has its reader write."""

import re
from pathlib import Path

_PAGE = (Path(__file__).parents[2] / "docs" / "extending.md").read_text()
_BLOCK = re.compile(r"^`my-project/(\S+)`\n\n```\w+\n(.*?)^```", re.M | re.S)

# Each code block that follows a file's name, by its path in the project.
FILES = {name: text.encode() for name, text in _BLOCK.findall(_PAGE)}
