"""Reading a week's items page and CSV lists without a browser."""

import csv
import json
import re


def held(path):
    """The page's rows by id, with the names of their state and reason."""
    blocks = dict(re.findall(r'<script type="[^"]*" id="(\w+)">([^<]*)<', path.read_text()))
    about, columns = json.loads(blocks["about"]), json.loads(blocks["columns"])
    rows = {}
    for at, line in enumerate(blocks["details"].split("\n")):
        row = {name: values[at] for name, values in columns.items()}
        row["state"] = list(about["states"])[row["state"]]
        row["reason"] = list(about["reasons"])[row["reason"]]
        details = (json.loads(cell or "null") for cell in line.split("\t"))
        rows[row["id"]] = row | dict(zip(about["details"], details, strict=True))
    return rows


def listed(path):
    with path.open(newline="", encoding="utf-8") as stream:
        return list(csv.DictReader(stream))
