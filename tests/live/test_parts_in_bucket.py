"""Parts of a log at a URL travel through a real S3 server, between workers with empty disks."""

import gzip
import itertools

import pytest

from memcensus import pipeline
from memcensus.core.bucket import Bucket
from tests.pipeline.test_parts import FORMS, REQUEST, configured, loaded, quiet, served
from tests.support.s3 import running_s3


@pytest.fixture(scope="module")
def server():
    with running_s3() as running:
        yield running


@pytest.mark.parametrize("form", [*FORMS, "folder"])
def test_each_worker_downloads_its_share_and_the_load_is_the_same(
    form, server, tmp_path, monkeypatch
):
    for name, value in server.environment.items():
        monkeypatch.setenv(name, value)
    url, store, records = server.url(), server.files(), served(0, 30_000)
    if form == "folder":
        source = f"{url}/logs"
        for at in range(0, len(records), 2500):
            content = gzip.compress(FORMS["jsonl"](records[at : at + 2500]), 0)
            store.pipe_file(f"{source}/{at}.jsonl.gz", content)
    else:
        store.pipe_file(source := f"{url}/log.{form}", FORMS[form](records))
    size, workers, downloaded = store.du(source), itertools.count(), []
    part_mb = size * {"folder": 8, "parquet": 4}.get(form, 1) / 4e6
    call = Bucket._call

    def counting(self, method, name, **more):
        answer = call(self, method, name, **more)
        downloaded[-1] += answer["ContentLength"] if method == "get_object" else 0
        return answer

    def on_new_worker(home):
        downloaded.append(0)
        monkeypatch.setenv("MEMCENSUS_CACHE", str(tmp_path / str(next(workers))))
        return configured(f"{url}/{home}", source, part_mb=part_mb)

    monkeypatch.setattr(Bucket, "_call", counting)
    monkeypatch.setattr("memcensus.readers.tables.cuts.WINDOW_BYTES", 10_000)
    parts = pipeline.split(on_new_worker("mapped"), REQUEST, quiet)
    receipts = [pipeline.read_part(on_new_worker("mapped"), part, quiet) for part in parts]
    assert len(parts) == 4
    assert max(downloaded) < 0.75 * size
    assert len(store.find(f"{url}/mapped/work")) == 3 * len(parts)
    assert not [x for x in tmp_path.rglob("*") if x.suffix in (".arrow", ".gz", f".{form}")]

    found, (used, pieces) = loaded(on_new_worker("mapped"), receipts)
    assert found == loaded(on_new_worker("alone"))[0]
    assert used == pieces >= len(parts)
    assert not [x for x in store.find(f"{url}/mapped/work") if "part-" in x]
    assert pipeline.split(on_new_worker("mapped"), REQUEST, quiet) == []
