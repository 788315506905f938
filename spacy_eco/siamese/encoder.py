"""`SiameseEncoder`: training, using and saving the network."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Sequence
from itertools import islice
from typing import Any

import numpy as np
from gensim.models import KeyedVectors

from gensim_eco import EcoKeyedVectors
from gensim_eco.encoder import Abilities
from gensim_eco.io import storage
from gensim_eco.io.text import PathLike
from gensim_eco.text_rules import TextOrTokens, TextRules

from .base import Base
from .dataset import Paraphrases, tokenized, usable, with_negatives
from .fitting import FitProgress, fit_epochs
from .layers.losses import unit_rows
from .plain_vectors import PlainVectors
from .projection import KIND, Projection, build_network, initialize
from .training import RECIPES, choose_recipe

Pairs = Iterable[Sequence[Any]]


class SiameseEncoder:
    """One network that maps words and phrases to one space, trained on paraphrase pairs.

    Args:
        vectors: the base, which is copied and stays frozen. ECO vectors or their folder, "en",
            gensim's `KeyedVectors`, a GloVe or word2vec file, or a spaCy pipeline or its name.
        architecture: "residual", "paper_lstm" or "paper_mlp".
        seed: decides the first weights, the dev split, the batches and the negatives.
        sizes: `hidden` and `depth`; `strength` for "residual"; `steps` and `outputs` for the rest.
            "residual" defaults to hidden=64, depth=1 and strength=0.6.

    >>> pairs = [("remorse", "deep regret"), ("payment", "sum paid"), ("car", "motor vehicle")]
    >>> dev = [("doctor", "medical man"), ("sea", "salt water")]
    >>> siamese = SiameseEncoder("en").fit(pairs, epochs=2, dev=dev)
    >>> siamese.predict([("doctor", "medical man"), ("doctor", "salt water")]).tolist()
    [True, False]
    """

    def __init__(
        self, vectors: Any, architecture: str = "residual", *, seed: int = 0, **sizes: float
    ) -> None:
        network = build_network(architecture, sizes)
        base = Base.of(vectors)
        initialize(network, base.width, seed)
        self.seed = seed
        self._projection = Projection(base, network, RECIPES[architecture].loss)

    def fit(
        self,
        pairs: Pairs,
        epochs: int | None = None,
        *,
        dev: Pairs | None = None,
        patience: int | None = 2,
        batch_size: int | None = None,
        learn_rate: float | None = None,
        loss: str | None = None,
        order_weight: float | None = None,
        drift_weight: float | None = None,
        progress: Callable[[FitProgress], object] | None = None,
    ) -> SiameseEncoder:
        """Train on `(a, b)` or `(a, b, similar)`, where true or 1 means similar.

        It keeps the epoch with the best dev AUC, also when interrupted, and chooses `threshold`
        there. A second call continues from those weights. None takes the architecture's default.

        Args:
            epochs: 5 for the paper's networks. "residual" takes 1, or up to 20 on few pairs.
            dev: by default 5% of the pairs, and at most 2,000.
            patience: stop after this many epochs below the best. None never stops early.
            batch_size: 256 for "residual", and 64 for the paper's networks.
            learn_rate: 0.002.
            loss: "in_batch", as for "residual", or "contrastive", as for the paper's networks.
            order_weight: of the loss that prefers a paraphrase to its words backwards. 3 or 0.
            drift_weight: of the loss that holds "residual" near its base. 1.
            progress: gets `FitProgress(epoch, epochs, fraction, loss)` after each batch.
        """
        recipe = choose_recipe(
            self.architecture,
            epochs=epochs,
            batch_size=batch_size,
            learn_rate=learn_rate,
            loss=loss or self._projection.loss,
            order_weight=order_weight,
            drift_weight=drift_weight,
        )
        if patience is not None and patience < 1:
            raise ValueError(f"patience must be 1 or more, or None, not {patience!r}.")
        start = self._projection
        dev_pairs = None if dev is None else usable(start.base, dev)
        train = usable(start.base, pairs)
        for best in fit_epochs(start, train, dev_pairs, recipe, patience, self.seed, progress):
            self._projection = best
        return self

    def encode(self, phrases: Iterable[TextOrTokens]) -> np.ndarray:
        """One float32 row for each string or token list; zeros if no word has a vector."""
        if isinstance(phrases, str | bytes):
            raise TypeError("encode takes a list of phrases. For one, call phrase_vector.")
        return self._projection.encode(map(self._projection.base.tokenize, phrases))

    def phrase_vector(self, phrase: TextOrTokens) -> np.ndarray:
        """The vector of one string or token list."""
        return self.encode([phrase])[0]

    def phrase_similarity(self, a: TextOrTokens, b: TextOrTokens) -> float:
        """The cosine of two phrases; 0.0 if either has no vector."""
        vectors = unit_rows(self.encode([a, b]))[0]
        return float(vectors[0] @ vectors[1])

    def distances(self, pairs: Pairs) -> np.ndarray:
        """Each pair's 1 - cosine, or its Euclidean distance under the contrastive loss."""
        return self._projection.distances(tokenized(self._projection.base, pairs))

    def predict(self, pairs: Pairs) -> np.ndarray:
        """Whether each pair is similar: whether its distance is below `threshold`."""
        threshold = self._require_threshold()
        return self.distances(pairs) < threshold

    def evaluate(self, pairs: Pairs) -> dict[str, float]:
        """The "accuracy" of `predict`, and the "auc". Random negatives balance the labels."""
        self._require_threshold()
        given = list(tokenized(self._projection.base, pairs))
        balanced = with_negatives(given, Paraphrases(given), np.random.default_rng(0))
        return self._projection.judged(balanced)[1]

    def word_vectors(self, limit: int | None = None) -> KeyedVectors:
        """The tuned vectors of the base's words, or of the first `limit`."""
        keys = list(islice(self.index_to_key, limit))
        tuned = KeyedVectors(self.vector_size)
        tuned.vectors = self._projection.encode((key,) for key in keys)
        tuned.index_to_key, tuned.key_to_index = keys, {key: at for at, key in enumerate(keys)}
        # gensim's writer orders words by count, and warns where there is none.
        tuned.expandos["count"] = np.arange(len(keys), 0, -1)
        return tuned

    def tokenize(self, phrase: TextOrTokens) -> list[Any]:
        """The phrase as the base's own tokens."""
        return self.wv.tokenize(phrase)

    def coverage(self, phrase: TextOrTokens) -> float:
        """The share of the phrase's words that the base knows."""
        return self.wv.coverage(phrase)

    def unknown_words(self, phrase: TextOrTokens) -> list[str]:
        """The phrase's words that the base does not know."""
        return self.wv.unknown_words(phrase)

    @property
    def wv(self) -> EcoKeyedVectors | PlainVectors:
        """The frozen base vectors."""
        return self._projection.base.wv

    @property
    def index_to_key(self) -> list[Any]:
        """The base's words."""
        return self.wv.index_to_key

    @property
    def text_rules(self) -> TextRules:
        """How the base's text was cased and split."""
        return self.wv.text_rules

    @property
    def meta(self) -> dict[str, Any]:
        """What was recorded about the base, with this network's own "loss_history"."""
        losses = [epoch["loss"] for epoch in self.history if "loss" in epoch]
        return {**(Abilities(self.wv).meta or {}), "loss_history": losses}

    @property
    def architecture(self) -> str:
        """The network's name."""
        return self._projection.network.name

    @property
    def vector_size(self) -> int:
        """The width of its vectors."""
        return self._projection.network.get_dim("nO")

    @property
    def threshold(self) -> float | None:
        """The distance below which a pair is similar, chosen on dev. None before training."""
        return self._projection.threshold

    @property
    def history(self) -> list[dict[str, float]]:
        """The latest `fit`'s loss and dev scores by epoch. Epoch 0 is before training."""
        return [dict(epoch) for epoch in self._projection.history]

    @property
    def fingerprint(self) -> str:
        """A content hash, which saving and loading leave the same."""
        return self._projection.fingerprint

    def export(self, folder: PathLike) -> None:
        """Save the network, its threshold and its base vectors, with no pickle."""
        storage.write_store(folder, KIND, *self._projection.stored())

    @classmethod
    def load(cls, folder: PathLike, verify: bool = False) -> SiameseEncoder:
        """Open an export, with the base memory-mapped. `verify` hashes its tables."""
        return cls._of(Projection.from_store(storage.read_store(folder, KIND, verify)))

    @classmethod
    def _of(cls, projection: Projection) -> SiameseEncoder:
        encoder = cls.__new__(cls)
        encoder.seed, encoder._projection = 0, projection
        return encoder

    def _require_threshold(self) -> float:
        if self.threshold is None:
            raise ValueError(
                "This encoder has no threshold yet. `fit` chooses one, and so does `nlp.evaluate` "
                "on dev pairs."
            )
        return self.threshold
