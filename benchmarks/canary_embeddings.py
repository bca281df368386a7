"""Try the canary against real embeddings, behind a timeout that is too short and one that is not.

python -m benchmarks.canary_embeddings [FOLDER_OF_OTHER_NOTES]
"""

import json
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import numpy as np

from benchmarks.embeddings import embed
from tests.support.search_server import PARAPHRASES, RECORDS, serving

# As long as a search takes that loads its model for each call.
_LOADING_SECONDS = 0.2


def main() -> None:
    others = sorted(file for folder in sys.argv[1:] for file in Path(folder).rglob("*.md"))
    records = RECORDS | {f"other-{n}.md": file.read_text() for n, file in enumerate(others)}
    index = embed(list(records.values()))

    def semantic(query: str) -> list[str]:
        time.sleep(_LOADING_SECONDS)
        scores = index @ embed([query])[0]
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
                command = [sys.executable, "-m", "memcensus", "canary", "--config", "config.yml"]
                subprocess.run(command, cwd=root)


if __name__ == "__main__":
    main()
