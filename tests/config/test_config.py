from pathlib import Path

import pytest

from memcensus.config import load_config
from memcensus.errors import InputError


@pytest.fixture
def read(tmp_path):
    def run(text, **flags):
        (tmp_path / "c.yml").write_text(text)
        return load_config(tmp_path / "c.yml", **flags)

    return run


def test_paths_are_relative_to_the_file_and_flags_win(read, tmp_path, monkeypatch):
    monkeypatch.setenv("STORE", "m.db")
    text = 'name: acme\nsources: ["nox-mem:${STORE}"]'
    assert read(text).sources[0].path == tmp_path / "m.db"
    assert read(text).home == tmp_path / "memcensus-home" / "acme"
    flagged = read(text, sources=["deliveries:d.jsonl"], home=Path("h"))
    assert [spec.path for spec in flagged.sources] == [Path.cwd() / "d.jsonl"]
    assert flagged.home == Path.cwd() / "h"


def test_ids_stay_as_written(read):
    config = read("probes: {request_ids: [007, 12, 1_000, 2026-01-01]}")
    assert config.probes.request_ids == ["007", "12", "1_000", "2026-01-01"]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("sorces: []", "unknown key 'sorces'; did you mean 'sources'"),
        ("policy: {coverage: {slot: 1}}", "policy.coverage: unknown key 'slot'; did you mean"),
        ("sources: ['noxmem:a']", "did you mean 'nox-mem'"),
        ("checks: {frozen: {}}", "did you mean 'frozen_top'"),
        ("checks: {slot_accounting: {severity: warn}}", "integrity check, and cannot be changed"),
        ("checks: {frozen_top: {exceptions: [{subject: 1}]}}", "reason: Field required"),
        ("name: a\nname: b", "line 2: not valid YAML: key 'name' is given twice"),
        ("name: ../up", "name: use up to 80 letters"),
        ("home: ${MEMCENSUS_UNSET}", "MEMCENSUS_UNSET is not set"),
        ("schedule: '0 3 * * *'", "not a weekly cron line"),
        ("- a list", "must hold keys and values"),
    ],
)
def test_a_bad_config_names_its_cause(read, text, message):
    with pytest.raises(InputError, match=message):
        read(text)


@pytest.mark.parametrize("url", ["gs://bucket", "file:///var/acme"])
def test_a_home_at_another_kind_of_url_is_refused(url, tmp_path, monkeypatch):
    (tmp_path / "a.yml").write_text(f"home: {url}")
    refused = pytest.raises(InputError, match="a home is a folder or an s3:// URL")
    with refused:
        load_config(tmp_path / "a.yml")
    with refused:
        load_config(home=Path(url))
    monkeypatch.setenv("MEMCENSUS_HOMES", url)
    with refused:
        load_config()


def test_loading_a_config_opens_no_source(tmp_path):
    (tmp_path / "a.csv").write_text("id,kind\n1,a\n")
    assert [spec.kind for spec in load_config(sources=[str(tmp_path / "a.csv")]).sources] == [
        "auto"
    ]
