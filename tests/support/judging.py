"""What a check says of a warehouse, from its models' SQL and its own files, with no audit."""

import operator

import jinja2

from memcensus.core import formatting
from memcensus.project import checks, suites
from tests.support import models

_SENTENCES = jinja2.Environment(undefined=jinja2.StrictUndefined)
_SENTENCES.filters.update(formatting.FILTERS)
_SUITES = suites.load(None)
SILENCES = ("instrument_alive", "ingestion_fresh", "log_gaps", "counter_agrees")


def alarms(db, names=SILENCES):
    """The sentence of each check that has a row beyond its threshold."""
    found = {}
    for name in names:
        check, rows = checks.catalog()[name], []
        for table, (expectation,) in _SUITES[name].items():
            limit = expectation["kwargs"]
            exceeds = operator.ge if limit.get("strict_max") else operator.gt
            judged = models.run(table, db).order(check.sample_order).to_arrow_table().to_pylist()
            rows += [row for row in judged if exceeds(row[limit["column"]], check.threshold)]
        if rows:
            found[name] = _SENTENCES.from_string(check.seen).render(
                rows=[*map(formatting.jsonable, rows)]
            )
    return found
