"""Sending through Apprise, and the heartbeat. Neither raises, and neither lets a URL be logged."""

import logging
import re
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Literal

import apprise
import httpx

from memcensus.config.alerts import Target

HEARTBEAT_TIMEOUT_SECONDS = 20
# These show text as it is, or as HTML that Apprise escapes. All others may read it as markup.
_LITERAL = {"mailto", "mailtos", "json", "jsons", "form", "forms", "xml", "xmls"}
# Chat dialects share no escape character, so markup is replaced with lookalike characters.
_LOOKALIKES = str.maketrans("<>[]*`~", "\u2039\u203a\uff3b\uff3d\u2217\u02cb\u223c")
_MENTION_OR_LINK = re.compile(r"@|:(?=//)|(?<=www)(?=\.)|(?<![^\W_])_")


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


def send(
    target: Target,
    title: str,
    paragraphs: list[str],
    link: str | None,
    tone: Literal["info", "success", "warning", "failure"],
) -> str | None:
    """Deliver one message. Returns the cause if delivery failed."""
    if target.scheme not in _LITERAL:
        paragraphs = [_without_markup(each) for each in paragraphs]
    body = "\n\n".join([*paragraphs, *([f"Report: {link}"] if link else [])])
    with _unlogged():
        # No logo: a mail or chat client would fetch it from a host that the config does not name.
        asset = apprise.AppriseAsset(
            app_id="memcensus",
            app_desc="memcensus",
            app_url="",
            image_url_mask="",
            image_url_logo="",
            async_mode=False,
        )
        client = apprise.Apprise(asset=asset)
        try:
            if not client.add(target.url.get_secret_value()):
                return "Apprise does not understand its URL"
            kind = apprise.NotifyType(tone)
            sent = client.notify(body, title, kind, body_format=apprise.NotifyFormat.TEXT)
        except Exception as error:
            return type(error).__name__
    return None if sent else "the service refused it or could not be reached"


def ping(url: str) -> str | None:
    """Send the heartbeat. Returns the cause if it failed."""
    with _unlogged():
        try:
            response = httpx.get(url, timeout=HEARTBEAT_TIMEOUT_SECONDS)
        except (httpx.HTTPError, httpx.InvalidURL) as error:
            return type(error).__name__
    return None if response.is_success else f"status {response.status_code}"
