"""The files that a shell command prints for the model to read."""

import posixpath
import re
import shlex
from collections.abc import Iterator

_PRINTERS = ("cat", "head", "tail", "sed")
_QUIETED = re.compile(r"2> *(/dev/null|&1)")


def _pipelines(command: str) -> Iterator[list[list[str]]]:
    words = shlex.shlex(_QUIETED.sub("", command), posix=True, punctuation_chars=";&|<>\n")
    words.whitespace, words.whitespace_split, words.commenters = " \t\r", True, ""
    pipeline: list[list[str]] = [[]]
    for word in words:
        if word == "|":
            pipeline.append([])
        elif word.strip(";&|\n"):
            pipeline[-1].append(word)
        else:
            yield pipeline
            pipeline = [[]]
    yield pipeline


def _prints(words: list[str]) -> bool:
    writes = any(">" in x or x.startswith(("-i", "--in-place")) for x in words)
    return bool(words) and words[0] in _PRINTERS and not writes


def printed_files(command: str, folder: str) -> list[str]:
    """The Markdown files that it names outright. A here-document's lines are no commands."""
    if ".md" not in command:
        return []
    found = []
    try:
        for pipeline in _pipelines(command.partition("<<")[0].replace("\\\n", " ")):
            first = pipeline[0]
            if first[:1] == ["cd"]:
                folder = posixpath.join(folder, first[-1])
            elif all(map(_prints, pipeline)):
                named = (x for x in first if x.endswith(".md") and not re.search(r"[*?{]", x))
                found += [posixpath.join(folder, each) for each in named]
    except ValueError:  # an open quote
        return []
    return [each for each in found if "$" not in posixpath.basename(each)]
