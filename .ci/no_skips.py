"""A pytest plugin. A test that skips has checked nothing, so the run fails."""

import pytest


def pytest_sessionfinish(session: pytest.Session) -> None:
    reporter = session.config.pluginmanager.get_plugin("terminalreporter")
    is_worker = hasattr(session.config, "workerinput")
    if not is_worker and reporter.stats.get("skipped") and not session.exitstatus:
        reporter.write_line("\nCI fails on a skip. Install what the test needs in .ci/run.")
        session.exitstatus = pytest.ExitCode.TESTS_FAILED
