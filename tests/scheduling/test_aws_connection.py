"""What an Airflow AWS connection makes of the S3 client. No request is sent."""

import json
import os

import pytest
from botocore import UNSIGNED

from memcensus.core import connections
from memcensus.errors import InputError
from memcensus.storage.bucket import Bucket
from memcensus.storage.urls import Url

STORE, OTHER = "https://127.0.0.1:9", "https://127.0.0.1:10"
KEYS = {"login": "key", "password": "hush"}


@pytest.fixture(autouse=True)
def no_account(monkeypatch):
    for name in [name for name in os.environ if name.startswith("AWS_")]:
        monkeypatch.delenv(name)
    monkeypatch.setenv("AWS_EC2_METADATA_DISABLED", "true")
    for name in ("AWS_CONFIG_FILE", "AWS_SHARED_CREDENTIALS_FILE"):
        monkeypatch.setenv(name, os.devnull)


def client(extra, fields=KEYS):
    with connections.handed_over({"store": {"conn_type": "aws", "extra": extra, **fields}}):
        return Bucket(Url("audits", connection="store")).client.s3


def test_where_requests_go():
    s3 = {"endpoint_url": STORE, "proxy-uri": OTHER}
    settings = {"s3": {"addressing_style": "virtual"}, "region_name": "north", "read_timeout": 7}
    made = client({"endpoint_url": OTHER, "service_config": {"s3": s3}, "config_kwargs": settings})
    assert (made.meta.endpoint_url, made.meta.region_name) == (STORE, "north")
    config = made.meta.config
    assert (config.s3["addressing_style"], config.read_timeout) == ("virtual", 7)
    assert config.proxies["https"] == OTHER and config.retries["total_max_attempts"] == 4


@pytest.mark.parametrize("verify", [True, False, __file__])
def test_which_certificates_are_trusted(verify):
    made = client({"endpoint_url": STORE, "verify": verify})
    assert made._endpoint.http_session._verify == verify


def test_as_whom():
    pair = {"aws_access_key_id": "other", "aws_secret_access_key": "its", "aws_session_token": "t"}
    for extra, fields, expected in [
        (pair, KEYS, ("key", "hush", "t")),
        (pair, {"login": "a name"}, ("other", "its", "t")),
        ({"session_kwargs": pair}, {}, ("other", "its", "t")),
    ]:
        used = client(extra | {"endpoint_url": STORE}, fields)._request_signer._credentials
        assert (used.access_key, used.secret_key, used.token) == expected
    nobody = client({"endpoint_url": STORE, "config_kwargs": {"signature_version": "unsigned"}}, {})
    assert nobody.meta.config.signature_version is UNSIGNED


@pytest.mark.parametrize(
    ("fields", "named"),
    [
        ({"extra": {"role_arn": "hush"}}, "role_arn"),
        ({"extra": {"service_config": {"s3": {"signer": "hush"}}}}, "signer"),
        ({"extra": {"s3_config_file": "hush"}}, "s3_config_file"),
        ({"extra": {"profile": "hush"}}, "profile_name"),
        ({"extra": {"host": STORE}}, "endpoint_url"),
        ({"host": "127.0.0.1", "port": 9}, "endpoint_url"),
        ({"extra": {"verify": "False"}}, "verify"),
        ({"extra": {"config_kwargs": {"proxy": "hush"}}}, "config_kwargs.proxy"),
        ({"extra": {"service_config": "hush"}}, "wrong type"),
        ({"extra": '{"endpoint_url": "hush",}'}, "JSON"),
    ],
)
def test_what_cannot_be_honoured_is_refused(fields, named, monkeypatch):
    monkeypatch.setenv("AIRFLOW_CONN_STORE", json.dumps({"conn_type": "aws", **KEYS, **fields}))
    with pytest.raises(InputError, match=f"connection store has .*{named}") as refusal:
        Bucket(Url("audits", connection="store"))
    assert "hush" not in str(refusal.value)
