"""What the recorder adds to a read. Run it in the environment that `make install-recorder` builds.

Each store returns a ready result, so that its own time does not hide the recorder's. Wrapped and
plain calls take turns, and the difference of their medians is the overhead. The CPU time is the
whole process's, so it includes the thread that writes.
"""

import statistics
import tempfile
import time
from datetime import UTC, datetime

import memcensus_recorder
from langchain_core.documents import Document
from langchain_core.retrievers import BaseRetriever
from langchain_core.runnables import RunnableLambda
from langgraph.store.base import SearchItem
from langgraph.store.memory import InMemoryStore

CALLS = 20_000
TEXT = "A memory of about the usual length, which is a sentence or two. " * 3


def langgraph_store(results):
    now = datetime.now(UTC)
    value = {"text": TEXT, "kind": "fact"}
    found = [SearchItem(("memories", "ana"), f"m{n}", value, now, now, 0.5) for n in range(results)]

    class Store(InMemoryStore):
        def batch(self, ops):
            return [found]

    return Store, lambda store: store.search(("memories", "ana"), query="q")


def retriever(results):
    found = [Document(TEXT, id=f"m{n}") for n in range(results)]

    class Retriever(BaseRetriever):
        def _get_relevant_documents(self, query):
            return found

    return Retriever, lambda each: each.invoke("q")


def timed(read, target):
    times, cpu = [], time.process_time()
    for _ in range(CALLS // 20):
        began = time.perf_counter()
        read(target)
        times.append(time.perf_counter() - began)
    assert memcensus_recorder.flush(60)
    return times, time.process_time() - cpu


def measure(make, results, folder, holdout):
    kind, read = make(results)
    targets = kind(), memcensus_recorder.wrap(kind(), folder, holdout=holdout)
    times, cpu = ([], []), [0.0, 0.0]
    for side in (0, 1) * 20:
        more, spent = timed(read, targets[side])
        times[side].extend(more)
        cpu[side] += spent
    plain, wrapped = (statistics.quantiles(each, n=100) for each in times)
    median, tail = ((wrapped[at] - plain[at]) * 1e6 for at in (49, 98))
    print(
        f"{make.__name__:16} {results:3} results, holdout {holdout:3}: "
        f"{median:4.0f} µs at the median, "
        f"{tail:5.0f} µs at p99, {(cpu[1] - cpu[0]) / CALLS * 1e6:4.0f} µs of CPU"
    )


def measure_marks(folder):
    ids, times = [f"m{n}" for n in range(10)], {"record": [], "used": [], "outcome": []}

    def call(name, *args, **kwargs):
        began = time.perf_counter()
        result = getattr(memcensus_recorder, name)(*args, **kwargs)
        times[name].append(time.perf_counter() - began)
        return result

    for number in range(CALLS // 4):
        found = call("record", ids, folder, holdout=0.2)
        call("used", found[:2], of=found)
        call("outcome", True, folder)
        assert number % 1000 or memcensus_recorder.flush(60)
    for name, each in times.items():
        print(f"{name:16} {statistics.median(each) * 1e6:4.0f} µs at the median")


def main(folder):
    measure_marks(folder)
    for make in (langgraph_store, retriever):
        for results in (5, 10, 50):
            for holdout in (0, 0.2):
                measure(make, results, folder, holdout)
    assert memcensus_recorder.close() and not memcensus_recorder.dropped()


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        # Inside a run, so that finding the user is part of the cost.
        config = {"configurable": {"user_id": "ana", "thread_id": "chat"}}
        RunnableLambda(main).invoke(scratch, config)
