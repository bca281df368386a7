import re
from pathlib import Path

import yaml

from docs import generate

ROOT = Path(__file__).parent.parent
PAGES = sorted((ROOT / "docs").rglob("*.md"))


def test_the_reference_pages_are_current():
    stale = [file.name for file, text in generate.pages().items() if file.read_text() != text]
    assert stale == [], "run make docs"


def prose(page):
    return re.sub(r"```.*?```", "", page.read_text(), flags=re.S)


def anchors(page):
    titles = re.findall(r"^#+ (.*)", prose(page), re.M)
    return {re.sub(r"[^\w\- ]", "", title.lower()).replace(" ", "-") for title in titles}


def test_links_resolve():
    broken = []
    for page in [*ROOT.glob("*.md"), *PAGES]:
        links = re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)", re.sub("`[^`]*`", "", prose(page)))
        for path, anchor in links:
            target = page.parent / path if path else page
            if not target.exists() or (anchor and anchor not in anchors(target)):
                broken.append(f"{page.name}: {path}#{anchor}")
    assert broken == []


def test_the_readme_lists_every_page():
    readme = (ROOT / "README.md").read_text()
    assert [page for page in PAGES if f"({page.relative_to(ROOT)})" not in readme] == []


def test_every_mart_and_column_is_described():
    for sql in (ROOT / "dbt_project/models/marts").rglob("*.sql"):
        (model,) = yaml.safe_load(sql.with_suffix(".yml").read_text())["models"]
        assert all(each["description"] for each in [model, *model["columns"]]), sql.name
