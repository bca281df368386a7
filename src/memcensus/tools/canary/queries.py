"""The canary's queries, checked against the records that they should find."""

import re
import unicodedata
from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple

from memcensus.config import source_kinds
from memcensus.config.retrieval import Probe
from memcensus.config.source_kinds import Capability
from memcensus.config.sources import SourceSpec
from memcensus.config.store import Store
from memcensus.errors import InputError
from memcensus.readers.markdown import words
from memcensus.readers.markdown.folder import read_folder
from memcensus.readers.markdown.links import Link
from memcensus.readers.markdown.names import composed, without_suffix
from memcensus.readers.markdown.records import Record
from memcensus.readers.markdown.resolve import Resolver

CONTROL_WORDS = 4
_ENDING = re.compile(r"(?<=...)(ations?|ments?|ings?|ers?|ies|ied|ed|es|ly|s|e|y)$")


class Pair(NamedTuple):
    target: str
    paraphrase: str
    control: str
    # Whether the record's text was at hand, to prove that the paraphrase shares no word with it.
    is_checked: bool


class Catalog:
    """The Markdown stores among the sources, if any."""

    def __init__(self, sources: Sequence[SourceSpec], settings: Store) -> None:
        self.records: dict[str, Record] = {
            record.item_id: record
            for spec in sources
            if source_kinds.has(spec.kind, Capability.IS_RECORD_STORE)
            for below in [spec.path / source_kinds.get(spec.kind).records_folder]
            for folder in [spec.workspace or (below if below.is_dir() else spec.path)]
            for record in read_folder(folder, settings, spec.encoding).records
        }
        self._resolver = Resolver(list(self.records.values()))
        self._by_id = {
            declared: item_id
            for item_id, record in self.records.items()
            if (declared := record.value(settings.id_field))
        }

    def item_id(self, named: str) -> str:
        """A search may name a record by id, by name, or by its path on any machine."""
        if found := self._by_id.get(named):
            return found
        parts = composed(named).replace("\\", "/").split("/")
        paths = (self._resolver.by_path("/".join(parts[at:])) for at in range(len(parts)))
        found = next(filter(None, paths), None)
        return found or self._resolver.resolve("", Link("wiki", named)) or named


def stems(text: str) -> dict[str, str]:
    """Words by a rough stem, since a lexical engine may fold accents and endings."""
    bare = re.sub("[\u0300-\u036f]", "", unicodedata.normalize("NFD", text))
    spelt = (word.decode() for word in words.split(composed(bare)))
    return {re.sub(r"(.)\1$", r"\1", _ENDING.sub("", word)): word for word in spelt}


def pairs(probes: Sequence[Probe], catalog: Catalog) -> list[Pair]:
    frequencies: Counter[bytes] = Counter()
    for record in catalog.records.values():
        frequencies.update(set(words.split(record.text)))
    found = []
    for entry in probes:
        target = catalog.item_id(entry.target)
        held = catalog.records.get(target)
        text = held.text if held else entry.text
        control = entry.control or _control(held.body if held else text or "", frequencies)
        if not control:
            raise InputError(
                f"canary: no Markdown source has text for {entry.target}; "
                "correct the target, or give its entry the record's text or a control"
            )
        own = stems(f"{without_suffix(target)} {text or ''} {control}")
        if shared := [word for stem, word in stems(entry.paraphrase).items() if stem in own]:
            raise InputError(
                f"canary: the paraphrase of {entry.target} shares {', '.join(map(repr, shared))} "
                "with it, so lexical search could find it too; use other words"
            )
        found.append(Pair(target, entry.paraphrase, control, text is not None))
    return found


def _control(text: str, frequencies: Counter[bytes]) -> str:
    """The rarest run of the record's own words. A run is found by phrase search too."""
    runs = [
        spelt[start : start + CONTROL_WORDS]
        for part in re.split(r"[^\w ]", text)
        for spelt in [words.split(part)]
        for start in range(max(1, len(spelt) - CONTROL_WORDS + 1))
    ]
    best = max(
        runs,
        key=lambda run: sum(min(len(word), 8) / (frequencies[word] or 1) for word in run),
        default=[],
    )
    return b" ".join(best).decode()
