"""One training step, which `SiameseEncoder.fit` and the spaCy pipe share."""

from __future__ import annotations

import math
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, Any

import numpy as np
from thinc.api import Model

from .dataset import Paraphrases, TokenPair
from .layers.losses import contrastive_loss, drift_loss, in_batch_loss, order_loss

if TYPE_CHECKING:
    from gensim_eco.text_rules import Tokens

    from .base import Base

LOSSES = ("contrastive", "in_batch")
_COSINE_SCALE = 12.0
_MOST_EPOCHS = 20


@dataclass(frozen=True)
class Recipe:
    """How an architecture trains unless told otherwise."""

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
        for name, least in (("epochs", 1), ("batch_size", 2)):
            value = getattr(self, name)
            if not isinstance(value, int | np.integer) or value < least:
                raise ValueError(f"{name} must be a whole number, {least} or more, not {value!r}.")
        if not 0 < self.learn_rate < math.inf:
            raise ValueError(f"learn_rate must be above 0, not {self.learn_rate!r}.")
        for name in ("order_weight", "drift_weight"):
            if not 0 <= getattr(self, name) < math.inf:
                raise ValueError(f"{name} must be 0 or more, not {getattr(self, name)!r}.")

    def epochs_for(self, batches: int) -> int:
        return max(self.epochs, min(math.ceil(self.least_updates / batches), _MOST_EPOCHS))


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


def choose_recipe(architecture: str, **given: Any) -> Recipe:
    """The architecture's recipe, with the settings that are not None in place of its own."""
    recipe = replace(RECIPES[architecture], **{k: v for k, v in given.items() if v is not None})
    if given.get("epochs") is not None:
        recipe = replace(recipe, least_updates=0)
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
    row_of: dict[Tokens, int] = {}

    def rows(phrases: Iterable[Tokens]) -> np.ndarray:
        return np.array([row_of.setdefault(phrase, len(row_of)) for phrase in phrases], np.int32)

    firsts, seconds, labels = zip(*batch, strict=True)
    left, right, similar = rows(firsts), rows(seconds), np.array(labels)
    linked, real = known.among(firsts, seconds), len(row_of)
    triples = _order_triples(batch, known) if recipe.order_weight else []
    order_rows = [rows(column) for column in zip(*triples, strict=True)]
    inputs = base.inputs(list(row_of), ops)
    if recipe.dropout:
        kept = rng.random(inputs.words.shape, np.float32) >= recipe.dropout
        inputs.words[:] *= ops.asarray2f(kept / np.float32(1 - recipe.dropout))
    vectors, backprop = network.begin_update(inputs)
    d_vectors = ops.xp.zeros_like(vectors)

    def add(loss: Callable, weight: float, sides: list[np.ndarray], *more: Any) -> float:
        sides = [ops.asarray1i(side) for side in sides]
        value, *gradients = loss(*(vectors[side] for side in sides), *more)
        for side, gradient in zip(sides, gradients, strict=True):
            ops.scatter_add(d_vectors, side, gradient * weight)
        return value * weight

    if recipe.loss == "contrastive":
        anchors, others = draw_negatives(similar, linked, rng)
        sides = [np.append(left, left[anchors]), np.append(right, right[others])]
        similar = np.append(similar, np.zeros(len(anchors), bool))
        total = add(contrastive_loss, 1, sides, ops.xp.asarray(similar))
    else:
        masks = ops.xp.asarray(similar), ops.xp.asarray(linked)
        total = add(in_batch_loss, 1, [left, right], *masks, _COSINE_SCALE)
    if triples:
        weight = recipe.order_weight * len(triples) / len(batch)
        total += add(order_loss, weight, order_rows, _COSINE_SCALE)
    if recipe.drift_weight:
        total += add(drift_loss, recipe.drift_weight, [np.arange(real)], inputs.vectors[:real])
    if not math.isfinite(total):
        raise FloatingPointError("The loss is no longer finite. Train with a lower learn_rate.")
    backprop(d_vectors)
    return total


def draw_negatives(
    similar: np.ndarray, linked: np.ndarray, rng: np.random.Generator
) -> tuple[np.ndarray, np.ndarray]:
    """Rows and columns, never linked, that give each similar pair a dissimilar counterpart."""
    shortfall = max(0, 2 * int(similar.sum()) - len(similar))
    anchors = np.flatnonzero(similar & ~linked.all(axis=1))[:shortfall]
    draws = rng.random((len(anchors), linked.shape[1])) - linked[anchors]
    return anchors, draws.argmax(axis=1)


def _order_triples(batch: Sequence[TokenPair], known: Paraphrases) -> list[tuple[Tokens, ...]]:
    """A similar pair's shorter side, its longer side, and that backwards, if it is a negative."""
    sides = (sorted((a, b), key=len) for a, b, similar in batch if similar)
    return [
        (anchor, phrase, phrase[::-1])
        for anchor, phrase in sides
        if not known.link(anchor, phrase[::-1]) and not known.link(phrase, phrase[::-1])
    ]
