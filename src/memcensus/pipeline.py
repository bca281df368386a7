"""The steps in order. The DAG calls the same functions, one to a task."""

from collections.abc import Callable
from contextlib import AbstractContextManager, nullcontext

from memcensus.config import Config
from memcensus.extract import extract
from memcensus.plan import Request
from memcensus.progress import Progress, log
from memcensus.publish import Published, publish
from memcensus.transform import transform
from memcensus.validate import validate

Step = Callable[[str], AbstractContextManager[Progress]]


def run(config: Config, request: Request, step: Step = lambda _: nullcontext(log)) -> Published:
    with step("extract") as progress:
        plan = extract(config, request, progress)
    with step("transform") as progress:
        transform(config, plan, progress)
    with step("validate") as progress:
        validate(config, plan, progress)
    with step("publish") as progress:
        return publish(config, plan, progress)
