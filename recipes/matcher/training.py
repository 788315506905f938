"""Fitting the two networks."""

from __future__ import annotations

import itertools
from dataclasses import dataclass

import numpy as np
import torch
from scipy.linalg import block_diag
from torch import Tensor, nn
from torch.nn import functional

from gensim_eco.matching.scorer import Network

from .examples import NO_CANDIDATE, Examples

NEVER = -1e4  # log odds


@dataclass(frozen=True)
class Settings:
    """All were chosen on the dev splits."""

    members: int = 3  # networks whose mean is taken, since each one's answers vary by chance
    hidden: tuple[int, ...] = (48, 24)
    epochs: int = 7
    batch: int = 192
    rate: float = 0.006
    decay: float = 0.1
    # Of each source's queries, by the first word of its name.
    weights: tuple[tuple[str, float], ...] = (("titles", 1.5), ("hardest", 2.0), ("thesaurus", 1.5))
    # Of a made-up query that has an answer. Hard negatives are rarer in life than they are made.
    answered_weight: float = 3.0
    # Two groups join by the mean of their pairs, and some of those are always doubtful.
    duplicate_bias: float = 0.7


def fit(
    examples: list[Examples], features: tuple[str, ...], competing: bool, settings: Settings
) -> Network:
    """One network that gives the mean log odds of several.

    If `competing`, a query's candidates and "no entry" share its chance. Otherwise each pair is
    judged alone.
    """
    members = [_fit_one(examples, competing, settings, seed) for seed in range(settings.members)]
    weights = []
    biases = []
    for layers in zip(*members, strict=True):
        weights.append([layer.weight.detach().numpy().T for layer in layers])
        biases.append([layer.bias.detach().numpy() for layer in layers])

    # The members stand side by side: they share their inputs, and their outputs are averaged.
    inner = [block_diag(*matrices) for matrices in weights[1:-1]]
    return Network(
        features=features,
        weights=(np.hstack(weights[0]), *inner, np.vstack(weights[-1]) / settings.members),
        biases=(*map(np.concatenate, biases[:-1]), np.mean(biases[-1], axis=0)),
    )


def _fit_one(
    examples: list[Examples], competing: bool, settings: Settings, seed: int
) -> list[nn.Linear]:
    torch.manual_seed(seed)
    values = torch.from_numpy(np.concatenate([some.values for some in examples]))
    labels = torch.from_numpy(np.concatenate([some.labels for some in examples]))
    sizes = [len(some.labels) for some in examples]
    ranks_only = torch.from_numpy(np.repeat([some.ranks_only for some in examples], sizes))
    weight_of = dict(settings.weights)
    source_weights = [weight_of.get(some.source.split()[0], 1.0) for some in examples]
    weights = torch.from_numpy(np.repeat(source_weights, sizes)).float()
    is_made_up = np.repeat([some.source.startswith("kinds") for some in examples], sizes)
    weights[torch.from_numpy(is_made_up) & (labels == 1).any(dim=1)] *= settings.answered_weight

    sample = values[::10][labels[::10] != NO_CANDIDATE].float()
    mean = sample.mean(dim=0)
    spread = sample.std(dim=0).clamp(min=0.15)

    layers = [nn.Linear(*pair) for pair in itertools.pairwise([len(mean), *settings.hidden, 1])]
    steps = [step for layer in layers for step in (layer, nn.ReLU())]
    network = nn.Sequential(*steps[:-1])
    orders = (torch.randperm(len(labels)) for _ in range(settings.epochs))
    batches = [batch for order in orders for batch in order.split(settings.batch)]
    optimizer = torch.optim.AdamW(network.parameters(), weight_decay=settings.decay)
    schedule = torch.optim.lr_scheduler.OneCycleLR(optimizer, settings.rate, len(batches))

    for batch in batches:
        is_candidate = labels[batch] != NO_CANDIDATE
        inputs = (values[batch][is_candidate].float() - mean) / spread
        log_odds = torch.full(is_candidate.shape, NEVER).masked_scatter(
            is_candidate, network(inputs)
        )
        is_right = labels[batch] == 1
        if competing:
            losses = _competing_losses(log_odds, is_right, ranks_only[batch])
        else:
            losses = functional.softplus(torch.where(is_right, -log_odds, log_odds)).sum(dim=1)
        optimizer.zero_grad()
        (weights[batch] * losses).mean().backward()
        optimizer.step()
        schedule.step()

    if not competing:
        layers[-1].bias.data += settings.duplicate_bias

    # The first layer takes over the scaling of its inputs.
    layers[0].weight.data /= spread
    layers[0].bias.data -= layers[0].weight.data @ mean
    return layers


def _competing_losses(log_odds: Tensor, is_right: Tensor, ranks_only: Tensor) -> Tensor:
    """For each query, how little of its chance goes to the right answers."""
    has_no_entry = ~is_right.any(dim=1, keepdim=True)
    no_entry_odds = torch.where(ranks_only.unsqueeze(1) & ~has_no_entry, NEVER, 0.0)
    log_odds = torch.cat([log_odds, no_entry_odds], dim=1)
    is_right = torch.cat([is_right, has_no_entry], dim=1)
    losses = log_odds.logsumexp(dim=1) - log_odds.masked_fill(~is_right, NEVER).logsumexp(dim=1)
    return losses.masked_fill(ranks_only & has_no_entry[:, 0], 0)
