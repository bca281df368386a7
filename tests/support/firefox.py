"""Firefox through geckodriver's WebDriver API. Playwright drives only its own patched build."""

import os
import shutil
import subprocess
import time
from contextlib import closing, contextmanager, suppress

import httpx
import pytest

from tests.support.servers import free_port

# The pages are files, so the browser needs no connection at all.
_OFFLINE = {
    "network.dns.disabled": True,
    "network.trr.mode": 5,
    "network.proxy.type": 0,
    "services.settings.server": "data:,#remote-settings-dummy/v1",
} | dict.fromkeys(
    (
        "app.normandy.enabled",
        "app.update.auto",
        "browser.region.update.enabled",
        "browser.safebrowsing.downloads.enabled",
        "browser.safebrowsing.malware.enabled",
        "browser.safebrowsing.phishing.enabled",
        "browser.search.update",
        "datareporting.healthreport.uploadEnabled",
        "datareporting.policy.dataSubmissionEnabled",
        "datareporting.usage.uploadEnabled",
        "dom.push.connection.enabled",
        "extensions.systemAddon.update.enabled",
        "extensions.update.enabled",
        "media.gmp-manager.updateEnabled",
        "network.captive-portal-service.enabled",
        "network.connectivity-service.enabled",
        "toolkit.telemetry.enabled",
        "toolkit.telemetry.unified",
    ),
    False,
)
_SECONDS = 60


def eventually(find):
    """The first true result. A refused connection counts as none."""
    deadline = time.monotonic() + _SECONDS
    while time.monotonic() < deadline:
        with suppress(httpx.ConnectError):
            if found := find():
                return found
        time.sleep(0.1)
    pytest.fail(f"nothing came in {_SECONDS} s")


class Firefox:
    def __init__(self, client, options):
        self._client, self._session = client, "/session"
        wanted = {"moz:firefoxOptions": options, "timeouts": {"implicit": _SECONDS * 1000}}
        self._session += "/" + self._call("POST", capabilities={"alwaysMatch": wanted})["sessionId"]

    def _call(self, method, path="", **body):
        sent = body if method == "POST" else None
        response = self._client.request(method, self._session + path, json=sent)
        assert response.is_success, response.text
        return response.json()["value"]

    def _element(self, selector):
        (name,) = self._call("POST", "/element", using="css selector", value=selector).values()
        return f"/element/{name}"

    def goto(self, url):
        self._call("POST", "/url", url=url)

    def click(self, selector):
        self._call("POST", f"{self._element(selector)}/click")

    def text(self, selector):
        return self._call("GET", f"{self._element(selector)}/text")

    def close(self):
        self._call("DELETE")


@contextmanager
def started(folder, downloads):
    """A headless Firefox, with its home and profile in the folder."""
    driver, program = shutil.which("geckodriver"), shutil.which("firefox")
    if not (driver and program):
        pytest.skip("firefox and geckodriver are not both on PATH; conda-forge has them")
    port = free_port()
    saving = {"browser.download.folderList": 2, "browser.download.dir": str(downloads)}
    options = {"binary": program, "args": ["-headless"], "prefs": _OFFLINE | saving}
    # Without the last, a release build ignores services.settings.server.
    environment = {
        "PATH": os.environ["PATH"],
        "HOME": str(folder),
        "MOZ_CRASHREPORTER_DISABLE": "1",
        "MOZ_DISABLE_NONLOCAL_CONNECTIONS": "1",
        "MOZ_REMOTE_SETTINGS_DEVTOOLS": "1",
    }
    command = [driver, "--port", str(port), "--profile-root", str(folder)]
    address = f"http://127.0.0.1:{port}"
    with (
        subprocess.Popen(command, env=environment) as process,
        httpx.Client(base_url=address, timeout=2 * _SECONDS, trust_env=False) as client,
    ):
        try:
            eventually(lambda: client.get("/status").is_success)
            with closing(Firefox(client, options)) as firefox:
                yield firefox
        finally:
            process.terminate()
