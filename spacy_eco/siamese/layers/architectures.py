"""The three networks. Each maps a `NetworkInput` batch to one vector a phrase.

Two are the paper's (Dwivedi and Shrivastava 2017), which make a new space. "residual" only corrects
the base's own vector. Each is a thinc model whose children are its layers with weights, in order,
and whose `attrs["settings"]` are the arguments that build it again.
"""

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
    """The paper's network: stacked LSTMs, whose last state is the output.

    Args:
        hidden: the width of the inner layers, which is the one size that the paper does not give.
        depth: the number of layers.
        steps: how many words it reads. A shorter phrase is padded with zeros.
        outputs: the width of the phrase's vector.

    Returns:
        The network, not yet initialized.

    >>> len(paper_lstm(depth=2).layers)
    2
    """
    settings = _checked_sizes(hidden=hidden, depth=depth, steps=steps, outputs=outputs)
    layers = [lstm(hidden) for _ in range(depth - 1)]
    layers.append(lstm(outputs))
    return _network("paper_lstm", _paper_lstm_forward, layers, settings)


def paper_mlp(hidden: int = 512, depth: int = 3, steps: int = 5, outputs: int = 300) -> Model:
    """The paper's baseline: dense layers over the word vectors side by side.

    Args:
        hidden, depth, steps, outputs: as for `paper_lstm`.

    Returns:
        The network, not yet initialized.

    >>> paper_mlp(outputs=64).get_dim("nO")
    64
    """
    settings = _checked_sizes(hidden=hidden, depth=depth, steps=steps, outputs=outputs)
    layers = [dense(hidden, relu=True) for _ in range(depth - 1)]
    layers.append(dense(outputs))
    return _network("paper_mlp", _paper_mlp_forward, layers, settings)


def residual(hidden: int = 64, depth: int = 1, strength: float = 0.6) -> Model:
    """The base vector plus a correction: a linear map of itself and of the mean state of an LSTM.

    The correction starts at zero.

    Args:
        hidden: the width of the LSTM.
        depth: its number of layers. With 0, the mean is that of the word vectors.
        strength: multiplies the correction outside training. In full it fits the pairs' own topics
            best, and weakened it does better on other text.

    Returns:
        The network, not yet initialized.

    >>> residual(depth=0).attrs["settings"]
    {'hidden': 64, 'depth': 0, 'strength': 0.6}
    """
    if not 0 < strength <= 1:
        raise ValueError(f"strength must be above 0 and at most 1, not {strength!r}.")
    settings = _checked_sizes(hidden=hidden)
    settings |= _checked_sizes(depth=depth, least=0)
    settings["strength"] = float(strength)
    layers = [lstm(hidden) for _ in range(depth)]
    layers.append(dense(zeros=True))
    return _network("residual", _residual_forward, layers, settings)


ARCHITECTURES: dict[str, Callable[..., Model]] = {
    "residual": residual,
    "paper_lstm": paper_lstm,
    "paper_mlp": paper_mlp,
}


def freeze_inputs(network: Model) -> None:
    """Save the cost of the inputs' gradient. The network's `backprop` then returns None."""
    network.layers[0].attrs["input_gradient"] = False


def parameters(network: Model) -> Iterator[tuple[str, Model, str]]:
    """Each parameter's lasting name, its layer, and its name in that layer."""
    for number, layer in enumerate(network.layers):
        for name in layer.param_names:
            yield f"layer{number}.{name}", layer, name


def _checked_sizes(*, least: int = 1, **sizes: int) -> dict[str, Any]:
    """The sizes as plain integers, which JSON can hold."""
    for name, size in sizes.items():
        if isinstance(size, bool) or not isinstance(size, Integral) or size < least:
            raise ValueError(f"{name} must be a whole number, {least} or more, not {size!r}.")
    return {name: int(size) for name, size in sizes.items()}


def _network(name: str, forward: Callable, layers: list[Model], settings: dict[str, Any]) -> Model:
    return Model(
        name,
        partial(_forward, forward),
        init=_init,
        layers=layers,
        dims={"nI": None, "nO": settings.get("outputs")},
        attrs={"settings": settings},
    )


def _forward(forward: Callable, model: Model, X: Any, is_train: bool) -> tuple[Array, Callable]:
    """Run an architecture's `forward`, on a `NetworkInput` or on a list of Docs."""
    if isinstance(X, list):
        # `spacy debug model` passes Docs. The pipeline component has said how to read them.
        X = model.attrs["read_docs"](X, model.ops)
    return forward(model, X, is_train)


def _init(model: Model, X: NetworkInput | None = None, Y: Any = None) -> None:
    """Give each layer the width of the one before, and draw its weights."""
    if X is not None:
        model.set_dim("nI", X.words.shape[1])
    base_width = model.get_dim("nI")

    width = base_width
    if model.name == "paper_mlp":
        width *= model.attrs["settings"]["steps"]  # it reads the words side by side
    for layer in model.layers:
        if model.name == "residual" and layer is model.layers[-1]:
            width += base_width  # the correction also reads the base vector
            layer.set_dim("nO", base_width)
        layer.set_dim("nI", width)
        layer.initialize()
        width = layer.get_dim("nO")
    model.set_dim("nO", width)


def _through(layers: list[Model], X: Any, is_train: bool) -> tuple[Any, Callable]:
    """thinc's `chain` over any number of layers, which stay the network's own children."""
    chain: Model = Model("chain", chain_forward, layers=layers or [noop()])
    return chain(X, is_train)


def _pad(model: Model, X: NetworkInput) -> tuple[Array, Callable]:
    """The first words of each phrase as a (phrase, step, width) block, and the way back."""
    xp: Any = model.ops.xp
    steps = model.attrs["settings"]["steps"]
    lengths = to_numpy(X.lengths)
    phrase_of_word = np.repeat(np.arange(len(lengths)), lengths)
    step_of_word = positions(lengths)

    kept = np.flatnonzero(step_of_word < steps)
    kept_words = xp.asarray(kept)
    places = (xp.asarray(phrase_of_word[kept]), xp.asarray(step_of_word[kept]))
    block = xp.zeros((len(lengths), steps, X.words.shape[1]), X.words.dtype)
    block[places] = X.words[kept_words]

    def backprop(d_block: Array) -> NetworkInput:
        d_words = xp.zeros_like(X.words)
        d_words[kept_words] = d_block[places]
        return NetworkInput(d_words, X.lengths, xp.zeros_like(X.vectors))

    return block, backprop


def _paper_lstm_forward(model: Model, X: NetworkInput, is_train: bool) -> tuple[Array, Callable]:
    block, backprop_padding = _pad(model, X)
    count, steps, width = block.shape

    # Padded phrases are all equally long, so packing them is just putting the step first.
    packed = Packed(block.swapaxes(0, 1).reshape(-1, width), [count] * steps)
    states, backprop_layers = _through(model.layers, packed, is_train)
    last_step = slice(count * (steps - 1), None)

    def backprop(dY: Array) -> NetworkInput | None:
        d_states = model.ops.xp.zeros_like(states.data)
        d_states[last_step] = dY
        d_packed = backprop_layers(Packed(d_states, packed.sizes)).data
        if d_packed is None:
            return None
        return backprop_padding(d_packed.reshape(steps, count, width).swapaxes(0, 1))

    return states.data[last_step], backprop


def _paper_mlp_forward(model: Model, X: NetworkInput, is_train: bool) -> tuple[Array, Callable]:
    block, backprop_padding = _pad(model, X)
    count, steps, width = block.shape
    Y, backprop_layers = _through(model.layers, block.reshape(count, steps * width), is_train)

    def backprop(dY: Array) -> NetworkInput | None:
        d_side_by_side = backprop_layers(dY)
        if d_side_by_side is None:
            return None
        return backprop_padding(d_side_by_side.reshape(block.shape))

    return Y, backprop


def _residual_forward(model: Model, X: NetworkInput, is_train: bool) -> tuple[Array, Callable]:
    ops: Any = model.ops
    *lstm_layers, output_layer = model.layers
    lengths = ops.asarray1i(X.lengths)

    order, sizes = packing(to_numpy(X.lengths))
    to_packed = ops.xp.asarray(order)
    to_unpacked = ops.xp.asarray(np.argsort(order))
    states, backprop_states = _through(lstm_layers, Packed(X.words[to_packed], sizes), is_train)

    if len(order) > 0:
        mean_state = ops.reduce_mean(states.data[to_unpacked], lengths)
    else:  # thinc's mean fails when every phrase is empty
        mean_state = ops.alloc2f(len(lengths), states.data.shape[1])

    correction, backprop_output = output_layer(ops.xp.hstack([X.vectors, mean_state]), is_train)
    if not is_train:
        correction *= model.attrs["settings"]["strength"]

    def backprop(dY: Array) -> NetworkInput | None:
        d_stacked = backprop_output(dY)
        if d_stacked is None:
            return None
        d_vectors, d_mean_state = ops.xp.split(d_stacked, [dY.shape[1]], axis=1)
        d_states = ops.backprop_reduce_mean(ops.xp.ascontiguousarray(d_mean_state), lengths)
        d_words = backprop_states(Packed(d_states[to_packed], sizes)).data
        if d_words is None:
            return None
        # The base vector reaches the output directly, and through the correction.
        return NetworkInput(d_words[to_unpacked], X.lengths, dY + d_vectors)

    return X.vectors + correction, backprop
