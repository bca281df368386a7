"""A stand-in for Kubernetes, used as Airflow's local settings. It runs a pod's command here.

KubernetesPodOperator stays as it is, but for its client and its pod manager.
"""

import json
import os
import shutil
import subprocess
from pathlib import Path
from tempfile import TemporaryDirectory
from types import SimpleNamespace
from unittest.mock import AsyncMock, MagicMock

__all__ = ["dag_policy"]
HOME = Path(os.environ["AIRFLOW_HOME"])


def _create_secret(namespace, body):
    (folder := HOME / "secrets" / f"{namespace}.{body['metadata']['name']}").mkdir(parents=True)
    for name, text in body["stringData"].items():
        (folder / name).write_text(text)


def _delete_secret(name, namespace):
    shutil.rmtree(HOME / "secrets" / f"{namespace}.{name}")


def _run(pod):
    """The text that the pod leaves for the XCom sidecar."""
    container, volumes = pod.spec.containers[0], {x.name: x for x in pod.spec.volumes}
    with TemporaryDirectory() as empty:
        words = container.args
        for mount in container.volume_mounts:
            secret = volumes[mount.name].secret
            place = (
                f"{HOME}/secrets/{pod.metadata.namespace}.{secret.secret_name}" if secret else empty
            )
            words = [each.replace(mount.mount_path, place) for each in words]
        subprocess.run([*container.command, *words], env={"PATH": os.environ["PATH"]}, check=True)
        return Path(empty, "return.json").read_text()


def dag_policy(dag):
    from airflow.providers.cncf.kubernetes.operators.pod import KubernetesPodOperator
    from kubernetes.client import models

    client, manager = MagicMock(), MagicMock()
    client.create_namespaced_secret, client.delete_namespaced_secret = (
        _create_secret,
        _delete_secret,
    )
    manager.await_pod_start, manager.watch_pod_events = AsyncMock(), AsyncMock()

    def create_pod(pod):
        (HOME / "pods").mkdir(exist_ok=True)
        (HOME / "pods" / pod.metadata.name).write_text(json.dumps(pod.to_dict()))
        manager.extract_xcom.return_value = _run(pod)
        ended = models.V1ContainerState(terminated=models.V1ContainerStateTerminated(exit_code=0))
        facts = {"name": "base", "image": "", "ready": False, "restart_count": 0}
        statuses = [models.V1ContainerStatus(**facts, image_id="", state=ended)]
        pod.status = models.V1PodStatus(phase="Succeeded", container_statuses=statuses)
        client.list_namespaced_pod.return_value = SimpleNamespace(items=[pod])
        manager.read_pod.return_value = manager.await_pod_completion.return_value = pod
        return pod

    manager.create_pod = create_pod
    KubernetesPodOperator.client, KubernetesPodOperator.pod_manager = client, manager
