"""The loop over epochs."""

import logging
from collections.abc import Callable, Iterator
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from .dataset import MAX_DEV_PAIRS, Paraphrases, TokenPair, hold_out, with_negatives, without
from .optimizer import adamax
from .projection import Projection, check_weights
from .training import Recipe, accumulate_gradients

logger = logging.getLogger(__name__)

_LEAST_HARM = 0.005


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
    """After each epoch, the projection to keep: the best by dev AUC, or else the latest."""
    rng = np.random.default_rng(start.seed)
    known = Paraphrases(pairs + (dev or []))
    if dev is None and not early_stopping:
        dev = pairs if len(pairs) <= MAX_DEV_PAIRS else hold_out(pairs, rng)
    else:
        dev = hold_out(pairs, rng) if dev is None else dev
        pairs = without(pairs, dev)
    dev = with_negatives(dev, known, rng)
    if sum(pair[2] for pair in pairs) < 2:
        raise ValueError(
            "Training takes two or more similar pairs that have vectors and are not dev pairs. "
            "Check the labels: 1 or true means similar."
        )
    base, network, optimizer = start.base, start.network.copy(), adamax(recipe.learn_rate)
    history: list[dict[str, float]] = []

    def validate(epoch: int, **figures: float) -> Projection:
        judged, scores = Projection(base, network.copy(), recipe.loss, seed=start.seed).judged(dev)
        history.append({"epoch": epoch, **figures, **{f"dev_{k}": v for k, v in scores.items()}})
        logger.info("Siamese training: %s", history[-1])
        return judged

    best, best_epoch = validate(0), 0
    batches = -(-len(pairs) // recipe.batch_size)
    epochs = recipe.epochs_for(batches)
    steps = batches * epochs
    for epoch in range(1, epochs + 1):
        total = 0.0
        for done, rows in enumerate(np.array_split(rng.permutation(len(pairs)), batches), 1):
            step = (epoch - 1) * batches + done
            if recipe.decay:
                optimizer.learn_rate = recipe.learn_rate * (1 - (step - 1) / steps)
            batch = [pairs[row] for row in rows.tolist()]
            total += accumulate_gradients(network, base, batch, known, recipe, rng)
            network.finish_update(optimizer)
            if progress is not None:
                progress(FitProgress(epoch, epochs, step / steps, total / done))
        check_weights(network)
        latest = validate(epoch, loss=total / batches)
        is_best = history[epoch]["dev_auc"] >= history[best_epoch]["dev_auc"]
        if is_best or epoch == 1 or not early_stopping:
            best, best_epoch = latest, epoch
        yield replace(best, history=tuple(history))
        if patience is not None and epoch - best_epoch >= patience:
            break
    before, after = (history[epoch]["dev_auc"] for epoch in (0, best_epoch))
    if before - after > max(_LEAST_HARM, 1 / len(dev)):  # less than one pair's worth is noise
        cure = "Check that 1 means similar in the pairs, or lower learn_rate."
        logger.warning("Training lowered the dev AUC from %.3f to %.3f. %s", before, after, cure)
