"""Try the canary against real embeddings, behind a timeout that is too short and one that is not.

pip install onnxruntime 'tokenizers<1' huggingface_hub numpy
python -m benchmarks.canary_embeddings [FOLDER_OF_OTHER_NOTES]

`memcensus` must be on PATH, and may be in another environment.
"""

import json
import subprocess
import sys
import tempfile
from pathlib import Path

import numpy as np
import onnxruntime
from huggingface_hub import hf_hub_download
from tokenizers import Tokenizer

from tests.support.search_server import PARAPHRASES, RECORDS, serving

MODEL = "Xenova/all-MiniLM-L6-v2"


def embed(texts: list[str], weights: str, tokenizer: Tokenizer) -> np.ndarray:
    """Loads the model for each call, as a search that starts a process does."""
    session = onnxruntime.InferenceSession(weights)
    vectors = []
    for text in texts:
        ids = np.array([tokenizer.encode(text).ids])
        given = {"input_ids": ids, "attention_mask": ids * 0 + 1, "token_type_ids": ids * 0}
        vectors.append(session.run(None, given)[0][0].mean(axis=0))
    return np.array(vectors) / np.linalg.norm(vectors, axis=1, keepdims=True)


def main() -> None:
    weights = hf_hub_download(MODEL, "onnx/model.onnx")
    tokenizer = Tokenizer.from_file(hf_hub_download(MODEL, "tokenizer.json"))
    tokenizer.no_padding()
    others = sorted(file for folder in sys.argv[1:] for file in Path(folder).rglob("*.md"))
    records = RECORDS | {f"other-{n}.md": file.read_text() for n, file in enumerate(others)}
    index = embed(list(records.values()), weights, tokenizer)

    def semantic(query: str) -> list[str]:
        scores = index @ embed([query], weights, tokenizer)[0]
        return [list(records)[number] for number in np.argsort(-scores)[:5]]

    probes = [{"target": name, "paraphrase": text} for name, text in PARAPHRASES.items()]
    for timeout_s in (0.02, 30):
        print(f"\n{len(records)} records, timeout {timeout_s} s", flush=True)
        with tempfile.TemporaryDirectory() as scratch:
            root = Path(scratch)
            (root / "notes").mkdir()
            for name, text in records.items():
                (root / "notes" / name).write_text(text)
            with serving(
                root / "log", timeout_s=timeout_s, semantic_s=0, semantic=semantic, records=records
            ) as url:
                config = {
                    "sources": ["markdown:notes"],
                    "retrieval": {"timeout_s": timeout_s},
                    "canary": {"url": url + "?q={query}", "probes": probes},
                }
                (root / "config.yml").write_text(json.dumps(config))
                subprocess.run(["memcensus", "canary", "--config", "config.yml"], cwd=root)


if __name__ == "__main__":
    main()
