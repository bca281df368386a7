import os
import stat

import pytest

from memcensus import pipeline
from memcensus.extract import extract_only
from memcensus.plan import Request
from memcensus.storage import permissions
from memcensus.tools.export import write
from memcensus.warehouse import published
from tests.support.stores import AS_OF, NO_REPLAY, WEEK, NoxStore, at

pytestmark = pytest.mark.slow


@pytest.fixture
def sources(tmp_path):
    before = os.umask(0o022)
    yield [NoxStore(tmp_path / "m.db").chunk(1).brief("b", at(hours=1), [1]).source]
    assert os.umask(before) == 0o022


def modes(*paths):
    every = (each for path in paths for each in (path, *path.rglob("*")))
    return {stat.S_IMODE(each.stat().st_mode) for each in every}


def test_a_new_home_is_its_owners_after_each_step(sources, tmp_path, home, configure):
    config = configure(tmp_path, sources, alerts={"prometheus": "m.prom"}, **NO_REPLAY)
    plan = pipeline.run_step("extract", config, Request(WEEK, AS_OF))
    for step in pipeline.STEPS[1:]:
        pipeline.run_step(step, config, plan)
        assert modes(home) == {0o600, 0o700}
    assert modes(tmp_path / "m.prom") == {0o644}
    for wider, mode in (({}, 0o600), ({"privacy": {"readable_by": "group"}}, 0o640)):
        with published.opened(config := configure(tmp_path, sources, **wider)) as db:
            rows = write.select(db, config, "item_exposure", None, False)
            write.write(db, rows, "csv", tmp_path / "rows.csv")
        assert modes(tmp_path / "rows.csv") == {mode}


def test_an_old_home_stays_as_it_is_until_the_setting_says(sources, tmp_path, home, configure):
    def extracted(day, **privacy):
        extract_only(configure(tmp_path, sources, privacy=privacy), at(days=day))
        return modes(home)

    assert extracted(1, readable_by="everyone") == {0o644, 0o755}
    (home / permissions.RULE).unlink()
    assert extracted(2) == {0o644, 0o755}
    assert extracted(3, readable_by="owner") == extracted(4) == {0o600, 0o700}
    os.umask(0o077)
    assert extracted(5, readable_by="group") == extracted(6) == {0o640, 0o750}
    os.umask(0o022)


def test_a_collector_can_reach_metrics_that_are_kept_in_the_home(
    sources, tmp_path, home, configure
):
    extract_only(configure(tmp_path, sources, alerts={"prometheus": "home/m.prom"}), AS_OF)
    assert stat.S_IMODE(home.stat().st_mode) == 0o711
    assert modes(home / "archive", home / "work") == {0o600, 0o700}


def test_a_folder_that_holds_other_things_keeps_its_mode(sources, tmp_path, configure):
    tmp_path.chmod(0o755)
    config = configure(tmp_path, sources, home=".")
    extract_only(config, AS_OF)
    assert stat.S_IMODE(tmp_path.stat().st_mode) == 0o755 and modes(tmp_path / "m.db") == {0o644}
    assert modes(tmp_path / "archive", tmp_path / "work") == {0o600, 0o700}
