"""Adamax (Kingma and Ba 2015, algorithm 2) as a thinc optimizer."""

from typing import Any

from thinc.api import Optimizer, get_array_module
from thinc.optimizers import FloatOrSeq

from .layers.dense import Array


class Adamax(Optimizer):
    """Adam with the infinity norm. It neither clips gradients nor averages weights."""

    def __call__(
        self, key: tuple[int, str], weights: Array, gradient: Array, *, lr_scale: float = 1.0
    ) -> tuple[Array, Array]:
        xp = get_array_module(weights)
        if key not in self.mom1:
            self.mom1[key], self.mom2[key] = xp.zeros_like(weights), xp.zeros_like(weights)
        mean: Any = self.mom1[key]
        peak: Any = self.mom2[key]
        self.nr_update[key] += 1
        # The gradient is spent here, so it serves as the scratch space.
        mean -= gradient
        mean *= self.b1
        mean += gradient
        peak *= self.b2
        xp.abs(gradient, out=gradient)
        gradient += self.eps
        xp.maximum(peak, gradient, out=peak)
        xp.divide(mean, peak, out=gradient)
        gradient *= lr_scale * self.learn_rate / (1 - self.b1 ** self.nr_update[key])
        weights -= gradient
        gradient.fill(0)
        return weights, gradient


def adamax(
    learn_rate: FloatOrSeq = 0.002, *, beta1: float = 0.9, beta2: float = 0.999, eps: float = 1e-8
) -> Optimizer:
    """Adamax with its authors' defaults. `learn_rate` may be a schedule."""
    if not (0 <= beta1 < 1 and 0 <= beta2 <= 1 and eps > 0):
        raise ValueError("Adamax needs 0 <= beta1 < 1, 0 <= beta2 <= 1 and eps > 0.")
    return Adamax(
        learn_rate, beta1=beta1, beta2=beta2, eps=eps, L2=0.0, grad_clip=0.0, use_averages=False
    )
