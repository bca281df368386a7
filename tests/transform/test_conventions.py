"""Rules for the dbt project and the generic modules that no linter holds."""

import re

from memcensus.archive.tables import TABLES
from memcensus.config.source_kinds import BUILT_IN, Capability
from memcensus.core import bundle
from tests.support import models

SQL = {
    file: file.read_text()
    for top in ("models", "macros")
    for file in models.PROJECT.glob(f"{top}/**/*.sql")
}
# The other kinds are named for what they hold, with words that every layer uses.
SYSTEMS = set(BUILT_IN) - {*TABLES, "index", "canary", "markdown", "table", "recorder"}
MODELS = {file.stem: file for file in SQL if file.is_relative_to(models.PROJECT / "models")}
# In the order in which data flows, with the start of their models' names.
LAYERS = {"staging": "stg_", "intermediate": "int_", "marts": "", "checks": "check_"}


def layer(name):
    return MODELS[name].relative_to(models.PROJECT / "models").parts[0]


def test_a_model_is_in_the_folder_that_its_name_says():
    by_name = {
        x: next((y for y, z in LAYERS.items() if z and x.startswith(z)), "marts") for x in MODELS
    }
    assert {name: layer(name) for name in MODELS} == by_name


def test_no_model_reads_a_later_layer_or_a_check():
    order = list(LAYERS)
    reads = [(name, parent) for name in MODELS for parent in models.render(name)[1]]
    assert len(reads) > len(MODELS)
    assert [(x, y) for x, y in reads if order.index(layer(y)) > order.index(layer(x))] == []
    assert [(x, y) for x, y in reads if layer(y) == "checks"] == []


def test_only_staging_reads_the_archive_and_it_stages_each_table_once():
    readers = {file for file, text in SQL.items() if re.search(r"source\(\s*.archive", text)}
    assert {file.parent.name for file in readers} == {"staging"}
    # stg_row_counts counts the rows of every table in a loop, and stages none.
    staged = [name for file in readers for name in re.findall(r"'archive', '(\w+)'", SQL[file])]
    assert sorted(staged) == sorted(TABLES)


def test_no_model_or_macro_names_a_source():
    pattern = "|".join([*(name.replace("-", ".") for name in SYSTEMS), r"source (=|<>|in) \(?'"])
    assert [file.name for file, text in SQL.items() if re.search(pattern, text, re.I)] == []


def test_no_generic_module_names_a_source():
    package = bundle.ROOT / "src/memcensus"
    naming = {
        file.relative_to(package).as_posix()
        for file in package.rglob("*.py")
        if not file.is_relative_to(package / "sources")
        if re.search("|".join(name.replace("-", ".") for name in SYSTEMS), file.read_text(), re.I)
    }
    # The list of kinds, the name of a policy preset, and the system that the demo simulates.
    allowed = {
        "config/source_kinds.py",
        "config/policy.py",
        "tools/demo/fleet.py",
        "tools/demo/run.py",
    }
    assert naming <= allowed and naming


def test_the_report_and_the_tools_query_no_staging_or_intermediate_model():
    package = bundle.ROOT / "src/memcensus"
    files = [file for top in ("report", "tools") for file in (package / top).rglob("*.py")]
    named = {(x.name, name) for x in files for name in re.findall(r"\w+", x.read_text())}
    assert ("rows.py", "item_status") in named
    assert [each for each in named if each[1].startswith(("stg_", "int_"))] == []


def test_models_ask_only_for_capabilities_that_exist():
    asked = {name for text in SQL.values() for name in re.findall(r"kinds_\w+\('(\w+)'", text)}
    assert asked and asked <= set(Capability)
