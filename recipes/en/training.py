"""Fitting the student to the teachers, to the dictionaries' pairs, to heads and to roles at once."""

from __future__ import annotations

import logging
from collections import Counter
from dataclasses import dataclass

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional

from .lessons import Lessons, PairBatch
from .student import Encoded, Student
from .texts import LONGEST, PADDING, lengths

logger = logging.getLogger(__name__)


@dataclass(frozen=True)
class Settings:
    """All were chosen on the dev splits. A weight is that of one example of its kind."""

    epochs: float = 3
    pairs_in_a_batch: int = 768
    targets_in_a_batch: int = 512
    heads_in_a_batch: int = 128
    roles_in_a_batch: int = 32
    kinds_in_a_batch: int = 320
    reversals_in_a_batch: int = 96
    alike_weight: float = 0.0

    target_weight: float = 1.0
    pair_weight: float = 0.6
    kind_weight: float = 1.0
    reversal_weight: float = 2.0
    head_weight: float = 0.3
    role_weight: float = 3.0

    pair_temperature: float = 0.07
    kind_temperature: float = 0.12
    reversal_temperature: float = 0.1
    role_margin: float = 0.06
    order_share: float = 0.2  # of the cosine of a pair
    reach: float = 3.0

    topic_rate: float = 0.3
    order_rate: float = 0.3
    number_rate: float = 0.15
    shared_rate: float = 0.003


def train(student: Student, lessons: Lessons, settings: Settings) -> None:
    """Take one batch of every kind in each step, at rates that fall to zero."""
    chance = np.random.default_rng(0)
    pair_batches = lessons.pair_batches(settings.pairs_in_a_batch, settings.epochs, chance)
    shared = torch.optim.Adam(student.parameters())
    recent: Counter[str] = Counter()

    for step, pairs in enumerate(pair_batches, start=1):
        losses = _losses(student, lessons, pairs, settings, chance)
        shared.zero_grad()
        torch.stack(list(losses.values())).sum().backward()

        remaining = min(1.0, 1.5 * (1 - step / len(pair_batches)))
        shared.param_groups[0]["lr"] = remaining * settings.shared_rate
        shared.step()
        student.topics.step(remaining * settings.topic_rate)
        student.order_offsets.step(remaining * settings.order_rate)
        student.number_offsets.step(remaining * settings.number_rate)

        recent.update({name: loss.item() / 200 for name, loss in losses.items()})
        if step % 200 == 0:
            shown = ", ".join(f"{name} {loss:.1f}" for name, loss in recent.items())
            logger.info("Step %d of %d: %s", step, len(pair_batches), shown)
            recent.clear()


def _losses(
    student: Student,
    lessons: Lessons,
    pairs: PairBatch,
    settings: Settings,
    chance: np.random.Generator,
) -> dict[str, Tensor]:
    asked, targets = lessons.draw_targets(settings.targets_in_a_batch, chance)
    headed, heads = lessons.draw_heads(settings.heads_in_a_batch, chance)
    with_roles = lessons.draw_roles(settings.roles_in_a_batch, chance)
    with_kinds, kinds, kind_weights = lessons.draw_kinds(settings.kinds_in_a_batch, chance)
    reversals = lessons.draw_reversals(settings.reversals_in_a_batch, chance)

    groups = [pairs.firsts, pairs.seconds, asked, headed, with_kinds, *reversals, *with_roles]
    firsts, seconds, answers, parsed, classed, *rest = _encode_together(student, groups)
    bigrams, reverses, synonyms, *roles = rest
    weights = torch.tensor(pairs.weights)

    same_text = torch.tensor(pairs.same_text())
    whole_cosines = _whole(firsts, settings) @ _whole(seconds, settings).T
    pair_losses = _contrast(whole_cosines, same_text, settings.pair_temperature)

    as_it_is, reordered, swapped = (encoded.topic for encoded in roles)
    role_lead = (as_it_is * (reordered - swapped)).sum(dim=1)
    right_head = parsed.head_chances.gather(1, torch.tensor(heads).unsqueeze(1))
    lead = (synonyms.order * (bigrams.order - reverses.order)).sum(dim=1)
    temperature = settings.reversal_temperature
    losses = {
        "targets": settings.target_weight * (1 - (answers.topic * torch.tensor(targets)).sum(1)),
        "pairs": settings.pair_weight * weights * pair_losses,
        "heads": settings.head_weight * -right_head,
        "roles": settings.role_weight * functional.relu(settings.role_margin - role_lead),
        "kinds": settings.kind_weight * torch.tensor(kind_weights) * (1 - (classed.order * torch.tensor(kinds)).sum(1)),
        "reversals": settings.reversal_weight * temperature * functional.softplus(-lead / temperature),
    }
    if pairs.teaches_kinds and settings.alike_weight:
        order_cosines = firsts.order @ seconds.order.T
        kind_losses = _contrast(order_cosines, same_text, settings.kind_temperature)
        losses["alike"] = settings.alike_weight * weights * kind_losses
    return {name: loss.sum() for name, loss in losses.items()}


def _encode_together(student: Student, groups: list[np.ndarray]) -> list[Encoded]:
    """One pass for all groups of texts, so that each word's rows are read and moved once."""
    encoded = student(torch.tensor(np.concatenate(groups)).long())
    sizes = [len(group) for group in groups]
    return [Encoded(*parts) for parts in zip(*(part.split(sizes) for part in encoded), strict=True)]


def _whole(encoded: Encoded, settings: Settings) -> Tensor:
    """Both parts at their lengths, as one unit vector."""
    shrunk = settings.reach / encoded.steps.clamp(min=settings.reach)
    order = encoded.order * (settings.order_share**0.5 * shrunk).unsqueeze(1)
    topic = encoded.topic * (1 - settings.order_share) ** 0.5
    return functional.normalize(torch.cat([order, topic], dim=1))


def _contrast(cosines: Tensor, same_text: Tensor, temperature: float) -> Tensor:
    """How badly each text picks its partner out of the batch, both ways.

    It is scaled by the temperature, so that its gradient is like that of a cosine.
    """
    odds = ((cosines - 1) / temperature).exp().masked_fill(same_text, 0)
    rivals = (odds.sum(dim=1).log() + odds.sum(dim=0).log()) / 2
    return temperature * rivals - (cosines.diagonal() - 1)
