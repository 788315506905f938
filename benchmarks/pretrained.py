"""Two encoders trained elsewhere, on far more text, for reference."""

from __future__ import annotations

from collections.abc import Sequence
from pathlib import Path

import numpy as np

from spacy_eco.siamese.ppdb import unescape

BATCH = 128


def _as_written(phrase: str) -> str:
    """Both were trained on running text, and split it themselves."""
    return unescape(phrase).replace(" n't", "n't")


class SpacyVectors:
    """What `Span.vector` gives in en_core_web_lg: the mean of the words' vectors."""

    def __init__(self) -> None:
        import spacy

        components = ["tok2vec", "tagger", "parser", "senter", "attribute_ruler", "lemmatizer"]
        self.nlp = spacy.load("en_core_web_lg", exclude=[*components, "ner"])
        self.nbytes = self.nlp.vocab.vectors.data.nbytes

    def encode(self, phrases: Sequence[str]) -> np.ndarray:
        return np.array([self.nlp.make_doc(_as_written(phrase)).vector for phrase in phrases])


class MiniLM:
    """all-MiniLM-L6-v2, a six-layer transformer, with its own mean pooling."""

    def __init__(self) -> None:
        import onnxruntime
        from huggingface_hub import hf_hub_download
        from tokenizers import Tokenizer

        repository = "Xenova/all-MiniLM-L6-v2"
        weights = hf_hub_download(repository, "onnx/model.onnx")
        self.nbytes = Path(weights).stat().st_size
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = 1
        self.session = onnxruntime.InferenceSession(weights, options)
        self.tokenizer = Tokenizer.from_file(
            hf_hub_download(repository, "tokenizer.json")
        ).compile()
        self._vectors: dict[str, np.ndarray] = {}

    def encode(self, phrases: Sequence[str]) -> np.ndarray:
        # Phrases of one length go together, so no padding is computed or pooled.
        by_length: dict[int, dict[str, np.ndarray]] = {}
        for phrase in dict.fromkeys(p for p in phrases if p not in self._vectors):
            encoding = self.tokenizer.encode(_as_written(phrase))
            ids = np.array(encoding.ids, dtype=np.int64)[np.array(encoding.attention_mask) == 1]
            by_length.setdefault(len(ids), {})[phrase] = ids
        for group in by_length.values():
            ids = np.array(list(group.values()))
            parts = [self._pooled(ids[at : at + BATCH]) for at in range(0, len(ids), BATCH)]
            self._vectors.update(zip(group, np.concatenate(parts), strict=True))
        return np.array([self._vectors[phrase] for phrase in phrases])

    def _pooled(self, ids: np.ndarray) -> np.ndarray:
        inputs = {
            "input_ids": ids,
            "attention_mask": np.ones_like(ids),
            "token_type_ids": np.zeros_like(ids),
        }
        return self.session.run(["last_hidden_state"], inputs)[0].mean(axis=1)
