"""One system through the real pipeline. The models' unit tests take each fault alone."""

from memcensus import pipeline
from tests.support.stores import NO_REPLAY, at, checks
from tests.support.weeks import System

FAULTS = {
    "counter_monotonic",
    "frozen_top",
    "ingestion_fresh",
    "instrument_alive",
    "log_append_only",
    "log_gaps",
    "logged_vs_delivered",
    "mass_deletion",
    "pool_exhausted",
    "rows_readable",
    "served_after_deletion",
    "shadow_not_served",
    "short_requests",
    "unknown_served_ids",
}


def raised(report):
    return {check["id"] for check in report["checks"] if check["status"] not in ("pass", "skipped")}


def test_faults_are_raised_in_their_week_and_in_no_other(tmp_path, configure, audit, webhook):
    system = System(tmp_path)
    settings = {"alerts": {"targets": [webhook.target("all")]}, **NO_REPLAY}

    def audited(week, *faults):
        system.run_week(*faults)
        when = {"week": at(weeks=week).date(), "as_of": at(weeks=week + 1)}
        return audit(*system.sources, **when, **settings)

    assert raised(audited(0)) == set()
    # Checks look back for weeks and items age out of the pool, so a long history must pass too.
    for week in range(1, 9):
        system.run_week()
        pipeline.run_extract(configure(tmp_path, system.sources, **settings), at(weeks=week + 1))
    clean = audited(9)
    assert raised(clean) == set()
    assert webhook.messages == []

    faulty = audited(10, *FAULTS)
    assert raised(faulty) == FAULTS
    (alert,) = webhook.messages
    for fault in FAULTS:
        assert all(checks(faulty)[fault][part] for part in ("observed", "why", "advice", "sample"))
        assert f" {fault} " in alert["message"]

    mended = audited(11)
    assert raised(mended) == set()
    _, recovery = webhook.messages
    for fault in FAULTS:
        assert checks(clean)[fault]["status"] == checks(mended)[fault]["status"] == "pass"
        assert f"RECOVERED {fault}" in recovery["message"]
