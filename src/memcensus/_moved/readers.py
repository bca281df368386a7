"""Released reader functions whose code is gone."""


def mended(_file: object, text: str) -> str:
    """`File.text` now gives Windows-1252 decoded, so nothing is left to mend."""
    return text
