import pytest

from memcensus.report import questions


@pytest.mark.parametrize(
    ("status", "headline"),
    [
        ("pass", "No sign of trouble"),
        ("skipped", "Only partly checked"),
        ("error", "Only partly checked"),
    ],
)
def test_no_data_is_called_safe_by_a_check_that_was_not_made(status, headline):
    shared = {"kind": "health", "applies": True, "title": "It holds", "reason": "It was not made."}
    statuses = {"no_secrets": "pass", "owner_isolation": status}
    checks = [shared | {"id": name, "status": each} for name, each in statuses.items()]
    report = {"checks": checks, "findings": [], "figures": {}, "provenance": {}}
    (answer,) = questions.answers(report, None)
    assert answer.headline == headline
