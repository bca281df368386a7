"""The config's `retrieval` and `canary`. Airflow imports this at parse time, so it stays light."""

import re
from typing import Any
from urllib.parse import urlsplit

from pydantic import Field, field_validator, model_validator

from memcensus.core.yaml_models import Strict

QUERY = "{query}"
_WHOLE_ARGUMENT = re.compile(r"(-{0,2}[\w.-]+=)?\{query\}")


class Retrieval(Strict):
    timeout_s: float | None = Field(
        None, gt=0, description="The audited system's timeout for semantic search."
    )
    expects_semantic: bool = Field(
        False, description="Assume that a logged search with no mode asked for semantic ranking."
    )


class Probe(Strict):
    target: str = Field(min_length=1)
    paraphrase: str = Field(pattern=r"\w")
    control: str | None = Field(None, pattern=r"\w")
    # The record's text, for a system that is not a folder of Markdown.
    text: str | None = None

    @field_validator("paraphrase", "control")
    @classmethod
    def _not_an_option(cls, query: str | None) -> str | None:
        if query and query.strip().startswith(("-", "@")):
            raise ValueError(
                "a query may not begin with - or @, which a command reads as an option"
            )
        return query and " ".join(query.split())


class Canary(Strict):
    command: list[str] = Field(
        [],
        description="The search program and its arguments, run without a shell. `{query}` stands "
        "for the query; without it, the query goes to standard input.",
    )
    url: str | None = Field(
        None, description="The search URL, in place of a command. It may hold `{query}`."
    )
    body: dict[str, Any] | None = Field(
        None, description="JSON to POST to the URL, with `{query}` as one of its values."
    )
    headers: dict[str, str] = Field({}, description="HTTP headers, such as `Authorization`.")
    results_key: str | None = Field(
        None, description="Where a JSON answer has its list, such as `data.hits`. Default: guessed."
    )
    id_key: str | None = Field(
        None, description="Where a result has its id, such as `metadata.path`. Default: guessed."
    )
    probes: list[Probe] = Field(
        [], description="Canary queries: `target`, `paraphrase`, and optional `control` and `text`."
    )
    top_k: int = Field(5, ge=1, description="A record is found when it is among this many results.")
    min_hit_share: float = Field(
        0.5,
        gt=0,
        le=1,
        description="Semantic search works when this share of paraphrases is found.",
    )
    wait_s: float = Field(
        120,
        gt=0,
        description="How long to wait for an answer. Keep it well above the system's own timeout.",
    )

    @property
    def is_enabled(self) -> bool:
        return bool(self.command or self.url)

    @model_validator(mode="after")
    def _one_usable_target(self) -> "Canary":
        if self.command and (self.url or self.body or self.headers):
            raise ValueError("give a command, or a url with its body and headers, but not both")
        if self.is_enabled and not self.probes:
            raise ValueError("probes is empty; list a few records, each with a paraphrase")
        for number, argument in enumerate(self.command):
            is_code = number == 0 or self.command[number - 1 : number + 1] == ["-c", QUERY]
            if QUERY in argument and (is_code or not _WHOLE_ARGUMENT.fullmatch(argument)):
                raise ValueError(
                    f"{QUERY} must be an argument of its own, or follow --option=, "
                    "so that a query is never read as code"
                )
        if self.url:
            address = urlsplit(self.url)
            if address.scheme not in ("http", "https") or not address.hostname:
                raise ValueError("url must begin with http:// or https://, and name a host")
            if "{" in address.netloc:
                raise ValueError("url may have a placeholder only after its host")
            if QUERY not in self.url + repr(self.body):
                raise ValueError(f"neither url nor body holds {QUERY}")
        return self
