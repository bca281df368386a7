"""One server, and one audited home, for all the tests of buckets."""

import pytest

from memcensus.plan import Request
from tests.support.models import quick_run
from tests.support.s3 import running_s3
from tests.support.s3_proxy import Proxy
from tests.support.s3_site import DAYS_7, Site
from tests.support.stores import AS_OF, NO_REPLAY, WEEK, healthy_system


@pytest.fixture(scope="session")
def server():
    with running_s3() as running:
        yield running


@pytest.fixture
def site(server, tmp_path, monkeypatch):
    # A dropped request is tried again as often as ever, but with no pause.
    monkeypatch.setattr("botocore.retries.standard.ExponentialBackoff.delay_amount", lambda *_: 0)
    with Proxy(server) as proxy:
        yield Site(server, proxy, tmp_path, monkeypatch)


@pytest.fixture(scope="session")
def local(tmp_path_factory, configure):
    """Two weeks in a local home: its sources, its folder and the reports."""
    folder = tmp_path_factory.mktemp("local")
    _, sources = healthy_system(folder)
    config = configure(folder, sources, **NO_REPLAY)
    weeks = [Request(WEEK + n * DAYS_7, AS_OF + n * DAYS_7) for n in range(2)]
    return sources, config.home, [quick_run(config, each).report for each in weeks]


@pytest.fixture
def audited(site, local):
    """The same two weeks, in a bucket."""
    site.take(local[1])
    site.configure(local[0])
    return site
