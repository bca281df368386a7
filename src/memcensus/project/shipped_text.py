"""The text of the shipped report and checks. Only that is reworded: a user's stays as written."""

from collections.abc import Iterator, Mapping
from functools import cache
from typing import Any

from memcensus.core.yaml_models import read_mapping
from memcensus.project import folders


def words_for(text: str, own: Mapping[str, str] | None) -> Mapping[str, str] | None:
    """The system's own words if they may be put into this text, or else None."""
    return own if own and text in _shipped() else None


@cache
def _shipped() -> frozenset[str]:
    files = [*folders.folder("dbt_project").glob("report/*.yml")]
    files += folders.folder("expectations").glob("checks/*.yml")
    return frozenset(text for file in files for text in _texts(read_mapping(file)))


def _texts(value: Any) -> Iterator[str]:
    if isinstance(value, str):
        yield value
    elif isinstance(value, dict | list):
        for each in value.values() if isinstance(value, dict) else value:
            yield from _texts(each)
