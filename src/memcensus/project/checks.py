"""What each check means, as written in expectations/checks/, and what a config may change."""

from collections.abc import Collection, Mapping
from datetime import date
from functools import cache
from pathlib import Path
from typing import Any, Literal

from pydantic import BaseModel, Field

from memcensus.core import formatting
from memcensus.core.words import reword
from memcensus.core.yaml_models import Strict, read_mapping, suggestion, validated
from memcensus.project import folders, overlay
from memcensus.project.shipped_text import words_for

USUAL_PRIORITY = 50
OFF = "It is turned off in the config."


class Case(Strict):
    # A query, which may read the warehouse, `failing` and `capabilities`. It holds if it has a row.
    when: str
    advice: str


class Expectation(Strict):
    type: str
    kwargs: dict[str, Any] = Field(default_factory=dict)


class BlindSpot(Strict):
    """How a report says, on its first screen, that the check could not be made."""

    # It does so while this evidence is not measurable, whose reason says what to do.
    without: str
    id: str
    headline: str
    title: str
    says: str
    why: str


class Listed(Strict):
    """The rows that a finding counts."""

    model: str
    where: str = "true"
    order_by: str = "all"
    # Headings by column. The list has these columns alone.
    columns: dict[str, str] = Field(min_length=1)


class Check(Strict):
    kind: Literal["integrity", "health"]
    title: str
    # What is wrong when it does not pass, as the heading of its finding. It is a template as
    # `seen` is, but alerts show it, so it gets no text of a column that is not `public`.
    problem: str | None = None
    # Among findings of one level, the lowest number comes first.
    priority: int = USUAL_PRIORITY
    # The question on the report's first screen that it helps to answer.
    answers: Literal["exposure", "recall"] | None = None
    rule: str
    why: str
    advice: str
    # Advice that follows from the evidence. That of all the cases that hold replaces `advice`.
    cases: list[Case] = Field(default_factory=list)
    # A Jinja template over `rows`, the rows that failed, and `threshold`.
    seen: str | None = None
    # The table lists only faults, so an empty one passes, provided that `needs` are measurable.
    lists_faults: bool = False
    when_empty: str = "There is nothing to examine."
    severity: Literal["warn", "fail"] = "fail"
    threshold: float | None = None
    # Ids from the evidence marts. The check is skipped while one is not measurable.
    needs: list[str] = Field(default_factory=list)
    # Evidence ids. Without one of them it may fail, but is skipped where it would pass.
    passes_with: list[str] = Field(default_factory=list)
    blind_spot: BlindSpot | None = None
    # `memcensus check` makes it between audits. Tag the marts of its evidence `urgent`.
    urgent: bool = False
    # Evidence ids. With none of them measurable, the system lacks the part that is checked.
    applies_with: list[str] = Field(default_factory=list)
    # False where only some kinds of system ever put a row in its table.
    applies_if_empty: bool = True
    # An integrity check whose suites this one runs on the new loads that block no longer.
    takes_over: str | None = None
    # The column that a config's exceptions name.
    subject: str | None = None
    # Its model leaves out the events that `audit.exceptions` cover.
    applies_own_exceptions: bool = False
    # Subjects that an exception may still name, with those that took their place.
    former_subjects: dict[str, list[str]] = Field(default_factory=dict)
    # Alert again when another subject fails while the check is failing already.
    alerts_per_subject: bool = False
    # The same, for another set of values in these columns.
    alerts_per: list[str] = Field(default_factory=list)
    # Columns whose text is the model's own. An alert hides the text of all others but `surface`.
    public: list[str] = Field(default_factory=list)
    sample: list[str] = Field(default_factory=list)
    sample_order: str = "all"
    # Its finding's list, where the failing rows are totals.
    listed: Listed | None = Field(None, alias="list")
    # Great Expectations' rules, by the table that they judge. An edit of a shipped check that
    # leaves this out keeps the shipped ones.
    expectations: dict[str, list[Expectation]] | None = None

    def describe(
        self,
        rows: list[dict[str, Any]],
        threshold: float | None,
        words: Mapping[str, str],
        text: Literal["seen", "problem"] = "seen",
    ) -> str:
        """A template, with its fixed text in the system's own words."""
        import jinja2  # Airflow imports this module whenever it parses the DAGs

        template = getattr(self, text) or ""
        own = words_for(template, words)

        def things(number: float, one: str, many: str | None = None) -> str:
            return formatting.things(number, reword(one, own), reword(many or f"{one}s", own))

        templates = jinja2.Environment(undefined=jinja2.StrictUndefined)
        templates.filters.update(formatting.FILTERS, things=things)
        tree = templates.parse(template)
        for fixed in tree.find_all(jinja2.nodes.TemplateData):
            fixed.data = reword(fixed.data, own)
        return templates.from_string(tree).render(rows=rows, threshold=threshold)


class Result(BaseModel):
    """How a check came out. This is its entry in report.json."""

    id: str = Field(description="The check's id.")
    kind: Literal["integrity", "health"] = Field(description="It tests the audit, or the system.")
    title: str = Field(description="What is true when it passes.")
    problem: str | None = Field(None, description="What is wrong, if it did not pass.")
    status: Literal["pass", "warn", "fail", "error", "skipped"] = Field(description="The outcome.")
    threshold: float | None = Field(None, description="The limit that was applied, if it has one.")
    observed: str | None = Field(None, description="What was seen, if it warned or failed.")
    reason: str | None = Field(None, description="Why it was skipped, or could not run.")
    why: str | None = Field(None, description="Why the problem matters.")
    advice: str | None = Field(None, description="What to do about the problem.")
    examined_rows: int = Field(0, description="How many rows it examined.")
    failing_rows: int = Field(0, description="How many rows failed.")
    sample: list[dict[str, Any]] = Field([], description="The first 100 failing rows.")
    exceptions: list[dict[str, str]] = Field([], description="The config's exceptions.")
    blind_spot: str | None = Field(
        None, description="If its being skipped matters: the words that the headline adds."
    )

    @property
    def is_failure(self) -> bool:
        return self.status in ("fail", "error")


class Verdict(Result):
    """A result, with what only its alert needs."""

    # `observed`, with none of the users' text.
    counts: str | None = None
    # A hash of each subject that is alerted on its own.
    subjects: list[str] = []
    is_urgent: bool = False


class Exemption(Strict):
    subject: str
    reason: str = Field(min_length=1)
    # For `owner_isolation`: whose items the subject may have, or * for anyone's.
    owner: str | None = None
    # The last day of events that it covers.
    until: date | None = None


class Override(Strict):
    threshold: float | None = None
    severity: Literal["warn", "fail", "off"] | Literal[False] | None = None  # YAML's off is False
    exceptions: list[Exemption] = Field(default_factory=list)


@cache
def catalog(project: Path | None = None) -> dict[str, Check]:
    files = sorted((folders.folder("expectations", project) / "checks").glob("*.yml"))
    return {file.stem: validated(Check, read_mapping(file), file) for file in files}


def urgent(project: Path | None) -> list[str]:
    return [name for name, check in catalog(project).items() if check.urgent]


def may_have_tests(project: Path | None) -> bool:
    """Whether there may be dbt tests of the user's, whose names only dbt's parse can tell."""
    if project is None:
        return False
    shipped = overlay.installed()
    return any(
        (b"tests:" in content or name.startswith("dbt_project/tests/"))
        and content != shipped.get(name)
        for name, content in overlay.read(folders.folder("dbt_project", project).parent).items()
    )


def check_names(
    names: Collection[str], project: Path | None, tests: dict[str, Check] | None = None
) -> None:
    """`tests` is None while the project's dbt tests are not known."""
    known = catalog(project) | (tests or {}) if names else {}
    for name in names:
        if name not in known and (tests is not None or not may_have_tests(project)):
            raise ValueError(f"unknown check {name!r}; {suggestion(name, known)}")


def check_overrides(
    overrides: dict[str, Override],
    project: Path | None = None,
    tests: dict[str, Check] | None = None,
) -> None:
    check_names(overrides, project, tests)
    known = catalog(project) | (tests or {}) if overrides else {}
    for check_id, override in overrides.items():
        if (check := known.get(check_id)) is None:
            continue
        if check.kind == "integrity":
            raise ValueError(f"{check_id} is an integrity check, and cannot be changed")
        if check_id in (tests or {}) and (override.exceptions or override.threshold is not None):
            raise ValueError(f"{check_id} is a dbt test, and takes only a severity")
        if override.exceptions and check.subject is None:
            raise ValueError(f"{check_id} judges the whole system, and takes no exceptions")
        if not check.applies_own_exceptions and any(x.owner for x in override.exceptions):
            raise ValueError(f"the exceptions of {check_id} take no owner")
