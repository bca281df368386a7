"""The config's `retrieval` and `canary`. Airflow imports this at parse time, so it stays light."""

import re
from pathlib import Path
from typing import Any
from urllib.parse import urlsplit

from pydantic import Field, field_validator, model_validator

from memcensus.core.files import absolute
from memcensus.core.yaml_models import Strict

QUERY = "{query}"
_TEXT = re.compile(r"\{(query|user)\}")
_WHOLE_ARGUMENT = re.compile(rf"(-{{0,2}}[\w.-]+=)?{_TEXT.pattern}")
_SAMPLE, _PER_SECOND_TO_A_URL = 400, 50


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
        "for the query; without it, the query goes to standard input. `{user}` is who asks, and "
        "`{k}` how many results to give.",
    )
    stream: bool = Field(
        False,
        description="The command is one process for all queries, and "
        "[speaks JSON Lines](../guides/recall.md#calling-the-search).",
    )
    url: str | None = Field(
        None,
        description="The search URL, in place of a command. It may hold `{query}`, `{user}` and "
        "`{k}`.",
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
    sample: int | None = Field(
        None,
        ge=0,
        description=f"How many memories to make a query of. Default: {_SAMPLE}, or 0 with `probes` "
        "and no `stream`.",
    )
    queries: Path | None = Field(
        None, description="A table of labelled questions: `query`, `user` and `expected_ids`."
    )
    depth: int = Field(50, ge=1, description="The k of the deeper search that follows a miss.")
    min_drop: float = Field(
        0.025, gt=0, le=1, description="The smallest fall in recall that fails, as a share."
    )
    max_per_second: float | None = Field(
        None,
        gt=0,
        description="The rate limit. Queries go one at a time. "
        f"Default: {_PER_SECOND_TO_A_URL} to a URL, and no pause for a command.",
    )
    max_minutes: float = Field(
        15, gt=0, description="The time limit. The queries that were sent by then are judged."
    )
    probes: list[Probe] = Field(
        [],
        description="Paraphrases that show whether search is semantic: `target`, `paraphrase`, and "
        "optional `control` and `text`.",
    )
    top_k: int = Field(5, ge=1, description="A probe is found when it is among this many results.")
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

    @property
    def sample_size(self) -> int:
        """Probes may aim at records that are kept for the purpose, so they alone touch no other."""
        default = 0 if self.probes and not self.stream else _SAMPLE
        return default if self.sample is None else self.sample

    @property
    def pause_s(self) -> float:
        rate = self.max_per_second or (_PER_SECOND_TO_A_URL if self.url else None)
        return 1 / rate if rate else 0

    def relative_to(self, folder: Path) -> "Canary":
        return self.model_copy(update={"queries": self.queries and absolute(folder, self.queries)})

    def takes(self, placeholder: str) -> bool:
        call = self.command, self.url, self.body, self.headers
        return self.stream or f"{{{placeholder}}}" in repr(call)

    @model_validator(mode="after")
    def _one_usable_target(self) -> "Canary":
        if self.command and (self.url or self.body or self.headers):
            raise ValueError("give a command, or a url with its body and headers, but not both")
        if self.stream and (self.url or any(map(_TEXT.search, self.command))):
            raise ValueError("stream needs a command, with no placeholder: queries go to its input")
        for number, argument in enumerate(self.command):
            is_code = number == 0 or self.command[number - 1] == "-c"
            found = _TEXT.search(argument)
            if found and (is_code or not _WHOLE_ARGUMENT.fullmatch(argument)):
                raise ValueError(
                    f"{found[0]} must be an argument of its own, or follow --option=, "
                    "so that it is never read as code"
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
