"""Writing one search and its results to the three tables that share it."""

import itertools
from datetime import datetime
from typing import Any

from memcensus.archive.intake import Intake


class SearchLog:
    def __init__(self, intake: Intake) -> None:
        self._intake = intake
        self._log_order = itertools.count(1)

    def add(
        self,
        request: dict[str, Any],
        at: datetime,
        ranked_ids: list[tuple[int | None, str]] | None,
        **call: Any,
    ) -> None:
        """`ranked_ids` is None where the results are unknown, which is not the same as none.

        `result_count` is how many were returned. Where it is missing, or above the number of
        ids, the report says that the results were cut short.
        """
        intake = self._intake
        intake.expect("searches", 1)
        named = {"request_id": request["request_id"], "caller": request.get("agent")}
        intake.add("searches", searched_at=at, **named, **call)
        if ranked_ids is None:
            return
        request = request | {"surface": "search"}
        intake.expect("requests", 1)
        intake.add("requests", requested_at=at, **request)
        intake.expect("serves", len(ranked_ids))
        for rank, item_id in ranked_ids:
            slot = {"item_id": item_id, "rank": rank, "log_order": next(self._log_order)}
            intake.add("serves", served_at=at, **slot, **request)
