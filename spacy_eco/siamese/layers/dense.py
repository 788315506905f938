"""A fully connected layer. thinc's own goes through `ops.gemm`, several times slower than `@`."""

from collections.abc import Callable
from typing import Any

from thinc.api import Model, glorot_uniform_init, zero_init

Array = Any  # of NumPy or CuPy, in the precision of the inputs


def dense(n_out: int | None = None, *, relu: bool = False, zeros: bool = False) -> Model:
    """`X @ W + b`, rectified if `relu`. With `zeros` it starts as the zero function."""
    return Model(
        "eco_dense",
        forward,
        init=init,
        dims={"nI": None, "nO": n_out},
        params={"W": None, "b": None},
        attrs={"relu": relu, "zeros": zeros, "input_gradient": True},
    )


def init(model: Model, X: Array = None, Y: Array = None) -> None:
    """Draw the weights. The network has set both dimensions by now."""
    n_in = model.get_dim("nI")
    n_out = model.get_dim("nO")
    draw = zero_init if model.attrs["zeros"] else glorot_uniform_init
    model.set_param("W", draw(model.ops, (n_in, n_out)))
    model.set_param("b", model.ops.alloc1f(n_out))


def forward(model: Model, X: Array, is_train: bool) -> tuple[Array, Callable]:
    """The output, and a callback that gives X's gradient unless "input_gradient" is off."""
    W: Array = model.get_param("W")
    Y = X @ W
    Y += model.get_param("b")
    if model.attrs["relu"]:
        model.ops.xp.maximum(Y, 0, out=Y)

    def backprop(dY: Array) -> Array:
        if model.attrs["relu"]:
            dY = model.ops.xp.where(Y > 0, dY, 0)
        model.inc_grad("W", X.T @ dY)
        model.inc_grad("b", dY.sum(axis=0))
        if not model.attrs["input_gradient"]:
            return None
        return dY @ W.T

    return Y, backprop
