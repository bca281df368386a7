"""Adds "Memory audits" to Airflow's Browse menu."""

from typing import Any
from urllib.parse import urlsplit

from airflow.configuration import conf
from airflow.plugins_manager import AirflowPlugin
from starlette.types import Receive, Scope, Send

PREFIX = "/memcensus"
ROOT = urlsplit(conf.get("api", "base_url", fallback="") or "").path.rstrip("/")


async def reports(scope: Scope, receive: Receive, send: Send) -> None:
    # Every Airflow process loads plugins, and only the API server should pay for this import.
    from memcensus.scheduling.reports_app import app

    await app(scope, receive, send)


APP = {"app": reports, "url_prefix": PREFIX, "name": "memcensus reports"}
VIEW = {
    "name": "Memory audits",
    "href": f"{ROOT}{PREFIX}/",
    "destination": "nav",
    "category": "browse",
    "url_route": "memcensus",
}


class MemcensusPlugin(AirflowPlugin):
    name = "memcensus"
    fastapi_apps: list[Any] = [APP]  # noqa: RUF012 (Airflow's own declaration)
    external_views: list[Any] = [VIEW]  # noqa: RUF012
