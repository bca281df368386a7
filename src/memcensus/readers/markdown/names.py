"""File names and record names, which differ by machine in case and Unicode form."""

import posixpath
import unicodedata

SUFFIXES = (".md", ".markdown")


def printable(text: str) -> str:
    """Bytes of a file name that are not UTF-8 become escapes, so that they can be stored."""
    return text.encode(errors="backslashreplace").decode()


def composed(text: str) -> str:
    """In Unicode form NFC."""
    return text if text.isascii() else unicodedata.normalize("NFC", printable(text))


def caseless(text: str) -> str:
    """The form in which names are compared: case-folded, in NFC. macros/store.sql has it too."""
    return composed(composed(text).casefold()).strip()


def is_markdown(path: str) -> bool:
    return path.lower().endswith(SUFFIXES)


def without_suffix(path: str) -> str:
    return path.rpartition(".")[0] if is_markdown(path) else path


def stem(path: str) -> str:
    return without_suffix(posixpath.basename(path))
