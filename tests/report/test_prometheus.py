"""A run's metrics, as Prometheus's own tools read them."""

import re
import shutil
import subprocess
from datetime import UTC, datetime
from pathlib import Path

import pytest

from memcensus.alerts import metrics
from memcensus.config import load_config, salvage_config
from memcensus.project import checks
from memcensus.report import charts, layout, prometheus
from tests.report import reports
from tests.support import servers
from tests.support.stores import NO_REPLAY, healthy_system


def parsed(text):
    parser = pytest.importorskip("prometheus_client.parser")
    return [x for family in parser.text_string_to_metric_families(text) for x in family.samples]


def test_a_bound_has_its_basis_and_what_is_not_measurable_has_no_sample():
    figures = {
        "exposure.reached_share": (0.4, "upper_bound"),
        "exposure.comeback_days": 7,
        "corpus.live": 0,
    }
    found = parsed(prometheus.text(reports.draft(figures)))
    assert {x.name: (x.value, x.labels["basis"]) for x in found if "figure" in x.labels} == {
        "memcensus_corpus_live": (0, "exact"),
        "memcensus_exposure_reached_ratio": (0.4, "upper_bound"),
        "memcensus_exposure_comeback_seconds": (604800, "exact"),
    }
    times = {x.name: datetime.fromtimestamp(x.value, UTC).isoformat() for x in found}
    assert times["memcensus_last_run_timestamp_seconds"] == "2026-01-12T00:00:00+00:00"
    assert times["memcensus_next_run_timestamp_seconds"] == "2026-01-19T00:00:00+00:00"


def test_a_skipped_check_is_not_a_pass():
    results = {"log_gaps": "skipped", "mass_deletion": "fail", "frozen_top": "skipped"}
    report = reports.draft(results=results)
    report["checks"][-1]["applies"] = False
    found = [x for x in parsed(prometheus.text(report)) if "check" in x.labels and x.value]
    assert [(x.labels["check"], x.labels["status"]) for x in found] == [*results.items()][:2]


def everything(name="acme"):
    figures = {each.id: 0.5 for each in layout.figures()}
    report = reports.draft(figures, dict.fromkeys(checks.catalog(), "pass"), system=name)
    own = {"value": True, "basis": "exact", "unit": "count"}
    report["figures"] |= dict.fromkeys([name, "own.x-y", "own.x_y", "own.total", "…"], own)
    return report


def test_users_text_stays_text_and_no_series_repeats():
    name = 'Zoë\'s "a"\\n\n} 1 #'
    report = everything(name)
    found = parsed(prometheus.text(report))
    assert {x.labels["system"] for x in found} == {name}
    assert sorted(x.labels["figure"] for x in found if "figure" in x.labels) == sorted(
        report["figures"]
    )
    shipped = [x.name for x in found if x.labels.get("figure") in everything()["figures"]]
    assert len(shipped) - len(set(shipped)) == 1  # own.x-y and own.x_y


def test_promtool_accepts_the_metrics_and_the_documented_rules(tmp_path):
    if not (promtool := shutil.which("promtool")):
        pytest.skip("promtool is not on PATH")
    text = prometheus.text(everything('a "quoted"\nname'))
    subprocess.run([promtool, "check", "metrics"], input=text.encode(), check=True)
    page = (Path(__file__).parents[2] / "docs/guides/operations.md").read_text()
    rules = re.search(r"```yaml\n(groups:.*?)```", page, re.S)[1]
    (tmp_path / "rules.yml").write_text(rules)
    subprocess.run([promtool, "check", "rules", tmp_path / "rules.yml"], check=True)
    assert set(re.findall(r"memcensus_\w+", rules)) <= {x.name for x in parsed(text)}


def test_a_path_in_the_config_is_beside_the_config(tmp_path):
    file = tmp_path / "acme.yml"
    file.write_text("alerts: {prometheus: textfiles/}")
    for config in (load_config(file), salvage_config(file, connections=False)):
        assert metrics.write(config.alerts.prometheus.get_secret_value(), "acme", "up 1\n") == []
    assert [x.name for x in (tmp_path / "textfiles").iterdir()] == ["memcensus_acme.prom"]


def test_a_pushgateway_gets_a_put_and_its_password_reaches_no_log(caplog):
    caplog.set_level("DEBUG")
    with servers.Webhook() as server:
        url = f"http://ann:s3cret@127.0.0.1:{server.server_port}/metrics/job/memcensus"
        assert metrics.write(url, "acme", "up 1\n") == []
        server.status = 400
        (problem,) = metrics.write(url, "acme", "up 1\n")
    assert server.messages == [{"path": "/metrics/job/memcensus", "text": "up 1\n"}]
    assert "status 400" in problem and "s3cret" not in problem + caplog.text


def test_only_the_latest_week_is_written_and_a_failure_keeps_the_report(
    tmp_path, configure, command, monkeypatch
):
    monkeypatch.setattr(charts, "draw_all", lambda *_: {})
    _, sources = healthy_system(tmp_path)
    settings = {"schedule": "0 3 * * mon", "alerts": {"prometheus": "acme.prom"}}
    configure(tmp_path, sources, **settings, **NO_REPLAY)
    run = ("run", "--config", "memcensus.yml", "--as-of", "2026-01-12T00:00:00Z", "--week")

    done = command(*run, "2025-12-29", "--prometheus", "memcensus.yml/acme.prom")
    assert "metrics were not written" in done.stderr and done.returncode in (0, 1)
    assert (tmp_path / "home/reports/2025-12-29/report.html").exists()

    command(*run, "2026-01-05")
    written = (tmp_path / "acme.prom").read_text()
    due = datetime(2026, 1, 19, 3, tzinfo=UTC).timestamp()
    assert f'memcensus_next_run_timestamp_seconds{{system="default"}} {due:.0f}\n' in written
    assert command(*run, "2025-12-29").returncode in (0, 1)
    assert (tmp_path / "acme.prom").read_text() == written
