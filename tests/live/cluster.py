"""The services of docker-compose.yml as local processes, with that file's commands and settings.

Each has a folder of its own for Airflow's home, its DAGs, the configs and the cache, as a machine
would. They share Postgres, Redis and the bucket, and nothing else.
"""

import json
import os
import re
import shlex
import shutil
import subprocess
import sys
import threading
import time
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path
from urllib.parse import quote

import httpx
import psutil
import pytest
import yaml

from tests.support.postgres import running_postgres
from tests.support.s3 import BUCKET, running_s3
from tests.support.s3_proxy import Proxy
from tests.support.servers import free_port

ROOT = Path(__file__).parents[2]
SERVICES = yaml.safe_load((ROOT / "docker-compose.yml").read_text())["services"]
# The third replaces one that is killed.
WORKERS = ("worker0", "worker1", "worker2")
_QUICK_RETRIES = """
from datetime import timedelta

def task_policy(task):
    task.retry_delay = timedelta(seconds=10)
"""
# Covers two folders with empty ones, for one process and its children.
_HIDE = 'mount -t tmpfs none "$0" && mount -t tmpfs none "$1" && shift && exec "$@"'


def thin_command():
    """This memcensus. The thin DAG passes no PYTHONPATH on, and a checkout may rely on one."""
    return shlex.join(["env", f"PYTHONPATH={ROOT / 'src'}", sys.executable, "-m", "memcensus"])


def new_env():
    lines = subprocess.check_output([sys.executable, ROOT / "deploy/new-env"], text=True)
    return dict(line.split("=", 1) for line in lines.splitlines())


def wait_for(what, probe, seconds=900):
    deadline = time.monotonic() + seconds
    while time.monotonic() < deadline:
        with suppress(httpx.TransportError):
            if found := probe():
                return found
        time.sleep(2)
    raise TimeoutError(f"gave up waiting for {what}")


class Trap:
    """Holds a worker's first request that matches, and drops it when the trap is left."""

    def __init__(self, start):
        self.start, self.caught_by = start, None
        self._left, self._turn = threading.Event(), threading.Lock()

    def holds(self, request, worker):
        with self._turn:
            if self.caught_by or not request.startswith(self.start):
                return False
            self.caught_by = worker
        return self._left.wait()

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self._left.set()


@contextmanager
def prepared(folder):
    """A cluster whose Postgres and bucket are up. Add configs, and then start it."""
    if not shutil.which("redis-server"):
        pytest.skip("redis-server is not on PATH")
    with running_postgres() as url, running_s3() as s3, ExitStack() as stack:
        yield Cluster(folder, url, s3, stack)


class Cluster:
    def __init__(self, folder, postgres_url, s3, stack):
        self.folder, self.postgres_url, self.s3, self._stack = folder, postgres_url, s3, stack
        self.processes, self.environments, self.traps = {}, {}, []
        self._configs = {"configs": {}, "thin-configs": {}}
        self.secrets = new_env() | {"EXECUTOR": "CeleryExecutor", "HOMES": f"s3://{BUCKET}/homes"}
        self.redis_port, api_port = free_port(), free_port()
        self.url = f"http://127.0.0.1:{api_port}"

        database = re.sub(r"^\w+(\+\w+)?", "postgresql+psycopg2", postgres_url)
        settings = {
            name: re.sub(r"postgresql\+psycopg2://.*", database, self.fill(value))
            .replace("api-server:8080", f"127.0.0.1:{api_port}")
            .replace("redis:6379", f"127.0.0.1:{self.redis_port}")
            for name, value in SERVICES["api-server"]["environment"].items()
        }
        inherited = {k: v for k, v in os.environ.items() if not k.startswith(("AIRFLOW", "AWS_"))}
        self.env = inherited | settings | s3.environment
        self.env |= {
            "PATH": f"{Path(sys.executable).parent}:{os.environ['PATH']}",
            "AIRFLOW__API__HOST": "127.0.0.1",
            "AIRFLOW__API__PORT": str(api_port),
            # A killed worker is noticed sooner, and a busy machine fails nothing.
            "AIRFLOW__SCHEDULER__TASK_INSTANCE_HEARTBEAT_TIMEOUT": "75",
            "AIRFLOW__CORE__DAGBAG_IMPORT_TIMEOUT": "300",
            "AIRFLOW__DAG_PROCESSOR__DAG_FILE_PROCESSOR_TIMEOUT": "300",
            "AIRFLOW__DAG_PROCESSOR__MIN_FILE_PROCESS_INTERVAL": "300",
            "AIRFLOW__CELERY__OPERATION_TIMEOUT": "120",
            "AIRFLOW__WORKERS__EXECUTION_API_TIMEOUT": "60",
        }

    def fill(self, text):
        return re.sub(r"\$\{(\w+)[^}]*\}", lambda match: self.secrets[match[1]], text)

    def add_config(self, config, *, thin=False):
        self._configs["thin-configs" if thin else "configs"][config["name"]] = config

    def run(self, machine, *command):
        options = {"env": self.environments[machine], "cwd": self.folder / machine}
        done = subprocess.run(command, capture_output=True, text=True, **options)
        assert done.returncode == 0, done.stdout + done.stderr

    def _set_up(self, machine, **variables):
        own = self.folder / machine
        for name in ("airflow/config", "tmp", *self._configs):
            (own / name).mkdir(parents=True, exist_ok=True)
        (own / "airflow/config/airflow_local_settings.py").write_text(_QUICK_RETRIES)
        for kind, configs in self._configs.items():
            for name, config in configs.items():
                # The reports view lists every system.
                place = "configs" if machine == "api-server" else kind
                (own / place / f"{name}.yml").write_text(yaml.safe_dump(config))
        self.environments[machine] = self.env | variables
        self.environments[machine] |= {
            "HOME": str(own),
            "TMPDIR": str(own / "tmp"),
            "AIRFLOW_HOME": str(own / "airflow"),
            "MEMCENSUS_CONFIG": str(own / "configs"),
            "MEMCENSUS_CACHE": str(own / "cache"),
        }
        install = [machine, sys.executable, "-m", "memcensus", "airflow", "install"]
        self.run(*install, "--dags", "airflow/dags", "--plugins", "airflow/plugins")
        if any((own / "thin-configs").iterdir()):
            thin = ["--thin", "--configs", "thin-configs", "--command", thin_command()]
            self.run(*install, "--dags", "airflow/dags/thin", *thin)

    def _spawn(self, machine, *command):
        own = self.folder / machine
        own.mkdir(exist_ok=True)
        with (own / "service.log").open("w") as log:
            options = {"stdout": log, "stderr": log, "start_new_session": True, "cwd": own}
            environment = self.environments.get(machine, self.env)
            self.processes[machine] = psutil.Popen(command, env=environment, **options)
        self._stack.callback(self.kill, machine)

    def start(self):
        entry = ROOT / "deploy/start"
        for name in ("api-server", "dag-processor", "scheduler"):
            self._set_up(name)
        self.run("scheduler", entry, *SERVICES["migrate"]["command"])
        loopback = ["--bind", "127.0.0.1", "--port", str(self.redis_port)]
        self._spawn("redis", *map(self.fill, SERVICES["redis"]["command"]), *loopback)
        for name in ("api-server", "dag-processor", "scheduler"):
            self._spawn(name, entry, *SERVICES[name]["command"])
        for name in WORKERS[: SERVICES["worker"]["deploy"]["replicas"]]:
            self.start_worker(name)

        login = {"username": "admin", "password": self.secrets["ADMIN_PASSWORD"]}
        url = f"{self.url}/auth/token"
        token = wait_for("the API", lambda: httpx.post(url, json=login, timeout=60).json())
        headers = {"Authorization": f"Bearer {token['access_token']}"}
        # No connection is kept, since the server may close one just as it is used again.
        limits = httpx.Limits(max_keepalive_connections=0)
        self.api = httpx.Client(base_url=self.url, headers=headers, timeout=120, limits=limits)
        self.wait_for_workers()

    def start_worker(self, name):
        store = self.s3
        if self.traps:
            store = self._stack.enter_context(Proxy(self.s3))
            store.before = lambda *asked: any(x.holds(" ".join(asked), name) for x in self.traps)
            store.handle_error = lambda *_: None  # the server is stopped on purpose
        self._set_up(name, AWS_ENDPOINT_URL=store.endpoint)
        others = [self.folder / each for each in WORKERS if each != name]
        for each in others:
            each.mkdir(exist_ok=True)
        # Where no namespace can be made, the folders are still apart, only not hidden.
        hidden = ["unshare", "--map-root-user", "--mount", "sh", "-c", _HIDE, *others]
        if not shutil.which("unshare") or subprocess.run([*hidden, "true"]).returncode:
            hidden = []
        own = ["--pid", "worker.pid", "--celery-hostname", f"{name}@local"]
        self._spawn(name, *hidden, ROOT / "deploy/start", *SERVICES["worker"]["command"], *own)

    def wait_for_workers(self):
        for name in set(WORKERS) & set(self.processes):
            log = self.folder / name / "service.log"
            wait_for(name, lambda log=log: "@local ready" in log.read_text())

    def kill(self, machine):
        """Every process of a service at once, as when its machine is lost."""
        if service := self.processes.pop(machine, None):
            family = [service]
            with suppress(psutil.NoSuchProcess):
                family += service.children(recursive=True)
            for sign in ("suspend", "kill"):
                for process in family:
                    with suppress(psutil.NoSuchProcess):
                        getattr(process, sign)()
            service.wait()

    def post(self, path, **body):
        answer = self.api.post(f"/api/v2/{path}", json=body)
        assert answer.is_success, answer.text
        return answer.json()

    def add_connection(self, name, kind, extra=None, **fields):
        body = {"connection_id": name, "conn_type": kind, "extra": extra and json.dumps(extra)}
        self.post("connections", **body, **fields)

    def pause(self, dag, is_paused=True):
        change = {"url": f"/api/v2/dags/{dag}", "json": {"is_paused": is_paused}}
        wait_for(f"{dag} to be parsed", lambda: self.api.patch(**change).is_success)

    def trigger(self, dag, due=None, **params):
        return self.post(f"dags/{dag}/dagRuns", logical_date=None, run_after=due, conf=params)

    def runs(self, dag):
        found = self.api.get(f"/api/v2/dags/{dag}/dagRuns").json().get("dag_runs", [])
        return sorted(found, key=lambda run: run["start_date"] or "~")

    def finished(self, dag, count=1):
        """The DAG's runs in the order that they began, once at least so many have all ended."""

        def ended():
            found = self.runs(dag)
            is_over = all(run["state"] in ("success", "failed") for run in found)
            return len(found) >= count and is_over and found

        return wait_for(f"{dag} to finish", ended)

    def of_run(self, run, path):
        name = quote(run["dag_run_id"])
        return self.api.get(f"/api/v2/dags/{run['dag_id']}/dagRuns/{name}/{path}").json()

    def tasks(self, run):
        """By id, with its index after that of a mapped task."""
        return {
            each["task_id"]: each for each in self.of_run(run, "taskInstances")["task_instances"]
        }

    def logs(self, run, task):
        """By worker, the messages that a task's tries logged there."""
        pattern = f"*/airflow/logs/dag_id={run['dag_id']}/run_id={run['dag_run_id']}/task_id={task}"
        return {
            folder.relative_to(self.folder).parts[0]: [
                json.loads(line)
                for file in sorted(folder.rglob("*.log"))
                for line in file.read_text().splitlines()
                if line.endswith("}")
            ]
            for folder in self.folder.glob(pattern)
        }
