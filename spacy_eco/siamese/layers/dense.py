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
    shape = model.get_dim("nI"), model.get_dim("nO")
    draw = zero_init if model.attrs["zeros"] else glorot_uniform_init
    model.set_param("W", draw(model.ops, shape))
    model.set_param("b", model.ops.alloc1f(shape[1]))


def forward(model: Model, X: Array, is_train: bool) -> tuple[Array, Callable]:
    W: Array = model.get_param("W")
    Y = X @ W
    Y += model.get_param("b")
    if model.attrs["relu"]:
        model.ops.xp.maximum(Y, 0, out=Y)

    def backprop(dY: Array) -> Array:
        if model.attrs["relu"]:
            dY = dY * (Y > 0)
        model.inc_grad("W", X.T @ dY)
        model.inc_grad("b", dY.sum(axis=0))
        return dY @ W.T if model.attrs["input_gradient"] else None

    return Y, backprop
