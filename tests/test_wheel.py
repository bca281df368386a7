import zipfile
from pathlib import Path

import pytest

from memcensus.project import overlay

ROOT = Path(__file__).parent.parent


def test_the_wheel_has_every_file_that_a_run_reads(tmp_path, monkeypatch):
    build = pytest.importorskip("hatchling.build", reason="run make install")
    monkeypatch.chdir(ROOT)
    with zipfile.ZipFile(tmp_path / build.build_wheel(str(tmp_path))) as wheel:
        held = {name for name in wheel.namelist() if ".dist-info/" not in name}
    code = [file for file in (ROOT / "src").rglob("*.*") if "__pycache__" not in file.parts]
    wiring = [*ROOT.glob("dags/*.py"), *ROOT.glob("plugins/*.py")]
    bundled = [*overlay.installed(), *(file.relative_to(ROOT) for file in wiring)]
    assert held == {str(file.relative_to(ROOT / "src")) for file in code} | {
        f"memcensus/bundle/{name}" for name in bundled
    }
