"""One training step, which `SiameseEncoder.fit` and the spaCy pipe share."""

from __future__ import annotations

import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

import numpy as np
from thinc.api import Model

from .dataset import Paraphrases, TokenPair, Tokens
from .losses import contrastive_loss, in_batch_loss

if TYPE_CHECKING:
    from .base import Base

LOSSES = ("contrastive", "in_batch")


@dataclass(frozen=True)
class Recipe:
    """How an architecture trains unless told otherwise."""

    loss: str
    epochs: int
    batch_size: int
    learn_rate: float
    decay: bool = False  # of the rate, in a line to zero
    dropout: float = 0.0
    scale: float = 10.0
    reversed_share: float = 0.0

    def __post_init__(self) -> None:
        if self.loss not in LOSSES:
            raise ValueError(f"loss must be one of {', '.join(LOSSES)}, not {self.loss!r}.")
        for name, least in (("epochs", 1), ("batch_size", 2)):
            value = getattr(self, name)
            if not isinstance(value, int | np.integer) or value < least:
                raise ValueError(f"{name} must be a whole number, {least} or more, not {value!r}.")
        if not 0 < self.learn_rate < math.inf:
            raise ValueError(f"learn_rate must be above 0, not {self.learn_rate!r}.")
        if not 0 <= self.reversed_share <= 1:
            raise ValueError(f"reversed_share must be from 0 to 1, not {self.reversed_share!r}.")


_PAPER = Recipe("contrastive", epochs=10, batch_size=64, learn_rate=0.002)
RECIPES = {
    "paper_lstm": _PAPER,
    "paper_mlp": _PAPER,
    "residual": Recipe("in_batch", epochs=3, batch_size=256, learn_rate=0.002, decay=True),
}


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
    left, right, labels = map(list, zip(*batch, strict=True))
    if recipe.loss == "in_batch":
        right += _reversals(batch, recipe.reversed_share, rng)
    similar, linked = np.array(labels), known.among(left, right)
    row_of: dict[Tokens, int] = {}
    left_rows, right_rows = (
        np.array([row_of.setdefault(phrase, len(row_of)) for phrase in side])
        for side in (left, right)
    )
    inputs = base.inputs(list(row_of), ops)
    if recipe.dropout:
        kept = rng.random(inputs.words.shape, np.float32) >= recipe.dropout
        inputs.words[:] *= ops.asarray2f(kept / np.float32(1 - recipe.dropout))
    vectors, backprop = network.begin_update(inputs)

    if recipe.loss == "contrastive":
        anchors, others = draw_negatives(similar, linked, rng)
        left_rows = np.concatenate([left_rows, left_rows[anchors]])
        right_rows = np.concatenate([right_rows, right_rows[others]])
        similar = np.concatenate([similar, np.zeros(len(anchors), bool)])
    rows = ops.asarray1i(left_rows), ops.asarray1i(right_rows)
    sides = vectors[rows[0]], vectors[rows[1]], ops.xp.asarray(similar)
    if recipe.loss == "contrastive":
        loss, *gradients = contrastive_loss(*sides)
    else:
        loss, *gradients = in_batch_loss(*sides, ops.xp.asarray(linked), recipe.scale)
    if not math.isfinite(loss):
        raise FloatingPointError("The loss is no longer finite. Train with a lower learn_rate.")
    d_vectors = ops.xp.zeros_like(vectors)
    for side, gradient in zip(rows, gradients, strict=True):
        ops.scatter_add(d_vectors, side, gradient)
    backprop(d_vectors)
    return loss


def draw_negatives(
    similar: np.ndarray, linked: np.ndarray, rng: np.random.Generator
) -> tuple[np.ndarray, np.ndarray]:
    """Rows and columns, never linked, that give each similar pair a dissimilar counterpart."""
    shortfall = max(0, 2 * int(similar.sum()) - len(similar))
    anchors = np.flatnonzero(similar & ~linked.all(axis=1))[:shortfall]
    draws = rng.random((len(anchors), linked.shape[1])) - linked[anchors]
    return anchors, draws.argmax(axis=1)


def _reversals(batch: Sequence[TokenPair], share: float, rng: np.random.Generator) -> list[Tokens]:
    """Some pairs' longer side, backwards: a wrong answer that only word order tells apart."""
    chosen = (batch[at] for at in np.flatnonzero(rng.random(len(batch)) < share).tolist())
    longer = (max(b, a, key=len) for a, b, similar in chosen if similar)
    return [phrase[::-1] for phrase in longer if phrase != phrase[::-1]]
