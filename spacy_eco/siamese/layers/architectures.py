"""The three networks. Each maps a `NetworkInput` batch to one vector a phrase."""

from collections.abc import Callable, Iterator
from functools import partial
from numbers import Integral
from typing import Any, NamedTuple

import numpy as np
from thinc.api import Model, noop, to_numpy
from thinc.layers.chain import forward as chain_forward

from .dense import Array, dense
from .lstm import Packed, lstm, packing, positions


class NetworkInput(NamedTuple):
    """Every phrase's word vectors end to end, its number of words, and its base vector."""

    words: Array
    lengths: Array
    vectors: Array


def paper_lstm(hidden: int = 96, depth: int = 3, steps: int = 5, outputs: int = 300) -> Model:
    """Stacked LSTMs over a fixed number of steps, padded with zeros; the last state is the output.

    The paper gives every size except `hidden`, the width of the inner layers.
    """
    settings = _checked(hidden=hidden, depth=depth, steps=steps, outputs=outputs)
    layers = [lstm(width) for width in [hidden] * (depth - 1) + [outputs]]
    return _network("paper_lstm", _paper_lstm_forward, layers, settings)


def paper_mlp(hidden: int = 512, depth: int = 3, steps: int = 5, outputs: int = 300) -> Model:
    """The paper's baseline: dense layers over the word vectors side by side, padded with zeros."""
    settings = _checked(hidden=hidden, depth=depth, steps=steps, outputs=outputs)
    layers = [*(dense(hidden, relu=True) for _ in range(depth - 1)), dense(outputs)]
    return _network("paper_mlp", _paper_mlp_forward, layers, settings)


def residual(hidden: int = 64, depth: int = 1, strength: float = 0.6) -> Model:
    """The base vector plus a linear map of itself and of the mean state of an LSTM.

    The correction starts at zero. With `depth=0` the mean is that of the word vectors. Outside
    training the correction is multiplied by `strength`: in full it fits the pairs' own topics best,
    and weakened it does better on other text.
    """
    if not 0 < strength <= 1:
        raise ValueError(f"strength must be above 0 and at most 1, not {strength!r}.")
    settings = _checked(hidden=hidden) | _checked(0, depth=depth) | {"strength": float(strength)}
    layers = [*(lstm(hidden) for _ in range(depth)), dense(zeros=True)]
    return _network("residual", _residual_forward, layers, settings)


_BUILDERS: list[Callable[..., Model]] = [residual, paper_lstm, paper_mlp]
ARCHITECTURES = {build.__name__: build for build in _BUILDERS}


def freeze_inputs(network: Model) -> None:
    """Save the cost of the inputs' gradient. The network's `backprop` then returns None."""
    network.layers[0].attrs["input_gradient"] = False


def parameters(network: Model) -> Iterator[tuple[str, Model, str]]:
    """Each parameter's lasting name, its layer, and its name in that layer."""
    for number, layer in enumerate(network.layers):
        for name in layer.param_names:
            yield f"layer{number}.{name}", layer, name


def _checked(least: int = 1, **sizes: int) -> dict[str, Any]:
    for name, size in sizes.items():
        if isinstance(size, bool) or not isinstance(size, Integral) or size < least:
            raise ValueError(f"{name} must be a whole number, {least} or more, not {size!r}.")
    return {name: int(size) for name, size in sizes.items()}


def _network(name: str, forward: Callable, layers: list[Model], settings: dict[str, Any]) -> Model:
    dims = {"nI": None, "nO": settings.get("outputs")}
    forward = partial(_forward, forward)
    return Model(name, forward, init=_init, layers=layers, dims=dims, attrs={"settings": settings})


def _forward(own: Callable, model: Model, X: Any, is_train: bool) -> tuple[Array, Callable]:
    """A pipeline's network also takes a list of Docs, as `spacy debug model` expects."""
    return own(
        model, model.attrs["read_docs"](X, model.ops) if isinstance(X, list) else X, is_train
    )


def _init(model: Model, X: NetworkInput | None = None, Y: Any = None) -> None:
    if X is not None:
        model.set_dim("nI", X.words.shape[1])
    width = n_in = model.get_dim("nI")
    if model.name == "paper_mlp":
        width *= model.attrs["settings"]["steps"]
    for layer in model.layers:
        if model.name == "residual" and layer is model.layers[-1]:
            width += n_in
            layer.set_dim("nO", n_in)
        layer.set_dim("nI", width)
        width = layer.initialize().get_dim("nO")
    model.set_dim("nO", width)


def _through(layers: list[Model], X: Any, is_train: bool) -> tuple[Any, Callable]:
    """thinc's `chain` over any number of layers, which stay the network's own children."""
    return Model("chain", chain_forward, layers=layers or [noop()])(X, is_train)


def _pad(model: Model, X: NetworkInput) -> tuple[Array, Callable]:
    """The first words of each phrase as a (phrase, step, width) block, and the way back."""
    xp: Any = model.ops.xp
    steps, lengths = model.attrs["settings"]["steps"], to_numpy(X.lengths)
    step = positions(lengths)
    kept = np.flatnonzero(step < steps)
    place = xp.asarray(np.repeat(np.arange(len(lengths)), lengths)[kept]), xp.asarray(step[kept])
    block = xp.zeros((len(lengths), steps, X.words.shape[1]), X.words.dtype)
    block[place] = X.words[xp.asarray(kept)]

    def backprop(d_block: Array) -> NetworkInput:
        d_words = xp.zeros_like(X.words)
        d_words[xp.asarray(kept)] = d_block[place]
        return NetworkInput(d_words, X.lengths, xp.zeros_like(X.vectors))

    return block, backprop


def _paper_lstm_forward(model: Model, X: NetworkInput, is_train: bool) -> tuple[Array, Callable]:
    block, unpad = _pad(model, X)
    count, steps, width = block.shape
    packed = Packed(block.swapaxes(0, 1).reshape(-1, width), [count] * steps)
    states, backprop_layers = _through(model.layers, packed, is_train)
    last = slice(count * (steps - 1), None)

    def backprop(dY: Array) -> NetworkInput | None:
        d_states = model.ops.xp.zeros_like(states.data)
        d_states[last] = dY
        dX = backprop_layers(Packed(d_states, packed.sizes)).data
        return None if dX is None else unpad(dX.reshape(steps, count, width).swapaxes(0, 1))

    return states.data[last], backprop


def _paper_mlp_forward(model: Model, X: NetworkInput, is_train: bool) -> tuple[Array, Callable]:
    block, unpad = _pad(model, X)
    count, steps, width = block.shape
    Y, backprop_layers = _through(model.layers, block.reshape(count, steps * width), is_train)

    def backprop(dY: Array) -> NetworkInput | None:
        dX = backprop_layers(dY)
        return None if dX is None else unpad(dX.reshape(block.shape))

    return Y, backprop


def _residual_forward(model: Model, X: NetworkInput, is_train: bool) -> tuple[Array, Callable]:
    ops: Any = model.ops
    *recurrent, output = model.layers
    lengths = ops.asarray1i(X.lengths)
    order, sizes = packing(to_numpy(X.lengths))
    pack, unpack = ops.xp.asarray(order), ops.xp.asarray(np.argsort(order))
    states, backprop_states = _through(recurrent, Packed(X.words[pack], sizes), is_train)
    if len(order):
        mean = ops.reduce_mean(states.data[unpack], lengths)
    else:  # thinc's mean fails when every phrase is empty
        mean = ops.alloc2f(len(lengths), states.data.shape[1])
    correction, backprop_output = output(ops.xp.hstack([X.vectors, mean]), is_train)
    if not is_train:
        correction *= model.attrs["settings"]["strength"]

    def backprop(dY: Array) -> NetworkInput | None:
        d_both = backprop_output(dY)
        if d_both is None:
            return None
        d_vectors, d_mean = ops.xp.split(d_both, [dY.shape[1]], axis=1)
        d_states = ops.backprop_reduce_mean(ops.xp.ascontiguousarray(d_mean), lengths)
        d_words = backprop_states(Packed(d_states[pack], sizes)).data
        return None if d_words is None else NetworkInput(d_words[unpack], X.lengths, dY + d_vectors)

    return X.vectors + correction, backprop
