"""Passing a run from one step to the next through the bucket, for workers that share no disk."""

from collections.abc import Iterator
from contextlib import contextmanager, suppress

from memcensus.errors import MemcensusError
from memcensus.plan import Plan
from memcensus.storage.home import Home


def _is_kept(name: str) -> bool:
    """No later step reads the SQL that dbt compiled."""
    return not name.startswith("dbt/") or name in ("dbt/run_results.json", "dbt/dbt.log")


@contextmanager
def around(step: str, home: Home, plan: Plan) -> Iterator[None]:
    """Fetch the run's folder before a step, and store it afterwards."""
    if not home.url:
        yield
        return
    home.refresh()
    if step != "transform":
        home.get_work(plan.run_id)
    try:
        yield
    except Exception:
        # As in a local home, the next step must not find an earlier attempt's results.
        if step != "publish":
            with suppress(MemcensusError):
                home.put_work(plan.run_id, _is_kept)
        raise
    if step == "publish":
        # The report is published, and the clean-up of old work would find what is left.
        with suppress(MemcensusError):
            home.drop_work(plan.run_id)
    else:
        home.put_work(plan.run_id, _is_kept)
    home.clear_old_work(in_bucket=False)
