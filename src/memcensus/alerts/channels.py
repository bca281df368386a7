"""Sending through Apprise, and the heartbeat. Neither raises, and neither lets a URL be logged."""

import logging
import re
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any, Literal, NamedTuple

import apprise
import httpx

from memcensus.alerts.fitting import fit, format_for
from memcensus.config.alerts import Target

HEARTBEAT_TIMEOUT_SECONDS = 20
# These show text as it is, or as HTML that Apprise escapes. All others may read it as markup.
_LITERAL = {"mailto", "mailtos", "json", "jsons", "form", "forms", "xml", "xmls"}
# Chat dialects share no escape character, so markup is replaced with lookalike characters.
_LOOKALIKES = str.maketrans("<>[]*`~", "\u2039\u203a\uff3b\uff3d\u2217\u02cb\u223c")
_MENTION_OR_LINK = re.compile(r"@|:(?=//)|(?<=www)(?=\.)|(?<![^\W_])_")
# The names that Apprise's plug-ins have for the key that ties a recovery to its incident.
_INCIDENT_KEYS = ("dedup", "thirdparty", "external_id", "entity_id", "alias")


class Incident(NamedTuple):
    key: str
    # Where Apprise keeps the ids that Opsgenie and Jira give out, and need back to close one.
    ids_folder: Path | None


@contextmanager
def _unlogged() -> Iterator[None]:
    before = logging.root.manager.disable
    logging.disable()
    try:
        yield
    finally:
        logging.disable(before)


def _without_markup(text: str) -> str:
    return _MENTION_OR_LINK.sub("\\g<0>\u200b", text.translate(_LOOKALIKES))


def _service(target: Target, storage: Path | None = None) -> apprise.NotifyBase | None:
    # No logo: a mail or chat client would fetch it from a host that the config does not name.
    asset = apprise.AppriseAsset(
        app_id="memcensus",
        app_desc="memcensus",
        app_url="",
        image_url_mask="",
        image_url_logo="",
        async_mode=False,
        storage_path=str(storage) if storage else None,
    )
    return apprise.Apprise.instantiate(target.url.get_secret_value(), asset=asset)


def tracks_incidents(target: Target) -> bool:
    """Whether its service keeps a problem open until it is told of the recovery."""
    with _unlogged(), suppress(Exception):  # sending reports a bad URL
        if (service := _service(target)) is not None:
            actions: Any = service.template_args.get("action", {}).get("values", ())
            return "map" in actions and any(hasattr(service, name) for name in _INCIDENT_KEYS)
    return False


def _tie(service: Any, key: str, *, resolves: bool) -> None:
    # Opsgenie and Jira go by the entity, where the URL has one.
    for name in (*_INCIDENT_KEYS, *(["entity"] if getattr(service, "entity", None) else [])):
        if hasattr(service, name):
            # A key in the URL would be shared by all problems, so it is only a prefix.
            setattr(service, name, "-".join(filter(None, [getattr(service, name), key])))
    if resolves:
        service.action = "map"  # which resolves on a success


def send(
    target: Target,
    title: str,
    paragraphs: list[str],
    link: str | None,
    tone: Literal["info", "success", "warning", "failure"],
    incident: Incident | None = None,
    more_links: Sequence[str] = (),
) -> str | None:
    """Deliver one message, with as many paragraphs as fit. Returns the cause if that failed."""
    if target.scheme not in _LITERAL:
        paragraphs = [_without_markup(each) for each in paragraphs]
    with _unlogged():
        try:
            if (service := _service(target, incident.ids_folder if incident else None)) is None:
                return "Apprise does not understand its URL"
            if incident:
                _tie(service, incident.key, resolves=tone == "success")
            title, body = fit(service, title, paragraphs, link, more_links)
            client, kind = apprise.Apprise(service, asset=service.asset), apprise.NotifyType(tone)
            sent = client.notify(body, title, kind, body_format=format_for(service))
            service.flush_store()
        except Exception as error:
            return type(error).__name__
    return None if sent else "the service refused it or could not be reached"


def ping(url: str, method: str = "GET", text: str | None = None) -> str | None:
    """Send the heartbeat, or a text. Returns the cause if it failed."""
    headers = {"Content-Type": "text/plain; charset=utf-8"} if text else None
    with _unlogged():
        try:
            response = httpx.request(
                method, url, content=text, headers=headers, timeout=HEARTBEAT_TIMEOUT_SECONDS
            )
        except (httpx.HTTPError, httpx.InvalidURL) as error:
            return type(error).__name__
    return None if response.is_success else f"status {response.status_code}"
