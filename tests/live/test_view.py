"""The reports view over a local home. The deployment's homes are all in a bucket."""

from importlib import import_module

import pytest
from fastapi import HTTPException

from memcensus.scheduling.systems import system_of


def test_no_link_or_path_leads_out_of_the_reports(tmp_path, configure, home, write, monkeypatch):
    view = import_module("memcensus.scheduling.reports_app")  # once AIRFLOW_HOME is the tests' own
    configure(tmp_path, [])
    monkeypatch.setattr(view, "_readable", lambda _: {"a": system_of(tmp_path / "memcensus.yml")})
    for name in ("alerts.json", "reports/index.html"):
        write(f"home/{name}", "{}")
    (home / "reports/link.json").symlink_to(home / "alerts.json")
    assert view.report("a", "index.html", "reader").status_code == 200
    for outside in ("link.json", "../alerts.json", f"{home}/alerts.json"):
        with pytest.raises(HTTPException, match="404"):
            view.report("a", outside, "reader")
