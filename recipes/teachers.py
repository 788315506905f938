"""Asking transformers about many short texts on a CPU. It is the slow step of a build."""

from __future__ import annotations

import hashlib
import json
import logging
from collections import defaultdict
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np
import torch

logger = logging.getLogger(__name__)

TEXTS_IN_A_FILE = 5000
TOKENS_IN_A_BATCH = 1200
MOST_TOKENS = 40


class Teacher:
    """A sentence-transformers model at one revision, whose answers are kept in a folder."""

    def __init__(self, name: str, revision: str, answers: Path) -> None:
        self.name = name
        self.revision = revision
        self.folder = answers / f"{name.rpartition('/')[2]}-{revision[:8]}"

    def answers(self, texts: list[str]) -> np.ndarray:
        """A unit row of float16 for each text. Only texts without a kept answer are asked."""
        known = self.kept_answers()
        missing = [text for text in dict.fromkeys(texts) if text not in known]
        for start in range(0, len(missing), TEXTS_IN_A_FILE):
            logger.info("%s has %s texts to go", self.name, f"{len(missing) - start:,}")
            some = missing[start : start + TEXTS_IN_A_FILE]
            known.update(zip(some, self.ask(some), strict=True))
        return np.stack([known[text] for text in texts])

    def ask(self, texts: list[str]) -> np.ndarray:
        """New answers, which are kept."""
        rows = self._encode(texts)
        self._keep(texts, rows)
        return rows

    def kept_answers(self) -> dict[str, np.ndarray]:
        """The answers of earlier runs, by their texts."""
        known: dict[str, np.ndarray] = {}
        for path in sorted(self.folder.glob("*.npz")):
            with np.load(path) as kept:
                known.update(zip(json.loads(str(kept["texts"])), kept["rows"], strict=True))
        return known

    def _keep(self, texts: list[str], rows: np.ndarray) -> None:
        listed = json.dumps(texts)
        path = self.folder / f"{hashlib.sha256(listed.encode()).hexdigest()[:16]}.npz"
        partial = path.with_suffix(".partial")
        self.folder.mkdir(parents=True, exist_ok=True)
        with partial.open("wb") as file:
            np.savez(file, texts=listed, rows=rows)
        partial.rename(path)

    def _encode(self, texts: list[str]) -> np.ndarray:
        """The mean of each text's token vectors. Texts of one length need no padding."""
        ids = self._tokenizer(texts, truncation=True, max_length=MOST_TOKENS)["input_ids"]
        places_by_length = defaultdict(list)
        for place, text_ids in enumerate(ids):
            places_by_length[len(text_ids)].append(place)

        rows = np.empty((len(texts), self._model.config.hidden_size), np.float16)
        for length, places in places_by_length.items():
            batch_size = TOKENS_IN_A_BATCH // length
            for start in range(0, len(places), batch_size):
                batch = places[start : start + batch_size]
                with torch.inference_mode():
                    states = self._model(torch.tensor([ids[place] for place in batch]))[0]
                rows[batch] = torch.nn.functional.normalize(states.mean(dim=1)).numpy()
        return rows

    @cached_property
    def _tokenizer(self) -> Any:
        from transformers import AutoTokenizer

        return AutoTokenizer.from_pretrained(self.name, revision=self.revision)

    @cached_property
    def _model(self) -> Any:
        """The model with int8 linear layers, which are twice as fast."""
        from torch.ao import quantization
        from transformers import AutoModel

        model = AutoModel.from_pretrained(
            self.name, revision=self.revision, attn_implementation="eager"
        )
        if "onednn" in torch.backends.quantized.supported_engines:
            torch.backends.quantized.engine = "onednn"
        settings = {torch.nn.Linear: quantization.per_channel_dynamic_qconfig}
        return quantization.quantize_dynamic(model.eval(), settings)
