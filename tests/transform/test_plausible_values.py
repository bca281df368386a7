"""Items that were served before they were written, whether the serves are rolled up or not."""

import pytest

from tests.support import models
from tests.support.operation import System
from tests.support.stores import at


@pytest.mark.parametrize(
    ("written", "served", "slots"),
    [
        pytest.param(30, (27, 28, 31), 8, id="in the week"),
        pytest.param(2, (-3, 1, 5), 8, id="across its start"),
        pytest.param(30, (31, 32), None, id="afterwards"),
        pytest.param(30, (-500, 27), None, id="stored again under its id"),
    ],
)
def test_serves_before_an_item_was_written(written, served, slots, tmp_path):
    system, ids = System(tmp_path), [f"m{n}" for n in range(4)]
    system.write(
        "items.csv", "id,created_at\n" + "".join(f"{x},{at(hours=written)}\n" for x in ids)
    )
    rows = [
        {"request_id": f"b{hour}", "ts": at(hours=hour), "agent": "ada", "item_id": each}
        for hour in served
        for each in ids
    ]
    found = models.rows("check_values_plausible", system.audit(system.log("log.csv", rows)).db)
    expected = [("served_before_written", slots, each) for each in ids if slots]
    assert sorted((x["fault"], x["affected"], x["item_id"]) for x in found) == expected
