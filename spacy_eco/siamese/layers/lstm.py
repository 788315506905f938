"""One LSTM layer. thinc's own computes wrong gradients on the CPU.

Sequences come packed: sorted longest first and stored step by step, so that each step is one
slice, and all that does not depend on the step before is one large matrix product.
"""

from collections.abc import Callable
from itertools import accumulate, pairwise
from typing import Any, NamedTuple

import numpy as np
from thinc.api import Model, glorot_uniform_init

from .dense import Array


class Packed(NamedTuple):
    """The rows of step 0, then of step 1, and so on; and how many rows each step has."""

    data: Array
    sizes: list[int]


def packing(lengths: np.ndarray) -> tuple[np.ndarray, list[int]]:
    """For sequences stored end to end: the order that packs their rows, and each step's size."""
    rank = np.argsort(np.argsort(-lengths, kind="stable"))
    step = positions(lengths)
    return np.lexsort((np.repeat(rank, lengths), step)), np.bincount(step).tolist()


def positions(lengths: np.ndarray) -> np.ndarray:
    """For sequences stored end to end: each row's place in its own sequence."""
    return np.arange(lengths.sum()) - np.repeat(np.cumsum(lengths) - lengths, lengths)


def lstm(n_out: int) -> Model:
    """Packed inputs to packed hidden states. Gate order: input, forget, output, candidate."""
    return Model(
        "eco_lstm",
        forward,
        init=init,
        dims={"nI": None, "nO": n_out},
        params={"W": None, "U": None, "b": None},
        attrs={"input_gradient": True},
    )


def init(model: Model, X: Packed | None = None, Y: Any = None) -> None:
    n_in, n_out = model.get_dim("nI"), model.get_dim("nO")
    for name, rows in (("W", n_in), ("U", n_out)):
        gates = [glorot_uniform_init(model.ops, (rows, n_out)) for _ in range(4)]
        model.set_param(name, model.ops.xp.hstack(gates))
    bias: Array = model.ops.alloc1f(4 * n_out)
    bias[n_out : 2 * n_out] = 1  # an open forget gate carries a word across the padding after it
    model.set_param("b", bias)


def forward(model: Model, X: Packed, is_train: bool) -> tuple[Packed, Callable]:
    xp: Any = model.ops.xp
    W, U, b = (xp.asarray(model.get_param(name)) for name in ("W", "U", "b"))
    width = len(U)
    steps = [slice(*ends) for ends in pairwise(accumulate(X.sizes, initial=0))]
    # Each step's rows continue the first rows of the step before.
    continued = zip(steps, X.sizes[1:], strict=False)
    earlier = [None] + [slice(step.start, step.start + size) for step, size in continued]

    live = xp.flatnonzero(X.data.any(axis=1))
    padded = 4 * len(live) < 3 * len(X.data)  # enough zero rows to be worth leaving out
    inputs = X.data[live] if padded else X.data
    if padded:
        gates = xp.zeros((len(X.data), 4 * width), W.dtype)
        gates[live] = inputs @ W
    else:
        gates = inputs @ W
    cells, squashed, hidden = (xp.empty((len(gates), width), W.dtype) for _ in range(3))

    # sigmoid(x) = tanh(x / 2) / 2 + 1 / 2, so one tanh serves all gates and nothing overflows.
    half = xp.full(4 * width, 0.5, W.dtype)
    half[3 * width :] = 1
    for now, before in zip(steps, earlier, strict=False):
        z = gates[now]
        z += b
        if before is not None:
            z += hidden[before] @ U
        z *= half
        xp.tanh(z, out=z)
        z *= half
        z += 1 - half
        i, f, o, g = _split(z)
        xp.multiply(i, g, out=cells[now])
        if before is not None:
            cells[now] += f * cells[before]
        xp.tanh(cells[now], out=squashed[now])
        xp.multiply(o, squashed[now], out=hidden[now])

    def backprop(dY: Packed) -> Packed:
        d_hidden, d_cells, d_gates = dY.data.copy(), xp.zeros_like(cells), xp.empty_like(gates)
        for now, before in reversed(list(zip(steps, earlier, strict=False))):
            z, dz, dh, dc = gates[now], d_gates[now], d_hidden[now], d_cells[now]
            i, f, o, g = _split(z)
            di, df, do, dg = _split(dz)
            # The slope is (1 - z) z for a sigmoid and (1 - z)(1 + z) for a tanh.
            xp.add(z, 2 * half - 1, out=dz)
            dz *= 1 - z
            dc += dh * o * (1 - squashed[now] ** 2)
            di *= dc * g
            dg *= dc * i
            do *= dh * squashed[now]
            if before is None:
                df[:] = 0
            else:
                df *= dc * cells[before]
                xp.multiply(dc, f, out=d_cells[before])
                d_hidden[before] += dz @ U.T
        previous = xp.concatenate([hidden[:0], *(hidden[rows] for rows in earlier[1:])])
        model.inc_grad("U", previous.T @ d_gates[len(d_gates) - len(previous) :])
        model.inc_grad("W", inputs.T @ (d_gates[live] if padded else d_gates))
        model.inc_grad("b", d_gates.sum(axis=0))
        return Packed(d_gates @ W.T if model.attrs["input_gradient"] else None, X.sizes)

    return Packed(hidden, X.sizes), backprop


def _split(gates: Array) -> list[Array]:
    width = gates.shape[1] // 4
    return [gates[:, gate * width : (gate + 1) * width] for gate in range(4)]
