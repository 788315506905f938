"""`SiameseEncoder`: the public face of the Siamese network, for training, using and saving it.

All its state is one `Projection`, which never changes. Training and glossaries put a new one in
its place, so a snapshot only has to keep the old one.
"""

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
from gensim_eco.lengths import unit_rows
from gensim_eco.named_models import folder_of
from gensim_eco.notices import write_notice
from gensim_eco.paths import PathLike
from gensim_eco.store import storage
from gensim_eco.text_rules import TextOrTokens, TextRules, coverage

from .base import Base
from .dataset import Paraphrases, TokenPair, checked, tokenized, usable, with_negatives
from .fitting import FitProgress, fit_epochs
from .kind import KIND
from .plain_vectors import PlainVectors
from .projection import Projection, build_network, initialize
from .training import RECIPES, choose_recipe

Pairs = Iterable[Sequence[Any]]


class SiameseEncoder:
    """One network that maps words and phrases to one space, trained on paraphrase pairs.

    Args:
        vectors: the base, which is copied and stays frozen. ECO vectors, their folder or a name
            such as "en", gensim's `KeyedVectors`, a GloVe or word2vec file, or a spaCy pipeline or
            its name.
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
        """Train on pairs of phrases.

        It keeps the epoch with the best dev AUC, also when interrupted, and chooses `threshold`
        there. A second call continues from those weights. None takes the architecture's default.

        Args:
            pairs: each `(a, b)` or `(a, b, similar)`, where true or 1 means similar.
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

        Returns:
            The encoder.

        >>> pairs = [("remorse", "deep regret"), ("payment", "sum paid"), ("car", "motor vehicle")]
        >>> siamese = SiameseEncoder("en").fit(pairs, epochs=2, early_stopping=False)
        >>> [record["epoch"] for record in siamese.history]
        [0, 1, 2]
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
        train_pairs = usable(start.base, pairs)
        results = fit_epochs(
            start, train_pairs, dev_pairs, recipe, patience, early_stopping, progress
        )
        # Taking each epoch's result at once is what keeps it if training is interrupted.
        for best_so_far in results:
            self._projection = best_so_far
        return self

    def add_glossary(self, pairs: Pairs) -> SiameseEncoder:
        """From now on, read some terms as their meanings, in any phrase.

        Nothing is trained, and phrases without a term keep their vectors. A term that is also a
        common word, as WHO is, counts only where it is spelt as here, and in lower case only on
        its own. An encoder without a `threshold` gets a strict one from these pairs.

        Args:
            pairs: each `(term, meaning)`. A pair that is labelled dissimilar adds no term.

        Returns:
            The encoder.

        >>> siamese = SiameseEncoder("en").add_glossary([("NSWRFS", "rural fire service")])
        >>> round(siamese.phrase_similarity("the NSWRFS", "the rural fire service"), 3)
        1.0
        """
        self._require_writable()
        given = list(checked(pairs))
        definitions = [(term, meaning) for term, meaning, similar in given if similar]
        glossary = self._projection.base.glossary.extended(self.wv, definitions)
        projection = replace(self._projection, base=Base(self.wv, glossary))
        if projection.threshold is None:
            with suppress(ValueError):  # one meaning alone gives no negative
                projection, _ = projection.judged(_balanced(projection, given))
        self._projection = projection
        return self

    def missed(self, pairs: Pairs) -> list[tuple[TextOrTokens, TextOrTokens]]:
        """Find the similar pairs that it has not learned.

        A pair is learned if its first side is nearer to its second, by cosine, than to every
        second side that is not its paraphrase. The time grows with the square of their number.

        Args:
            pairs: as for `fit`.

        Returns:
            The two sides of each such pair.

        >>> SiameseEncoder("en").missed([("doctor", "medical man"), ("surgeon", "salt water")])
        [('surgeon', 'salt water')]
        """
        similar_pairs = [(a, b) for a, b, similar in checked(pairs) if similar]
        is_found = self._projection.finds(list(tokenized(self._projection.base, similar_pairs)))
        return [similar_pairs[place] for place in np.flatnonzero(~is_found)]

    def encode(self, phrases: Iterable[TextOrTokens]) -> np.ndarray:
        """The vectors of many phrases.

        Args:
            phrases: each a string or a list of tokens.

        Returns:
            A float32 matrix with one row a phrase. A row is zeros if no word has a vector.

        >>> siamese = SiameseEncoder("en")
        >>> siamese.encode(["remorse", "deep regret"]).shape == (2, siamese.vector_size)
        True
        """
        phrases = many(phrases, "phrases", "phrase_vector")
        base = self._projection.base
        return self._projection.encode(base.tokenize(phrase) for phrase in phrases)

    def phrase_vector(self, phrase: TextOrTokens) -> np.ndarray:
        """The vector of one phrase.

        Args:
            phrase: a string or a list of tokens.

        Returns:
            A float32 vector, which is zeros if no word has one.

        >>> siamese = SiameseEncoder("en")
        >>> siamese.phrase_vector("deep regret").shape == (siamese.vector_size,)
        True
        """
        return self.encode([phrase])[0]

    def phrase_similarity(self, a: TextOrTokens, b: TextOrTokens) -> float:
        """How alike two phrases are.

        Args:
            a, b: each a string or a list of tokens.

        Returns:
            The cosine of their vectors, or 0 if either has none.

        >>> similarity = SiameseEncoder("en").phrase_similarity
        >>> similarity("sea", "salt water") > similarity("sea", "deep regret")
        True
        """
        first, second = unit_rows(self.encode([a, b]).astype(np.float64))
        return float(np.clip(first @ second, -1, 1))

    def distances(self, pairs: Pairs) -> np.ndarray:
        """How far apart the sides of each pair are.

        Args:
            pairs: as for `fit`. Their labels play no part.

        Returns:
            For each pair 1 - cosine, or the Euclidean distance under the contrastive loss. It is
            infinite if a side has no vector.

        >>> near, far = SiameseEncoder("en").distances([("sea", "ocean"), ("sea", "regret")])
        >>> bool(near < far)
        True
        """
        return self._projection.distances(tokenized(self._projection.base, pairs))

    def predict(self, pairs: Pairs) -> np.ndarray:
        """Tell which pairs mean the same. It needs a `threshold`, which `fit` chooses.

        Args:
            pairs: as for `fit`. Their labels play no part.

        Returns:
            For each pair, whether its distance is below `threshold`.

        >>> pairs = [("doctor", "medical man"), ("sea", "salt water")]
        >>> siamese = SiameseEncoder("en").fit(pairs, epochs=1, early_stopping=False)
        >>> siamese.predict([("sea", "salt water"), ("sea", "tax law")]).tolist()
        [True, False]
        """
        threshold = self._require_threshold()
        return self.distances(pairs) < threshold

    def evaluate(self, pairs: Pairs) -> dict[str, float]:
        """Score `predict` on labelled pairs.

        Args:
            pairs: as for `fit`. Random negatives are added until the labels are balanced.

        Returns:
            The "accuracy" at `threshold`, and the "auc".

        >>> pairs = [("doctor", "medical man"), ("sea", "salt water")]
        >>> SiameseEncoder("en").fit(pairs, epochs=1, early_stopping=False).evaluate(pairs)
        {'accuracy': 1.0, 'auc': 1.0}
        """
        self._require_threshold()
        _, scores = self._projection.judged(_balanced(self._projection, pairs))
        return scores

    def word_vectors(self, limit: int | None = None) -> KeyedVectors:
        """Run its words through the network, for tools that take plain word vectors.

        Args:
            limit: take only so many words, from the start of the vocabulary.

        Returns:
            gensim's `KeyedVectors`, with the tuned vector of each word.

        >>> len(SiameseEncoder("en").word_vectors(limit=100))
        100
        """
        keys = list(islice(self.index_to_key, limit))
        tuned = KeyedVectors(self.vector_size)
        tuned.vectors = self.encode([key] for key in keys)
        tuned.index_to_key = keys
        tuned.key_to_index = {key: row for row, key in enumerate(keys)}
        # gensim's writer orders words by count, and warns where there is none.
        tuned.expandos["count"] = np.arange(len(keys), 0, -1)
        return tuned

    def tokenize(self, phrase: TextOrTokens) -> list[Any]:
        """Spell and split a phrase as the base does.

        Args:
            phrase: a string or a list of tokens.

        Returns:
            The base's tokens. The glossary's terms are not replaced in them.

        >>> SiameseEncoder("en").tokenize("Deep regret!")
        ['deep', 'regret', '!']
        """
        return self.wv.tokenize(phrase)

    def coverage(self, phrase: TextOrTokens) -> float:
        """How much of a phrase the base or the glossary knows.

        Args:
            phrase: a string or a list of tokens.

        Returns:
            The share of its words, from 0 to 1.

        >>> SiameseEncoder("en").coverage("deep regrett")
        0.5
        """
        return coverage(self.tokenize(phrase), self.key_to_index)

    def unknown_words(self, phrase: TextOrTokens) -> list[str]:
        """Find the words of a phrase that neither the base nor the glossary knows.

        Args:
            phrase: a string or a list of tokens.

        Returns:
            Those words, in order.

        >>> SiameseEncoder("en").unknown_words("deep regrett")
        ['regrett']
        """
        return [token for token in self.tokenize(phrase) if token not in self.key_to_index]

    def snapshot(self) -> SiameseEncoder:
        """Keep the encoder as it is now.

        Returns:
            A read-only copy, which further training does not change.

        >>> siamese = SiameseEncoder("en")
        >>> kept = siamese.snapshot()
        >>> kept.fingerprint == siamese.add_glossary([("NSWRFS", "fire service")]).fingerprint
        False
        """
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
        new_word_count = len(self.index_to_key) - len(self.wv)  # the glossary's, which have 0
        return {"count": np.pad(self.wv.counts(), (0, new_word_count))}

    @property
    def text_rules(self) -> TextRules:
        """How the base's text was cased and split."""
        return self.wv.text_rules

    @property
    def meta(self) -> dict[str, Any]:
        """What was recorded about the base, with its own "loss_history" and "glossary_terms"."""
        base_meta = Abilities(self.wv).meta or {}
        return {
            **base_meta,
            "loss_history": [epoch["loss"] for epoch in self.history if "loss" in epoch],
            "glossary_terms": len(self._projection.base.glossary),
        }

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
        """Save the network, its threshold, its glossary and its base vectors, with no pickle.

        Args:
            folder: where to write. An earlier Siamese export in it is replaced in one step.

        >>> SiameseEncoder("en-v1").export("tuned")
        >>> SiameseEncoder.load("tuned").architecture
        'residual'
        """
        meta, tables = self._projection.stored()
        storage.write_store(folder, KIND, meta, tables)
        write_notice(folder, self.wv)

    @classmethod
    def load(cls, folder: PathLike, verify: bool = False) -> SiameseEncoder:
        """Open an export. It runs no code from the files.

        Args:
            folder: what `export` or `spacy-eco siamese` wrote, or the name of an installed one.
            verify: also check the matrices' hashes, which reads them all.

        Returns:
            An encoder that can be trained further. Its base is memory-mapped.

        >>> SiameseEncoder("en-v1", seed=7).export("tuned")
        >>> SiameseEncoder.load("tuned").seed
        7
        """
        store = storage.read_store(folder_of(folder), KIND, verify)
        return cls._of(Projection.from_store(store))

    def to_bytes(self) -> bytes:
        """Serialize the encoder, for `from_bytes`.

        Returns:
            What `export` writes, as one blob.

        >>> type(SiameseEncoder("en-v1").to_bytes())
        <class 'bytes'>
        """
        return self._projection.to_bytes()

    @classmethod
    def from_bytes(cls, data: bytes) -> SiameseEncoder:
        """Read a serialized encoder, and check its hashes.

        Args:
            data: what `to_bytes` returned.

        Returns:
            An encoder that can be trained further.

        >>> SiameseEncoder.from_bytes(SiameseEncoder("en-v1", seed=7).to_bytes()).seed
        7
        """
        return cls._of(Projection.from_bytes(data))

    def __setstate__(self, state: dict[str, Any]) -> None:
        seed = state.pop("seed", None)  # the first release kept it here
        vars(self).update(state)
        if seed is not None:
            self.seed = seed

    @classmethod
    def _of(cls, projection: Projection) -> SiameseEncoder:
        """An encoder around a projection that exists already."""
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
    """The pairs tokenized, with negatives that are the same each time."""
    given = list(tokenized(projection.base, pairs))
    return with_negatives(given, Paraphrases(given), np.random.default_rng(0))
