"""Losses over pairs of vectors. Each gives its mean, and the gradients of its inputs.

Row i of `left` and row i of `right` are the two sides of pair i. As in thinc, `d_x` is the gradient
of the loss with respect to `x`.
"""

from collections.abc import Callable

from thinc.api import get_array_module

from .dense import Array

_TINY = 1e-12  # keeps a division by a length of 0 finite


def contrastive_loss(
    left: Array, right: Array, similar: Array, margin: float = 1.0
) -> tuple[float, Array, Array]:
    """S² / 2 for a similar pair at Euclidean distance S, and max(0, margin - S)² / 2 otherwise."""
    xp = get_array_module(left)
    difference = left - right
    distance = xp.linalg.norm(difference, axis=1)

    # How much too far apart each pair is. For a dissimilar pair inside the margin, it is negative.
    excess = xp.where(similar, distance, xp.minimum(distance - margin, 0))
    loss = (excess**2).mean() / 2

    pull = excess / xp.maximum(distance, _TINY) / len(left)
    d_left = difference * pull[:, None]
    return float(loss), d_left, -d_left


def in_batch_loss(
    left: Array, right: Array, similar: Array, excluded: Array, scale: float
) -> tuple[float, Array, Array]:
    """Cross-entropy of picking a similar pair's other side out of the batch, both ways round.

    The logits are `scale` times the cosines. `excluded[i, j]` marks a known paraphrase, which is
    never a wrong answer. A pair that is not `similar` is a rival to every similar pair.
    """
    xp = get_array_module(left)
    similar_count = int(similar.sum())
    if similar_count == 0:
        return 0.0, xp.zeros_like(left), xp.zeros_like(right)
    left, backprop_left = normalize(left)
    right, backprop_right = normalize(right)

    # The diagonal holds the pairs themselves. What is left after it are the wrong answers.
    odds = xp.exp((scale * left) @ right.T)  # cosines are bounded, so this needs no shift
    diagonal = xp.arange(len(left))
    pair_odds = odds[diagonal, diagonal]
    odds[excluded] = 0
    odds[diagonal, diagonal] = 0

    # One softmax picks a right side for each left one, along a row. The other goes down a column.
    rival_odds = pair_odds[~similar].sum()
    row_totals = pair_odds + odds.sum(axis=1) + rival_odds
    column_totals = pair_odds + odds.sum(axis=0) + rival_odds
    pair_losses = xp.log(row_totals / pair_odds) + xp.log(column_totals / pair_odds)
    loss = pair_losses[similar].sum() / (2 * similar_count)

    # A logit's gradient is its probability in each softmax, less 1 where it is the right answer.
    # Only similar pairs have a softmax, so the others' weights are 0.
    row_weights = xp.where(similar, 1 / row_totals, 0)
    column_weights = xp.where(similar, 1 / column_totals, 0)
    both_weights = row_weights + column_weights
    d_logits = odds * (row_weights[:, None] + column_weights)
    d_as_answer = pair_odds * both_weights - 2
    d_as_rival = pair_odds * both_weights.sum()
    d_logits[diagonal, diagonal] = xp.where(similar, d_as_answer, d_as_rival)
    d_logits *= scale / (2 * similar_count)
    return float(loss), backprop_left(d_logits @ right), backprop_right(d_logits.T @ left)


def order_loss(
    anchors: Array, phrases: Array, backwards: Array, scale: float
) -> tuple[float, Array, Array, Array]:
    """Cross-entropy of picking each anchor's paraphrase over the same words backwards."""
    xp = get_array_module(anchors)
    anchors, backprop_anchors = normalize(anchors)
    phrases, backprop_phrases = normalize(phrases)
    backwards, backprop_backwards = normalize(backwards)

    # With two answers the softmax is a sigmoid, of how far the wrong one is ahead.
    gap = backwards - phrases
    logits = scale * xp.einsum("ij,ij->i", anchors, gap)
    loss = xp.logaddexp(0, logits).mean()

    slope = (scale / len(logits) / (1 + xp.exp(-logits)))[:, None]
    d_gap = slope * anchors
    return (
        float(loss),
        backprop_anchors(slope * gap),
        backprop_phrases(-d_gap),
        backprop_backwards(d_gap),
    )


def drift_loss(vectors: Array, base_vectors: Array) -> tuple[float, Array]:
    """The squared distance from the base, which protects the words that the pairs lack."""
    drift = vectors - base_vectors
    loss = (drift**2).sum() / len(drift)
    return float(loss), drift * (2 / len(drift))


def normalize(X: Array) -> tuple[Array, Callable[[Array], Array]]:
    """The network's scaling of rows to length 1, on the CPU or the GPU, with its backward pass.

    Zeros stay zeros.
    """
    xp = get_array_module(X)
    lengths = xp.sqrt(xp.einsum("ij,ij->i", X, X))[:, None]
    inverse = xp.where(lengths > 0, 1 / xp.maximum(lengths, _TINY), 0)
    Y = X * inverse

    def backprop(dY: Array) -> Array:
        # A step along a row changes only its length, so that part of the gradient is dropped.
        along = xp.einsum("ij,ij->i", dY, Y)[:, None]
        return (dY - Y * along) * inverse

    return Y, backprop
