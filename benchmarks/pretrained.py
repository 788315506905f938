"""Our peers: encoders that were trained elsewhere on far more text, and character TF-IDF."""

from __future__ import annotations

from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np

from spacy_eco.siamese.ppdb import unescape

MINILM = "sentence-transformers/all-MiniLM-L6-v2"
MPNET = "sentence-transformers/all-mpnet-base-v2"


def _as_written(phrase: str) -> str:
    """They were trained on running text, and split it themselves."""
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
    """all-MiniLM-L6-v2, a six-layer transformer."""

    name = MINILM

    def __init__(self) -> None:
        from sentence_transformers import SentenceTransformer

        self.model = SentenceTransformer(self.name, device="cpu")
        self.nbytes = sum(weights.nbytes for weights in self.model.parameters())
        self._vectors: dict[str, np.ndarray] = {}

    def encode(self, phrases: Sequence[str]) -> np.ndarray:
        new = list(dict.fromkeys(phrase for phrase in phrases if phrase not in self._vectors))
        vectors = self.model.encode([_as_written(phrase) for phrase in new], batch_size=128)
        self._vectors.update(zip(new, vectors, strict=True))
        return np.array([self._vectors[phrase] for phrase in phrases])


class MPNet(MiniLM):
    """all-mpnet-base-v2, a twelve-layer transformer."""

    name = MPNET


class MultilingualMiniLM(MiniLM):
    """paraphrase-multilingual-MiniLM-L12-v2, a twelve-layer transformer for 50 languages."""

    name = "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2"


class Model2Vec:
    """model2vec's own distillation of MiniLM, as wide as our model."""

    def __init__(self) -> None:
        from model2vec.distill import distill

        self.model = distill(MINILM, pca_dims=300, quantize_to="float32", device="cpu")
        self.nbytes = self.model.embedding.nbytes

    def encode(self, phrases: Sequence[str]) -> np.ndarray:
        return self.model.encode([_as_written(phrase) for phrase in phrases])


class WordLlama:
    """WordLlama's default model, whose weights are in its wheel."""

    def __init__(self) -> None:
        import wordllama

        self.model = wordllama.WordLlama.load(cache_dir=Path(wordllama.__file__).parent)
        self.nbytes = self.model.embedding.nbytes

    def encode(self, phrases: Sequence[str]) -> np.ndarray:
        return self.model.embed([_as_written(phrase) for phrase in phrases])


class CharacterTfidf:
    """Character TF-IDF as an encoder, fitted to the phrases that it will be asked about."""

    def __init__(self, phrases: list[str]) -> None:
        self.phrases = phrases

    def encode(self, phrases: list[str]) -> np.ndarray:
        _, rows = character_tfidf(self.phrases, phrases)
        return rows.toarray()


def character_tfidf(names: list[str], queries: list[str]) -> tuple[Any, Any]:
    """Unit rows of character n-grams, weighted by their rarity among the names."""
    from sklearn.feature_extraction.text import TfidfVectorizer

    tfidf = TfidfVectorizer(
        analyzer="char_wb", ngram_range=(2, 4), strip_accents="unicode", sublinear_tf=True
    )
    return tfidf.fit_transform(names), tfidf.transform(queries)
