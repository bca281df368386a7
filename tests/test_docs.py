import re
from pathlib import Path

import yaml

from docs import generate

ROOT = Path(__file__).parent.parent


def test_the_reference_pages_are_current():
    stale = [file.name for file, text in generate.pages().items() if file.read_text() != text]
    assert stale == [], "run make docs"


def test_links_resolve_and_the_readme_lists_every_page():
    pages = list((ROOT / "docs").glob("*.md"))
    for page in [ROOT / "README.md", *pages]:
        prose = re.sub(r"```.*?```|`[^`]*`", "", page.read_text(), flags=re.S)
        for target in re.findall(r"\]\((?!https?:)([^)#]+)", prose):
            assert (page.parent / target).exists(), f"{page.name} links to {target}"
    readme = (ROOT / "README.md").read_text()
    assert [page.name for page in pages if f"docs/{page.name}" not in readme] == []


def test_every_mart_and_column_is_described():
    for sql in (ROOT / "dbt_project/models/marts").rglob("*.sql"):
        (model,) = yaml.safe_load(sql.with_suffix(".yml").read_text())["models"]
        assert all(each["description"] for each in [model, *model["columns"]]), sql.name
