"""After a merge: whether every incoming token is in the store, once."""

import json
from collections import defaultdict
from pathlib import Path

from memcensus.errors import InputError
from memcensus.readers.markdown.names import caseless
from memcensus.readers.markdown.records import Record
from memcensus.readers.markdown.tokens import Token, TokenIndex
from memcensus.tools.gate.inputs import Incoming, Merge
from memcensus.tools.gate.judge import NO_TOKEN, Decision, Judge, phrase

VERDICTS = ("survived", "lost", "duplicated", "unresolved")


def tokens_of_files(merge: Merge, id_field: str) -> list[Decision]:
    """The tokens as they were before the merge: a merged copy is set aside, wherever it went."""
    copies = {each.record.text for each in merge.incoming}
    paths = {each.record.item_id for each in merge.incoming}
    rest = [each for each in merge.store if each.text not in copies and each.item_id not in paths]
    decisions = Judge(Merge(merge.incoming, rest), id_field).decisions()
    for decision in decisions:
        if declared := decision.incoming.record.value(id_field):
            decision.token = Token("id", declared)
    return decisions


def tokens_of_report(file: Path) -> list[Decision]:
    try:
        return [
            Decision(
                Incoming(str(each["file"]), Record(str(each["path"]), 0, ""), str(file)),
                each["verdict"],
                each["token"] and Token(each["token"]["kind"], str(each["token"]["value"])),
            )
            for each in json.loads(file.read_bytes())["results"]
        ]
    except OSError as error:
        raise InputError(f"cannot read {file}: {error.strerror}") from None
    except (ValueError, KeyError, TypeError):
        raise InputError(f"{file} is not the output of memcensus gate --json") from None


def verify(before: list[Decision], store: list[Record], id_field: str) -> list[Decision]:
    corpus = TokenIndex(store, id_field)
    by_id = defaultdict(list)
    for number, declared in enumerate(corpus.ids):
        by_id[caseless(declared or "")].append(number)

    def outcome(record: Record, token: Token | None) -> tuple[str, str | None]:
        if token is None:
            return "unresolved", f"it {record.problem}" if record.problem else NO_TOKEN
        numbers = (
            by_id[caseless(token.value)] if token.kind == "id" else corpus.holding(token.value)
        )
        found = [store[number] for number in numbers]
        if not found:
            return "lost", f"no record has its {token.kind} token"
        if len(found) > 1:
            return "duplicated", f"its token is in {found[0].item_id} and {found[1].item_id}"
        # Another version of the record would carry the token too.
        text = phrase(found[0].body)
        if gone := sum(phrase(line).strip() not in text for line in record.body.split("\n")):
            return "lost", f"{found[0].item_id} has its token, but lacks {gone} of its lines"
        return "survived", None if found[0].item_id == record.item_id else f"in {found[0].item_id}"

    return [
        Decision(each.incoming, verdict, each.token, reason)
        for each in before
        for verdict, reason in [outcome(each.incoming.record, each.token)]
    ]
