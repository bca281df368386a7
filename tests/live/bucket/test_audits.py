"""What an audit downloads, uploads and deletes."""

import json
import os
import shutil
import tarfile
from contextlib import closing

import pytest

from memcensus import pipeline
from memcensus.config import load_config
from memcensus.core import sql
from memcensus.errors import StepError
from memcensus.plan import STEPS, Plan, Request
from memcensus.project import copies, overlay
from memcensus.storage.home import Home
from tests.released.conftest import RELEASES
from tests.support.models import quick_run
from tests.support.s3_site import DAYS_7
from tests.support.stores import AS_OF, WEEK, values
from tests.support.tutorial import FILES

pytestmark = pytest.mark.slow


def test_each_step_on_a_new_machine_gives_a_local_run_s_figures(site, tutorial):
    """With real dbt, a project of the user's own, and sources in the bucket."""
    config, expected = tutorial
    sources = []
    for spec in config.sources:
        site.files.put_file(str(spec.path), url := f"{site.url}-data/{spec.path.name}")
        sources.append(f"{spec.kind}:{url}")
    copies.copy(project := site.folder / "project")
    overlay.write(project, FILES)
    site.configure(sources, project="project", name="zebrafish")
    given = Request(WEEK, AS_OF)
    for step in STEPS:
        cache = site.machine()
        result = pipeline.run_step(step, site.config, given)
        shutil.rmtree(cache)
        if step == "extract":
            text = result.model_dump_json()
            assert str(cache) not in text
            given = Plan.model_validate_json(text)
            # The run keeps the version that it began with.
            (project / "dbt_project/models/broken.sql").write_text("select from from")
    assert values(json.loads(site.read(f"reports/{WEEK}/report.json"))) == values(expected.report)
    kept = {x for x in site.names() if not x.startswith(("archive/", "work/project-", "."))}
    home = {str(x.relative_to(config.home)) for x in config.home.rglob("[!.]*") if x.is_file()}
    assert kept == {x for x in home if not x.startswith(("archive/", "work/", "cache/dbt/"))}


def test_a_week_downloads_no_old_report_and_a_warm_cache_only_what_is_new(audited):
    third, fourth = (Request(WEEK + n * DAYS_7, AS_OF + n * DAYS_7) for n in (2, 3))
    quick_run(audited.config, third)
    fetched = {x for x in audited.calls("GET") if not x.startswith(("archive/", "cache/"))}
    before = WEEK + DAYS_7
    assert fetched == {
        "reports/lineage/index.html",
        *(f"reports/{week}/summary.json" for week in (WEEK, before)),
        *(f"reports/{before}/report.{form}" for form in ("html", "md")),
    }
    assert f"../{third.week}/report.html".encode() in audited.read(f"reports/{before}/report.html")
    assert all(str(x).encode() in audited.read("reports/index.html") for x in (WEEK, third.week))
    quick_run(audited.config, fourth)
    assert not audited.calls("GET")
    assert not any(name.startswith("work/") for name in audited.names())


def test_old_lists_are_pruned_from_a_machine_that_never_had_them(audited, local):
    config = audited.configure(local[0], report={"keep_items_weeks": 1})
    quick_run(config, Request(WEEK + 2 * DAYS_7, AS_OF + 2 * DAYS_7))
    assert {x.split("/")[1] for x in audited.names() if "/lists/" in x} == {str(WEEK + 2 * DAYS_7)}
    old = json.loads(audited.read(f"reports/{WEEK}/report.json"))
    assert values(old) == values(local[2][0])
    assert "items_page" not in old
    assert b"\0" not in b"".join(audited.read(x) for x in audited.names() if "reports/" in x)


def test_a_file_larger_than_one_request_goes_up_and_down_whole(site):
    content = os.urandom(1 << 20) * 40
    (folder := Home(load_config(home=site.url).home).work("big")).mkdir(parents=True)
    (folder / "rows").write_bytes(content)
    Home(load_config(home=site.url).home).put_work("big")
    site.machine()
    assert (Home(load_config(home=site.url).home).get_work("big") / "rows").read_bytes() == content


def copies_in(site):
    """The names of the mirror's files. Each must have the content of its object."""
    root = site.config.home
    found = {str(x.relative_to(root)) for x in root.rglob("*") if x.is_file()}
    names = {name for name in found if not name.startswith((".", "work/", "cache/dbt/"))}
    # A warehouse's views are pointed at this machine's archive.
    for name in names - {"warehouse.duckdb"}:
        assert (root / name).read_bytes() == site.read(name), name
    if "warehouse.duckdb" in names:
        with closing(sql.connect(root / "warehouse.duckdb", read_only=True)) as db:
            assert db.sql("from archive.serves").fetchall()
    return names


def test_no_local_file_is_ever_a_placeholder(audited, command):
    home, page = Home(audited.config.home), f"reports/{WEEK}/report.html"
    home.refresh(rows=False)
    assert not any(x.endswith((".parquet", "report.html", ".duckdb")) for x in copies_in(audited))
    assert home.has(home.warehouse)
    assert home.in_each_week("report.html")[home.root / page] == len(audited.read(page))

    assert command("explain", 1, "--config", audited.file).returncode == 0
    home.fetch(home.root / page)
    assert {"warehouse.duckdb", page} <= copies_in(audited)
    audited.files.pipe_file(f"{audited.url}/{page}", b"from another machine")
    home.refresh()
    assert page not in copies_in(audited)
    assert home.fetch(home.root / page).read_bytes() == b"from another machine"

    quick_run(audited.config, Request(WEEK + 2 * DAYS_7, AS_OF + 2 * DAYS_7))
    assert f"reports/{WEEK}/report.json" in audited.names() - copies_in(audited)


def test_a_download_that_fails_leaves_no_file_and_a_cache_of_zeros_is_not_trusted(audited):
    home, name = Home(audited.config.home), f"reports/{WEEK}/report.json"
    (home.root / name).parent.mkdir(parents=True)
    (home.root / name).write_bytes(bytes(len(audited.read(name))))
    home.refresh()
    audited.proxy.cuts_short = True
    with pytest.raises(StepError, match="cannot reach"):
        home.fetch(home.reports)
    audited.proxy.cuts_short = False
    assert name not in copies_in(audited)
    home.fetch(home.reports)
    assert name in copies_in(audited)


def test_a_week_that_is_published_again_loses_the_files_that_this_machine_never_had(audited):
    assert any(x.startswith(f"reports/{WEEK}/lists/") for x in audited.names())
    others = {x for x in audited.names() if x.startswith(f"reports/{WEEK + DAYS_7}/")}
    audited.files.pipe_file(stray := f"{audited.url}/reports/{WEEK}/lists/stray.csv", b"id\n")
    quick_run(audited.config, Request(WEEK, AS_OF))
    assert not audited.files.exists(stray)
    assert others <= audited.names()


def test_retention_reaches_old_weeks_that_this_machine_never_had(audited, local):
    config = audited.configure(local[0], privacy={"retention_days": 14})
    quick_run(config, Request(WEEK + 2 * DAYS_7, AS_OF + 2 * DAYS_7))
    assert f"reports/{WEEK}/expired.txt" in audited.names()
    assert not any(x.startswith(f"reports/{WEEK}/lists/") for x in audited.names())


def test_a_home_of_the_last_release_opens_whole(site, command):
    with tarfile.open(RELEASES[-1]) as archive:
        archive.extractall(site.folder / "release", filter="data")
    shutil.rmtree((old := site.folder / "release/home") / "work")
    site.take(old)
    assert command("verify", "--home", site.url).returncode == 0
    assert command("move", site.url, "back").returncode == 0
    for name in site.names() - {".lock", ".alertslock", "warehouse.duckdb", "cache/serve-rollup"}:
        assert (site.folder / "back" / name).read_bytes() == (old / name).read_bytes()
    with closing(sql.connect(site.folder / "back/warehouse.duckdb", read_only=True)) as db:
        assert db.sql("from archive.serves").fetchall()
