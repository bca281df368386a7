"""The command line in this process, on the SQL that dbt compiled.

As a program it runs one command for each line of JSON on its input, for tests in an environment
that has no memcensus. dbt and Great Expectations then load once, and not for each audit.
"""

import io
import json
import os
import sys
from contextlib import chdir, nullcontext, redirect_stderr, redirect_stdout
from unittest.mock import patch

import pytest

from memcensus import pipeline
from memcensus.cli import main
from tests.support.models import without_dbt


def exit_status(folder, *arguments):
    with (
        chdir(folder),
        patch.object(sys, "argv", ["memcensus", *map(str, arguments)]),
        patch.object(pipeline.warm_process, "started", lambda work, _: nullcontext(work)),
        without_dbt(),
        pytest.raises(SystemExit) as end,
    ):
        main()
    return end.value.code


if __name__ == "__main__":
    for folder, *arguments in map(json.loads, sys.stdin):
        os.environ["HOME"] = folder
        with redirect_stdout(io.StringIO()) as said, redirect_stderr(said):
            status = exit_status(folder, *arguments)
        print(json.dumps([status, said.getvalue()]), flush=True)
