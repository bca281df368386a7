"""A small entailment model's opinion of two texts. It runs here, and no text leaves the machine."""

import os
from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from memcensus.errors import InputError

CONFLICT, PARAPHRASE, NEITHER = "conflict", "paraphrase", "neither"
# How sure the model must be, in both directions.
_SURE = {"contradiction": 0.9, "entailment": 0.8}
_MOST_TOKENS = 256


class Judge:
    def __init__(self, model: str) -> None:
        os.environ.setdefault("HF_HUB_DISABLE_TELEMETRY", "1")
        try:
            import transformers
        except ImportError:
            raise InputError(
                "judge.model needs the extra: pip install 'memcensus[judge]'"
            ) from None
        transformers.logging.set_verbosity_error()
        transformers.logging.disable_progress_bar()
        try:
            self._tokenizer = transformers.AutoTokenizer.from_pretrained(model)
            network = transformers.AutoModelForSequenceClassification.from_pretrained(model)
        except (OSError, ValueError) as error:
            cause = str(error).partition("\n")[0]
            raise InputError(f"judge.model: cannot load {model}: {cause}") from None
        self._network = network.requires_grad_(False)
        labels = {name.lower(): at for name, at in network.config.label2id.items()}
        if not labels.keys() >= _SURE.keys():
            raise InputError(f"judge.model: {model} is not an entailment model")
        self._columns = [labels[name] for name in _SURE]

    def chances(self, pairs: Sequence[tuple[str, str]]) -> NDArray[np.floating]:
        """For each pair, that the first contradicts the second, and that it entails it."""
        if not pairs:
            return np.empty((0, len(_SURE)))
        given = self._tokenizer(
            *map(list, zip(*pairs, strict=True)),
            padding=True,
            truncation=True,
            max_length=_MOST_TOKENS,
            return_tensors="pt",
        )
        return np.asarray(self._network(**given).logits.softmax(-1)[:, self._columns])

    def verdicts(self, pairs: Sequence[tuple[str, str]]) -> list[str]:
        is_sure = self.chances(pairs) >= [*_SURE.values()]
        open_ones = np.flatnonzero(is_sure.any(axis=1)).tolist()
        is_sure[open_ones] &= self.chances([pairs[at][::-1] for at in open_ones]) >= [
            *_SURE.values()
        ]
        return [CONFLICT if x else PARAPHRASE if y else NEITHER for x, y in is_sure]
