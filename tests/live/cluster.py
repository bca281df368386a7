"""The services of docker-compose.yml as local processes, with that file's commands and settings."""

import os
import re
import signal
import subprocess
import sys
import time
from contextlib import suppress
from pathlib import Path

import httpx
import yaml

from tests.support.servers import free_port

ROOT = Path(__file__).parents[2]
SERVICES = yaml.safe_load((ROOT / "docker-compose.yml").read_text())["services"]


def new_env():
    lines = subprocess.check_output([sys.executable, ROOT / "deploy/new-env"], text=True)
    return dict(line.split("=", 1) for line in lines.splitlines())


def wait_for(what, probe, seconds=600):
    deadline = time.monotonic() + seconds
    while time.monotonic() < deadline:
        with suppress(httpx.TransportError):
            if found := probe():
                return found
        time.sleep(2)
    raise TimeoutError(f"gave up waiting for {what}")


class Cluster:
    def __init__(self, folder, postgres_url):
        self.folder, self.processes = folder, []
        self.secrets = new_env() | {"EXECUTOR": "CeleryExecutor"}
        self.redis_port, api_port = free_port(), free_port()
        self.url = f"http://127.0.0.1:{api_port}"
        for name in ("configs", "dags", "plugins", "logs", "airflow"):
            (folder / name).mkdir()

        database = re.sub(r"^\w+(\+\w+)?", "postgresql+psycopg2", postgres_url)
        settings = {
            name: re.sub(r"postgresql\+psycopg2://.*", database, self.fill(value))
            .replace("api-server:8080", f"127.0.0.1:{api_port}")
            .replace("redis:6379", f"127.0.0.1:{self.redis_port}")
            for name, value in SERVICES["api-server"]["environment"].items()
        }
        inherited = {k: v for k, v in os.environ.items() if not k.startswith("AIRFLOW")}
        self.env = inherited | settings
        self.env |= {
            "PATH": f"{Path(sys.executable).parent}:{os.environ['PATH']}",
            "AIRFLOW_HOME": str(folder / "airflow"),
            "AIRFLOW__CORE__DAGS_FOLDER": str(folder / "dags"),
            "AIRFLOW__CORE__PLUGINS_FOLDER": str(folder / "plugins"),
            "AIRFLOW__API__HOST": "127.0.0.1",
            "AIRFLOW__API__PORT": str(api_port),
            "MEMCENSUS_CONFIG": str(folder / "configs"),
            "MEMCENSUS_HOMES": str(folder / "homes"),
        }

    def fill(self, text):
        return re.sub(r"\$\{(\w+)[^}]*\}", lambda match: self.secrets[match[1]], text)

    def run(self, *command):
        done = subprocess.run(command, env=self.env, capture_output=True, text=True)
        assert done.returncode == 0, done.stdout + done.stderr

    def spawn(self, name, *command):
        with (self.folder / "logs" / f"{name}.log").open("w") as log:
            options = {"stdout": log, "stderr": log, "start_new_session": True, "cwd": self.folder}
            self.processes.append(subprocess.Popen(command, env=self.env, **options))

    def start(self):
        folders = ["--dags", self.folder / "dags", "--plugins", self.folder / "plugins"]
        self.run(sys.executable, "-m", "memcensus", "airflow", "install", *folders)
        entry = ROOT / "deploy/start"
        self.run(entry, *SERVICES["migrate"]["command"])
        loopback = ["--bind", "127.0.0.1", "--port", str(self.redis_port)]
        self.spawn("redis", *map(self.fill, SERVICES["redis"]["command"]), *loopback)
        for name in ("api-server", "dag-processor", "scheduler"):
            self.spawn(name, entry, *SERVICES[name]["command"])
        for number in range(SERVICES["worker"]["deploy"]["replicas"]):
            own = ["--pid", f"worker{number}.pid", "--celery-hostname", f"worker{number}@local"]
            self.spawn(f"worker{number}", entry, *SERVICES["worker"]["command"], *own)

        login = {"username": "admin", "password": self.secrets["ADMIN_PASSWORD"]}
        token = wait_for("the API", lambda: httpx.post(f"{self.url}/auth/token", json=login).json())
        headers = {"Authorization": f"Bearer {token['access_token']}"}
        self.api = httpx.Client(base_url=self.url, headers=headers, timeout=120)

    def stop(self):
        for sign in (signal.SIGTERM, signal.SIGKILL):
            for process in reversed(self.processes):
                with suppress(ProcessLookupError, subprocess.TimeoutExpired):
                    os.killpg(process.pid, sign)
                    process.wait(10)
