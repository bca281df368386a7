"""The config's `alerts`. Airflow imports this at parse time, so it stays light."""

import hashlib
from typing import Any, Literal

from pydantic import Field, SecretStr, field_validator, model_validator

from memcensus.core.yaml_models import Strict

Severity = Literal["warn", "fail"]


class Target(Strict):
    url: SecretStr
    # The lowest severity that is sent to it.
    severity: Severity = "warn"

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

    def hears(self, severity: Severity) -> bool:
        return self.severity == "warn" or severity == "fail"


class Alerts(Strict):
    targets: list[Target] = Field(
        [],
        description="Apprise URLs, each alone or as `{url, severity}`. A target with severity "
        "`fail` gets failed checks and crashes, but no warnings.",
    )
    report_url: str | None = Field(
        None, description="Where the `reports` folder is served, for links. Default: a file path."
    )
    heartbeat_url: SecretStr | None = Field(
        None, description="A URL to GET after each published run."
    )

    @field_validator("heartbeat_url")
    @classmethod
    def _is_http(cls, url: SecretStr | None) -> SecretStr | None:
        if url and not url.get_secret_value().startswith(("http://", "https://")):
            raise ValueError("not an http:// or https:// URL")
        return url
