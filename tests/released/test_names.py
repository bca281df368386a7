"""The modules, functions and classes of earlier releases."""

import inspect
import json
import pickle
import subprocess
import sys
from importlib import import_module

import pytest

from memcensus.config import load_config


@pytest.mark.slow
def test_every_name_is_there_with_its_parameters(release):
    lost = []
    for path, names in json.loads((release / "names.json").read_text()).items():
        module = import_module(path)
        for name, had in names.items():
            thing = getattr(module, name, None)
            if inspect.isfunction(thing):
                is_kept = list(inspect.signature(thing).parameters)[: len(had)] == had
            else:
                is_kept = callable(thing) and all(hasattr(thing, method) for method in had)
            lost += [] if is_kept else [f"{path}:{name}"]
    assert lost == []


def test_an_old_path_is_the_same_module_and_loads_nothing_early():
    script = """
import sys
from memcensus import garbage, resources
assert "duckdb" not in sys.modules
import memcensus.sources.tables.ids as old, memcensus.readers.tables.ids as new
assert old is new and old.__name__ == "memcensus.readers.tables.ids"
"""
    subprocess.run([sys.executable, "-c", script], check=True)
    assert pickle.loads(b"cmemcensus.home\nHome\n.") is import_module("memcensus.core.home").Home


def test_a_name_that_never_was_is_an_error():
    with pytest.raises(ModuleNotFoundError):
        import_module("memcensus.gate.absent")
    assert not hasattr(import_module("memcensus.validate"), "absent")


def test_a_source_is_read_as_that_release_documented(release, tmp_path):
    from memcensus import sources
    from memcensus.archive.intake import Intake

    (spec,) = load_config(sources=[str(release / "items.csv")]).sources
    spec.require_present()
    (part,) = spec.expand()
    intake = Intake(part.kind, part.label, tmp_path / "intake", {}, lambda _: None)
    sources.reader(part.kind)(part, intake)
    intake.close()
    assert (part.kind, intake.read["items"]) == ("items", 10)
