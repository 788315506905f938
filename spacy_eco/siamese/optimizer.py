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
        """Update one parameter in place, and clear its gradient."""
        xp = get_array_module(weights)
        if key not in self.mom1:
            self.mom1[key] = xp.zeros_like(weights)
            self.mom2[key] = xp.zeros_like(weights)
        mean: Any = self.mom1[key]
        peak: Any = self.mom2[key]
        self.nr_update[key] += 1

        # mean = beta1 * mean + (1 - beta1) * gradient
        mean -= gradient
        mean *= self.b1
        mean += gradient

        # peak = max(beta2 * peak, |gradient| + eps). From here on the gradient is scratch space.
        peak *= self.b2
        xp.abs(gradient, out=gradient)
        gradient += self.eps
        xp.maximum(peak, gradient, out=peak)

        # The mean started at zero, so it is too small in the first updates.
        bias_correction = 1 - self.b1 ** self.nr_update[key]
        step = xp.divide(mean, peak, out=gradient)
        step *= lr_scale * self.learn_rate / bias_correction
        weights -= step

        gradient.fill(0)
        return weights, gradient


def adamax(
    learn_rate: FloatOrSeq = 0.002, *, beta1: float = 0.9, beta2: float = 0.999, eps: float = 1e-8
) -> Optimizer:
    """Adamax with its authors' defaults. Configs name it "spacy_eco.Adamax.v1".

    Args:
        learn_rate: a number or a schedule.
        beta1: how slowly the mean of the gradients forgets.
        beta2: how slowly their largest size does.
        eps: keeps a step finite where the gradients have been zero.

    Returns:
        The optimizer.

    >>> adamax(0.01).learn_rate
    0.01
    """
    if not (0 <= beta1 < 1 and 0 <= beta2 <= 1 and eps > 0):
        raise ValueError("Adamax needs 0 <= beta1 < 1, 0 <= beta2 <= 1 and eps > 0.")
    return Adamax(
        learn_rate, beta1=beta1, beta2=beta2, eps=eps, L2=0.0, grad_clip=0.0, use_averages=False
    )
