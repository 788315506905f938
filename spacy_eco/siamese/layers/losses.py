"""Losses over pairs of vectors. Each gives its mean, and the gradients of its inputs."""

from collections.abc import Callable

from thinc.api import get_array_module

from .dense import Array

_TINY = 1e-12


def contrastive_loss(
    left: Array, right: Array, similar: Array, margin: float = 1.0
) -> tuple[float, Array, Array]:
    """S² / 2 for a similar pair at Euclidean distance S, and max(0, margin - S)² / 2 otherwise."""
    xp = get_array_module(left)
    difference = left - right
    distance = xp.linalg.norm(difference, axis=1)
    excess = xp.where(similar, distance, xp.minimum(distance - margin, 0))
    d_left = difference * (excess / xp.maximum(distance, _TINY) / len(left))[:, None]
    return float((excess**2).mean() / 2), d_left, -d_left


def in_batch_loss(
    left: Array, right: Array, similar: Array, excluded: Array, scale: float
) -> tuple[float, Array, Array]:
    """Cross-entropy of picking a similar pair's other side out of the batch, both ways round.

    The logits are `scale` times the cosines. `excluded[i, j]` marks a known paraphrase, which is
    never a wrong answer. A pair that is not `similar` is a rival to every similar pair.
    """
    xp = get_array_module(left)
    count, pairs = int(similar.sum()), xp.arange(len(left))
    if not count:
        return 0.0, xp.zeros_like(left), xp.zeros_like(right)
    (left, backprop_left), (right, backprop_right) = unit_rows(left), unit_rows(right)
    odds = xp.exp((scale * left) @ right.T)  # cosines are bounded, so this needs no shift
    own = odds[pairs, pairs]
    odds[excluded] = 0
    odds[pairs, pairs] = 0
    rivals = own[~similar].sum()
    by_row = own + odds.sum(axis=1) + rivals
    by_column = own + odds.sum(axis=0) + rivals
    loss = (xp.log(by_row / own) + xp.log(by_column / own))[similar].sum() / (2 * count)

    row_weight, column_weight = similar / by_row, similar / by_column
    both = row_weight + column_weight
    d_logits = odds * (row_weight[:, None] + column_weight)
    d_logits[pairs, pairs] = xp.where(similar, own * both - 2, own * both.sum())
    d_logits *= scale / (2 * count)
    return float(loss), backprop_left(d_logits @ right), backprop_right(d_logits.T @ left)


def order_loss(
    anchors: Array, phrases: Array, backwards: Array, scale: float
) -> tuple[float, Array, Array, Array]:
    """Cross-entropy of picking each anchor's paraphrase over the same words backwards."""
    xp = get_array_module(anchors)
    anchors, backprop_anchors = unit_rows(anchors)
    phrases, backprop_phrases = unit_rows(phrases)
    backwards, backprop_backwards = unit_rows(backwards)
    gap = backwards - phrases
    logits = scale * xp.einsum("ij,ij->i", anchors, gap)
    slope = (scale / len(logits) / (1 + xp.exp(-logits)))[:, None]
    loss, pull = float(xp.logaddexp(0, logits).mean()), slope * anchors
    return loss, backprop_anchors(slope * gap), backprop_phrases(-pull), backprop_backwards(pull)


def drift_loss(vectors: Array, base_vectors: Array) -> tuple[float, Array]:
    """The squared distance from the base, which protects the words that the pairs lack."""
    drift = vectors - base_vectors
    return float((drift**2).sum() / len(drift)), drift * (2 / len(drift))


def unit_rows(X: Array) -> tuple[Array, Callable[[Array], Array]]:
    """The rows at length 1, zeros staying zeros, and the way back for a gradient."""
    xp = get_array_module(X)
    norms = xp.sqrt(xp.einsum("ij,ij->i", X, X))[:, None]
    inverse = (norms > 0) / xp.maximum(norms, _TINY)
    Y = X * inverse

    def backprop(dY: Array) -> Array:
        return (dY - Y * xp.einsum("ij,ij->i", dY, Y)[:, None]) * inverse

    return Y, backprop
