from tests.pipeline.test_twelve_faulty_weeks import FAULTS, raised
from tests.support.stores import NO_REPLAY, at, checks
from tests.support.weeks import System


def test_a_healthy_system_raises_nothing(tmp_path, audit, webhook):
    system = System(tmp_path)
    for week in range(12):
        system.run_week()
        when = {"week": at(weeks=week).date(), "as_of": at(weeks=week + 1)}
        alerts = {"targets": [webhook.target("all")]}
        report = audit(*system.sources, **when, alerts=alerts, **NO_REPLAY)
        assert raised(report) == set(), week
    planted = {fault for faults in FAULTS for fault in faults}
    assert {checks(report)[fault]["status"] for fault in planted} == {"pass"}
    assert webhook.messages == []
