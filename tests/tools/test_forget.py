"""`forget`, judged by searching every byte of the home, decoded, for a marker."""

import html
import json
import re
import shutil
from contextlib import closing, nullcontext
from unittest.mock import DEFAULT, patch
from urllib.parse import unquote

import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from memcensus import pipeline
from memcensus.archive import forget, redaction
from memcensus.archive.store import Archive
from memcensus.archive.tables import TABLES
from memcensus.core import files, sql
from memcensus.extract import extract_only
from memcensus.plan import Request
from memcensus.readers.first_line import Signature
from memcensus.storage.home import Home
from memcensus.tools.forget import forget_everywhere
from tests.support import compiled, models, notes, servers
from tests.support.models import quick_run, without_dbt
from tests.support.notes import note
from tests.support.stores import AS_OF, NO_REPLAY, WEEK, NoxStore, archived, at, checks, values

pytestmark = pytest.mark.slow

MARKER = "quökka"
# An escape of any kind may stand for the accent, so the search does not depend on decoding it.
FOUND = re.compile("qu.{1,12}kka", re.I)
TITLED = {"report": {"titles": True}, **NO_REPLAY}
LAST_WEEK = Request(at(weeks=1).date(), at(weeks=2))


def decoded(path):
    data = path.read_bytes()
    yield html.unescape(unquote(data.decode(errors="replace")))
    if (start := data.find(b"PAR1")) >= 0 and data.endswith(b"PAR1"):
        yield str(pq.ParquetFile(pa.BufferReader(data[start:])).read().to_pylist())
    if path.suffix == ".duckdb":
        with closing(sql.connect(path, read_only=True)) as db:
            tables = "select table_schema, table_name from information_schema.tables"
            for schema, name in db.execute(f"{tables} where table_type = 'BASE TABLE'").fetchall():
                yield str(db.execute(f'from {schema}."{name}"').fetchall())


def holders(home, found=FOUND):
    """The files that hold the marker. Archive files go by their table."""
    paths = (x for x in home.rglob("*") if x.is_file() and any(map(found.search, decoded(x))))
    return {re.sub(r"/\d{6}-.*", "", str(path.relative_to(home))) for path in paths}


def as_earlier_releases():
    """Archive names, titles, first lines and rejected values as they are."""
    return patch.object(redaction, "hashed", lambda *_, **__: {})


def figures(home):
    """The one-row marts, and the archive as the warehouse's views give it."""
    with closing(sql.connect(home / "warehouse.duckdb", read_only=True)) as db:
        names = [name for (name,) in db.sql("show tables").fetchall() if name.endswith("_summary")]
        return {x: db.sql(f"from {x} order by all").fetchall() for x in (*names, "stg_row_counts")}


def forgetting(config, item_id):
    said = []
    with without_dbt():
        forget_everywhere(config, item_id, lambda _: nullcontext(said.append))
    return said


def secret(more=""):
    body = f"""{MARKER} first line{more}
        See [[{MARKER} plan]], [[{MARKER.upper()} PLAN]], [{MARKER}](<{MARKER} draft.md>),
        [[{MARKER}/gone]], [[bicycle repair {MARKER}]] and [[bicycle repair]]."""
    fields = {x: f"{MARKER} {x}" for x in ("id", "name", "title", "description", "aliases")}
    return note(body.replace("  ", ""), **fields, related=f'"[[{MARKER} property]]"')


@pytest.fixture(scope="module")
def audited(tmp_path_factory, configure):
    """Two weeks of a store in which a.md, the secret, is renamed and edited, and then renamed."""
    folder = tmp_path_factory.mktemp("forget")
    others = {
        "b.md": note(f"[[{MARKER} name]] [[{MARKER} aliases]] [[nowhere]]", title="Other title"),
        "bicycle repair.md": note("Spokes and chains."),
        "gone.md": note("Soon deleted."),
    }
    store = notes.write(folder / "store", others | {"a0.md": secret(" draft")})
    with servers.Webhook() as server:
        server.status = 500  # so that the alerts stay pending
        alerts = {"targets": [{"url": server.target("all"), "details": True}]}
        config = configure(folder, ["markdown:store"], alerts=alerts, **TITLED)
        extract_only(config, at(days=0))
        (store / "gone.md").unlink()
        (store / "a0.md").unlink()
        notes.write(store, {"a1.md": secret()})
        quick_run(config, Request(WEEK, AS_OF))
        (store / "a1.md").rename(store / "a.md")
        quick_run(config, LAST_WEEK)
    return folder


@pytest.fixture
def config(audited, tmp_path, configure):
    """A copy of that, with the leftovers of failed runs."""
    shutil.copytree(audited, tmp_path, dirs_exist_ok=True)
    home = tmp_path / "home"
    (home / "work/failed").mkdir(parents=True)
    shutil.copy(home / "warehouse.duckdb", home / "work/failed")
    shutil.copy(next(home.glob("archive/links/000001*")), home / "archive/links/000009-0.parquet")
    damaged = {"items-000001-0.parquet": MARKER, "serves-000001-0.parquet": "a.md"}
    notes.write(home / "archive/damaged", damaged)
    notes.write(home / "reports", {"2025-12-29/report.json": "{" + MARKER})
    notes.write(home / "reports", {"2026-01-05/.report.md.0a": MARKER})
    return configure(tmp_path, ["markdown:store"], **TITLED)


@pytest.mark.slow
def test_no_byte_of_the_home_keeps_the_text_and_no_figure_changes(config, home, tmp_path):
    places = {"archive/items", "archive/links", "alerts.json", "warehouse.duckdb"}
    assert holders(home) > places | {f"reports/{WEEK}/report.{x}" for x in ("html", "md", "json")}
    assert f"reports/{WEEK}/lists/dangling_links.csv" in holders(home)
    report = home / f"reports/{LAST_WEEK.week}/report.json"
    before, marts = json.loads(report.read_text()), figures(home)
    assert values(before)["store.dangling_by_deletion"] == 1

    alerts = json.loads((home / "alerts.json").read_text())
    alerts["checks"]["old"] = {"severity": "warn", "subjects": [MARKER, "0123456789ab"]}
    (home / "alerts.json").write_text(json.dumps(alerts))

    said = forgetting(config, "a.md")
    assert holders(home) == set() and "0123456789ab" in (home / "alerts.json").read_text()
    assert holders(home, re.compile(r"(?<![\w-])a[01]?\.md")) == set()
    assert figures(home) == marts
    after = json.loads(report.read_text())
    assert after["figures"] == before["figures"]
    assert "nowhere" in report.read_text() and "Other title" in str(archived(home, "items"))
    assert "ids: a.md, a0.md, a1.md" in said[0]
    assert "reports/2025-12-29, archive/damaged/items-000001-0.parquet" in said[-1]
    assert not any(home.glob("archive/damaged/*"))  # a log's file may hold the note's name too

    stored = [archived(home, table) for table in ("items", "links")]
    extract_only(config, at(weeks=2, days=1))
    assert [archived(home, table) for table in ("items", "links")] == stored

    # Renamed once more, and at last deleted, which leaves b.md's links to its name dangling.
    (tmp_path / "store/a.md").rename(tmp_path / "store/a3.md")
    extract_only(config, at(weeks=2, days=2))
    (tmp_path / "store/a3.md").unlink()
    later = quick_run(config, Request(at(weeks=2).date(), at(weeks=3))).report
    assert holders(home) == set()
    assert [values(later)[f"store.dangling_{x}"] for x in ("links", "by_deletion")] == [3, 2]


@pytest.mark.slow
def test_a_killed_forget_leaves_a_warehouse_and_is_finished_by_the_next(config, home):
    # The copy's views read the original home, so see that their files exist in this one.
    with closing(sql.connect(home / "warehouse.duckdb", read_only=True)) as db:
        read = [path for (path,) in db.execute("select path from audit.files").fetchall()]
    marts = figures(home)
    # Between two files of a report, before the manifest is replaced, and in the rebuild.
    for owner, name, calls in (
        (files, "write_atomically", 1),
        (Archive, "save", 0),
        (pipeline, "run_step", 0),
    ):
        effects = [DEFAULT] * calls + [KeyboardInterrupt]
        dying = patch.object(owner, name, wraps=getattr(owner, name), side_effect=effects)
        with dying, pytest.raises(KeyboardInterrupt):
            forgetting(config, "a.md")
        assert figures(home) == marts and all((home / "archive" / x).exists() for x in read)
    forgetting(config, "a.md")
    assert (holders(home), figures(home)) == (set(), marts)


@pytest.mark.slow
def test_a_reingested_chunk_and_its_unreadable_values_in_an_open_week(tmp_path, home, configure):
    fields = {"chunk_text": f"{MARKER} heading\nbody", "source_file": "n.md", "pain": MARKER}
    store = NoxStore(tmp_path / "m.db").chunk(1, **fields).chunk(2).brief("b", at(hours=1), [1, 2])
    store.brief("c", f"{MARKER} o'clock", [2]).brief("d", at(hours=2), [2])
    config = configure(tmp_path, [store.source], replay={"levers": False, "draws": 0})
    with as_earlier_releases():
        extract_only(config, at(days=1))
        store.sql("update chunks set id = 3 where id = 1")
        before = quick_run(config, Request(WEEK, at(days=3))).report
    assert before["partial"] and FOUND.search(checks(before)["rows_readable"]["observed"])
    assert holders(home) > {"archive/items", "archive/rejects"}
    marts = figures(home)
    forgetting(config, "3")
    assert (holders(home), figures(home)) == (set(), marts)
    (kept,), blanked = archived(home, "items", "one_liner", "item_id")[-2:]
    assert Signature.archived("", kept) == Signature.archived("2", "heading2")
    assert blanked == (forget.MARK,)


def test_an_unreadable_value_is_not_archived_again(tmp_path, home, configure):
    (tmp_path / "i.csv").write_text(f"id,pain\n1,{MARKER}\n2,0.5\n")
    config = configure(tmp_path, ["items:i.csv"])
    extract_only(config, at(days=1))
    forget.forget(Home(home), None, "1")
    extract_only(config, at(days=2))
    assert holders(home) == set()


def test_shared_names_and_ids_are_still_counted_and_others_keep_their_text(
    tmp_path, home, configure
):
    def records(body):
        return {f"{x}{n}.md": note(body + x * n, name=x, id=x) for x in "pq" for n in (1, 2)}

    template = {name: note("To do.", title="Draft") for name in records("")}
    store = notes.write(tmp_path / "store", template)

    def summary():
        with closing(models.extracted(tmp_path, "markdown:store")) as db:
            return models.rows("store_summary", db)

    extract_only(configure(tmp_path, ["markdown:store"]), at(days=1))
    notes.write(store, records("Words "))
    before = summary()
    assert (before[0]["duplicate_names"], before[0]["duplicate_ids"]) == (2, 2)
    for item_id in ("p1.md", "q1.md", "q2.md"):
        forget.forget(Home(home), None, item_id)
    assert summary() == before
    assert ("p2.md", "p") in archived(home, "items", "item_id, name")


@pytest.mark.parametrize(
    ("table", "row"),
    [
        ("items", {"description": MARKER, "attributes": f"not JSON {MARKER}"}),
        ("items", {"attributes": json.dumps({MARKER: 1, "tags": [MARKER], "name": MARKER})}),
        ("items", {"attributes": json.dumps(dict.fromkeys(("known_as", "nearest_to"), MARKER))}),
        ("links", {"from_item_id": "x", "target": MARKER}),
        ("rejects", {"location": "line 2", "reason": f"pain is not a number: b'{MARKER}"}),
        ("rejects", {"location": "line 2", "reason": f'the value "{MARKER}" is odd'}),
        ("rejects", {"location": "x", "reason": f"cannot parse {MARKER}"}),
    ],
)
def test_whatever_a_source_archives_is_blanked_once(table, row):
    db = sql.connect()
    db.register("t", pa.Table.from_pylist([{"item_id": "x"} | row], TABLES[table].schema))
    once = forget.without_text(TABLES[table], "t", ["x"])
    twice = forget.without_text(TABLES[table], f"({once})", ["x"])
    assert not FOUND.search(str(db.sql(once).fetchall()))
    assert db.sql(twice).fetchall() == db.sql(once).fetchall()


def test_a_blanked_target_has_the_keys_that_the_models_give_its_text():
    db = sql.connect()
    targets = [
        "Straße",
        "STRASSE.md",
        "./ΟΔΟΣ",
        "οδος",
        "a/İz",
        "b/ i̇z.markdown",
        "Cafe\u0301",
        "café",
    ]
    db.execute("create table t as select 'x' as from_item_id, unnest(?) as target", [targets])
    link, name = (compiled.macro(each, "target") for each in ("link_key", "name_key"))
    keys = f"count(*) over (partition by {link}), {name}"
    blanked = f"(select {redaction.columns('links', ['x'])['target']} as target from t)"
    found = [
        db.sql(f"select {keys} from {rows} order by all").fetchall() for rows in ("t", blanked)
    ]
    assert found[0] == found[1] and sql.count(db, f"(select distinct * from {blanked})") == 8


def test_a_rewritten_file_keeps_its_rows_in_order_and_its_columns(tmp_path, home, configure):
    ids = "(n * 7919 % 300007)::varchar as id, 't' || n as title"
    sql.connect().execute(f"copy (select {ids} from range(130000) t(n)) to '{tmp_path}/i.parquet'")
    extract_only(configure(tmp_path, ["items:i.parquet"], **TITLED), AS_OF)
    before = pq.read_table(next(home.glob("archive/items/*")))
    assert forget.forget(Home(home), None, "7919") == 1
    (after,) = map(pq.read_table, home.glob("archive/items/*"))
    assert after.column_names == before.column_names
    assert [name for name in after.column_names if after[name] != before[name]] == ["title"]
