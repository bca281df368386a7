"""The benchmarks take too long for CI, so a renamed function would break them unseen."""

import ast
import pkgutil
from pathlib import Path

import pytest

FILES = sorted((Path(__file__).parents[1] / "benchmarks").glob("*.py"))


@pytest.mark.parametrize("file", FILES, ids=lambda file: file.stem)
def test_what_a_benchmark_imports_from_the_project_exists(file):
    imports = (x for x in ast.walk(ast.parse(file.read_text())) if isinstance(x, ast.ImportFrom))
    for each in imports:
        if each.module.partition(".")[0] in ("memcensus", "tests"):
            for name in each.names:
                assert pkgutil.resolve_name(f"{each.module}.{name.name}") is not None
