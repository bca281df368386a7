"""Fitting a message to the format and the limits that its Apprise plug-in declares."""

import re
from bisect import bisect_left
from collections.abc import Callable, Sequence
from urllib.parse import quote

from apprise import NotifyBase, NotifyFormat, OverflowMode
from apprise.conversion import convert_between

from memcensus.core import formatting

# For what a plug-in puts around a title that it joins to the body.
_TITLE_MARKUP = 16
# A notice that must be cut shorter than this takes the title's room too.
_LEAST_NOTICE = 60
# Only what is markup inside a line. Apprise escapes all punctuation, even in a link, and some
# services show the backslashes.
_MARKUP = re.compile(r"[\\<>\[\]*`~|]|&(?=#?\w+;)|(?<![^\W_])_")


def format_for(service: NotifyBase) -> NotifyFormat:
    """The format of the body that `fit` gives."""
    is_markdown = service.resolve_format(NotifyFormat.TEXT) == NotifyFormat.MARKDOWN
    return NotifyFormat.MARKDOWN if is_markdown else NotifyFormat.TEXT


def _markdown_link(line: str) -> str:
    label, _, address = line.partition(": ")
    if address.startswith(("http://", "https://")):
        return f"[{label}]({quote(address, safe='%/:?#@&=+,;')})"
    # A chat client drops a link to a file or a bucket, and its address with it.
    return f"{label}: `{address.replace('`', '%60')}`"


def fit(
    service: NotifyBase,
    title: str,
    notices: list[str],
    link: str | None,
    more_links: Sequence[str] = (),
) -> tuple[str, str]:
    """The title and the body. `more_links` go first, and the link only if too long by itself.

    Each of `more_links` is a label, a colon and an address.
    """
    given, form = format_for(service), service.resolve_format(NotifyFormat.TEXT)
    is_markdown = given == NotifyFormat.MARKDOWN

    def escaped(text: str) -> str:
        return _MARKUP.sub(r"\\\g<0>", text) if is_markdown else text

    def size(text: str) -> int:
        # As it is sent, and in bytes, because services differ in what they count.
        text = convert_between(given, form, text)  # type: ignore[no-untyped-call]
        return len(service.dialect_convert(text, form).encode(errors="replace"))

    def body(shown: list[str], links: int = 0) -> str:
        left_out = len(notices) - len(shown)
        count = f"{formatting.things(left_out, 'more notice')} left out." if left_out else ""
        lines = [*more_links[:links], *([f"Report: {link}"] if link else [])]
        parts = [
            *map(escaped, shown),
            count,
            *(map(_markdown_link, lines) if is_markdown else lines),
        ]
        text = "\n\n".join(filter(None, parts))
        # Apprise would drop the lines past such a limit.
        return " ".join(text.split()) if service.body_max_line_count else text

    def fits(title: str, text: str) -> bool:
        is_joined = title and (service.title_maxlen <= 0 or service.overflow_amalgamate_title)
        taken = size(title) + _TITLE_MARKUP if is_joined else 0
        return bool(taken + size(text) + service.overflow_buffer <= service.body_maxlen)

    whole_title = title
    if service.title_maxlen > 0:
        title = _cut(title, lambda cut: size(cut) <= service.title_maxlen)
    else:  # it becomes the body's first line
        title = escaped(title)
    if service.overflow_mode == OverflowMode.SPLIT:
        return title, body(notices, len(more_links))
    if fits(title, body(notices)):
        return title, body(notices, _most(len(more_links), lambda n: fits(title, body(notices, n))))
    if shown := _most(len(notices) - 1, lambda count: fits(title, body(notices[:count]))):
        return title, body(notices[:shown])
    if not fits(title, body([notices[0][:_LEAST_NOTICE]])):
        title = _cut(title, lambda cut: fits(cut, body([notices[0][:_LEAST_NOTICE]])))
    if first := _cut(notices[0], lambda cut: fits(title, body([cut]))):
        return title, body([first])
    if link and not fits("", link):
        return fit(service, whole_title, notices, None)
    return "", link or escaped(notices[0])[: service.body_maxlen]


def _most(count: int, fits: Callable[[int], bool]) -> int:
    """The largest number up to `count` that fits, or 0."""
    return bisect_left(range(1, count + 1), True, key=lambda each: not fits(each))


def _cut(text: str, fits: Callable[[str], bool]) -> str:
    if fits(text):
        return text
    kept = _most(len(text), lambda length: fits(f"{text[:length]}..."))
    return f"{text[:kept]}..." if kept else ""
