"""A small assistant for several users, with a LangGraph store. It needs no model and no network.

In a copy of this folder:

    pip install langgraph langgraph-checkpoint-sqlite path/to/memcensus/recorder
    python app.py

Then, where memcensus is installed:

    memcensus init . --canary
    memcensus run --config memcensus.yml

It has four faults for the audit to find. Trip planning searches every user's memories. Ana's diet
is stored twice, which pushes her drink out of the prompt. Nothing ever asks for a hobby.

With EMBEDDING_MODEL=v2 in its environment, queries no longer fit the stored vectors. No search
fails, and `memcensus canary` does.

A fifth fault takes an experiment to find: one memory is out of date, and spoils the answers that
rest on it. `python app.py --holdout` simulates 3,000 conversations, withholds each memory from 30%
of them, and logs whether the user was satisfied. The audit then names that memory.
"""

import argparse
import json
import math
import os
import random
import re
from typing import TypedDict

import memcensus_recorder
from langchain_core.runnables import RunnableConfig
from langgraph.graph import START, StateGraph
from langgraph.store.base import BaseStore, SearchItem
from langgraph.store.sqlite import SqliteStore

MEMORIES = [
    ("ana", "diet", "food", "Ana is vegetarian and avoids mushrooms."),
    ("ana", "diet-again", "food", "Ana is vegetarian and avoids mushrooms."),
    ("ana", "drink", "food", "Ana takes her coffee black."),
    ("ana", "seat", "trip", "Ana books an aisle seat on long flights."),
    ("ana", "hobby", "hobby", "Ana climbs on Thursday evenings."),
    ("bo", "diet", "food", "Bo is allergic to peanuts."),
    ("bo", "seat", "trip", "Bo takes the night train where there is one."),
    ("bo", "job", "work", "Bo manages the support team in Bergen."),
    ("bo", "hobby", "hobby", "Bo restores old radios."),
    ("chen", "job", "work", "Chen starts a new role in March."),
    ("chen", "hours", "work", "Chen holds no meetings before ten."),
    ("dara", "diet", "food", "Dara cooks for a family of five."),
    ("dara", "hobby", "hobby", "Dara sings in a choir."),
]
QUESTIONS = [
    *((user, topic) for user in ("ana", "bo", "chen", "dara") for topic in ("food", "work")),
    ("ana", "trip"),
    ("dara", "trip"),
    ("ana", "food"),
]
MEMORIES_IN_PROMPT = 2
WIDTH = 128
OUT_OF_DATE = "chen/hours"
# No experiment may hide an allergy.
HOLDOUT = memcensus_recorder.Holdout(0.3, salt="first", exempt=["memories.bo/diet"])


class Turn(TypedDict, total=False):
    topic: str
    found: list[SearchItem]
    shown: list[SearchItem]
    prompt: str


def embed(text: str) -> list[float]:
    """Stands for an embedding model. Each word has a direction, and each model has its own."""
    model = os.environ.get("EMBEDDING_MODEL", "v1")
    words = [random.Random(f"{model} {word}") for word in re.findall(r"\w+", text.lower())]
    vector = [sum(word.gauss(0, 1) for word in words) for _ in range(WIDTH)]
    length = math.hypot(*vector) or 1
    return [round(each / length, 4) for each in vector]


def search(store: BaseStore, query: str, user: str, k: int | None = None) -> list[SearchItem]:
    """The assistant's search by meaning, for a question in the user's own words."""
    asked, found = embed(query), store.search(("memories", user), limit=1000)
    for item in found:
        item.score = sum(x * y for x, y in zip(asked, item.value["vector"], strict=True))
    return sorted(found, key=lambda item: -item.score)[: k or 1]


def recall(turn: Turn, config: RunnableConfig, store: BaseStore) -> Turn:
    user = config["configurable"]["user_id"]
    namespace = ("memories",) if turn["topic"] == "trip" else ("memories", user)
    return {"found": store.search(namespace, query=turn["topic"], filter={"topic": turn["topic"]})}


def write_prompt(turn: Turn) -> Turn:
    shown = turn["found"][:MEMORIES_IN_PROMPT]
    memcensus_recorder.delivered(shown, of=turn["found"])  # optional
    # A model would cite its sources. This assistant answers from the first memory.
    memcensus_recorder.used(shown[:1], of=turn["found"])  # optional
    return {"shown": shown, "prompt": " ".join(item.value["text"] for item in shown)}


def names(items: list[SearchItem]) -> list[str]:
    return [f"{item.namespace[1]}/{item.key}" for item in items]


def is_satisfied(turn: Turn, chance: random.Random) -> bool:
    """Stands for a thumbs-up, a solved ticket or a passed test."""
    return chance.random() < (0.25 if OUT_OF_DATE in names(turn["shown"]) else 0.8)


def main() -> None:
    parser = argparse.ArgumentParser()
    parser.add_argument("--holdout", action="store_true", help="run the experiment")
    is_experiment, chance = parser.parse_args().holdout, random.Random(0)
    questions = chance.choices(QUESTIONS, k=3000) if is_experiment else QUESTIONS

    with SqliteStore.from_conn_string("memories.db") as store:
        store = memcensus_recorder.wrap(
            store, "memory-reads", holdout=HOLDOUT if is_experiment else None
        )
        for user, key, topic, text in MEMORIES:
            store.put(
                ("memories", user), key, {"text": text, "topic": topic, "vector": embed(text)}
            )

        graph = StateGraph(Turn).add_sequence([recall, write_prompt]).add_edge(START, "recall")
        assistant = graph.compile(store=store)
        for number, (user, topic) in enumerate(questions):
            chat = f"{'trial' if is_experiment else 'chat'}-{number}"
            config = {"configurable": {"user_id": user, "thread_id": chat}}
            turn = assistant.invoke({"topic": topic}, config)
            seen = {"found": names(turn["found"]), "shown": names(turn["shown"])}
            if is_experiment:
                seen["satisfied"] = is_satisfied(turn, chance)
                memcensus_recorder.outcome(
                    seen["satisfied"], "memory-reads", name="satisfied", conversation=chat
                )
            print(json.dumps({"user": user, "topic": topic, **seen}))


if __name__ == "__main__":
    main()
