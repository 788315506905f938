"""Fitting the student to everything at once: teachers, pairs, kinds, heads, order and roles."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional

from .descent import descend
from .lessons import Lessons, PairBatch
from .student import Encoded, Student


@dataclass(frozen=True)
class Settings:
    """All were chosen on the dev splits. A weight is that of one example of its kind."""

    epochs: float = 3  # over the pairs

    pairs_in_a_batch: int = 768
    targets_in_a_batch: int = 768
    kinds_in_a_batch: int = 320
    heads_in_a_batch: int = 128
    reversals_in_a_batch: int = 96
    roles_in_a_batch: int = 32

    pair_weight: float = 1.5
    alike_weight: float = 0.4  # of a pair, for its order parts alone
    target_weight: float = 1.0
    kind_weight: float = 1.0
    head_weight: float = 0.3
    reversal_weight: float = 2.0
    role_weight: float = 3.0

    pair_temperature: float = 0.07
    alike_temperature: float = 0.12
    reversal_temperature: float = 0.1
    role_margin: float = 0.06
    order_share: float = 0.2  # of the cosine of a pair
    reach: float = 2.0


def train(student: Student, lessons: Lessons, settings: Settings) -> None:
    """Take one batch of every kind in each step, at rates that fall to zero."""
    chance = np.random.default_rng(0)
    pair_batches = lessons.pair_batches(settings.pairs_in_a_batch, settings.epochs, chance)
    losses = (_losses(student, lessons, pairs, settings, chance) for pairs in pair_batches)
    descend(student, losses, len(pair_batches))


def _losses(
    student: Student,
    lessons: Lessons,
    pairs: PairBatch,
    settings: Settings,
    chance: np.random.Generator,
) -> dict[str, Tensor]:
    """The weighted losses of one step, by name."""
    asked, targets = lessons.draw_targets(settings.targets_in_a_batch, chance)
    headed, heads = lessons.draw_heads(settings.heads_in_a_batch, chance)
    with_roles, reordered, swapped = lessons.draw_roles(settings.roles_in_a_batch, chance)
    classed, kinds, kind_weights = lessons.draw_kinds(settings.kinds_in_a_batch, chance)
    bigrams, reverses, synonyms = lessons.draw_reversals(settings.reversals_in_a_batch, chance)
    encoded = encode_together(
        student,
        firsts=pairs.firsts,
        seconds=pairs.seconds,
        asked=asked,
        headed=headed,
        classed=classed,
        bigrams=bigrams,
        reverses=reverses,
        synonyms=synonyms,
        with_roles=with_roles,
        reordered=reordered,
        swapped=swapped,
    )

    to_targets = dots(encoded["asked"].topic, torch.tensor(targets))
    to_kinds = dots(encoded["classed"].order, torch.tensor(kinds))
    right_heads = encoded["headed"].head_chances[range(len(heads)), heads]

    # A bigram should be nearer its synonym than its reverse is.
    order_difference = encoded["bigrams"].order - encoded["reverses"].order
    order_lead = dots(encoded["synonyms"].order, order_difference)
    wrong_orders = functional.softplus(-order_lead, beta=1 / settings.reversal_temperature)

    # "from A to B" should be nearer "to B from A" than "from B to A".
    role_difference = encoded["reordered"].topic - encoded["swapped"].topic
    role_lead = dots(encoded["with_roles"].topic, role_difference)

    losses = {
        "targets": settings.target_weight * (1 - to_targets),
        "kinds": settings.kind_weight * torch.tensor(kind_weights) * (1 - to_kinds),
        "heads": settings.head_weight * -right_heads,
        "reversals": settings.reversal_weight * wrong_orders,
        "roles": settings.role_weight * functional.relu(settings.role_margin - role_lead),
        **_pair_losses(pairs, encoded["firsts"], encoded["seconds"], settings),
    }
    return {name: loss.sum() for name, loss in losses.items()}


def _pair_losses(
    pairs: PairBatch, firsts: Encoded, seconds: Encoded, settings: Settings
) -> dict[str, Tensor]:
    """Each text should be nearer its partner than the others of its batch are."""
    weights = torch.tensor(pairs.weights)
    same_text = torch.tensor(pairs.same_text())

    cosines = (
        whole(firsts, settings.order_share, settings.reach)
        @ whole(seconds, settings.order_share, settings.reach).T
    )
    misses = contrast(cosines, same_text, settings.pair_temperature)
    losses = {"pairs": settings.pair_weight * weights * misses}

    if pairs.teaches_kinds:
        order_cosines = firsts.order @ seconds.order.T
        misses = contrast(order_cosines, same_text, settings.alike_temperature)
        losses["alike"] = settings.alike_weight * weights * misses
    return losses


def encode_together(student: Student, **groups: np.ndarray) -> dict[str, Encoded]:
    """One pass for all groups of texts, so that each word's rows are read and moved once."""
    encoded = student(torch.tensor(np.concatenate(list(groups.values()))).long())
    sizes = [len(texts) for texts in groups.values()]
    split_fields = [field.split(sizes) for field in encoded]
    return {name: Encoded(*fields) for name, *fields in zip(groups, *split_fields, strict=True)}


def whole(encoded: Encoded, order_share: float, reach: float) -> Tensor:
    """Both parts at their lengths, as one unit vector."""
    shrunk = reach / encoded.steps.clamp(min=reach)
    order = encoded.order * (order_share**0.5 * shrunk).unsqueeze(1)
    topic = encoded.topic * (1 - order_share) ** 0.5
    return functional.normalize(torch.cat([order, topic], dim=1))


def contrast(cosines: Tensor, same_text: Tensor, temperature: float) -> Tensor:
    """How badly each text picks its partner out of the batch, both ways.

    It is scaled by the temperature, so that its gradient is like that of a cosine.
    """
    odds = ((cosines - 1) / temperature).exp().masked_fill(same_text, 0)
    rivals = (odds.sum(dim=1).log() + odds.sum(dim=0).log()) / 2
    return temperature * rivals - (cosines.diagonal() - 1)


def dots(first: Tensor, second: Tensor) -> Tensor:
    return (first * second).sum(dim=1)
