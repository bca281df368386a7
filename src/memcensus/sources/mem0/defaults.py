"""Where mem0 keeps its data when the application names no place."""

import re
from contextlib import suppress
from pathlib import Path

VECTOR_FOLDER = Path("/tmp/qdrant")
_IMPORT = re.compile(rb"^\s*from mem0 import .*\b(Async)?Memory\b|\bmem0\.(Async)?Memory\b", re.M)


def is_used_in(code: list[Path]) -> bool:
    for file in code:
        with suppress(OSError):
            if _IMPORT.search(file.read_bytes()):
                return True
    return False
