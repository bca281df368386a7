"""How many edited copies the signature finds, and how many other items it pairs.

python -m benchmarks.near_duplicates [ITEMS]
"""

import csv
import random
import sys
import time
from collections import Counter
from collections.abc import Callable
from itertools import accumulate
from pathlib import Path
from tempfile import TemporaryDirectory

from memcensus.readers.signature import signatures
from tests.support import models

COPIES = 500
# Texts with different numbers are never paired, so these words have none.
_LETTERS = str.maketrans("0123456789", "bcfgjkmqsv")
_WORDS = [f"w{number}" for number in range(20_000)]
_ZIPF = list(accumulate(1 / rank for rank in range(1, len(_WORDS) + 1)))
_random = random.Random(1)


def _prose(length: int) -> list[str]:
    return _random.choices(_WORDS, cum_weights=_ZIPF, k=length)


def _template() -> list[str]:
    name, thing, place, day = (_random.randrange(size) for size in (2000, 300, 100, 7))
    return f"user n{name} ordered the t{thing} to p{place} on d{day}".split()


def _changed(count: int) -> Callable[[list[str]], list[str]]:
    def edit(words: list[str]) -> list[str]:
        places = _random.sample(range(len(words)), count)
        return [f"x{_random.getrandbits(32)}" if n in places else x for n, x in enumerate(words)]

    return edit


TEXTS = {
    "10 words": lambda: _prose(10),
    "40 words": lambda: _prose(40),
    "one template": _template,
}
EDITS: dict[str, Callable[[list[str]], list[str]]] = {
    "case": lambda words: [f"{word.upper()}," for word in words],
    "1 added": lambda words: [*words, "not"],
    "1 changed": _changed(1),
    "3 changed": _changed(3),
}


def measure(write: Callable[[], list[str]], items: int) -> str:
    texts = {f"o{number}": write() for number in range(items)}
    for number in range(COPIES * len(EDITS)):
        name = list(EDITS)[number % len(EDITS)]
        texts[f"{name}:o{number}"] = EDITS[name](texts[f"o{number}"])
    texts = {key: [x.translate(_LETTERS) for x in words] for key, words in texts.items()}
    rows = [(key, " ".join(words)) for key, words in texts.items()]
    began = time.process_time()
    signed = signatures([text for _, text in rows])
    microseconds = (time.process_time() - began) / len(signed) * 1e6
    with TemporaryDirectory() as folder:
        with Path(folder, "items.csv").open("w", newline="") as stream:
            csv.writer(stream).writerows([("id", "content"), *rows])
        with models.extracted(Path(folder), "items:items.csv") as db:
            near = models.run("int_duplicates", db).filter("not is_exact")
            pairs = near.select("item_id, keep_id").fetchall()
    found: Counter[str] = Counter()
    for pair in pairs:
        copy, original = sorted(pair, key=lambda key: ":" not in key)
        one, other = ({word.lower().strip(",") for word in texts[key]} for key in pair)
        if copy.endswith(f":{original}"):
            found[copy.partition(":")[0]] += 1
        else:
            found["other"] += 1
            found["unlike"] += len(one & other) < 0.6 * len(one | other)
    hits = ", ".join(f"{name} {found[name] / COPIES:.0%}" for name in EDITS)
    others = f"{found['other']} other pairs, {found['unlike']} with a Jaccard index under 0.6"
    return f"{hits}; {others}; {microseconds:.0f} microseconds an item"


if __name__ == "__main__":
    for kind, writer in TEXTS.items():
        print(f"{kind}: {measure(writer, int(sys.argv[1]) if sys.argv[1:] else 50_000)}")
