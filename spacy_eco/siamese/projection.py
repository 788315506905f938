"""A network over its base vectors, as it is used and stored. Nothing in it changes.

Training makes new projections, so that Docs and indexes may keep the one that they have.
`SiameseEncoder` and the spaCy pipe each hold their latest one.
"""

from __future__ import annotations

import inspect
import warnings
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from thinc.api import Model, to_numpy

from gensim_eco.store import storage
from gensim_eco.text_rules import Tokens

from ..workers import batched
from . import scoring
from .base import Base
from .dataset import Paraphrases, TokenPair
from .kind import KIND
from .layers.architectures import ARCHITECTURES, freeze_inputs, parameters
from .layers.losses import normalize
from .phrase_rows import PhraseRows
from .training import LOSSES

_WORDS_AT_ONCE = 2048
_PAIRS_AT_ONCE = 8192
_QUERIES_AT_ONCE = 512
_TIE = 1e-6  # cosines that differ by less are equal but for rounding


def build_network(architecture: str, settings: dict[str, Any]) -> Model:
    """The named network, not yet initialized."""
    if architecture not in ARCHITECTURES:
        raise ValueError(
            f"There is no architecture {architecture!r}. Choose from {', '.join(ARCHITECTURES)}."
        )
    build = ARCHITECTURES[architecture]
    known = inspect.signature(build).parameters
    for name in sorted(settings):
        if name not in known:
            raise ValueError(f"{architecture} has no setting {name}. It has {', '.join(known)}.")
    return build(**settings)


def initialize(network: Model, width: int, seed: int) -> Model:
    """Draw the weights, leaving NumPy's global generator, which thinc uses, as it was."""
    state = np.random.get_state()
    np.random.seed(seed)
    try:
        network.set_dim("nI", width)
        network.initialize()
    finally:
        np.random.set_state(state)
    freeze_inputs(network)
    return network


def check_weights(network: Model) -> None:
    """Refuse weights that have diverged. The loss shows that only one step later."""
    for table in _weights(network).values():
        if not np.isfinite(table).all():
            raise FloatingPointError(
                "The network holds NaN or infinity. Train with a lower learn_rate."
            )


def _weights(network: Model) -> dict[str, np.ndarray]:
    """The network's tables, under the names that a store gives them."""
    return {key: to_numpy(layer.get_param(name)) for key, layer, name in parameters(network)}


@dataclass(frozen=True, eq=False)
class Projection:
    """All that a Siamese encoder consists of, at one moment of its training."""

    base: Base
    network: Model
    loss: str  # that it was trained with, which decides its kind of distance
    threshold: float | None = None
    history: tuple[dict[str, float], ...] = ()
    seed: int = 0  # of the next `fit`. It changes no vector, so the fingerprint leaves it out

    def encode(self, phrases: Iterable[Tokens]) -> np.ndarray:
        """A row for each tokenized phrase. One without a base vector gets zeros."""
        steps = self.network.attrs["settings"].get("steps")  # None if it reads any length

        def padded_length(phrase: Tokens) -> int:
            return max(len(phrase), steps or 1)

        parts = [np.zeros((0, self.network.get_dim("nO")), np.float32)]
        for batch in batched(phrases, padded_length, _WORDS_AT_ONCE):
            if steps and any(len(phrase) > steps for phrase in batch):
                warnings.warn(
                    f"{self.network.name} reads only the first {steps} words of a phrase. "
                    "The residual architecture takes any length.",
                    stacklevel=1,
                )
            inputs = self.base.inputs([phrase[:steps] for phrase in batch], self.network.ops)
            vectors = self.network.predict(inputs)
            # The network's biases would give every unknown phrase the same vector.
            vectors[~inputs.vectors.any(axis=1)] *= 0
            parts.append(to_numpy(vectors))
        return np.concatenate(parts)

    def distances(self, pairs: Iterable[TokenPair]) -> np.ndarray:
        """The distance between the sides of each pair."""
        parts = [np.zeros(0, np.float32)]
        for batch in batched(pairs, lambda pair: 1, _PAIRS_AT_ONCE):
            phrases = PhraseRows()
            rows = phrases.add(side for a, b, _ in batch for side in (a, b))
            vectors = self.encode(phrases)
            left = vectors[rows[0::2]]
            right = vectors[rows[1::2]]
            parts.append(scoring.distances(left, right, self.loss))
        return np.concatenate(parts)

    def judged(self, pairs: Sequence[TokenPair]) -> tuple[Projection, dict[str, float]]:
        """The projection, with a threshold from these pairs if it lacked one, and its scores."""
        distance = self.distances(pairs)
        similar = np.array([label for _, _, label in pairs])
        threshold = self.threshold
        if threshold is None:
            threshold = scoring.choose_threshold(distance, similar)
        return replace(self, threshold=threshold), scoring.scores(distance, similar, threshold)

    def finds(self, pairs: Sequence[TokenPair]) -> np.ndarray:
        """Whether each first side is nearer to its second than to the unrelated second sides."""
        known = Paraphrases(pairs)
        different_seconds = PhraseRows()
        answer_columns = different_seconds.add(second for _, second, _ in pairs)
        seconds = list(different_seconds)
        second_vectors, _ = normalize(self.encode(seconds))

        is_found = np.zeros(len(pairs), bool)
        for start in range(0, len(pairs), _QUERIES_AT_ONCE):
            batch = slice(start, start + _QUERIES_AT_ONCE)
            firsts = [first for first, _, _ in pairs[batch]]
            first_vectors, _ = normalize(self.encode(firsts))
            cosines = first_vectors @ second_vectors.T
            answer_cosines = cosines[np.arange(len(firsts)), answer_columns[batch]]

            # Paraphrases are no rivals. They count as 0, so a side without a vector finds nothing.
            cosines[known.among(firsts, seconds)] = 0
            is_found[batch] = answer_cosines > cosines.max(axis=1) + _TIE
        return is_found

    @property
    def fingerprint(self) -> str:
        """A hash of the content. The base's fingerprint stands in for its large tables."""
        meta = self._description() | {"base": self.base.fingerprint}
        return storage.fingerprint(KIND, meta, _weights(self.network))

    def stored(self) -> tuple[dict[str, Any], dict[str, np.ndarray]]:
        """The network and its base in one store, so that a save replaces both or neither."""
        check_weights(self.network)
        base_meta, base_tables = self.base.stored()
        seed = np.asarray(self.seed).tolist()  # it may be one of NumPy's integers
        meta = self._description() | {"base": base_meta, "seed": seed}
        return meta, _weights(self.network) | base_tables

    @classmethod
    def from_store(cls, store: storage.Store) -> Projection:
        """The reverse of `stored`. The base stays in the store's memory."""
        meta = store.meta
        if meta["architecture"] not in ARCHITECTURES or meta["loss"] not in LOSSES:
            raise ValueError(
                f"{store.source} holds a {meta['architecture']} network trained with the "
                f"{meta['loss']} loss, which this version does not know. Upgrade spacy-eco."
            )
        base = Base.from_store(store, meta["base"])

        # Random weights first, which give the shapes that the stored ones must have.
        network = build_network(meta["architecture"], meta["settings"])
        initialize(network, base.width, seed=0)
        for key, layer, name in parameters(network):
            table = store.table(key, "float32", *layer.get_param(name).shape)
            if not np.isfinite(table).all():
                raise store.damaged(f"table {key!r} holds NaN or infinity")
            layer.set_param(name, network.ops.xp.array(table))

        return cls(
            base,
            network,
            loss=meta["loss"],
            threshold=meta["threshold"],
            history=tuple(meta["history"]),
            seed=meta.get("seed", 0),  # the first release did not store it
        )

    def to_bytes(self) -> bytes:
        """The store as one blob."""
        meta, tables = self.stored()
        return storage.store_to_bytes(KIND, meta, tables)

    @staticmethod
    def from_bytes(data: bytes) -> Projection:
        """The reverse of `to_bytes`. Pickles name this function."""
        return Projection.from_store(storage.store_from_bytes(data, KIND))

    def __reduce__(self) -> tuple[Any, ...]:
        return Projection.from_bytes, (self.to_bytes(),)

    def _description(self) -> dict[str, Any]:
        """What the manifest says of the network."""
        return {
            "architecture": self.network.name,
            "settings": self.network.attrs["settings"],
            "loss": self.loss,
            "threshold": self.threshold,
            "history": self.history,
        }
