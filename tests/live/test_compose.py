import json
import os
import shutil
import subprocess

import pytest

from tests.live.cluster import ROOT, new_env


def compose_config(variables):
    program = shutil.which("docker-compose")
    if not program:
        pytest.skip("docker-compose is not on PATH")
    command = [
        program,
        "--env-file",
        os.devnull,
        "--profile",
        "celery",
        "config",
        "--format",
        "json",
    ]
    return subprocess.run(command, cwd=ROOT, env=variables, capture_output=True, text=True)


def test_the_file_is_valid_closed_to_the_network_and_read_only_on_sources():
    done = compose_config(new_env())
    assert done.returncode == 0, done.stderr
    services = json.loads(done.stdout)["services"]
    assert [name for name, service in services.items() if "healthcheck" not in service] == [
        "migrate"
    ]
    assert {port["host_ip"] for s in services.values() for port in s.get("ports", [])} == {
        "127.0.0.1"
    }
    ours = {name: x for name, x in services.items() if x["image"] == "memcensus:local"}
    assert [name for name, service in ours.items() if "build" in service] == ["migrate"]
    assert {service["pull_policy"] for service in ours.values()} == {"never"}
    mounts = [mount for service in services.values() for mount in service.get("volumes", [])]
    assert {mount.get("read_only") for mount in mounts if mount["type"] == "bind"} == {True}


@pytest.mark.parametrize(
    "secret", [name for name in new_env() if name.endswith(("WORD", "SECRET", "KEY"))]
)
def test_no_secret_has_a_default(secret):
    done = compose_config({name: value for name, value in new_env().items() if name != secret})
    assert done.returncode != 0 and secret in done.stderr
