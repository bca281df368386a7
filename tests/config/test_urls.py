import sys
from pathlib import Path

import pytest

from memcensus.config import Config, load_config
from memcensus.errors import InputError
from memcensus.storage import urls
from memcensus.storage.home import Home


@pytest.fixture(autouse=True)
def cache(tmp_path, monkeypatch):
    monkeypatch.setenv("MEMCENSUS_CACHE", str(tmp_path / "my cache"))
    return tmp_path / "my cache"


@pytest.mark.parametrize(
    ("typed", "url"),
    [
        ("s3://bucket/acme", "s3://bucket/acme"),
        (" S3://bucket//acme/ ", "s3://bucket/acme"),
        ("s3a://bucket", "s3://bucket"),
        ("s3://aws_default@bucket/a+b/é 100%", "s3://aws_default@bucket/a+b/é 100%"),
    ],
)
def test_a_home_s_url_is_taken_from_a_config_or_a_flag_and_shown_again(typed, url, tmp_path, cache):
    (tmp_path / "a.yml").write_text(f"home: '{typed}'")
    config = load_config(home=Path(typed))
    assert config.home == load_config(tmp_path / "a.yml").home == Config(home=typed).home
    assert config.home.is_relative_to(cache) and not cache.exists()
    assert str(Home(config.home)) == config.flags()["--home"] == url
    assert config.model_dump(mode="json")["home"] == url
    assert urls.shown(f"see {config.home}/reports.") == f"see {url}/reports."
    assert urls.shown(config.home / "work/dbt") == str(config.home / "work/dbt")


def test_the_default_home_may_be_in_a_bucket(monkeypatch):
    monkeypatch.setenv("MEMCENSUS_HOMES", "s3://bucket/homes/")
    assert str(Home(load_config(name="acme").home)) == "s3://bucket/homes/acme"


def test_two_urls_never_share_a_mirror():
    homes = ["s3://b/a/c", "s3://b/a+c", "s3://b/a%2Bc", "s3://b/a", "s3://other@b/a"]
    assert len({urls.home_path(each) for each in homes}) == len(homes)


@pytest.mark.parametrize(
    ("url", "cause"),
    [
        ("s3://AKIA:hunter2@bucket/acme", "may not hold credentials"),
        ("s3://AKIA:hun/ter2@bucket/acme", "may not hold credentials"),
        ("s3://localhost:9000/bucket", "AWS_ENDPOINT_URL"),
        ("s3://bucket/../acme", r"may not have \.\."),
    ],
)
def test_a_bad_url_is_refused_and_not_repeated(url, cause):
    for given in ({"home": url}, {"sources": [url]}, {"sources": [f"items:{url}"]}):
        with pytest.raises(InputError, match=cause) as refusal:
            load_config(**given)
        assert "ter2" not in str(refusal.value)


def test_the_extra_is_named_when_s3fs_is_absent(monkeypatch):
    monkeypatch.setitem(sys.modules, "s3fs", None)
    monkeypatch.setenv("AWS_ENDPOINT_URL", "http://127.0.0.1:1")
    with pytest.raises(InputError, match=r"pip install 'memcensus\[s3\]'"):
        Home(load_config(home="s3://bucket/acme").home).refresh()
