"""Running a suite with Great Expectations."""

import logging
import os
from dataclasses import dataclass, field
from numbers import Real
from typing import Any

import pyarrow as pa


@dataclass
class Outcome:
    label: str
    success: bool
    error: str | None = None
    failing_rows: list[int] = field(default_factory=list)
    kwargs: dict[str, Any] = field(default_factory=dict)


def load_library() -> None:
    Runner()


class Runner:
    def __init__(self) -> None:
        os.environ["GX_ANALYTICS_ENABLED"] = "false"
        # Results are reported here, not logged. This comes first, since the import itself logs.
        logging.getLogger("great_expectations").setLevel(logging.CRITICAL)
        import great_expectations as gx
        from great_expectations.data_context.types import base

        self._gx = gx
        # No Data Docs folder is left in /tmp.
        settings = base.DataContextConfig(
            store_backend_defaults=base.InMemoryStoreBackendDefaults(init_temp_docs_sites=False),
            progress_bars=base.ProgressBarsConfig(globally=False),
            analytics_enabled=False,
        )
        context = gx.get_context(settings, mode="ephemeral")
        # DataFrames, because most expectations crash on DuckDB's SQLAlchemy driver.
        asset = context.data_sources.add_pandas("warehouse").add_dataframe_asset("mart")
        self._batches = asset.add_batch_definition_whole_dataframe("all")

    def run(
        self,
        name: str,
        expectations: list[dict[str, Any]],
        rows: pa.Table,
        parameters: dict[str, float],
    ) -> list[Outcome]:
        suite = self._gx.ExpectationSuite(
            name=name, expectations=expectations, suite_parameters=parameters
        )
        if len(suite.expectations) != len(expectations):
            # Great Expectations drops a misspelt expectation with only a log line.
            loaded = {each.expectation_type for each in suite.expectations}
            lost = ", ".join({each["type"] for each in expectations} - loaded)
            return [Outcome(name, False, f"the suite has an invalid or repeated entry {lost}")]
        batch = self._batches.get_batch({"dataframe": rows.to_pandas()})
        validation = batch.validate(
            suite, result_format="COMPLETE", expectation_parameters=parameters
        )
        return [_outcome(name, result) for result in validation.results]


def _outcome(table: str, result: Any) -> Outcome:
    config = result.expectation_config
    label = f"{config.type} on {table}.{config.kwargs.get('column', '*')}"
    if isinstance(seen := result.result.get("observed_value"), Real):
        label += f" found {seen:g}"
    # A crash is reported flat, or nested under the metric that raised it.
    info = result.exception_info or {}
    reports = [info] if "raised_exception" in info else list(info.values())
    errors = [each["exception_message"] for each in reports if each["raised_exception"]]
    failing = result.result.get("unexpected_index_list") or []
    return Outcome(label, bool(result.success), next(iter(errors), None), failing, config.kwargs)
