import numpy as np
import pytest
from scipy.special import expit
from spacy import registry
from thinc.api import fix_random_seed

from spacy_eco.siamese.layers.architectures import (
    ARCHITECTURES,
    NetworkInput,
    freeze_inputs,
    parameters,
)

WIDTH = 3
NETWORKS = [
    ("paper_lstm", {"hidden": 2, "outputs": 3}),
    ("paper_lstm", {"hidden": 2, "outputs": 2, "depth": 1, "steps": 1}),
    ("paper_mlp", {"hidden": 4, "outputs": 2}),
    ("residual", {"hidden": 2}),
    ("residual", {"hidden": 2, "depth": 3}),
    ("residual", {"depth": 0}),
]
LENGTHS = {"mixed": [2, 1, 7, 3, 1], "one word each": [1, 1], "an empty phrase": [2, 0, 1]}


def phrases(lengths):
    rng = np.random.default_rng(0)
    words = rng.normal(size=(sum(lengths), WIDTH))
    return NetworkInput(words, np.array(lengths), rng.normal(size=(len(lengths), WIDTH)))


def network(name, settings):
    """In double precision, and with no parameter at zero, so that every path carries gradient."""
    model = ARCHITECTURES[name](**settings).initialize(phrases([1]))
    rng = np.random.default_rng(1)
    for _, layer, param in parameters(model):
        layer.set_param(param, rng.normal(scale=0.7, size=layer.get_param(param).shape))
    return model


def plain_lstm(layer, sequence):
    W, U, b = (layer.get_param(name) for name in "WUb")
    h = c = np.zeros(len(U))
    states = []
    for x in sequence:
        i, f, o, g = np.split(x @ W + h @ U + b, 4)
        c = expit(f) * c + expit(i) * np.tanh(g)
        h = expit(o) * np.tanh(c)
        states.append(h)
    return np.array(states)


def plain_network(model, words, vector):
    if model.name == "residual":
        for layer in model.layers[:-1]:
            words = plain_lstm(layer, words)
        output = model.layers[-1]
        both = np.concatenate([vector, words.mean(axis=0)])
        return vector + 0.6 * (both @ output.get_param("W") + output.get_param("b"))
    steps = model.attrs["settings"]["steps"]
    states = np.vstack([words, np.zeros((steps, WIDTH))])[:steps]
    if model.name == "paper_lstm":
        for layer in model.layers:
            states = plain_lstm(layer, states)
        return states[-1]
    linear = states = states.ravel()
    for layer in model.layers:
        linear = states @ layer.get_param("W") + layer.get_param("b")
        states = np.maximum(linear, 0)
    return linear


@pytest.mark.parametrize(("name", "settings"), NETWORKS)
def test_a_batch_gives_what_the_formulas_give_one_phrase_at_a_time(name, settings):
    model, X = network(name, settings), phrases(LENGTHS["mixed"])
    sequences = np.split(X.words, np.cumsum(X.lengths)[:-1])
    expected = [plain_network(model, *phrase) for phrase in zip(sequences, X.vectors, strict=True)]
    np.testing.assert_allclose(model.predict(X), expected, atol=1e-12)


@pytest.mark.parametrize("lengths", LENGTHS.values(), ids=LENGTHS)
@pytest.mark.parametrize(("name", "settings"), NETWORKS)
def test_every_gradient_matches_finite_differences(name, settings, lengths, slopes):
    model, X = network(name, settings), phrases(lengths)
    X.words[1] = 0  # an unknown word
    Y, backprop = model.begin_update(X)
    dY = np.random.default_rng(2).normal(size=Y.shape)
    dX = backprop(dY.copy())
    found = {"words": (X.words, dX.words), "vectors": (X.vectors, dX.vectors)}
    for key, layer, param in parameters(model):
        found[key] = layer.get_param(param), layer.get_grad(param)
    for key, (values, gradient) in found.items():
        expected = slopes(lambda: (model.begin_update(X)[0] * dY).sum(), values)
        np.testing.assert_allclose(gradient, expected, atol=1e-7, err_msg=key)
    assert abs(dX.words[0]).min() > 0, "the first step must get a gradient"


@pytest.mark.parametrize(("name", "settings"), NETWORKS)
def test_freezing_the_inputs_changes_no_other_gradient(name, settings):
    whole, frozen = network(name, settings), network(name, settings)
    freeze_inputs(frozen)
    for model in (whole, frozen):
        Y, backprop = model.begin_update(phrases(LENGTHS["mixed"]))
        dX = backprop(np.ones_like(Y))
    assert dX is None
    for (_, a, param), (_, b, _) in zip(parameters(whole), parameters(frozen), strict=True):
        np.testing.assert_array_equal(a.get_grad(param), b.get_grad(param))


def test_the_registered_defaults_have_the_papers_sizes():
    X = NetworkInput(np.ones((1, 200), "f"), np.array([1]), np.ones((1, 200), "f"))
    lstm = registry.architectures.get("spacy_eco.paper_lstm.v1")().initialize(X)
    assert [layer.name for layer in lstm.layers] == ["eco_lstm"] * 3
    assert lstm.attrs["settings"]["steps"] == 5
    assert lstm.predict(X).shape == (1, 300)
    assert lstm.predict(X).dtype == np.float32
    mlp = registry.architectures.get("spacy_eco.paper_mlp.v1")().initialize(X)
    shapes = [layer.get_param("W").shape for layer in mlp.layers]
    assert shapes == [(1000, 512), (512, 512), (512, 300)]


def test_the_residual_network_starts_as_the_base():
    fix_random_seed(0)
    X = phrases([3, 40])
    model = registry.architectures.get("spacy_eco.residual.v1")().initialize(X)
    np.testing.assert_array_equal(model.predict(X), X.vectors)


def test_only_the_lstm_sees_order():
    X = phrases([8])
    swapped = X._replace(words=X.words[[0, 1, 2, 3, 4, 5, 7, 6]])
    lstm, average = network("residual", {}), network("residual", {"depth": 0})
    assert abs(lstm.predict(X) - lstm.predict(swapped)).max() > 0.01
    np.testing.assert_allclose(average.predict(X), average.predict(swapped))


@pytest.mark.parametrize("settings", [{"hidden": 0}, {"depth": -1}, {"hidden": 2.5}])
@pytest.mark.parametrize("name", ARCHITECTURES)
def test_bad_sizes_are_refused(name, settings):
    with pytest.raises(ValueError, match="whole number"):
        ARCHITECTURES[name](**settings)
