"""The models that a run leaves out of dbt's build, against a build of them all."""

import shutil
from contextlib import closing

import pytest

from memcensus import warehouse
from memcensus.extract import extract
from memcensus.plan import Request
from memcensus.project import overlay
from memcensus.tools.demo import users
from memcensus.transform import compiled, skip_empty, transform
from tests.support import models, notes
from tests.support.stores import AS_OF, WEEK, at, healthy_system, write_lines

pytestmark = pytest.mark.slow
MODELS = "dbt_project/models/"


def corpus(folder):
    return [f"items:{write_lines(folder / 'items.csv', ['id,kind', 'a,fact', 'b,fact'])}"]


def log(folder):
    row = {"request_id": "r", "ts": str(at(days=1)), "item_ids": ["a"], "used_ids": ["a"]}
    return [f"serves:{write_lines(folder / 'serves.jsonl', [row])}"]


def briefs(folder):
    return healthy_system(folder)[1]


def linked_notes(folder):
    return [f"markdown:{notes.write(folder / 'notes', {'a.md': '[[b]] [[c]]', 'b.md': 'b'})}"]


def many_users(folder):
    users.simulate(folder, AS_OF)
    return [
        f"items:{folder}/items.jsonl",
        f"serves:{folder}/serves.jsonl",
        f"outcomes:{folder}/outcomes.jsonl",
    ]


@pytest.mark.parametrize("system", [corpus, log, briefs, linked_notes, many_users])
def test_what_is_skipped_is_what_a_full_build_leaves_empty(tmp_path, monkeypatch, system):
    known, skipped = compiled.models(), {}
    with closing(models.extracted(tmp_path, *system(tmp_path))) as db:
        for most_rows in (1, 100, 10**6):
            monkeypatch.setattr(skip_empty, "MOST_ROWS", most_rows)
            skipped[most_rows] = set(skip_empty.create_empty(db, known))
            db.execute("".join(f"drop table {name};" for name in skipped[most_rows]))
        models.build(db, *known)
        empty = {name for name in known if not db.sql(f"from {name} limit 1").fetchall()}
    assert skipped[1] <= skipped[100] <= skipped[10**6] <= empty and skipped[1]
    # The others may get rows later in the run, as this one does.
    assert "check_keys_unique" in empty - skipped[10**6]
    assert [name for name in empty - skipped[10**6] if not waits(name, known)] == []


def waits(name, known):
    sources, parents = known[name].sources, known[name].parents
    return any(map(warehouse.is_filled_later, sources)) or any(waits(x, known) for x in parents)


def built(config):
    """The columns and rows of each model, and the last that transform said."""
    plan, said = extract(config, Request(WEEK, AS_OF)), []
    transform(config, plan, said.append)
    with closing(warehouse.open_built(config, plan)) as db:
        tables = {x: db.sql(f"from {x} order by all") for (x,) in db.sql("show tables").fetchall()}
        return {x: (y.columns, y.types, y.fetchall()) for x, y in tables.items()}, said[-1]


def test_dbt_builds_the_same_warehouse_with_and_without_them(tmp_path, configure):
    """A hook may write anywhere, so this project's build leaves out nothing, and uses dbt's own
    materialisations."""
    settings = overlay.installed()["dbt_project/dbt_project.yml"]
    hooked = settings.replace(b"  memcensus:\n", b"  memcensus:\n    +post-hook: select 1\n")
    overlay.write(tmp_path / "own", {"dbt_project/dbt_project.yml": hooked})
    sources = briefs(tmp_path)
    few, said_of_few = built(config := configure(tmp_path, sources))
    shutil.rmtree(config.home)
    every, said = built(configure(tmp_path, sources, project="own"))
    assert said == f"{len(compiled.models())} models built"
    assert int(said_of_few.split()[0]) < 0.6 * len(compiled.models())
    files = {"check_extract_reconciles": None}  # it names them, and each load has its own
    assert few | files == every | files


def test_an_edited_project_skips_only_what_its_edits_cannot_reach(tmp_path, configure):
    shadow = overlay.installed()[name := f"{MODELS}staging/stg_shadow.sql"]
    row = b"union all by name select 'r' as request_id, timestamp '2026-01-06' as requested_at"
    own = {name: shadow + row, f"{MODELS}own.sql": b"select count(*) from {{ ref('stg_uses') }}"}
    overlay.write(tmp_path / "own", own)
    tables, said = built(configure(tmp_path, corpus(tmp_path), project="own"))
    assert tables["shadow_summary"][2] and tables["own"][2] == [(0,)]
    assert int(said.split()[0]) < 0.5 * len(compiled.models())


@pytest.mark.parametrize(
    ("name", "old", "new", "reached"),
    [
        ("macros/ids.sql", "endmacro", "if false %}{% endif %}{% endmacro", "served_id_match"),
        ("models/staging/stg_uses.sql", "with", "-- {{ env_var('HOME') }}\nwith", "item_use"),
        ("models/marts/use/item_use.yml", "bigint", "double", "item_use"),
        ("dbt_project.yml", "staging:\n", "staging:\n      +sql_header: select 1;\n", "item_use"),
        (
            "macros/own.sql",
            "",
            "{% macro ref(x) %}{{ return(builtins.ref(x)) }}{% endmacro %}",
            "item_use",
        ),
        (
            "macros/own.sql",
            "",
            "{% macro duckdb__create_view_as(x, y) %}{% endmacro %}",
            "stg_uses",
        ),
        ("models/own.sql", "", "{{ config(pre_hook='select 1') }} select 1", "stg_uses"),
        ("models/staging/use_sources.yml", "name: uses,", "name: uses, identifier: x,", "stg_uses"),
    ],
)
def test_a_model_that_a_change_can_reach_is_left_to_dbt(tmp_path, name, old, new, reached):
    text = overlay.installed().get(name := f"dbt_project/{name}", b"").decode()
    overlay.write(tmp_path, {name: text.replace(old, new, 1).encode()})
    assert reached in compiled.models().keys() - compiled.models(tmp_path).keys()
