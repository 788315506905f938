"""Fitting the student to the targets of texts, and to pairs of texts that mean the same."""

from __future__ import annotations

from dataclasses import dataclass, field

import numpy as np
import torch
from torch import Tensor

from ..en.descent import descend
from ..en.student import Student
from ..en.training import contrast, dots, encode_together, whole
from .lessons import Groups, Targets


@dataclass(frozen=True)
class Settings:
    """All were chosen on the dev splits."""

    steps: int = 4000

    # How many texts of each kind a step has.
    targets_in_a_batch: dict[str, int] = field(
        default_factory=lambda: {
            "keys": 256,
            "English": 256,
            "phrases": 512,
            "sentences": 128,
            "definitions": 64,
        }
    )
    # A step takes all its pairs from one source, where they are the hardest rivals.
    pairs_in_a_batch: int = 768
    share_of_source: dict[str, float] = field(
        default_factory=lambda: {
            "sentences": 0.35,
            "products": 0.15,
            "translations": 0.1,
            "glosses in English": 0.05,
            "cross translations": 0.1,
            "wordnets": 0.1,
            "definitions": 0.1,
            "places": 0.02,
            "names": 0.02,
            "diseases": 0.01,
        }
    )

    order_weight: float = 1.0  # of a target's order part, beside its topic part
    pair_weight: float = 1.5
    pair_temperature: float = 0.07
    order_share: float = 0.2  # of the cosine of a pair
    reach: float = 2.0


def train(
    student: Student, targets: dict[str, Targets], groups: dict[str, Groups], settings: Settings
) -> None:
    """Take a batch of targets and one of pairs in each step, at rates that fall to zero."""
    chance = np.random.default_rng(0)
    shares = np.array(list(settings.share_of_source.values()))
    sources = chance.choice(list(settings.share_of_source), settings.steps, p=shares / shares.sum())
    losses = (_losses(student, targets, groups[source], settings, chance) for source in sources)
    descend(student, losses, settings.steps)


def _losses(
    student: Student,
    targets: dict[str, Targets],
    groups: Groups,
    settings: Settings,
    chance: np.random.Generator,
) -> dict[str, Tensor]:
    """The weighted losses of one step, by name."""
    drawn = [targets[kind].draw(size, chance) for kind, size in settings.targets_in_a_batch.items()]
    texts, meanings = map(np.concatenate, zip(*drawn, strict=True))
    pairs = groups.draw(settings.pairs_in_a_batch, chance)
    encoded = encode_together(student, asked=texts, firsts=pairs.firsts, seconds=pairs.seconds)

    asked = encoded["asked"]
    orders, topics = torch.tensor(meanings).split([asked.order.shape[1], asked.topic.shape[1]], 1)
    firsts = whole(encoded["firsts"], settings.order_share, settings.reach)
    seconds = whole(encoded["seconds"], settings.order_share, settings.reach)
    misses = contrast(
        firsts @ seconds.T, torch.tensor(pairs.same_text()), settings.pair_temperature
    )
    return {
        "topics": (1 - dots(asked.topic, topics)).sum(),
        "orders": settings.order_weight * (1 - dots(asked.order, orders)).sum(),
        "pairs": settings.pair_weight * misses.sum(),
    }
