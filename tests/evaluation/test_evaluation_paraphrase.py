import pickle

import numpy as np
import pytest

from gensim_eco.evaluation import ParaphraseScorer, paraphrase


def products(encoder, pairs):
    left, right = (encoder.encode(side) for side in zip(*pairs, strict=True))
    left, right = (side / np.linalg.norm(side, axis=1, keepdims=True) for side in (left, right))
    return np.array([np.outer(a, b).ravel() for a, b in zip(left, right, strict=True)])


@pytest.mark.parametrize("alpha", [0.05, 10])
@pytest.mark.parametrize("with_features", [False, True])
def test_it_is_ridge_regression_on_the_outer_product(hashed, random_pairs, alpha, with_features):
    rng = np.random.default_rng(0)
    pairs, gold, extra = random_pairs(120), rng.random(100), rng.normal(50, 9, size=(120, 2))
    matrix = products(hashed(), pairs)
    seen = new = None
    if with_features:
        extra[::3, 1] = 0
        features = [{"p": p, "same": 0.1, **({"q": q} if q else {})} for p, q in extra]
        seen, new = features[:100], features[100:]
        matrix = np.hstack([matrix, extra / extra[:100].std(axis=0)])
    matrix -= matrix[:100].mean(axis=0)
    normal = matrix[:100].T @ matrix[:100] + alpha * np.eye(matrix.shape[1])
    expected = matrix[100:] @ np.linalg.solve(normal, matrix[:100].T @ gold) + gold.mean()
    scorer = ParaphraseScorer(hashed(), alpha=alpha).fit(pairs[:100], gold, seen)
    assert scorer.predict(pairs[100:], new) == pytest.approx(expected, abs=2e-3)


def test_the_penalty_follows_the_signal(hashed, random_pairs):
    rng = np.random.default_rng(0)
    pairs = random_pairs(400)
    signal, noise = products(hashed(), pairs) @ rng.normal(size=64), rng.normal(size=400)
    scorer = ParaphraseScorer(hashed())
    assert scorer.cross_validate(pairs, signal).value > 99
    assert scorer.fit(pairs, signal).fitted_alpha < 0.1
    assert scorer.fit(pairs, noise).fitted_alpha >= 10


def test_copies_of_a_pair_do_not_leak_between_folds(hashed, random_pairs):
    pairs, noise = random_pairs(150), np.random.default_rng(0).random(150)
    scorer = ParaphraseScorer(hashed(width=24), alpha=0.1)
    assert abs(scorer.cross_validate(pairs * 3, np.tile(noise, 3), resamples=0).value) < 20


def test_a_constant_encoder_scores_chance(constant, random_pairs):
    gold = np.random.default_rng(0).random(80)
    assert ParaphraseScorer(constant(0.3)).cross_validate(random_pairs(80), gold).value == 0


def test_a_fitted_scorer_can_be_kept(small_wv):
    words = small_wv.index_to_key[:40]
    pairs = [(f"{a} {b}", b) for a, b in zip(words, words[::-1], strict=True)]
    scorer = ParaphraseScorer(small_wv, composition="edges").fit(pairs, range(40))
    assert pickle.loads(pickle.dumps(scorer)).predict(pairs) == pytest.approx(scorer.predict(pairs))
    assert scorer.predict([]).shape == (0,)


def test_mistakes(hashed, random_pairs, monkeypatch):
    pairs, gold, scorer = random_pairs(20), range(20), ParaphraseScorer(hashed())
    features = [{"p": float(row)} for row in gold]
    for call, message in [
        (lambda: ParaphraseScorer(hashed(), alpha=0), "positive"),
        (lambda: scorer.predict(pairs), "Call fit"),
        (lambda: scorer.fit(pairs, range(19)), "one finite score"),
        (lambda: scorer.fit(pairs[:3], range(3)), "at least 10"),
        (lambda: scorer.fit(pairs[:1] * 20, gold), "all the same"),
        (lambda: scorer.fit(pairs, gold, features[1:]), "features for 19"),
        (lambda: scorer.fit(pairs, gold, [{"p": np.nan}] * 20), "NaN"),
        (lambda: scorer.fit(pairs, gold, features).predict(pairs), "both fit and predict"),
        (lambda: scorer.fit(pairs, gold).predict(pairs, features), "both fit and predict"),
        (lambda: scorer.cross_validate(pairs, gold), "at least 50 different pairs"),
        (lambda: scorer.cross_validate(pairs, gold, folds=1), "at least 2 folds"),
    ]:
        with pytest.raises(ValueError, match=message):
            call()
    with pytest.raises(TypeError, match="not a pair"):
        scorer.predict(("ab", "cd"))
    with pytest.raises(TypeError, match="mapping"):
        scorer.fit(pairs, gold, np.ones((20, 2)))
    monkeypatch.setattr(paraphrase, "MAX_WIDTH", 4)
    with pytest.raises(ValueError, match="limit is 4 wide"):
        scorer.fit(pairs, gold)
