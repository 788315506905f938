"""One LSTM layer. thinc's own computes wrong gradients on the CPU.

Sequences come packed: sorted longest first and stored step by step, so that each step is one
slice, and all that does not depend on the step before is one large matrix product.

`W` maps the inputs to the four gates, `U` maps the hidden state of the step before, and `b` is the
bias. The loops work in place, because allocating would take longer than the arithmetic.
"""

from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np
from thinc.api import Model, glorot_uniform_init

from .dense import Array

# Multiplying only the rows that are not padding pays off if they are fewer than this share.
_MOSTLY_FILLED = 0.75


class Packed(NamedTuple):
    """The rows of step 0, then of step 1, and so on; and how many rows each step has."""

    data: Array
    sizes: list[int]


class _Step(NamedTuple):
    """The rows of one step, and those of the same sequences one step earlier."""

    now: slice
    before: slice | None  # None in the first step


def packing(lengths: np.ndarray) -> tuple[np.ndarray, list[int]]:
    """For sequences stored end to end: the order that packs their rows, and each step's size."""
    longest_first = np.argsort(-lengths, kind="stable")
    rank_of_sequence = np.argsort(longest_first)
    rank_of_row = np.repeat(rank_of_sequence, lengths)
    step_of_row = positions(lengths)
    order = np.lexsort((rank_of_row, step_of_row))
    return order, np.bincount(step_of_row).tolist()


def positions(lengths: np.ndarray) -> np.ndarray:
    """For sequences stored end to end: each row's place in its own sequence."""
    starts = np.cumsum(lengths) - lengths
    return np.arange(lengths.sum()) - np.repeat(starts, lengths)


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
    """Draw the weights, for each gate apart. The network has set both dimensions by now."""
    n_in = model.get_dim("nI")
    n_out = model.get_dim("nO")
    for name, rows in (("W", n_in), ("U", n_out)):
        gates = [glorot_uniform_init(model.ops, (rows, n_out)) for _ in range(4)]
        model.set_param(name, model.ops.xp.hstack(gates))
    bias: Array = model.ops.alloc1f(4 * n_out)
    bias[n_out : 2 * n_out] = 1  # an open forget gate carries a word across the padding after it
    model.set_param("b", bias)


def forward(model: Model, X: Packed, is_train: bool) -> tuple[Packed, Callable]:
    """The hidden states, and a callback that gives X's gradient unless "input_gradient" is off."""
    xp: Any = model.ops.xp
    W = xp.asarray(model.get_param("W"))
    U = xp.asarray(model.get_param("U"))
    b = xp.asarray(model.get_param("b"))
    width = len(U)
    steps = _steps(X.sizes)

    # The inputs' share of every gate, for all steps at once. Padding is zeros, and adds nothing.
    filled_rows = xp.flatnonzero(X.data.any(axis=1))
    if len(filled_rows) < _MOSTLY_FILLED * len(X.data):
        input_rows = filled_rows
        inputs = X.data[filled_rows]
        gates = xp.zeros((len(X.data), 4 * width), W.dtype)
        gates[filled_rows] = inputs @ W
    else:
        input_rows = slice(None)
        inputs = X.data
        gates = inputs @ W

    cells = xp.empty((len(gates), width), W.dtype)
    tanh_cells = xp.empty_like(cells)
    hidden = xp.empty_like(cells)

    # sigmoid(x) = tanh(x / 2) / 2 + 1 / 2, so one tanh serves all gates and nothing overflows.
    # The factor is 1 / 2 for the three sigmoids, and 1 for the candidate, which is a plain tanh.
    factor = xp.full(4 * width, 0.5, W.dtype)
    factor[3 * width :] = 1

    for now, before in steps:
        step_gates = gates[now]
        step_gates += b
        if before is not None:
            step_gates += hidden[before] @ U
        step_gates *= factor
        xp.tanh(step_gates, out=step_gates)
        step_gates *= factor
        step_gates += 1 - factor

        input_gate, forget_gate, output_gate, candidate = _split(step_gates)
        xp.multiply(input_gate, candidate, out=cells[now])
        if before is not None:
            cells[now] += forget_gate * cells[before]
        xp.tanh(cells[now], out=tanh_cells[now])
        xp.multiply(output_gate, tanh_cells[now], out=hidden[now])

    def backprop(dY: Packed) -> Packed:
        d_hidden = dY.data.copy()
        d_cells = xp.zeros_like(cells)
        d_gates = xp.empty_like(gates)

        for now, before in reversed(steps):
            step_gates = gates[now]
            input_gate, forget_gate, output_gate, candidate = _split(step_gates)

            # Start from each gate's slope. At the value z, it is (1 - z) z for a sigmoid and
            # (1 - z)(1 + z) for a tanh.
            d_step_gates = d_gates[now]
            xp.add(step_gates, 2 * factor - 1, out=d_step_gates)
            d_step_gates *= 1 - step_gates

            d_cell = d_cells[now]
            d_cell += d_hidden[now] * output_gate * (1 - tanh_cells[now] ** 2)
            d_input, d_forget, d_output, d_candidate = _split(d_step_gates)
            d_input *= d_cell * candidate
            d_candidate *= d_cell * input_gate
            d_output *= d_hidden[now] * tanh_cells[now]
            if before is None:
                d_forget[:] = 0
            else:
                d_forget *= d_cell * cells[before]
                xp.multiply(d_cell, forget_gate, out=d_cells[before])
                d_hidden[before] += d_step_gates @ U.T

        # U acts on every row after the first step. The empty piece serves batches with none.
        earlier_states = [hidden[step.before] for step in steps[1:]]
        hidden_before = xp.concatenate([hidden[:0], *earlier_states])
        first_step_size = len(d_gates) - len(hidden_before)
        model.inc_grad("U", hidden_before.T @ d_gates[first_step_size:])
        model.inc_grad("W", inputs.T @ d_gates[input_rows])
        model.inc_grad("b", d_gates.sum(axis=0))

        if not model.attrs["input_gradient"]:
            return Packed(None, X.sizes)
        return Packed(d_gates @ W.T, X.sizes)

    return Packed(hidden, X.sizes), backprop


def _steps(sizes: list[int]) -> list[_Step]:
    steps: list[_Step] = []
    start = 0
    for size in sizes:
        before = None
        if steps:
            # The longest sequences come first, so those that go on are the first of the last step.
            last_start = steps[-1].now.start
            before = slice(last_start, last_start + size)
        steps.append(_Step(slice(start, start + size), before))
        start += size
    return steps


def _split(gates: Array) -> list[Array]:
    """Views of the four gates' columns."""
    width = gates.shape[1] // 4
    return [gates[:, gate * width : (gate + 1) * width] for gate in range(4)]
