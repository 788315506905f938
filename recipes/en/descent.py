"""The steps of gradient descent by which a student is trained, whatever it is taught."""

from __future__ import annotations

import logging
from collections import Counter
from collections.abc import Iterable

import torch
from torch import Tensor

from .student import Student

logger = logging.getLogger(__name__)

# All were chosen on the dev splits.
TOPIC_RATE = 0.3
ORDER_RATE = 0.3
NUMBER_RATE = 0.15
SHARED_RATE = 0.003
STEPS_IN_A_REPORT = 200


def descend(student: Student, losses_of_steps: Iterable[dict[str, Tensor]], steps: int) -> None:
    """Take `steps` steps at rates that fall to zero. Each step's losses must be computed lazily."""
    shared = torch.optim.Adam(student.parameters())
    recent: Counter[str] = Counter()

    for step, losses in enumerate(losses_of_steps, start=1):
        shared.zero_grad()
        torch.stack(list(losses.values())).sum().backward()

        remaining = min(1.0, 1.5 * (1 - step / steps))
        shared.param_groups[0]["lr"] = remaining * SHARED_RATE
        shared.step()
        student.topics.step(remaining * TOPIC_RATE)
        student.order_offsets.step(remaining * ORDER_RATE)
        student.number_offsets.step(remaining * NUMBER_RATE)

        recent.update({name: loss.item() / STEPS_IN_A_REPORT for name, loss in losses.items()})
        if step % STEPS_IN_A_REPORT == 0:
            shown = ", ".join(f"{name} {loss:.1f}" for name, loss in recent.items())
            logger.info("Step %d of %d: %s", step, steps, shown)
            recent.clear()
