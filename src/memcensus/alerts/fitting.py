"""Shortening a message to the limits that its Apprise plug-in declares."""

from bisect import bisect_left
from collections.abc import Callable, Sequence

from apprise import NotifyBase, NotifyFormat, OverflowMode
from apprise.conversion import convert_between

from memcensus.core import formatting

# For what a plug-in puts around a title that it joins to the body.
_TITLE_MARKUP = 16
# A notice that must be cut shorter than this takes the title's room too.
_LEAST_NOTICE = 60


def fit(
    service: NotifyBase,
    title: str,
    notices: list[str],
    link: str | None,
    more_links: Sequence[str] = (),
) -> tuple[str, str]:
    """The title and the body. `more_links` go first, and the link only if too long by itself."""
    form = service.resolve_format(NotifyFormat.TEXT)

    def size(text: str) -> int:
        # As it is sent, and in bytes, because services differ in what they count.
        text = convert_between(NotifyFormat.TEXT, form, text)  # type: ignore[no-untyped-call]
        return len(service.dialect_convert(text, form).encode(errors="replace"))

    def body(shown: list[str], links: int = 0) -> str:
        left_out = len(notices) - len(shown)
        count = f"{formatting.things(left_out, 'more notice')} left out." if left_out else ""
        parts = [*shown, count, *more_links[:links], link and f"Report: {link}"]
        text = "\n\n".join(filter(None, parts))
        # Apprise would drop the lines past such a limit.
        return " ".join(text.split()) if service.body_max_line_count else text

    def fits(title: str, text: str) -> bool:
        is_joined = title and (service.title_maxlen <= 0 or service.overflow_amalgamate_title)
        taken = size(title) + _TITLE_MARKUP if is_joined else 0
        return bool(taken + size(text) + service.overflow_buffer <= service.body_maxlen)

    if service.title_maxlen > 0:
        title = _cut(title, lambda cut: size(cut) <= service.title_maxlen)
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
        return fit(service, title, notices, None)
    return "", link or notices[0][: service.body_maxlen]


def _most(count: int, fits: Callable[[int], bool]) -> int:
    """The largest number up to `count` that fits, or 0."""
    return bisect_left(range(1, count + 1), True, key=lambda each: not fits(each))


def _cut(text: str, fits: Callable[[str], bool]) -> str:
    if fits(text):
        return text
    kept = _most(len(text), lambda length: fits(f"{text[:length]}..."))
    return f"{text[:kept]}..." if kept else ""
