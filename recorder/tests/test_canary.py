"""One call answers the canary's stream from each library, and records nothing."""

import json
import os
import subprocess
import sys
from pathlib import Path

import pytest

OPENING = """
import memcensus_recorder as recorder
from langchain_core.embeddings import DeterministicFakeEmbedding

print("an application may print as it starts")
MODEL = DeterministicFakeEmbedding(size=8)
ROWS = [(f"{user}{n}", user, f"note {n} of {user}") for user in ("ana", "bo") for n in range(6)]
"""
CHROMA = """
import chromadb
from langchain_chroma import Chroma

vectors = Chroma("notes", MODEL, client=chromadb.EphemeralClient())
keys, users, texts = zip(*ROWS)
vectors.add_texts(list(texts), [{"user_id": each} for each in users], ids=list(keys))
"""
APPLICATIONS = {
    "langgraph": """
from langgraph.store.memory import InMemoryStore

store = InMemoryStore(index={"dims": 8, "embed": MODEL, "fields": ["text"]})
for key, user, text in ROWS:
    store.put(("notes", user), key, {"text": text})
recorder.answer_canary(recorder.wrap(store, "reads"), namespace=("notes", "{user}"), limit=2)
""",
    "chroma": CHROMA
    + """
class Embed(chromadb.EmbeddingFunction):
    def __call__(self, input):
        return MODEL.embed_documents(input)

collection = chromadb.EphemeralClient().get_collection("notes", embedding_function=Embed())
recorder.answer_canary(recorder.wrap(collection, "reads"), where={"user_id": "{user}"}, n_results=2)
""",
    "retriever": CHROMA
    + """
retriever = vectors.as_retriever(search_kwargs={"k": 2})
recorder.answer_canary(recorder.wrap(retriever, "reads"), filter={"user_id": "{user}"})
""",
    "mem0": """
import sys, json, types
from mem0 import Memory
from mem0.utils.factory import EmbedderFactory

EmbedderFactory.create = lambda *_: types.SimpleNamespace(
    embed=lambda text, *_: [abs(float(x)) for x in MODEL.embed_query(text)],
    config=types.SimpleNamespace(embedding_dims=8),
)
memory = Memory.from_config(json.loads(sys.argv[1]))
named = {memory.add(x, user_id=user, infer=False)["results"][0]["id"]: key for key, user, x in ROWS}
json.dump(named, open("names.json", "w"))
recorder.answer_canary(recorder.wrap(memory, "reads"), top_k=2)
""",
}


@pytest.mark.parametrize("library", APPLICATIONS)
def test_a_library_answers_as_its_user_and_as_deep_as_asked(library, tmp_path, config):
    (tmp_path / "search.py").write_text(OPENING + APPLICATIONS[library])
    requests = [{"query": "note 3 of bo", "user": "bo", "k": k} for k in (None, 5)]
    done = subprocess.run(
        [sys.executable, "search.py", json.dumps(config)],
        input="".join(json.dumps(each) + "\n" for each in requests),
        cwd=tmp_path,
        env=os.environ | {"PYTHONUNBUFFERED": ""},
        capture_output=True,
        text=True,
    )
    assert done.returncode == 0, done.stderr
    names = json.loads(file.read_text()) if (file := tmp_path / "names.json").exists() else {}
    usual, deep = (json.loads(line) for line in done.stdout.splitlines())
    found = [names.get(each, Path(each).name) for each in deep["ids"]]
    assert usual["ids"] == deep["ids"][:2] and len(found) == len(deep["scores"]) == 5
    assert found[0] == "bo3" and all(each.startswith("bo") for each in found)
    assert not any('"read"' in each.read_text() for each in tmp_path.glob("reads/*.jsonl"))
