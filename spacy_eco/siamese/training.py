"""One training step, which `SiameseEncoder.fit` and the spaCy pipe share, and its settings.

A step adds up to three losses. The main one draws similar pairs together and pushes others apart.
The order loss prefers a paraphrase to its words backwards, and the drift loss holds the vectors
near their base.
"""

from __future__ import annotations

import math
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, Any

import numpy as np
from thinc.api import Model

from .dataset import Paraphrases, TokenPair
from .layers.dense import Array
from .layers.losses import contrastive_loss, drift_loss, in_batch_loss, order_loss
from .phrase_rows import PhraseRows

if TYPE_CHECKING:
    from gensim_eco.text_rules import Tokens

    from .base import Base

LOSSES = ("contrastive", "in_batch")
_COSINE_SCALE = 12.0  # turns cosines into logits
_MOST_EPOCHS = 20  # that `least_updates` may ask for


@dataclass(frozen=True)
class Recipe:
    """The settings of a training. `SiameseEncoder.fit` describes most of them."""

    loss: str
    epochs: int
    batch_size: int
    learn_rate: float = 0.002
    decay: bool = False  # of the rate, in a line to zero
    least_updates: int = 0  # a small set of pairs gets more epochs, to make so many
    dropout: float = 0.0
    order_weight: float = 0.0
    drift_weight: float = 0.0

    def __post_init__(self) -> None:
        if self.loss not in LOSSES:
            raise ValueError(f"loss must be one of {', '.join(LOSSES)}, not {self.loss!r}.")
        _check_count("epochs", self.epochs, least=1)
        _check_count("batch_size", self.batch_size, least=2)
        if not 0 < self.learn_rate < math.inf:
            raise ValueError(f"learn_rate must be above 0, not {self.learn_rate!r}.")
        _check_weight("order_weight", self.order_weight)
        _check_weight("drift_weight", self.drift_weight)

    def epochs_for(self, batches: int) -> int:
        """How many epochs to run, if one has so many batches."""
        needed = math.ceil(self.least_updates / batches)
        return max(self.epochs, min(needed, _MOST_EPOCHS))


def _check_count(name: str, value: int, least: int) -> None:
    if not isinstance(value, int | np.integer) or value < least:
        raise ValueError(f"{name} must be a whole number, {least} or more, not {value!r}.")


def _check_weight(name: str, value: float) -> None:
    if not 0 <= value < math.inf:
        raise ValueError(f"{name} must be 0 or more, not {value!r}.")


# How each architecture trains unless told otherwise.
_PAPER = Recipe("contrastive", epochs=5, batch_size=64)
RECIPES = {
    "paper_lstm": _PAPER,
    "paper_mlp": _PAPER,
    "residual": Recipe(
        "in_batch",
        epochs=1,
        batch_size=256,
        decay=True,
        least_updates=100,
        order_weight=3,
        drift_weight=1,
    ),
}


def choose_recipe(architecture: str, **settings: Any) -> Recipe:
    """The architecture's recipe, with the settings that are not None in place of its own."""
    given = {name: value for name, value in settings.items() if value is not None}
    if "epochs" in given:
        given["least_updates"] = 0  # the user's number is not to be raised
    recipe = replace(RECIPES[architecture], **given)
    if recipe.drift_weight and architecture != "residual":
        raise ValueError(f"{architecture} is not in its base's space. Leave drift_weight out.")
    return recipe


def accumulate_gradients(
    network: Model,
    base: Base,
    batch: Sequence[TokenPair],
    known: Paraphrases,
    recipe: Recipe,
    rng: np.random.Generator,
) -> float:
    """Add a batch's gradients to the network's, and return its mean loss.

    Negatives come from the batch, and each different phrase passes through the network once.
    """
    ops: Any = network.ops
    firsts, seconds, labels = zip(*batch, strict=True)
    similar = np.array(labels)
    linked = known.among(firsts, seconds)

    # The pairs' phrases get the first rows, and the backward phrases come after them.
    phrases = PhraseRows()
    left = phrases.add(firsts)
    right = phrases.add(seconds)
    real_count = len(phrases)
    triples = _order_triples(batch, known) if recipe.order_weight else []
    order_rows = [phrases.add(column) for column in zip(*triples, strict=True)]

    inputs = base.inputs(list(phrases), ops)
    if recipe.dropout:
        is_kept = rng.random(inputs.words.shape, np.float32) >= recipe.dropout
        boost = np.float32(1) / np.float32(1 - recipe.dropout)
        inputs.words[:] *= ops.asarray2f(np.where(is_kept, boost, 0))
    vectors, backprop = network.begin_update(inputs)

    losses = _LossSum(ops, vectors)
    if recipe.loss == "contrastive":
        anchors, others = draw_negatives(similar, linked, rng)
        left = np.append(left, left[anchors])
        right = np.append(right, right[others])
        similar = np.append(similar, np.zeros(len(anchors), bool))
        losses.add(contrastive_loss, [left, right], ops.xp.asarray(similar))
    else:
        masks = (ops.xp.asarray(similar), ops.xp.asarray(linked))
        losses.add(in_batch_loss, [left, right], *masks, _COSINE_SCALE)
    if triples:
        weight = recipe.order_weight * len(triples) / len(batch)
        losses.add(order_loss, order_rows, _COSINE_SCALE, weight=weight)
    if recipe.drift_weight:
        base_vectors = inputs.vectors[:real_count]
        losses.add(drift_loss, [np.arange(real_count)], base_vectors, weight=recipe.drift_weight)

    if not math.isfinite(losses.total):
        raise FloatingPointError("The loss is no longer finite. Train with a lower learn_rate.")
    backprop(losses.d_vectors)
    return losses.total


def draw_negatives(
    similar: np.ndarray, linked: np.ndarray, rng: np.random.Generator
) -> tuple[np.ndarray, np.ndarray]:
    """Rows and columns, never linked, that give each similar pair a dissimilar counterpart."""
    similar_count = np.count_nonzero(similar)
    dissimilar_count = len(similar) - similar_count
    shortfall = max(0, similar_count - dissimilar_count)
    anchors = np.flatnonzero(similar & ~linked.all(axis=1))[:shortfall]

    # The highest of a row's random draws picks one of its columns that are not linked.
    draws = rng.random((len(anchors), linked.shape[1]))
    draws[linked[anchors]] = -1
    return anchors, draws.argmax(axis=1)


class _LossSum:
    """Several losses over the rows of one matrix of vectors, and the gradient of their sum."""

    def __init__(self, ops: Any, vectors: Array) -> None:
        self._ops = ops
        self._vectors = vectors
        self.total = 0.0
        self.d_vectors = ops.xp.zeros_like(vectors)

    def add(
        self, loss: Callable, sides: Iterable[np.ndarray], *arguments: Any, weight: float = 1
    ) -> None:
        """Add a loss that takes the vectors at each of these lists of rows, then `arguments`."""
        side_rows = [self._ops.asarray1i(rows) for rows in sides]
        side_vectors = [self._vectors[rows] for rows in side_rows]
        value, *gradients = loss(*side_vectors, *arguments)
        self.total += value * weight
        for rows, gradient in zip(side_rows, gradients, strict=True):
            self._ops.scatter_add(self.d_vectors, rows, gradient * weight)


def _order_triples(batch: Sequence[TokenPair], known: Paraphrases) -> list[tuple[Tokens, ...]]:
    """For each similar pair: its shorter side, its longer side, and the longer one backwards."""
    triples: list[tuple[Tokens, ...]] = []
    for a, b, similar in batch:
        if not similar:
            continue
        shorter, longer = sorted((a, b), key=len)
        backwards = longer[::-1]
        # A single word is the same backwards, and some phrases are known to mean the same so.
        if not known.link(shorter, backwards) and not known.link(longer, backwards):
            triples.append((shorter, longer, backwards))
    return triples
