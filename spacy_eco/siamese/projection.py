"""A network over its base vectors, as it is used and stored. Nothing in it changes."""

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
from .layers.architectures import ARCHITECTURES, freeze_inputs, parameters
from .layers.losses import unit_rows
from .training import LOSSES

KIND = "siamese"
_WORDS_AT_ONCE = 2048
_PAIRS_AT_ONCE = 8192
_QUERIES_AT_ONCE = 512
_TIE = 1e-6


def build_network(architecture: str, settings: dict[str, Any]) -> Model:
    """The named network, not yet initialized."""
    if architecture not in ARCHITECTURES:
        raise ValueError(
            f"There is no architecture {architecture!r}. Choose from {', '.join(ARCHITECTURES)}."
        )
    known = inspect.signature(ARCHITECTURES[architecture]).parameters
    if unknown := sorted(settings.keys() - known):
        raise ValueError(f"{architecture} has no setting {unknown[0]}. It has {', '.join(known)}.")
    return ARCHITECTURES[architecture](**settings)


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
    """The loss shows divergence a step late, so it misses the last one."""
    weights = (to_numpy(layer.get_param(name)) for _, layer, name in parameters(network))
    if not all(np.isfinite(table).all() for table in weights):
        raise FloatingPointError(
            "The network holds NaN or infinity. Train with a lower learn_rate."
        )


@dataclass(frozen=True, eq=False)
class Projection:
    """Training makes new ones, so that Docs and indexes may keep this one."""

    base: Base
    network: Model
    loss: str
    threshold: float | None = None
    history: tuple[dict[str, float], ...] = ()
    seed: int = 0  # of the next `fit`. It changes no vector, so the fingerprint leaves it out

    def encode(self, phrases: Iterable[Tokens]) -> np.ndarray:
        parts = [np.zeros((0, self.network.get_dim("nO")), np.float32)]
        steps = self.network.attrs["settings"].get("steps")
        for batch in batched(phrases, lambda phrase: max(len(phrase), steps or 1), _WORDS_AT_ONCE):
            if steps and max(map(len, batch)) > steps:
                warnings.warn(
                    f"{self.network.name} reads only the first {steps} words of a phrase. "
                    "The residual architecture takes any length.",
                    stacklevel=1,
                )
            inputs = self.base.inputs([phrase[:steps] for phrase in batch], self.network.ops)
            has_vector = inputs.vectors.any(axis=1, keepdims=True)
            parts.append(to_numpy(self.network.predict(inputs) * has_vector))
        return np.concatenate(parts)

    def distances(self, pairs: Iterable[TokenPair]) -> np.ndarray:
        parts = [np.zeros(0, np.float32)]
        for batch in batched(pairs, lambda _: 1, _PAIRS_AT_ONCE):
            row_of: dict[Tokens, int] = {}
            rows = np.array([[row_of.setdefault(s, len(row_of)) for s in p[:2]] for p in batch])
            vectors = self.encode(row_of)
            parts.append(scoring.distances(vectors[rows[:, 0]], vectors[rows[:, 1]], self.loss))
        return np.concatenate(parts)

    def judged(self, pairs: Sequence[TokenPair]) -> tuple[Projection, dict[str, float]]:
        """The scores on these pairs, and the projection with a threshold if it lacked one."""
        distance, similar = self.distances(pairs), np.array([pair[2] for pair in pairs])
        if (threshold := self.threshold) is None:
            threshold = scoring.choose_threshold(distance, similar)
        return replace(self, threshold=threshold), scoring.scores(distance, similar, threshold)

    def finds(self, pairs: Sequence[TokenPair]) -> np.ndarray:
        """Whether each first side is nearer to its second than to the unrelated second sides."""
        known, columns = Paraphrases(pairs), list(dict.fromkeys(pair[1] for pair in pairs))
        column_of = {phrase: at for at, phrase in enumerate(columns)}
        candidates, parts = unit_rows(self.encode(columns))[0], [np.zeros(0, bool)]
        for batch in batched(pairs, lambda _: 1, _QUERIES_AT_ONCE):
            firsts = [pair[0] for pair in batch]
            cosines = unit_rows(self.encode(firsts))[0] @ candidates.T
            own = cosines[np.arange(len(batch)), [column_of[pair[1]] for pair in batch]]
            cosines[known.among(firsts, columns)] = 0  # so a side without a vector finds nothing
            parts.append(own > cosines.max(axis=1) + _TIE)
        return np.concatenate(parts)

    @property
    def fingerprint(self) -> str:
        meta, tables = self._own_parts()
        return storage.fingerprint(KIND, {**meta, "base": self.base.fingerprint}, tables)

    def stored(self) -> tuple[dict[str, Any], dict[str, np.ndarray]]:
        """The network and its base in one store, so that a save replaces both or neither."""
        check_weights(self.network)
        meta, tables = self._own_parts()
        base_meta, base_tables = self.base.stored()
        seed = np.asarray(self.seed).tolist()
        return {**meta, "base": base_meta, "seed": seed}, {**tables, **base_tables}

    @classmethod
    def from_store(cls, store: storage.Store) -> Projection:
        meta = store.meta
        if meta["architecture"] not in ARCHITECTURES or meta["loss"] not in LOSSES:
            raise ValueError(
                f"{store.source} holds a {meta['architecture']} network trained with the "
                f"{meta['loss']} loss, which this version does not know. Upgrade spacy-eco."
            )
        base = Base.from_store(store, meta["base"])
        network = initialize(build_network(meta["architecture"], meta["settings"]), base.width, 0)
        for key, layer, name in parameters(network):
            table = store.table(key, "float32", *layer.get_param(name).shape)
            if not np.isfinite(table).all():
                raise store.damaged(f"table {key!r} holds NaN or infinity")
            layer.set_param(name, network.ops.xp.array(table))
        history, seed = tuple(meta["history"]), meta.get("seed", 0)
        return cls(base, network, meta["loss"], meta["threshold"], history, seed)

    def to_bytes(self) -> bytes:
        return storage.store_to_bytes(KIND, *self.stored())

    @staticmethod
    def from_bytes(data: bytes) -> Projection:
        return Projection.from_store(storage.store_from_bytes(data, KIND))

    def __reduce__(self) -> tuple[Any, ...]:
        return Projection.from_bytes, (self.to_bytes(),)

    def _own_parts(self) -> tuple[dict[str, Any], dict[str, np.ndarray]]:
        meta = {
            "architecture": self.network.name,
            "settings": self.network.attrs["settings"],
            "loss": self.loss,
            "threshold": self.threshold,
            "history": self.history,
        }
        weights = parameters(self.network)
        return meta, {key: to_numpy(layer.get_param(name)) for key, layer, name in weights}
