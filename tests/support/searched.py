"""An application whose search can be damaged: `searched.py`, in a folder with its two files.

items.jsonl is its store, and app.json its settings. It ranks by the share of words in common.
"""

import json
import random
import sys
import time
from pathlib import Path

USERS = ("ana", "bo", "chen", "dara", "eli")
CANARY = {"command": [sys.executable, "-S", __file__], "stream": True}


def memories(count, start=0):
    """Each is eight words of a small vocabulary."""
    for number in range(start, start + count):
        draw = random.Random(number)
        yield {
            "id": f"m{number}",
            "user_id": USERS[number % len(USERS)],
            "kind": "event" if number % 7 == 0 else "fact",
            "created_at": f"2025-{1 + number // 28 % 12:02}-{1 + number % 28:02}",
            "text": " ".join(f"quokka{each:03}" for each in draw.sample(range(300), 8)),
        }


def store(folder, items, **settings):
    (folder / "items.jsonl").write_text("".join(json.dumps(each) + "\n" for each in items))
    (folder / "app.json").write_text(json.dumps(settings))


def _search(items, app, request):
    asked, is_wide = set(request["query"].split()), request.get("unfiltered")
    if not app.get("keywords"):
        asked = {word[: len("quokka000")] for word in asked}
    scores = {
        item["id"]: 0 if item["id"] in app.get("other_model", ()) else len(asked & words) / 8
        for item, words in items
        if item["user_id"] == request["user"] or app.get("leaks")
        if item["id"] not in app.get("unindexed", ())
        if is_wide or item["kind"] != app.get("hidden_kind")
    }
    least = 0 if request["k"] else app.get("threshold", 0)
    ranked = sorted((x for x in scores if scores[x] >= least), key=lambda x: -scores[x])
    ids = ranked[: request["k"] or app.get("k", 3)]
    return {"ids": ids, "scores": [scores[each] for each in ids], "unfiltered": bool(is_wide)}


def main():
    app, lines = json.loads(Path("app.json").read_text()), Path("items.jsonl").read_text()
    stored = [each for each in map(json.loads, lines.splitlines()) if not each.get("deleted_at")]
    items = [(item, set(item["text"].split())) for item in stored]
    for number, request in enumerate(map(json.loads, sys.stdin)):
        if number == 2 and app.get("fault") == "hangs":
            time.sleep(60)
        if number == 2 and app.get("fault") == "dies":
            sys.exit("out of memory")
        if number == 2 and app.get("fault") == "noise":
            print("Loading the model...")
        print(json.dumps(_search(items, app, request)), flush=True)


if __name__ == "__main__":
    main()
