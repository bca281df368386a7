"""These tests run beside the real libraries, in the environment of `make test-recorder`."""

import json
import os
import subprocess
import tempfile
from pathlib import Path
from types import SimpleNamespace

import pytest

import memcensus_recorder

# Before any of the libraries is imported.
_MEM0_HOME = tempfile.TemporaryDirectory()
os.environ.update(
    MEM0_DIR=_MEM0_HOME.name,
    MEM0_TELEMETRY="False",
    ANONYMIZED_TELEMETRY="False",
    LANGSMITH_TRACING="false",
    LANGCHAIN_TRACING_V2="false",
)


from langchain_core.embeddings import DeterministicFakeEmbedding  # noqa: E402
from langchain_core.language_models import BaseChatModel  # noqa: E402
from langchain_core.messages import AIMessage  # noqa: E402
from langchain_core.outputs import ChatGeneration, ChatResult  # noqa: E402
from mem0.utils.factory import EmbedderFactory  # noqa: E402


class Model(BaseChatModel):
    """Makes the same tool calls, given as (name, arguments), unless a tool has just answered."""

    calls: list = []  # noqa: RUF012
    _llm_type = "scripted"

    def bind_tools(self, *_, **__):
        return self

    def _generate(self, messages, *_, **__):
        calls = [] if messages[-1].type == "tool" else self.calls
        made = [{"name": name, "args": args, "id": os.urandom(8).hex()} for name, args in calls]
        return ChatResult(generations=[ChatGeneration(message=AIMessage("ok", tool_calls=made))])


@pytest.fixture
def model():
    return lambda *calls: Model(calls=list(calls))


class Folder:
    """A recorder's folder, read back."""

    def __init__(self, path):
        self.path = path

    def __fspath__(self):
        return str(self.path)

    @property
    def files(self):
        assert memcensus_recorder.flush(30)
        return sorted(self.path.glob("*.jsonl"))

    @property
    def text(self):
        return "".join(file.read_text() for file in self.files)

    def events(self, kind):
        return [x for x in map(json.loads, self.text.splitlines()) if x["event"] == kind]

    def reads(self, fields):
        rows = [tuple(x.get(name) for name in fields.split()) for x in self.events("read")]
        return rows if " " in fields else [row[0] for row in rows]

    def drops(self):
        total = {}
        for each in self.events("dropped"):
            total[each["reason"]] = total.get(each["reason"], 0) + each["count"]
        return total


@pytest.fixture(scope="session", autouse=True)
def _own_cache(tmp_path_factory):
    os.environ["MEMCENSUS_CACHE"] = str(tmp_path_factory.mktemp("cache"))


@pytest.fixture(scope="session")
def memcensus():
    """Run a command in a folder, for its exit status and output. One process runs them all."""
    command = [Path(os.environ["MEMCENSUS"]).with_name("python"), "-m", "tests.support.commands"]
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}
    with subprocess.Popen(command, cwd=Path(__file__).parents[2], **pipes) as process:

        def run(folder, *arguments):
            print(json.dumps([str(folder), *arguments]), file=process.stdin, flush=True)
            return json.loads(process.stdout.readline())

        yield run


@pytest.fixture
def log(tmp_path):
    return Folder(tmp_path / "reads")


@pytest.fixture
def config(tmp_path, monkeypatch):
    """For mem0."""
    model = DeterministicFakeEmbedding(size=8)
    embedder = SimpleNamespace(
        embed=lambda text, *_: [float(x) for x in model.embed_query(text)],
        config=SimpleNamespace(embedding_dims=8),
    )
    monkeypatch.setattr(EmbedderFactory, "create", lambda *_: embedder)
    vectors = {"path": str(tmp_path / "qdrant"), "embedding_model_dims": 8}
    return {
        "vector_store": {"provider": "qdrant", "config": vectors},
        # It is never called, since nothing is inferred.
        "llm": {"config": {"api_key": "unused", "openai_base_url": "http://127.0.0.1:9"}},
        "history_db_path": str(tmp_path / "history.db"),
    }
