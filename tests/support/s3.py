"""A real S3 server on loopback: SeaweedFS, from conda-forge's `seaweedfs`."""

import json
import os
import secrets
import shutil
import subprocess
import tempfile
import time
from contextlib import contextmanager
from pathlib import Path

import pytest

from tests.support.servers import free_port

INSTALLED = Path("~/.cache/memcensus-seaweedfs/bin").expanduser()
BUCKET = "audits"
_PORTS = [f"{x}.port{y}" for x in ("master", "volume", "filer", "s3") for y in ("", ".grpc")]
_START_SECONDS = 180


class Server:
    """It keeps its ports and its data from one `start` to the next."""

    def __init__(self, folder):
        self.program = shutil.which("weed") or shutil.which("weed", path=INSTALLED)
        if not self.program:
            pytest.skip(f"SeaweedFS is not installed: no weed on PATH or in {INSTALLED}")
        self.folder, self.process = Path(folder), None
        ports = set()
        while len(ports) < len(_PORTS):
            ports.add(free_port())
        self.ports = dict(zip(_PORTS, ports, strict=True))
        self.endpoint = f"http://127.0.0.1:{self.ports['s3.port']}"
        self.key, self.secret = f"key{secrets.token_hex(8)}", secrets.token_hex(20)

    @property
    def environment(self):
        """The variables that point a client at this server, and at nothing else."""
        return {
            "AWS_ENDPOINT_URL": self.endpoint,
            "AWS_ACCESS_KEY_ID": self.key,
            "AWS_SECRET_ACCESS_KEY": self.secret,
            "AWS_DEFAULT_REGION": "us-east-1",
            "AWS_EC2_METADATA_DISABLED": "true",
            "AWS_CONFIG_FILE": os.devnull,
            "AWS_SHARED_CREDENTIALS_FILE": os.devnull,
        }

    def files(self):
        """An fsspec file system, for a test to look into the bucket."""
        return pytest.importorskip("s3fs").S3FileSystem(
            key=self.key,
            secret=self.secret,
            endpoint_url=self.endpoint,
            client_kwargs={"region_name": "us-east-1"},
            config_kwargs={"retries": {"max_attempts": 1}},
            use_listings_cache=False,
            skip_instance_cache=True,
        )

    def url(self, name=None):
        """The URL of a folder in the bucket: by default, a new one."""
        return f"s3://{BUCKET}/{name or secrets.token_hex(4)}"

    def start(self):
        """Returns once the bucket takes a write."""
        files = self.files()
        user = {
            "name": "tester",
            "credentials": [{"accessKey": self.key, "secretKey": self.secret}],
            "actions": ["Admin", "Read", "Write", "List", "Tagging"],
        }
        (self.folder / "users.json").write_text(json.dumps({"identities": [user]}))
        flags = {
            **self.ports,
            **dict.fromkeys(("ip", "ip.bind", "s3.ip.bind"), "127.0.0.1"),
            "dir": self.folder,
            "s3.config": self.folder / "users.json",
            "s3.port.iceberg": 0,
            "master.telemetry": "false",
            "master.raftHashicorp": "true",  # which elects its leader sooner
            "master.electionTimeout": "1s",
            "master.volumeSizeLimitMB": 1000,
            "volume.max": 100,
            "volume.minFreeSpace": "100MiB",
        }
        command = [self.program, "server", "-s3", *(f"-{k}={v}" for k, v in flags.items())]
        with (self.folder / "log").open("ab") as log:
            self.process = subprocess.Popen(command, cwd=self.folder, stdout=log, stderr=log)
        deadline = time.monotonic() + _START_SECONDS
        while True:
            try:
                if not files.exists(BUCKET):
                    files.mkdir(BUCKET)
                files.pipe_file(f"{BUCKET}/ready", b"ready")
                return
            except Exception as error:
                if self.process.poll() is not None or time.monotonic() > deadline:
                    self.stop()
                    raise AssertionError((self.folder / "log").read_text()[-3000:]) from error
                time.sleep(0.3)

    def stop(self):
        """At once, as a crash would."""
        if self.process:
            self.process.kill()
            self.process.wait()


@contextmanager
def running_s3():
    """Start a server with one empty bucket."""
    with tempfile.TemporaryDirectory(prefix="memcensus-s3-") as folder:
        server = Server(folder)
        try:
            server.start()
            yield server
        finally:
            server.stop()
