"""The links in Markdown text. Code, comments and escaped brackets hold none."""

import re
from collections.abc import Iterator
from typing import Any, NamedTuple
from urllib.parse import unquote

from markdown_it import MarkdownIt
from markdown_it.common.utils import normalizeReference
from markdown_it.rules_inline import StateInline
from markdown_it.token import Token

from memcensus.readers.markdown.names import composed
from memcensus.readers.markdown.records import Record

# In [[1]](https://...) the inner brackets are a label.
_WIKI = re.compile(r"!?\[\[([^\[\]\n`]{1,300})\]\](?!\(\S*\))")
_EXTERNAL = re.compile(r"[a-zA-Z][a-zA-Z0-9+.-]*:|//|www\.|~")
_FOOTNOTE = re.compile(r"^( {0,3})\[\^[^\]\s]+\]:", re.M)


class Link(NamedTuple):
    kind: str
    target: str
    # The file that a reference definition gives a wiki link, as Foam writes them.
    defined_as: str | None = None


def _wiki_rule(state: StateInline, silent: bool) -> bool:
    if not (match := _WIKI.match(state.src, state.pos, state.posMax)):
        return False
    if not silent:
        state.push("wiki", "", 0).content = match[1]
    state.pos = match.end()
    return True


_PARSER = MarkdownIt("commonmark")
_PARSER.inline.ruler.before("link", "wiki", _wiki_rule)


def blocks(text: str) -> tuple[list[Token], dict[str, Any]]:
    """Block tokens, and the reference definitions that inline links need."""
    tokens: list[Token] = []
    definitions: dict[str, Any] = {}
    # CommonMark would take a footnote's text for the address of a reference.
    _PARSER.block.parse(_FOOTNOTE.sub(r"\1-", text) + "\n", _PARSER, definitions, tokens)
    return tokens, definitions


def inline_links(text: str, definitions: dict[str, Any]) -> Iterator[Link]:
    for token in _PARSER.inline.parse(text, _PARSER, definitions, []):
        if token.type == "wiki":
            defined = definitions.get("references", {}).get(normalizeReference(token.content))
            yield from _wiki(token.content, _file(defined["href"]) if defined else None)
        elif file := _file(str(token.attrs.get("href") or token.attrs.get("src") or "")):
            yield Link("markdown", file)


def parsed_links(text: str) -> list[Link]:
    tokens, definitions = blocks(text)
    prose = [token.content for token in tokens if token.type == "inline" and "[" in token.content]
    return [link for each in prose for link in inline_links(each, definitions)]


def links_of(record: Record) -> list[Link]:
    found = parsed_links(record.body) if "[" in record.body else []
    # A property whose whole value is a wiki link counts, as it does in Obsidian.
    for value in record.fields.values():
        for each in value if isinstance(value, list) else [value]:
            if isinstance(each, str) and (match := _WIKI.fullmatch(each)):
                found += _wiki(match[1])
    return found


def _wiki(inside: str, defined_as: str | None = None) -> list[Link]:
    # Inside a table the bar before a label is written \|.
    target = inside.partition("|")[0].removesuffix("\\").partition("#")[0].strip()
    return [Link("wiki", composed(target), defined_as)] if target else []


def _file(address: str) -> str | None:
    path = address.partition("#")[0].partition("?")[0]
    if not path or _EXTERNAL.match(path):
        return None
    return composed(unquote(path)).replace("\\", "/")
