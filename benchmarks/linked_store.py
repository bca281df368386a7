"""Generate a store of linked records, and time reading it, auditing it and gating into it.

python benchmarks/linked_store.py [--records 50000] [--audit]
"""

import argparse
import itertools
import random
import resource
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from memcensus.config import load_config
from memcensus.extract import extract_only

_SYLLABLES = [a + b for a in "bdfgklmnprstvz" for b in "aeiou"]
_WORDS = ["".join(parts) for parts in itertools.product(_SYLLABLES, repeat=3)][::11]
_ZIPF = list(itertools.accumulate(1 / rank for rank in range(1, len(_WORDS) + 1)))
_TOPICS = ["billing", "deploy", "search", "alerts", "backup", "access", "mailer", "pricing"]
BOILERPLATE = "Nothing to add beyond what the ticket already says.\n"


def prose(chance: random.Random, words: int) -> str:
    drawn = chance.choices(_WORDS, cum_weights=_ZIPF, k=words)
    return "\n\n".join(" ".join(drawn[at : at + 60]) + "." for at in range(0, words, 60)) + "\n"


def name_of(number: int) -> str:
    return f"{_TOPICS[number % len(_TOPICS)]}-{number}"


def write_record(folder: Path, name: str, body: str, declared_id: str | None = None) -> None:
    declared = f"id: {declared_id}\n" if declared_id else ""
    header = f"---\n{declared}name: {name}\ndescription: About {name}\ntype: project\n---\n\n"
    (folder / f"{name}.md").write_text(header + body, encoding="utf-8")


def write_store(folder: Path, records: int, links: int, words: int = 500) -> None:
    """Exactly `links` pairs. Most stay within a topic, and favour records that are linked already.

    Every fifth record has a code sample, and every fiftieth a dangling link.
    """
    chance = random.Random(1)
    folder.mkdir(parents=True)
    targets: list[set[int]] = [set() for _ in range(records)]
    popular = [[topic] for topic in range(len(_TOPICS))]
    while links:
        one = chance.randrange(records)
        pool = popular[one % len(_TOPICS)] if chance.random() < 0.95 else chance.choice(popular)
        other = chance.choice(pool)
        if one != other and other not in targets[one]:
            targets[one].add(other)
            popular[one % len(_TOPICS)].append(one)
            popular[other % len(_TOPICS)].append(other)
            links -= 1
    for number, listed in enumerate(targets):
        body = prose(chance, words) + "".join(f"\nSee [[{name_of(x)}]].\n" for x in sorted(listed))
        if number % 5 == 0:
            body += f"\n```\n[[{name_of(number + 1)}]]\n```\n"
        if number % 50 == 0:
            body += f"\nAlso [[{name_of(number + 1)}x]].\n"
        write_record(folder, name_of(number), body, f"r{number}" if number % 3 == 0 else None)
    lines = (f"- [{name_of(x)}]({name_of(x)}.md) \N{EM DASH} a hook\n" for x in range(records))
    (folder / "MEMORY.md").write_text("".join(lines), encoding="utf-8")


def write_incoming(folder: Path, files: int, resolvable: int, words: int = 500) -> None:
    chance = random.Random(2)
    folder.mkdir(parents=True)
    for number in range(files):
        has_token = number < resolvable
        body = prose(chance, words) if has_token and number % 2 else BOILERPLATE
        declared = f"n{number}" if has_token and not number % 2 else None
        write_record(folder, f"incoming-{number}", body, declared)


def _time_command(label: str, *arguments: object) -> None:
    started = time.perf_counter()
    command = [sys.executable, "-m", "memcensus", *map(str, arguments)]
    done = subprocess.run(command, capture_output=True, text=True)
    if done.returncode > 1:
        sys.exit(done.stderr)
    print(f"{label}: {time.perf_counter() - started:.1f} s")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--records", type=int, default=50_000)
    parser.add_argument("--audit", action="store_true", help="also time a whole weekly run")
    asked = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        root = Path(scratch)
        write_store(root / "small", 867, 1315)
        write_incoming(root / "incoming", 661, 611)
        _time_command("gate, 661 files into 867 records", "gate", root / "incoming", root / "small")

        write_store(root / "store", asked.records, asked.records * 3 // 2)
        size = sum(file.stat().st_size for file in (root / "store").iterdir())
        source = f"markdown:{root / 'store'}"
        started, used = time.perf_counter(), time.process_time()
        extract_only(load_config(sources=[source], home=root / "read"))
        print(
            f"read and archive {asked.records:,} records, {size / 1e6:.0f} MB: "
            f"{time.perf_counter() - started:.1f} s ({time.process_time() - used:.1f} s of CPU), "
            f"peak {resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024:.0f} MB"
        )
        if asked.audit:
            _time_command("whole audit", "run", source, "--home", root / "audit")


if __name__ == "__main__":
    main()
