"""docs/guides/extending.md: the files that its reader writes, and the whole way through it."""

import json
import re
from pathlib import Path

from memcensus.project import overlay
from tests.support.servers import Webhook
from tests.support.stores import AS_OF, WEEK, checks, fingerprint, healthy_system

_PAGE = (Path(__file__).parents[2] / "docs/guides/extending.md").read_text()
_BLOCK = re.compile(r"^`(\S+\.\w+)`\n\n```\w+\n(.*?)^```", re.M | re.S)

# Each code block that follows a file's name.
_WRITTEN = {name: text.encode() for name, text in _BLOCK.findall(_PAGE)}
# The project's files that need no table of one's own.
FILES = {name.partition("/")[2]: text for name, text in _WRITTEN.items() if "team" not in name}


def _yaml(starting):
    return re.search(rf"^```yaml\n({re.escape(starting)}.*?)^```", _PAGE, re.M | re.S)[1]


def follow(run, folder):
    """`run(*command, status=0, **environment)` runs a program in the folder, for its output."""
    config, home = folder / "memcensus.yml", folder / "audits"
    listed = "".join(f"  - {each}\n" for each in healthy_system(folder)[1])
    config.write_text(f"home: audits\nreplay: {{enabled: false}}\nsources:\n{listed}")

    def add(text):
        config.write_text(config.read_text() + text)

    def report():
        return json.loads((home / f"reports/{WEEK}/report.json").read_text())

    with Webhook() as hook:

        def memcensus(command, *more, status=0):
            flags = ("--config", "memcensus.yml", *more)
            return run(
                "memcensus", command, *flags, status=status, DATA_TEAM_URL=hook.target("data")
            )

        when = ("--week", str(WEEK), "--as-of", AS_OF.isoformat())
        memcensus("run", *when)
        run("memcensus", "project", "copy", "my-project")
        overlay.write(folder, _WRITTEN)
        add(_yaml("  - {kind: table") + _yaml("project:"))
        memcensus("extract", *when[2:])
        memcensus("dbt", "run", "--select", "important_by_kind+")
        assert "People" in memcensus("dbt", "show", "--select", "important_by_team")

        published = fingerprint(home / "reports"), (home / "warehouse.duckdb").read_bytes()
        add(_yaml("alerts:"))
        shown = memcensus("preview", "--format", "markdown", status=1).replace("\\", "")
        assert "important_items_reached would newly fire in 1 of 1 week" in shown
        assert "| figure | important.unreached_share | new: about 50% |" in shown
        assert "| check | every_kind_has_a_team | new: pass |" in shown
        assert "| mart | important_by_team | new: 1 row |" in shown
        assert published == (
            fingerprint(home / "reports"),
            (home / "warehouse.duckdb").read_bytes(),
        )

        memcensus("run", *when)
        assert checks(report())["important_items_reached"]["status"] == "warn"
        edits = report()["figures"]["important.unreached_share"]["edits"]
        assert edits == ["models/own/important_by_kind.sql", "models/own/important_summary.sql"]
        assert "dbt_project/models/own/teams.yml" in report()["provenance"]["project"]["files"]
        assert hook.messages == []

        (folder / "teams.csv").write_bytes(_WRITTEN["teams.csv"].replace(b"person,People\n", b""))
        memcensus("run", *when, "--refresh", status=1)
        assert checks(report())["every_kind_has_a_team"]["sample"][0]["kind"] == "person"
        (alert,) = hook.messages
        assert alert["path"] == "/data" and "A kind of important item has no team" in str(alert)
        assert "important_items_reached" not in str(alert)
