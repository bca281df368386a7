"""An Airflow AWS connection as s3fs's options. The Amazon provider need not be installed.

A setting that says where requests go, or as whom, is honoured as that provider does, or refused.
"""

import json
import os
from pathlib import Path
from typing import Any

from memcensus.core.connections import airflow_connection
from memcensus.errors import InputError

_BY_PROFILE = "assume the role in an AWS profile, and give its profile_name"
# By key, what to do instead. All but the first two are from older releases of the provider.
_UNSUPPORTED = {
    "role_arn": _BY_PROFILE,
    "signer": "give keys or a profile_name",
    "aws_iam_role": _BY_PROFILE,
    "s3_config_file": "give keys or a profile_name",
    "profile": "give it as profile_name",
}


def options(connection_id: str) -> dict[str, Any]:
    found = airflow_connection(connection_id)
    try:
        # Airflow takes an extra that it cannot parse for an empty one.
        json.loads(getattr(found, "extra", None) or "{}")
        return {name: x for name, x in _options(found).items() if x not in (None, "", {})}
    except InputError as error:
        fault = str(error)
    except (AttributeError, TypeError, ValueError):  # their text may quote a secret
        fault = "an extra that is not valid JSON, or has a value of the wrong type"
    raise InputError(f"the Airflow connection {connection_id} has {fault}")


def _options(found: Any) -> dict[str, Any]:
    extra = (found.extra_dejson.get("session_kwargs") or {}) | found.extra_dejson
    s3 = (extra.get("service_config") or {}).get("s3") or {}
    for key, cure in _UNSUPPORTED.items():
        if extra.get(key) or s3.get(key):
            raise InputError(f"a {key}, which is not supported; {cure}")
    endpoint = s3.get("endpoint_url") or extra.get("endpoint_url")
    host = extra.get("host") or found.host or ""
    is_aws = not (endpoint or {"AWS_ENDPOINT_URL", "AWS_ENDPOINT_URL_S3"} & set(os.environ))
    if host and is_aws and not host.rstrip("/").endswith(".amazonaws.com"):
        raise InputError("a host, but requests would go to AWS; give it as the extra endpoint_url")
    verify = extra.get("verify")
    if not isinstance(verify, bool | None) and not Path(verify).is_file():
        raise InputError("a verify that is not JSON's true or false, nor a file on this machine")
    settings = dict(extra.get("config_kwargs") or {})
    if proxy := s3.get("proxy-uri"):
        settings["proxies"] = {"http": proxy, "https": proxy}
    _check(settings)
    # A key goes with the secret that stands beside it.
    pairs = [
        (found.login, found.password),
        (extra.get("aws_access_key_id"), extra.get("aws_secret_access_key")),
    ]
    mixed = tuple(first or second for first, second in zip(*pairs, strict=True))
    key, secret = next(filter(all, pairs), mixed)
    return {
        "key": key,
        "secret": secret,
        "token": extra.get("aws_session_token"),
        "profile": extra.get("profile_name"),
        "anon": settings.get("signature_version") == "unsigned" or None,
        "endpoint_url": endpoint,
        "region_name": settings.get("region_name") or extra.get("region_name"),
        "verify": verify,
        "config_kwargs": settings,
    }


def _check(settings: dict[str, Any]) -> None:
    for name, value in settings.items():
        try:
            from aiobotocore.config import AioConfig  # type: ignore[import-untyped]

            AioConfig(**{name: value})
        except ImportError:
            return  # making the client says what to install
        except Exception:  # botocore has an error for each setting
            raise InputError(f"config_kwargs.{name}, which botocore does not accept") from None
