"""An index file such as MEMORY.md: which files it names, and how much of it loads."""

import re
from collections.abc import Iterator

from memcensus.readers.markdown import links
from memcensus.readers.markdown.links import Link
from memcensus.readers.markdown.names import is_markdown
from memcensus.readers.markdown.resolve import Resolver, is_attachment, joined

# CommonMark forbids a bare space in an address, but an agent reads such a line without trouble.
_SPACED_ADDRESS = re.compile(r"\]\(([^()<>\"\n]{1,300}\.md)\)")


def entries(text: str) -> Iterator[tuple[int, Link]]:
    """Each link to a record, with its line number."""
    is_plain = not any(mark in text for mark in ("```", "~~~", "<!--", "]:"))
    tokens, definitions = links.blocks("" if is_plain else text)
    hidden = {
        line
        for token in tokens
        if token.type == "fence" or (token.type == "html_block" and "<!--" in token.content[:8])
        for line in range(*token.map or (0, 0))
    }
    hidden |= {each["map"][0] for each in definitions.get("references", {}).values()}
    for number, line in enumerate(text.split("\n")):
        if "[" in line and number not in hidden:
            for link in links.inline_links(_SPACED_ADDRESS.sub(r"](<\1>)", line), definitions):
                if not is_attachment(link):
                    yield number + 1, link


def named_file(link: Link, index_path: str) -> str:
    path = joined(index_path, link.defined_as or link.target)
    return path if is_markdown(path) or link.kind == "markdown" else path + ".md"


def named_record(link: Link, index_path: str, resolver: Resolver) -> str | None:
    if link.kind == "wiki":
        return resolver.resolve(index_path, link)
    # An agent opens the path as it is written, so a record of that name elsewhere is no help.
    return resolver.by_path(joined(index_path, link.target))


def last_loaded_line(text: str, max_lines: int | None, max_characters: int | None) -> int:
    """The loader trims the file, counts characters as JavaScript does, and cuts at a whole line."""
    last = text[: len(text) - len(text.lstrip())].count("\n")
    characters = -1
    for line in text.strip().split("\n")[:max_lines]:
        characters += 1 + len(line.encode("utf-16-le", "replace")) // 2
        if max_characters is not None and characters > max_characters:
            break
        last += 1
    return last
