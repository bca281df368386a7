"""The fleet and the metrics, on a real S3 server."""

import pytest

from memcensus.alerts import metrics
from tests.report.test_fleet import entries, publish, states
from tests.support.servers import free_port

pytestmark = pytest.mark.slow


def test_homes_in_a_bucket_read_as_local_ones_do(site, server, tmp_path, monkeypatch):
    cache = site.machine()
    local, url = tmp_path / "homes", server.url()
    publish(local / "well")
    publish(local / "stopped", week=-3)
    publish(local / "torn").write_text("{")
    (local / "new/archive").mkdir(parents=True)
    (local / "new/archive/manifest.json").write_text("{}")
    server.files().put(f"{local}/", url, recursive=True)
    expected = [("stopped", "overdue"), ("torn", "damaged"), ("new", "empty"), ("well", "pass")]
    assert states(url) == states(local) == expected
    assert states(f"{url}/w*", f"{url}/gone") == [("gone", "missing"), ("well", "pass")]
    assert not list(cache.iterdir())
    assert {name.rpartition("/")[2] for name in site.calls("GET")} == {"summary.json"}

    monkeypatch.setenv("AWS_ENDPOINT_URL", f"http://127.0.0.1:{free_port()}")
    down, well = entries(f"{url}/well", local / "well")
    assert (down["state"], well["state"]) == ("unreachable", "pass")
    assert server.secret not in down["problem"]


def test_metrics_go_to_an_object_or_a_folder(site, server):
    url = server.url()
    for target, name in ((f"{url}/a.prom", "a.prom"), (f"{url}/", "memcensus_acme.prom")):
        assert metrics.write(target, "acme", "up 1\n") == []
        assert server.files().cat_file(f"{url}/{name}") == b"up 1\n"
    (problem,) = metrics.write("ftp://127.0.0.1/a.prom", "acme", "up 1\n")
    assert "give a path" in problem
