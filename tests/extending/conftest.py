import subprocess
import sys

import pytest

from memcensus import pipeline
from memcensus.plan import Request
from memcensus.project import changes
from tests.extending.tutorial import FILES
from tests.stores import AS_OF, NO_REPLAY, WEEK, healthy_system


@pytest.fixture(scope="session")
def tutorial(tmp_path_factory, configure):
    """The config and the published week of someone who followed the tutorial."""
    folder = tmp_path_factory.mktemp("tutorial")
    command = [sys.executable, "-m", "memcensus", "project", "copy", "my-project"]
    subprocess.run(command, cwd=folder, check=True)
    changes.write(folder / "my-project", FILES)
    _, sources = healthy_system(folder)
    config = configure(folder, sources, project="my-project", name="zebrafish", **NO_REPLAY)
    return config, pipeline.run(config, Request(WEEK, AS_OF))
