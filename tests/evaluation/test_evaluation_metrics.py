import numpy as np
import pytest
from scipy import stats

from gensim_eco.evaluation import metrics
from gensim_eco.evaluation.scoring import bootstrap


@pytest.mark.parametrize("seed", range(3))
def test_counts_give_the_figure_of_the_repeated_rows(seed):
    rng = np.random.default_rng(seed)
    x, y = rng.integers(8, size=(2, 60)) / 7
    counts = rng.integers(4, size=60)
    rx, ry, weights = x.repeat(counts), y.repeat(counts), counts.astype(float)
    assert metrics.spearman(x, y)(weights) == pytest.approx(stats.spearmanr(rx, ry)[0])
    assert metrics.pearson(x, y)(weights) == pytest.approx(stats.pearsonr(rx, ry)[0])
    wins = np.sign(rx[ry > 0.5, None] - rx[ry <= 0.5])
    assert metrics.area_under_curve(x, y > 0.5)(weights) == pytest.approx((wins.mean() + 1) / 2)


def test_a_constant_side_has_no_correlation():
    constant, varied = np.full(7, 0.1), np.arange(7.0)
    assert metrics.pearson(constant, varied)(np.ones(7)) == 0
    assert metrics.spearman(varied, constant)(np.ones(7)) == 0


def test_ties_share_the_credit_even_through_rounding_noise():
    cosines = np.array([[0.5, 0.4, 0.1], [0.5 + 1e-8, 0.5, 0.1], [0.4, 0.5, 0.5], [0, 0, 0]])
    assert metrics.first_is_best(cosines) == pytest.approx([1, 1 / 2, 0, 1 / 3])


@pytest.mark.parametrize("seed", range(5))
def test_no_threshold_beats_the_best_one(seed):
    rng = np.random.default_rng(seed)
    cosines = rng.integers(10, size=50) / 10
    similar = rng.random(50) < (cosines if seed else 0.95)
    best = max(((cosines > cut) == similar).sum() for cut in [-1, *cosines])
    assert ((cosines > metrics.best_threshold(cosines, similar)) == similar).sum() == best


def test_the_interval_of_a_share_is_the_binomial_one():
    score = bootstrap(metrics.average(np.arange(400) < 120), 400, 2000)
    assert score.value == 30
    assert score.interval == pytest.approx(
        np.array(stats.binom.interval(0.95, 400, 0.3)) / 4, abs=0.6
    )


def test_differences_are_paired():
    credit = np.random.default_rng(0).random(200)
    ours, theirs = (bootstrap(metrics.average(c), 200, 100) for c in (credit + 0.01, credit))
    assert (ours - theirs).interval == pytest.approx((1, 1))
