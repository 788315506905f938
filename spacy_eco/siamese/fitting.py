"""The loop over epochs behind `SiameseEncoder.fit`, which scores each epoch on dev pairs."""

import logging
import math
from collections.abc import Callable, Iterator
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from .dataset import (
    MAX_DEV_PAIRS,
    Paraphrases,
    TokenPair,
    hold_out,
    split_by_label,
    with_negatives,
    without,
)
from .optimizer import adamax
from .projection import Projection, check_weights
from .training import Recipe, accumulate_gradients

logger = logging.getLogger(__name__)

_LEAST_HARM = 0.005  # of dev AUC, that is worth a warning


class FitProgress(NamedTuple):
    """Where training is: `fraction` of the whole run, and the mean loss of this epoch so far."""

    epoch: int
    epochs: int
    fraction: float
    loss: float


def fit_epochs(
    start: Projection,
    pairs: list[TokenPair],
    dev: list[TokenPair] | None,
    recipe: Recipe,
    patience: int | None,
    early_stopping: bool,
    progress: Callable[[FitProgress], object] | None,
) -> Iterator[Projection]:
    """Train a copy of the network, and after each epoch yield the projection to keep so far.

    That is the best by dev AUC, or the latest if `early_stopping` is off.
    """
    rng = np.random.default_rng(start.seed)
    known = Paraphrases(pairs + (dev or []))
    pairs, dev = _train_and_dev(pairs, dev, early_stopping, rng)
    dev = with_negatives(dev, known, rng)
    similar_pairs, _ = split_by_label(pairs)
    if len(similar_pairs) < 2:
        raise ValueError(
            "Training takes two or more similar pairs that have vectors and are not dev pairs. "
            "Check the labels: 1 or true means similar."
        )

    network = start.network.copy()
    optimizer = adamax(recipe.learn_rate)
    batch_count = math.ceil(len(pairs) / recipe.batch_size)
    epochs = recipe.epochs_for(batch_count)
    step_count = batch_count * epochs
    history: list[dict[str, float]] = []

    def train_epoch(epoch: int) -> float:
        """One pass over the pairs in a new order. Returns the batches' mean loss."""
        total_loss = 0.0
        batches = np.array_split(rng.permutation(len(pairs)), batch_count)
        for batches_done, rows in enumerate(batches, 1):
            step = (epoch - 1) * batch_count + batches_done
            if recipe.decay:
                optimizer.learn_rate = recipe.learn_rate * (1 - (step - 1) / step_count)
            batch = [pairs[row] for row in rows.tolist()]
            total_loss += accumulate_gradients(network, start.base, batch, known, recipe, rng)
            network.finish_update(optimizer)
            if progress is not None:
                progress(FitProgress(epoch, epochs, step / step_count, total_loss / batches_done))
        check_weights(network)
        return total_loss / batch_count

    def validate(epoch: int, **figures: float) -> Projection:
        """Record the dev scores. Returns the network as it is now, with its threshold."""
        projection = Projection(start.base, network.copy(), recipe.loss, seed=start.seed)
        projection, scores = projection.judged(dev)
        dev_scores = {f"dev_{name}": value for name, value in scores.items()}
        history.append({"epoch": epoch, **figures, **dev_scores})
        logger.info("Siamese training: %s", history[-1])
        return projection

    best = validate(0)
    best_epoch = 0
    for epoch in range(1, epochs + 1):
        latest = validate(epoch, loss=train_epoch(epoch))
        is_best = history[epoch]["dev_auc"] >= history[best_epoch]["dev_auc"]
        # The first epoch is always kept: the untrained network is no result of training.
        if is_best or epoch == 1 or not early_stopping:
            best = latest
            best_epoch = epoch
        yield replace(best, history=tuple(history))
        if patience is not None and epoch - best_epoch >= patience:
            break
    _warn_of_harm(history[0]["dev_auc"], history[best_epoch]["dev_auc"], len(dev))


def _train_and_dev(
    pairs: list[TokenPair],
    dev: list[TokenPair] | None,
    early_stopping: bool,
    rng: np.random.Generator,
) -> tuple[list[TokenPair], list[TokenPair]]:
    """The pairs to train on, and those to score."""
    if dev is not None:
        return without(pairs, dev), dev
    if early_stopping:
        dev = hold_out(pairs, rng)
        return without(pairs, dev), dev

    # Nothing is set aside, so the scores come from the training pairs, or a sample of them.
    if len(pairs) > MAX_DEV_PAIRS:
        return pairs, hold_out(pairs, rng)
    return pairs, pairs


def _warn_of_harm(auc_before: float, auc_after: float, dev_count: int) -> None:
    noise = max(_LEAST_HARM, 1 / dev_count)  # less than one pair's worth is noise
    if auc_before - auc_after > noise:
        logger.warning(
            "Training lowered the dev AUC from %.3f to %.3f. Check that 1 means similar in the "
            "pairs, or lower learn_rate.",
            auc_before,
            auc_after,
        )
