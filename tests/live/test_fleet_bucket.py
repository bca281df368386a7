"""The fleet and the metrics, on a real S3 server."""

import pytest

from memcensus.alerts import metrics
from tests.report.test_fleet import entries, publish, states
from tests.support.s3 import running_s3
from tests.support.servers import free_port

pytestmark = pytest.mark.slow


@pytest.fixture(scope="module")
def running():
    with running_s3() as server:
        yield server


@pytest.fixture
def server(running, monkeypatch, tmp_path):
    for name, value in running.environment.items():
        monkeypatch.setenv(name, value)
    monkeypatch.setenv("MEMCENSUS_CACHE", str(tmp_path / "cache"))
    return running


def test_homes_in_a_bucket_read_as_local_ones_do(server, tmp_path, monkeypatch):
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
    assert not (tmp_path / "cache").exists()

    monkeypatch.setenv("AWS_ENDPOINT_URL", f"http://127.0.0.1:{free_port()}")
    down, well = entries(f"{url}/well", local / "well")
    assert (down["state"], well["state"]) == ("unreachable", "pass")
    assert server.secret not in down["problem"]


def test_metrics_go_to_an_object_or_a_folder(server):
    url = server.url()
    for target, name in ((f"{url}/a.prom", "a.prom"), (f"{url}/", "memcensus_acme.prom")):
        assert metrics.write(target, "acme", "up 1\n") == []
        assert server.files().cat_file(f"{url}/{name}") == b"up 1\n"
    (problem,) = metrics.write("ftp://127.0.0.1/a.prom", "acme", "up 1\n")
    assert "give a path" in problem
