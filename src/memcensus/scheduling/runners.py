"""Runners that call `memcensus step` elsewhere. They are copied into the thin DAG file too."""

import json
import logging
import os
import re
import subprocess
import threading
import uuid
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass
from types import SimpleNamespace
from typing import IO, Any

from airflow.sdk import Connection

_LINE = re.compile(r"(?:(INFO|WARNING|ERROR) )?(.*)", re.S)
# These hold Airflow's own secrets, or would put Airflow's packages in the other environment.
_NOT_PASSED = ("AIRFLOW__", "PYTHONPATH", "PYTHONHOME")
_POD_ANSWER = "/airflow/xcom/return.json"


@dataclass(frozen=True)
class Remote:
    # The config's path where the steps run.
    config: str
    connections: list[str]
    # What this file was generated from, so that a step can tell when the config has moved on.
    outline: dict[str, Any]

    def arguments(self, name: str) -> list[str]:
        return ["step", name, "--config", self.config]

    def input(self, given: dict[str, Any]) -> str:
        """One line of JSON. It holds secrets, so it must never be logged or be an argument."""
        found = {name: _connection(name) for name in self.connections}
        return json.dumps(given | {"connections": found, "outline": self.outline})


def _connection(name: str) -> dict[str, Any] | str:
    """Its fields, or the kind of error. The step decides whether it can do without."""
    try:
        found = Connection.get(name)
        return dict(found.to_dict(validate=False), uri=found.get_uri())
    except Exception as error:  # each secrets backend has errors of its own
        return type(error).__name__


@dataclass(frozen=True)
class Command(Remote):
    command: list[str]

    def __call__(self, name: str, given: dict[str, Any], _: Mapping[str, Any]) -> dict[str, Any]:
        text, pipe = self.input(given), subprocess.PIPE
        try:
            process: Any = subprocess.Popen(
                [*self.command, *self.arguments(name), "--attached"],
                env={k: v for k, v in os.environ.items() if not k.startswith(_NOT_PASSED)},
                stdin=pipe,
                stdout=pipe,
                stderr=pipe,
            )
        except OSError as error:
            return {"error": f"cannot run {self.command[0]}: {error.strerror}", "retry": False}
        printed: list[bytes] = []
        # The log is relayed on this thread, so that Airflow's timeout can interrupt it.
        reader = threading.Thread(target=printed.extend, args=[process.stdout], daemon=True)
        reader.start()
        try:
            with suppress(BrokenPipeError):
                process.stdin.write(f"{text}\n".encode())
                process.stdin.flush()
            last = _relay(process.stderr)
            status = process.wait()
            reader.join()
        finally:
            # The step ends when its input closes, even in a container or on another machine.
            with suppress(BrokenPipeError):
                process.stdin.close()
            process.terminate()
        # A wrapper may print lines of its own.
        for line in reversed(printed):
            with suppress(ValueError):
                if isinstance(answer := json.loads(line), dict) and answer.get("step") == name:
                    return answer
        cause = f"{self.command[0]} ended with status {status} and gave no answer"
        return {"error": f"{cause}. Its last line: {last}" if last else cause, "retry": True}


def _relay(lines: IO[bytes]) -> str:
    """Put each line in the task's log at its own level, and give the last."""
    last = ""
    for line in lines:
        if (match := _LINE.match(line.decode(errors="replace").rstrip())) and match[2]:
            level, last = getattr(logging, match[1] or "INFO"), match[2]
            logging.getLogger("memcensus").log(level, "%s", last)
    return last


@dataclass(frozen=True)
class Pod(Remote):
    command: list[str]
    # KubernetesPodOperator's arguments.
    pod: dict[str, Any]

    def __call__(
        self, name: str, given: dict[str, Any], context: Mapping[str, Any]
    ) -> dict[str, Any]:
        from airflow.providers.cncf.kubernetes.operators.pod import KubernetesPodOperator
        from airflow.providers.cncf.kubernetes.secret import Secret

        ti = context["ti"]
        # A retry gets the same name, and so replaces the Secret that a killed try left.
        place = f"{ti.dag_id} {ti.run_id} {ti.task_id} {ti.map_index} {name}"
        secret = f"memcensus-{uuid.uuid5(uuid.NAMESPACE_URL, place).hex}"
        mounted = f"/run/{secret}"
        files = ["--input", f"{mounted}/input.json", "--output", _POD_ANSWER]
        operator = KubernetesPodOperator(
            **self.pod,
            task_id=f"memcensus-{name}",
            cmds=self.command,
            arguments=[*self.arguments(name), *files],
            secrets=[Secret("volume", mounted, secret)],
            do_xcom_push=True,
            reattach_on_restart=False,
            log_pod_spec_on_failure=False,
            active_deadline_seconds=round(60 * self.outline["task_minutes"]),
        )
        if getattr(ti, "task", None):
            ti.task.on_kill = operator.on_kill
        # The operator pushes XComs of its own, which a callback for a lost task cannot do.
        labels = {key: getattr(ti, key) for key in ("dag_id", "map_index", "try_number")}
        stand_in = SimpleNamespace(
            **labels, task_id=operator.task_id, xcom_push=lambda *_, **__: None
        )
        inner = {"ti": stand_in, "dag": context.get("dag"), "run_id": ti.run_id}
        operator.pod_request_obj = operator.build_pod_request_obj(inner)
        namespace = operator.pod_request_obj.metadata.namespace

        def delete_secret() -> None:
            with suppress(Exception):  # most often, there is none
                operator.client.delete_namespaced_secret(secret, namespace)

        # In a Secret, because whoever may list pods can read their arguments and variables.
        body = {"metadata": {"name": secret}, "stringData": {"input.json": self.input(given)}}
        delete_secret()
        try:
            operator.client.create_namespaced_secret(namespace, body)
            return operator.execute_sync(inner) or {
                "error": "the pod gave no answer",
                "retry": True,
            }
        finally:
            delete_secret()
