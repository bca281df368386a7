"""CSV in which users' text stays text, in a spreadsheet or a terminal."""

import re
from pathlib import Path

from memcensus.core import formatting
from memcensus.core.sql import identifier, literal

# DuckDB, Python and the items page all use these two patterns.
# A spreadsheet evaluates a cell that starts like this, and some trim it first.
FORMULA = r"^([\t\r]|[ \t\r\n]*[=+@-])"
# Characters that could redraw a terminal or disguise a name. CSV may hold tabs and newlines.
CONTROLS = r"[\x00-\x08\x0b\x0c\x0e-\x1f\x7f-\x9f" + "\u202a-\u202e\u2066-\u2069]"
_NEVER_TEXT = re.compile(
    r"U?(TINY|SMALL|BIG|HUGE)?INT(EGER)?|FLOAT|DOUBLE|DECIMAL\(.*\)|BOOLEAN|DATE|TIME[\w ]*"
)


def cell(text: str) -> str:
    """What a file holds for this text, before it is quoted."""
    return re.sub(FORMULA, r"'\1", re.sub(CONTROLS, "\ufffd", text))


def _cell_in_sql(name: str) -> str:
    text = f"{identifier(name)}::varchar"
    shown = f"regexp_replace({text}, {literal(CONTROLS)}, '\ufffd', 'g')"
    safe = f"regexp_replace({shown}, {literal(FORMULA)}, '''\\1')"
    # Most text is plain ASCII, and skipping the replacements for it halves the time.
    return f"if(regexp_full_match({text}, '[0-9A-Za-z][ -~]*'), {text}, {safe})"


def copy(rows: str, types: dict[str, str], path: Path) -> str:
    """The statement that writes these columns of a relation."""
    columns, quoted = [], []
    for name, kind in types.items():
        heading = identifier(cell(formatting.plain(name)))
        is_text = not _NEVER_TEXT.fullmatch(kind)
        columns.append(f"{_cell_in_sql(name) if is_text else identifier(name)} as {heading}")
        quoted += [heading] * is_text
    # Quoted, so that a reader that splits at semicolons finds no new cell inside a text.
    options = "header, compression none" + f", force_quote ({', '.join(quoted)})" * bool(quoted)
    query = f"select {', '.join(columns)} from {rows}"
    return f"copy ({query}) to {literal(path)} (format csv, {options})"
