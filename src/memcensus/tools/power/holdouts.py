"""What a holdout would show. The interval is the audit's own, from the dbt project's macros."""

from contextlib import closing
from pathlib import Path
from typing import Any, NamedTuple

import jinja2

from memcensus.core import sql
from memcensus.errors import InputError
from memcensus.project import folders

MOST_WEEKS = 520
_MACROS = "macros/experiments.sql"
_FORECAST = """
    with subjects as (
        select unnest($scopes) as scope, unnest($draws) as draws, unnest($counts) as subjects
    ),
    grown as (
        select
            *,
            draws * week * $rate * (1 - $rate) as drawn,
            draws * week * $outcome_share as joined,
            drawn * $outcome_share as information
        from subjects, range(1, $most_weeks + 1) as weeks (week)
    ),
    budgeted as (
        select *, sum(subjects) filter ({{ is_compared('drawn') }}) over (partition by scope, week)
            as compared
        from grown
    ),
    effects as (
        select
            scope, draws, week,
            {{ detectable_effect('$variance', 'information', effect_alpha('scope', 'compared')) }}
                as effect
        from budgeted
        where {{ is_compared('drawn') }}
            and {{ has_enough_tasks('joined', 'joined * least($rate, 1 - $rate)') }}
    )
    select
        scope, draws, min(week) filter (effect <= $effect),
        list([week, effect]) filter (list_contains($weeks, week) and effect <= $largest)
    from effects group by all
"""


class Forecast(NamedTuple):
    # None is more than MOST_WEEKS.
    weeks_needed: int | None
    # By week. A week is missing where no effect could show by then.
    detectable: dict[int, float]


def _query(project: Path | None) -> str:
    try:
        macros = (folders.folder("dbt_project", project) / _MACROS).read_text(encoding="utf-8")
        return jinja2.Template(macros + _FORECAST, undefined=jinja2.StrictUndefined).render()
    except (OSError, jinja2.TemplateError) as error:
        raise InputError(f"cannot use the project's {_MACROS} outside dbt: {error}") from None


def forecast(
    subjects: dict[tuple[str, float], int], project: Path | None, **settings: Any
) -> dict[tuple[str, float], Forecast]:
    """For each scope and number of draws a week. `subjects` says how many have that number."""
    scopes, draws = map(list, zip(*subjects, strict=True))
    given = {"scopes": scopes, "draws": draws, "counts": [*subjects.values()]}
    with closing(sql.connect()) as db:
        rows = db.execute(_query(project), given | settings | {"most_weeks": MOST_WEEKS}).fetchall()
    return dict.fromkeys(subjects, Forecast(None, {})) | {
        (scope, count): Forecast(weeks, {int(week): effect for week, effect in effects or []})
        for scope, count, weeks, effects in rows
    }
