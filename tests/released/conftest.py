import tarfile
from pathlib import Path

import pytest

RELEASES = sorted(Path(__file__).parents[1].glob("fixtures/release-*.tar.xz"))


@pytest.fixture(params=RELEASES, ids=lambda file: file.name.removesuffix(".tar.xz"))
def release(request, tmp_path):
    """A folder as a user of that release left it. fixtures/make_release.py says what it holds."""
    with tarfile.open(request.param) as archive:
        archive.extractall(tmp_path / "release", filter="data")
    return tmp_path / "release"
