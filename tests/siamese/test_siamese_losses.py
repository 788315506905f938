import math

import numpy as np
import pytest
from thinc.api import Optimizer, registry

from spacy_eco.siamese.layers.losses import contrastive_loss, drift_loss, in_batch_loss, order_loss


def test_contrastive_loss_by_hand():
    left = np.array([[3.0, 4.0], [0.3, 0.4], [3.0, 4.0], [0.0, 0.0]])
    similar = np.array([True, False, False, False])
    loss, d_left, d_right = contrastive_loss(left, np.zeros((4, 2)), similar)
    assert loss == pytest.approx((5**2 / 2 + 0.5**2 / 2 + 0 + 1 / 2) / 4)
    np.testing.assert_allclose(d_left * 4, [[3, 4], [-0.3, -0.4], [0, 0], [0, 0]])
    np.testing.assert_array_equal(d_right, -d_left)


def test_in_batch_loss_by_hand():
    left, right = np.array([[2.0, 0], [0, 1]]), np.array([[1.0, 0], [3, 4]])  # cosines 1 .6, 0 .8
    loss, *_ = in_batch_loss(left, right, np.array([True, True]), np.zeros((2, 2), bool), 5)
    gaps = [1 - 0.6, 0.8 - 0, 1 - 0, 0.8 - 0.6]
    assert loss == pytest.approx(sum(math.log(1 + math.exp(-5 * gap)) for gap in gaps) / 4)


def test_in_batch_loss_with_a_dissimilar_pair_and_a_known_paraphrase():
    left, right = np.array([[1.0, 0], [0, 1]]), np.array([[1.0, 0], [3, 4]])
    excluded = np.array([[False, True], [False, False]])
    loss, *_ = in_batch_loss(left, right, np.array([True, False]), excluded, 1)
    by_row = math.log(math.e + math.exp(0.8)) - 1
    by_column = math.log(math.e + math.exp(0) + math.exp(0.8)) - 1
    assert loss == pytest.approx((by_row + by_column) / 2)


def test_order_and_drift_losses_by_hand():
    anchor, phrase, backwards = np.array([[[2.0, 0]], [[4, 3]], [[3, 4]]])
    assert order_loss(anchor, phrase, backwards, 5)[0] == pytest.approx(math.log(1 + math.exp(-1)))
    assert drift_loss(np.array([[3.0, 4], [1, 1]]), np.array([[0, 0], [1, 0]]))[0] == 13


@pytest.mark.parametrize("name", ["contrastive", "in_batch", "order", "drift"])
def test_loss_gradients_match_finite_differences(name, slopes):
    rng = np.random.default_rng(0)
    sides = a, b, c = rng.normal(scale=0.4, size=(3, 6, 3))
    similar, excluded = np.array([1, 0, 1, 1, 0, 0], bool), rng.random((6, 6)) < 0.3
    loss = {
        "contrastive": lambda: contrastive_loss(a, b, similar),
        "in_batch": lambda: in_batch_loss(a, b, similar, excluded, 4),
        "order": lambda: order_loss(a, b, c, 4),
        "drift": lambda: drift_loss(a, b),
    }[name]
    for values, gradient in zip(sides, loss()[1:], strict=False):
        np.testing.assert_allclose(gradient, slopes(lambda: loss()[0], values), atol=1e-7)


@pytest.mark.parametrize("similar", [[True, True], [False, False]])
def test_zero_vectors_and_batches_without_a_similar_pair_stay_finite(similar):
    left, right = np.array([[0, 0], [1, 0]], "f"), np.array([[0, 0], [-1, 0]], "f")
    results = in_batch_loss(left, right, np.array(similar), np.zeros((2, 2), bool), 30)
    assert all(np.isfinite(result).all() for result in results)
    assert results[1].dtype == np.float32


def test_adamax_by_hand():
    optimizer = registry.optimizers.get("spacy_eco.Adamax.v1")(0.1, beta1=0.5, beta2=0.75)
    assert isinstance(optimizer, Optimizer)
    weights = np.array([1.0, 1.0, 1.0])
    weights, spent = optimizer((0, "W"), weights, np.array([40.0, -2.0, 0.0]))
    # m = (20, -1, 0) and u = (40, 2, 0), with no clipping; the rate is 0.1 / (1 - 0.5).
    np.testing.assert_allclose(weights, [0.9, 1.1, 1.0])
    assert not spent.any()
    weights, _ = optimizer((0, "W"), weights, np.array([10.0, 6.0, 0.0]))
    # m = (15, 2.5, 0) and u = (30, 6, 0); the rate is 0.1 / (1 - 0.25).
    np.testing.assert_allclose(weights, [0.9 - 0.1 / 0.75 * 15 / 30, 1.1 - 0.1 / 0.75 * 2.5 / 6, 1])
    other, _ = optimizer((1, "W"), np.zeros(1), np.array([3.0]))
    np.testing.assert_allclose(other, [-0.1])
    assert optimizer.averages is None


def test_adamax_follows_a_schedule_and_checks_its_settings():
    adamax = registry.optimizers.get("spacy_eco.Adamax.v1")
    optimizer = adamax([0.5, 0.25])
    optimizer.step_schedules()
    np.testing.assert_allclose(optimizer((0, "W"), np.zeros(1), np.ones(1))[0], [-0.25])
    with pytest.raises(ValueError, match="beta1"):
        adamax(beta1=1.0)
