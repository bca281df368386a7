"""Released reader functions whose code is gone."""

from memcensus.readers.markdown.index_file import loading


def mended(_file: object, text: str) -> str:
    """`File.text` now gives Windows-1252 decoded, so nothing is left to mend."""
    return text


def last_loaded_line(text: str, max_lines: int | None, max_characters: int | None) -> int:
    cut = loading(text, max_lines, max_characters).first_cut_line
    return cut - 1 if cut else text.rstrip().count("\n") + 1
