"""An index file such as MEMORY.md: which files it names, and how much of it loads."""

import re
from collections.abc import Iterator
from itertools import accumulate
from typing import NamedTuple

from memcensus.readers.markdown import links, records
from memcensus.readers.markdown.links import Link
from memcensus.readers.markdown.names import is_markdown
from memcensus.readers.markdown.resolve import Resolver, is_attachment, joined

# CommonMark forbids a bare space in an address, but an agent reads such a line without trouble.
_SPACED_ADDRESS = re.compile(r"\]\(([^()<>\"\n]{1,300}\.md)\)")
_LINK = re.compile(r"\[[^\[\]]*\]\([^)]*\)|\[\[[^\[\]]*\]\]|^ *\[[^\[\]]*\]:.*")
_NAME = re.compile(r"(`?)(?<![\w./~-])(?:\./)?(\w(?:[\w./-]{0,300}\w)?)(`?)")
_CODE_OR_COMMENT = re.compile(
    r"^ {0,3}(?P<fence>```|~~~).*?(?:^ {0,3}(?P=fence)|\Z)|`[^`\n]*`|(?P<comment><!--.*?-->)",
    re.M | re.S,
)


class Loading(NamedTuple):
    """An index file as its loader counts it."""

    lines: int
    characters: int
    lines_beyond_cap: int
    characters_beyond_cap: int
    # Its number in the file as written.
    first_cut_line: int | None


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


def mentions(text: str) -> Iterator[tuple[int, str]]:
    """What may be a file's name outside a link: anything but a plain word, or one in backticks."""
    for number, line in _stripped(text):
        for opening, name, closing in _NAME.findall(_LINK.sub(" ", line)):
            if (opening and closing) or not name.isalnum():
                yield number, name


def _stripped(text: str) -> list[tuple[int, str]]:
    """The numbered lines that are left without frontmatter and comments."""

    def blanked(match: re.Match[str]) -> str:
        # Decoded text has no NUL, so one can mark each line that a comment touched.
        return "\0" + "\n\0" * match[0].count("\n") if match["comment"] else match[0]

    start = records.frontmatter_end(text)
    lines = _CODE_OR_COMMENT.sub(blanked, text[start:]).split("\n")
    return [
        (number, rest)
        for number, line in enumerate(lines, text.count("\n", 0, start) + 1)
        if (rest := line.replace("\0", "")).strip() or rest == line
    ]


def loading(
    text: str, max_lines: int | None, max_characters: int | None, *, strips: bool = False
) -> Loading:
    """The loader trims the file, counts characters as JavaScript does, and cuts at a whole line."""
    numbered = _stripped(text) if strips else list(enumerate(text.split("\n"), 1))
    whole = "\n".join(line for _, line in numbered)
    blank = whole[: len(whole) - len(whole.lstrip())].count("\n")
    lines = whole.strip().split("\n") if whole.strip() else []
    sizes = (1 + len(line.encode("utf-16-le", "replace")) // 2 for line in lines)
    ends = [0, *(end - 1 for end in accumulate(sizes))]
    kept = sum(end <= (max_characters or end) for end in ends[1:][:max_lines])
    first_cut = numbered[blank + kept][0] if kept < len(lines) else None
    return Loading(len(lines), ends[-1], len(lines) - kept, ends[-1] - ends[kept], first_cut)
