"""Writing a request to the tables that share it: requests, serves and searches."""

import itertools
from collections.abc import Iterable, Mapping
from datetime import datetime
from typing import Any

from memcensus.archive.intake import Intake
from memcensus.readers.jsonl import add_row


class RequestLog:
    def __init__(self, intake: Intake) -> None:
        self._intake = intake
        self.log_order = itertools.count(1)

    def add_request(
        self,
        request: dict[str, Any],
        at: datetime,
        ranked_ids: Iterable[tuple[int | None, str]],
        scores: Mapping[int | None, float] | None = None,
        of_ranks: Mapping[int | None, dict[str, Any]] | None = None,
        **of_serves: Any,
    ) -> None:
        """`request` has the columns that a request shares with its serves, and `is_probe`.

        `scores` are by rank, and `of_ranks` has any other columns of each rank's serve.
        """
        add_row(self._intake, "requests", requested_at=at, **request)
        shared = {name: value for name, value in request.items() if name != "is_probe"} | of_serves
        shared["served_at"], ranked = at, list(ranked_ids)
        self._intake.expect("serves", len(ranked))
        for rank, item_id in ranked:
            slot = {"item_id": item_id, "rank": rank, "log_order": next(self.log_order), **shared}
            if scores:
                slot["score"] = scores.get(rank)
            if of_ranks:
                slot |= of_ranks[rank]
            self._intake.append("serves", slot)

    def add(
        self,
        request: dict[str, Any],
        at: datetime,
        ranked_ids: Iterable[tuple[int | None, str]] | None,
        scores: Mapping[int | None, float] | None = None,
        **call: Any,
    ) -> None:
        """Add a search. `ranked_ids` is None for unknown results, which is not the same as none.

        `result_count` is how many were returned. Where it is missing, or above the number of
        ids, the report says that the results were cut short.
        """
        named = {"request_id": request["request_id"], "caller": request.get("agent")}
        add_row(self._intake, "searches", searched_at=at, **named, **call)
        if ranked_ids is not None:
            self.add_request(request | {"surface": "search"}, at, ranked_ids, scores)
