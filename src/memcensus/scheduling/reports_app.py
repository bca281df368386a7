"""The published reports, served by Airflow's API server to people who may read the DAG."""

from pathlib import Path
from tempfile import TemporaryDirectory
from urllib.parse import quote

from airflow.api_fastapi.app import get_auth_manager
from airflow.api_fastapi.auth.managers.models.resource_details import DagDetails
from airflow.api_fastapi.core_api.security import GetUserDep, requires_authenticated
from airflow.models import DagModel
from fastapi import Depends, FastAPI, HTTPException
from fastapi.responses import FileResponse, HTMLResponse, RedirectResponse, Response
from starlette.background import BackgroundTask

from memcensus.core import clock
from memcensus.errors import MemcensusError, describe
from memcensus.report import fleet, render
from memcensus.report.items import page as items
from memcensus.scheduling.systems import System, find_systems
from memcensus.storage.bucket import Bucket
from memcensus.storage.home import Home
from memcensus.storage.urls import Url
from memcensus.warehouse import lineage

_TYPES = {
    ".html": "text/html",
    ".json": "application/json",
    ".md": "text/plain; charset=utf-8",
    ".csv": "text/csv; charset=utf-8",
}
# Reports hold users' text and are served from Airflow's own origin, so nothing in them may run.
_HEADERS = {
    "Content-Security-Policy": "default-src 'none'; style-src 'unsafe-inline'; img-src data:",
    "X-Content-Type-Options": "nosniff",
    "Cache-Control": "private, no-cache",
}

# Plugin routes are open to anyone unless they ask for a login themselves.
app = FastAPI(dependencies=[Depends(requires_authenticated())], openapi_url=None)


def _readable(user: GetUserDep) -> dict[str, System]:
    def may_read(system: System) -> bool:
        details = DagDetails(id=system.dag_id, team_name=DagModel.get_team_name(system.dag_id))
        return bool(get_auth_manager().is_authorized_dag(method="GET", details=details, user=user))

    return {each.slug: each for each in find_systems() if not each.fault and may_read(each)}


@app.get("/")
def systems(user: GetUserDep) -> Response:
    homes = [
        fleet.Member(str(Home(system.outline.home)), slug, quote(slug))
        for slug, system in _readable(user).items()
    ]
    return HTMLResponse(render.fleet_page(fleet.of(homes, clock.now())), headers=_HEADERS)


@app.get("/{slug}/{page:path}")
def report(slug: str, page: str, user: GetUserDep) -> Response:
    system = _readable(user).get(slug)
    if system is None or "\0" in page:
        raise HTTPException(404)
    if not page:
        return RedirectResponse("index.html")
    home = Home(system.outline.home)
    if home.url:
        return _from_bucket(home.url, page)
    folder = home.reports.resolve()
    file = (folder / page).resolve()  # follows links, so that none leads out of the folder
    if not file.is_relative_to(folder) or file.suffix not in _TYPES or not file.is_file():
        raise HTTPException(404)
    return _served(folder, file)


def _from_bucket(url: Url, page: str) -> Response:
    """Read for each request and not kept, so that the view never shows a forgotten text."""
    if Path(page).suffix not in _TYPES or not {"", ".", ".."}.isdisjoint(page.split("/")):
        raise HTTPException(404)
    folder = TemporaryDirectory(prefix="memcensus-")
    file = Path(folder.name, page)
    try:
        file.parent.mkdir(parents=True, exist_ok=True)
        Bucket(url).get(f"reports/{page}", file)
    except (OSError, MemcensusError) as error:
        folder.cleanup()
        if isinstance(error, OSError):
            raise HTTPException(404) from None
        raise HTTPException(502, describe(error)) from None
    response = _served(Path(folder.name), file)
    response.background = BackgroundTask(folder.cleanup)
    return response


def _served(folder: Path, file: Path) -> Response:
    headers = dict(_HEADERS)
    if file == folder / lineage.PAGE:
        # It is a script. The sandbox gives it an origin of its own, without the reader's login.
        headers["Content-Security-Policy"] = lineage.SERVED_POLICY
    elif file.name == items.NAME:
        headers["Content-Security-Policy"] = items.served_policy(file)
    elif file.suffix == ".html":
        up = "../" * len(file.relative_to(folder).parts)
        link = f'<a href="{up}">All systems</a>'.encode()
        return HTMLResponse(
            file.read_bytes().replace(render.FLEET_LINK.encode(), link), 200, headers
        )
    download = file.name if file.suffix == ".csv" else None
    return FileResponse(file, media_type=_TYPES[file.suffix], headers=headers, filename=download)
