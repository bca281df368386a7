"""A throwaway Postgres on loopback, for tests that need the real thing."""

import os
import secrets
import shutil
import subprocess
import tempfile
from contextlib import contextmanager
from pathlib import Path

import pytest

from tests.support.servers import free_port


def _programs():
    """Those of a server that has pgvector, if there is one."""
    folders = [*map(Path, os.get_exec_path()), *sorted(Path("/usr/lib/postgresql").glob("*/bin"))]
    found = [(x / "initdb").resolve().parent for x in folders if (x / "initdb").exists()]
    if not found:
        pytest.skip("Postgres is not installed: no initdb on PATH or in /usr/lib/postgresql")
    return max(found, key=lambda each: any(each.parent.glob("share/extension/vector.control")))


@contextmanager
def running_postgres():
    """Start an empty server and give its URL, which holds a password."""
    programs, port, password = _programs(), free_port(), secrets.token_hex(12)
    # Postgres refuses to run as root, and another user cannot enter pytest's own folders.
    user = "nobody" if os.geteuid() == 0 else None
    with tempfile.TemporaryDirectory(prefix="memcensus-postgres-") as folder:
        data, password_file = Path(folder, "data"), Path(folder, "password")
        password_file.write_text(password)
        if user:
            shutil.chown(folder, user)
            shutil.chown(password_file, user)

        def run(program, *arguments):
            command = [programs / program, "-D", data, *arguments]
            done = subprocess.run(command, cwd=folder, user=user, capture_output=True, text=True)
            assert done.returncode == 0, done.stdout + done.stderr

        login = ["-U", "tester", "-A", "scram-sha-256", "--pwfile", password_file]
        run("initdb", *login, "-E", "UTF8", "--no-locale", "--no-sync")
        options = f"-h 127.0.0.1 -p {port} -k '' -c fsync=off"
        run("pg_ctl", "-w", "-l", Path(folder, "log"), "-o", options, "start")
        try:
            yield f"postgresql://tester:{password}@127.0.0.1:{port}/postgres"
        finally:
            run("pg_ctl", "-w", "-m", "immediate", "stop")
