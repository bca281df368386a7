"""The simulated assistant's search, as the canary calls it: `search.py ITEMS MODEL_FILE`.

Its embedding hashes each word. The stored vectors are the first model's, and the queries' are
those of the model that the file names.
"""

import json
import sys
import zlib
from collections import Counter
from pathlib import Path

FIRST_MODEL, SHARED_OWNER, RESULTS = "small-1", "handbook", 5
_WIDTH = 512


def _embedding(text: str, model: str) -> Counter[int]:
    return Counter(zlib.crc32(f"{model} {word}".encode()) % _WIDTH for word in text.lower().split())


def main(items: Path, model_file: Path) -> None:
    stored = [json.loads(line) for line in items.read_text().splitlines()]
    vectors = {item["id"]: _embedding(item["content"], FIRST_MODEL) for item in stored}
    model = model_file.read_text().strip()
    for request in map(json.loads, sys.stdin):
        query = _embedding(request["query"], model)
        scores = {
            item["id"]: (query & vectors[item["id"]]).total()
            / (query | vectors[item["id"]]).total()
            for item in stored
            if item["user_id"] in (request["user"], SHARED_OWNER)
        }
        ids = sorted(scores, key=lambda each: -scores[each])[: request["k"] or RESULTS]
        print(json.dumps({"ids": ids, "scores": [scores[each] for each in ids]}), flush=True)


if __name__ == "__main__":
    main(*map(Path, sys.argv[1:]))
