"""The config's `alerts`. Airflow imports this at parse time, so it stays light."""

import hashlib
from pathlib import Path
from typing import Any, Literal

from pydantic import Field, SecretStr, field_validator, model_validator

from memcensus.core.files import absolute
from memcensus.core.yaml_models import Strict

Severity = Literal["warn", "fail"]


class Target(Strict):
    url: SecretStr
    # The lowest severity that is sent to it.
    severity: Severity = "warn"
    # With `checks` it gets those alone, and no crashes. `except_checks` it never gets.
    checks: list[str] | None = Field(None, min_length=1)
    except_checks: list[str] = Field([])
    # Its alerts may quote users' ids, items' ids and other text from the system.
    details: bool = False

    @model_validator(mode="before")
    @classmethod
    def _from_text(cls, data: Any) -> Any:
        return {"url": data} if isinstance(data, str) else data

    @field_validator("url")
    @classmethod
    def _has_scheme(cls, url: SecretStr) -> SecretStr:
        scheme, separator, _ = url.get_secret_value().partition("://")
        if not separator or not scheme.isalnum():
            raise ValueError("not an Apprise URL, such as slack://... or mailtos://...")
        return url

    @property
    def scheme(self) -> str:
        return self.url.get_secret_value().partition("://")[0].lower()

    @property
    def key(self) -> str:
        """Its id in the outbox: a hash, because the URL holds secrets."""
        return hashlib.sha256(self.url.get_secret_value().encode()).hexdigest()[:8]

    def hears(self, severity: Severity, check: str | None = None) -> bool:
        is_chosen = self.checks is None or check in self.checks
        is_severe = self.severity == "warn" or severity == "fail"
        return is_chosen and is_severe and check not in self.except_checks


class Alerts(Strict):
    targets: list[Target] = Field(
        [],
        description="Apprise URLs, each alone or as `{url, severity, checks, except_checks, "
        "details}`. A target with severity `fail` gets failed checks and crashes, but no warnings. "
        "One with `checks` gets only those, and no crashes. Only one with `details: true` gets "
        "the ids of users and items.",
    )
    report_url: str | None = Field(
        None, description="Where the `reports` folder is served, for links. Default: a file path."
    )
    heartbeat_url: SecretStr | None = Field(
        None, description="A URL to GET after each published run."
    )
    prometheus: SecretStr | None = Field(
        None,
        description="Where each run writes its [metrics](../guides/operations.md#prometheus): "
        "a file, a folder, "
        "an `s3://` URL, or a Pushgateway's URL.",
    )

    @property
    def named_checks(self) -> list[str]:
        return [x for each in self.targets for x in (*(each.checks or ()), *each.except_checks)]

    def with_prometheus(self, target: str | None, folder: Path) -> "Alerts":
        """With that target for the metrics, or else its own. A path is taken from `folder`."""
        target = target or (self.prometheus and self.prometheus.get_secret_value()) or None
        if target and "://" not in target:
            target = str(absolute(folder, Path(target))) + "/" * target.endswith("/")
        return self.model_copy(update={"prometheus": target and SecretStr(target)})

    @field_validator("heartbeat_url")
    @classmethod
    def _is_http(cls, url: SecretStr | None) -> SecretStr | None:
        if url and not url.get_secret_value().startswith(("http://", "https://")):
            raise ValueError("not an http:// or https:// URL")
        return url
