from tests.support.stores import NO_REPLAY, at, checks
from tests.support.weeks import System

FAULTS = [
    set(),
    {"logged_vs_delivered"},
    {"served_after_deletion", "log_gaps"},
    {"ingestion_fresh"},
    {"unknown_served_ids"},
    {"log_append_only", "frozen_top"},
    {"counter_monotonic"},
    {"short_requests"},
    {"instrument_alive"},
    {"mass_deletion"},
    {"shadow_not_served", "pool_exhausted"},
    {"rows_readable"},
]


def raised(report):
    return {check["id"] for check in report["checks"] if check["status"] not in ("pass", "skipped")}


def test_each_fault_is_raised_in_its_week_and_in_no_other(tmp_path, audit, webhook):
    system = System(tmp_path)
    for week, faults in enumerate(FAULTS):
        system.run_week(*faults)
        when = {"week": at(weeks=week).date(), "as_of": at(weeks=week + 1)}
        alerts = {"targets": [webhook.target("all")]}
        report = audit(*system.sources, **when, alerts=alerts, **NO_REPLAY)
        assert raised(report) == faults, week
        assert len(webhook.messages) == week
        for fault in faults:
            assert all(
                checks(report)[fault][part] for part in ("observed", "why", "advice", "sample")
            )
            assert f" {fault} " in webhook.messages[-1]["message"]
        for mended in FAULTS[week - 1] if week else ():
            assert f"RECOVERED {mended}" in webhook.messages[-1]["message"]
