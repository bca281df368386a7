import re
from datetime import datetime
from unittest.mock import patch

import pytest

from memcensus.archive import gaps, retention
from memcensus.archive.manifest import Manifest
from memcensus.archive.store import Archive
from memcensus.config.privacy import Privacy
from memcensus.core import clock
from memcensus.errors import InputError
from memcensus.extract import extract_only
from memcensus.plan import Request
from tests.support.models import quick_run
from tests.support.operation import COLUMNS, System, briefs
from tests.support.stores import AS_OF, NO_REPLAY, WEEK, NoxStore, archived, at, checks, values
from tests.tools.test_forget import holders

pytestmark = pytest.mark.slow

KEPT = {"privacy": {"retention_days": 14}}


class Expiring(System):
    def config(self, *sources):
        return super().config(*sources).model_copy(update={"privacy": Privacy(retention_days=14)})


def week(number):
    return {"week": at(weeks=number).date(), "as_of": at(weeks=number + 1)}


@pytest.mark.parametrize("order", [1, -1])
def test_counts_become_bounds_and_a_log_does_not_bring_its_rows_back(order, tmp_path):
    system = Expiring(tmp_path)

    def audit(number):
        rows = briefs(range(56 * (number + 1))[::order])
        return system.audit(system.log("serves.csv", rows), **week(number))

    assert audit(1).counts == [(448, "exact"), (224, "exact"), (56, "exact")]
    for number in (2, 3):
        figures = audit(number)
        assert figures.counts == [(448, "lower_bound"), (224, "exact"), (56, "exact")]
        assert "privacy.retention_days" in figures.reason("brief.slots")
        assert figures("exposure.no_record")[1] == "upper_bound"
    assert {x.cause for x in gaps.find(system.archive.open(None), at(weeks=4))} == {"expired"}
    # Nor does an extract that has no retention period.
    System(tmp_path).extract(system.log("copy.csv", briefs(range(224))), as_of=at(weeks=4))
    for table, time in (("serves", "served_at"), ("requests", "requested_at")):
        ((first, count),) = archived(system.home.root, table, f"min({time}), count(*)")
        assert first >= at(weeks=2) and count == {"serves": 448, "requests": 112}[table]


def test_rows_that_were_never_archived_are_a_gap_too(tmp_path):
    system = Expiring(tmp_path)
    figures = system.audit(system.log("serves.csv", briefs(range(168))), **week(2))
    assert figures.counts == [(448, "lower_bound"), (224, "exact"), (56, "exact")]


def test_expired_rows_leave_the_disk_and_fail_no_check(tmp_path, home, configure):
    store = NoxStore(tmp_path / "m.db").chunks(range(1, 5))
    system, early = System(tmp_path), re.compile("wombat|early-brief")
    sources = [store.source, {"kind": "serves", "path": "s.csv", "surface": "search"}]
    config, reports = configure(tmp_path, sources, **KEPT, **NO_REPLAY), []
    for number in (0, 2):
        for day in range(7 * (number > 0), 7 * number + 7):
            store.brief(f"{'early-brief' * (day < 7)}{day}", at(days=day, hours=5), [1, 2])
        user = lambda n: "wombat" if n < 56 else "bob"  # noqa: E731
        rows = briefs(range(56 * (number + 1)), user=user, item_id="3")[::4]
        system.log("s.csv", rows, (*COLUMNS, "user"))
        reports.append(quick_run(config, Request(**week(number))).report)
        assert bool(holders(home, early)) == (number == 0)
    failing = [
        {x for x, y in checks(each).items() if y["status"] in ("warn", "fail")} for each in reports
    ]
    assert failing[1] <= failing[0]
    assert values(reports[1])["brief.slots"] == 28
    assert "retention_days" in (home / f"reports/{WEEK}/report.html").read_text()
    archive = Archive(home / "archive")
    assert archive.unlisted(archive.open(None)) == []
    extract_only(config, at(weeks=3, days=1))
    assert holders(home, early) == set()
    # The first week's report is now the only record of its figures.
    for request in (Request(WEEK, backfill=True), Request(WEEK, at(weeks=3, days=2))):
        with pytest.raises(InputError, match="cannot be audited again"):
            quick_run(config, request)


def test_a_mistyped_as_of_expires_no_more_than_the_clock_allows():
    with patch.object(clock, "now", lambda: AS_OF):
        assert retention.limit(Manifest(system="s"), 14, datetime(2062, 1, 1)) == at(weeks=-1)
