"""`SiameseEncoder`: training, using and saving the network."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Sequence
from contextlib import suppress
from dataclasses import replace
from itertools import islice
from typing import Any

import numpy as np
from gensim.models import KeyedVectors

from gensim_eco import EcoKeyedVectors
from gensim_eco.encoder import Abilities
from gensim_eco.inputs import many
from gensim_eco.named_models import folder_of
from gensim_eco.notices import write_notice
from gensim_eco.paths import PathLike
from gensim_eco.store import storage
from gensim_eco.text_rules import TextOrTokens, TextRules, coverage

from .base import Base
from .dataset import Paraphrases, TokenPair, checked, tokenized, usable, with_negatives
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

    _read_only = False

    def __init__(
        self, vectors: Any, architecture: str = "residual", *, seed: int = 0, **sizes: float
    ) -> None:
        network = build_network(architecture, sizes)
        base = Base.of(vectors)
        initialize(network, base.width, seed)
        self._projection = Projection(base, network, RECIPES[architecture].loss, seed=seed)

    def fit(
        self,
        pairs: Pairs,
        epochs: int | None = None,
        *,
        dev: Pairs | None = None,
        patience: int | None = 2,
        early_stopping: bool = True,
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
            early_stopping: False sets no pairs aside, runs every epoch and keeps the last. Without
                `dev`, the scores and the threshold then come from the training pairs.
            batch_size: 256 for "residual", and 64 for the paper's networks.
            learn_rate: 0.002.
            loss: "in_batch", as for "residual", or "contrastive", as for the paper's networks.
            order_weight: of the loss that prefers a paraphrase to its words backwards. 3 or 0.
            drift_weight: of the loss that holds "residual" near its base. 1.
            progress: gets `FitProgress(epoch, epochs, fraction, loss)` after each batch.
        """
        self._require_writable()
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
        for best in fit_epochs(start, train, dev_pairs, recipe, patience, early_stopping, progress):
            self._projection = best
        return self

    def add_glossary(self, pairs: Pairs) -> SiameseEncoder:
        """From now on, read the term of each `(term, meaning)` as its meaning, in any phrase.

        Nothing is trained, and phrases without a term keep their vectors. A term that is also a
        common word, as WHO is, counts only where it is spelt as here, and in lower case only on
        its own. An encoder without a `threshold` gets a strict one from these pairs.
        """
        self._require_writable()
        given, old = list(checked(pairs)), self._projection
        glossary = old.base.glossary.extended(self.wv, [pair[:2] for pair in given if pair[2]])
        new = replace(old, base=Base(self.wv, glossary))
        if new.threshold is None:
            with suppress(ValueError):  # one meaning alone gives no negative
                new = new.judged(_balanced(new, given))[0]
        self._projection = new
        return self

    def missed(self, pairs: Pairs) -> list[tuple[TextOrTokens, TextOrTokens]]:
        """The similar pairs that it has not learned.

        A pair is learned if its first side is nearer to its second, by cosine, than to every
        second side that is not its paraphrase. The time grows with the square of their number.
        """
        similar = [(a, b) for a, b, label in checked(pairs) if label]
        found = self._projection.finds(list(tokenized(self._projection.base, similar)))
        return [similar[at] for at in np.flatnonzero(~found)]

    def encode(self, phrases: Iterable[TextOrTokens]) -> np.ndarray:
        """One float32 row for each string or token list; zeros if no word has a vector."""
        phrases = many(phrases, "phrases", "phrase_vector")
        return self._projection.encode(map(self._projection.base.tokenize, phrases))

    def phrase_vector(self, phrase: TextOrTokens) -> np.ndarray:
        """The vector of one string or token list."""
        return self.encode([phrase])[0]

    def phrase_similarity(self, a: TextOrTokens, b: TextOrTokens) -> float:
        """The cosine of two phrases; 0.0 if either has no vector."""
        vectors = unit_rows(self.encode([a, b]).astype(np.float64))[0]
        return float(np.clip(vectors[0] @ vectors[1], -1, 1))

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
        return self._projection.judged(_balanced(self._projection, pairs))[1]

    def word_vectors(self, limit: int | None = None) -> KeyedVectors:
        """The tuned vectors of its words, or of the first `limit`."""
        keys = list(islice(self.index_to_key, limit))
        tuned = KeyedVectors(self.vector_size)
        tuned.vectors = self.encode([key] for key in keys)
        tuned.index_to_key, tuned.key_to_index = keys, {key: at for at, key in enumerate(keys)}
        # gensim's writer orders words by count, and warns where there is none.
        tuned.expandos["count"] = np.arange(len(keys), 0, -1)
        return tuned

    def tokenize(self, phrase: TextOrTokens) -> list[Any]:
        """The phrase as the base's own tokens."""
        return self.wv.tokenize(phrase)

    def coverage(self, phrase: TextOrTokens) -> float:
        """The share of the phrase's words that the base or the glossary knows."""
        return coverage(self.tokenize(phrase), self.key_to_index)

    def unknown_words(self, phrase: TextOrTokens) -> list[str]:
        """The phrase's words that neither the base nor the glossary knows."""
        return [token for token in self.tokenize(phrase) if token not in self.key_to_index]

    def snapshot(self) -> SiameseEncoder:
        """A read-only copy, which further training does not change."""
        snapshot = self._of(self._projection)
        snapshot._read_only = True
        return snapshot

    @property
    def seed(self) -> int:
        """What `fit` draws from. It is saved with the model."""
        return self._projection.seed

    @seed.setter
    def seed(self, seed: int) -> None:
        self._projection = replace(self._projection, seed=seed)

    @property
    def wv(self) -> EcoKeyedVectors | PlainVectors:
        """The frozen base vectors."""
        return self._projection.base.wv

    @property
    def index_to_key(self) -> list[Any]:
        """The base's words, and then the glossary's new ones."""
        return self._projection.base.index_to_key

    @property
    def key_to_index(self) -> dict[Any, int]:
        """The place of each in `index_to_key`."""
        return self._projection.base.key_to_index

    @property
    def expandos(self) -> dict[str, np.ndarray]:
        """As in gensim: over ECO vectors, "count" holds how often the base saw each word."""
        if isinstance(self.wv, PlainVectors):
            return {}
        return {"count": np.pad(self.wv.counts(), (0, len(self.index_to_key) - len(self.wv)))}

    @property
    def text_rules(self) -> TextRules:
        """How the base's text was cased and split."""
        return self.wv.text_rules

    @property
    def meta(self) -> dict[str, Any]:
        """What was recorded about the base, with its own "loss_history" and "glossary_terms"."""
        losses = [epoch["loss"] for epoch in self.history if "loss" in epoch]
        own = {"loss_history": losses, "glossary_terms": len(self._projection.base.glossary)}
        return {**(Abilities(self.wv).meta or {}), **own}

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
        """Save the network, its threshold, its glossary and its base vectors, with no pickle."""
        storage.write_store(folder, KIND, *self._projection.stored())
        write_notice(folder, self.wv)

    @classmethod
    def load(cls, folder: PathLike, verify: bool = False) -> SiameseEncoder:
        """Open an export, with the base memory-mapped. `verify` hashes its tables."""
        return cls._of(Projection.from_store(storage.read_store(folder_of(folder), KIND, verify)))

    def to_bytes(self) -> bytes:
        """What `export` writes, as one blob."""
        return self._projection.to_bytes()

    @classmethod
    def from_bytes(cls, data: bytes) -> SiameseEncoder:
        """Read what `to_bytes` wrote."""
        return cls._of(Projection.from_bytes(data))

    def __setstate__(self, state: dict[str, Any]) -> None:
        seed = state.pop("seed", None)  # the first release kept it here
        vars(self).update(state)
        if seed is not None:
            self.seed = seed

    @classmethod
    def _of(cls, projection: Projection) -> SiameseEncoder:
        encoder = cls.__new__(cls)
        encoder._projection = projection
        return encoder

    def _require_writable(self) -> None:
        if self._read_only:
            raise ValueError(
                "This is a read-only snapshot, such as an index or a pipeline holds. Train the "
                "original, or the copy `SiameseEncoder.from_bytes(snapshot.to_bytes())`."
            )

    def _require_threshold(self) -> float:
        if self.threshold is None:
            raise ValueError(
                "This encoder has no threshold yet. `fit` chooses one, and so does `nlp.evaluate` "
                "on dev pairs."
            )
        return self.threshold


def _balanced(projection: Projection, pairs: Pairs) -> list[TokenPair]:
    given = list(tokenized(projection.base, pairs))
    return with_negatives(given, Paraphrases(given), np.random.default_rng(0))
