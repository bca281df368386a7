"""Missing evidence is never a zero or a pass, and each figure says how sure it is."""

import pytest

from tests.support.models import quick_audit
from tests.support.stores import NoxStore, at, checks, healthy_system, values, write_lines


def bases(report, *names):
    return [report["figures"][name]["basis"] for name in names]


@pytest.mark.parametrize("brief_log", [True, False])
@pytest.mark.slow
def test_an_empty_log_gives_no_exposure_figure(brief_log, tmp_path):
    report = quick_audit(
        tmp_path, NoxStore(tmp_path / "m.db", brief_log=brief_log).chunks([1, 2]).source
    )
    measured = {name for name, value in values(report).items() if value is not None}
    assert not [name for name in measured if name.startswith(("brief", "search", "exposure"))]
    assert values(report)["corpus.live"] == 2
    assert "dead counter" in report["figures"]["search.distinct_live"]["reason"]
    assert report["tables"]["exposure_by_kind"] == []
    for check in ("frozen_top", "pool_exhausted", "logged_vs_delivered"):
        assert checks(report)[check]["status"] == "skipped"
        assert checks(report)[check]["reason"]


@pytest.mark.slow
def test_exposure_names_the_one_surface_that_is_observed(tmp_path):
    report = quick_audit(
        tmp_path, NoxStore(tmp_path / "m.db").chunk(1, access_count=2).chunk(2).source
    )
    figure = report["figures"]["exposure.no_record"]
    assert (figure["value"], figure["universe"]) == (1, "Live chunks; observed: search")
    assert bases(report, "brief.coverage", "exposure.both") == ["not_measurable"] * 2


def test_an_empty_store_publishes_and_measures_almost_nothing(tmp_path, audit):
    report = audit(NoxStore(tmp_path / "m.db").source)
    assert values(report)["corpus.live"] == 0
    assert bases(report, "exposure.no_record_share", "pool.eligible") == ["not_measurable"] * 2


@pytest.mark.slow
def test_a_pruned_log_without_ids_weakens_the_bases(tmp_path):
    store = NoxStore(tmp_path / "m.db", brief_id=False).chunk(1, access_count=1).chunks([2, 3])
    store.brief(None, at(hours=1), [3]).brief(None, at(hours=2), [2])
    sent = write_lines(tmp_path / "d", [{"brief_id": "x", "ts": str(at(days=1)), "item_ids": [2]}])
    report = quick_audit(
        tmp_path, store.sql("delete from brief_log where id = 1").source, f"deliveries:{sent}"
    )
    assert bases(report, "brief.coverage", "exposure.no_record", "brief.week.requests") == [
        "lower_bound",
        "estimate",
        "estimate",
    ]
    assert "2026-01-05 02:00" in report["figures"]["exposure.no_record"]["reason"]
    assert "no request ids" in report["figures"]["delivery.unlogged"]["reason"]


@pytest.mark.slow
def test_unreadable_rows_are_shown_and_a_shadow_log_doubles_nothing(tmp_path, home):
    store, sources = healthy_system(tmp_path)
    store.brief("bad", "never", [1])
    record = {
        "ts": str(at(hours=1)),
        "servido": "controle",
        "ids_controle": [1],
        "ids_tratado": [2],
    }
    shadow = write_lines(tmp_path / "s.ndjson", [record, "{oops"])
    report = quick_audit(tmp_path, *sources, f"nox-shadow-log:{shadow}", as_of=at(days=6, hours=12))
    assert [values(report)[name] for name in ("extract.rejected", "brief.slots")] == [2, 60]
    assert values(report)["shadow.moved"] == 1
    assert checks(report)["rows_readable"]["status"] == "warn"
    assert "brief_log id 61" in (home / "reports/2026-01-05/report.html").read_text()
    assert report["partial"]
    assert [day["is_partial"] for day in report["tables"]["week_days"]] == [False] * 6 + [True]
