import itertools

import numpy as np
import pytest

from gensim_eco.evaluation import check_held_out, held_out


@pytest.fixture(autouse=True)
def few_phrases(monkeypatch):
    monkeypatch.setattr(held_out, "MAX_PHRASES", 2500)


def random_text(count=300):
    """Words of very unequal frequency, each independent of its neighbours."""
    words = np.random.default_rng(0).zipf(1.5, size=(count, 12)) % 30
    return [" ".join(f"w{word}" for word in sentence) for sentence in words]


def echoing_text():
    """Every two-word phrase, between echoes of its first word and of its last."""
    return [[f"pre{a}", f"w{a}", f"w{b}", f"post{b}"] for a in range(30) for b in range(30)]


@pytest.mark.parametrize("value", [0.3, 0.0])
def test_a_constant_encoder_scores_chance(constant, value):
    for result in check_held_out(constant(value), random_text(), resamples=0):
        assert (result.score.value, result.mean.value) == pytest.approx((10, 10))


def test_word_frequency_and_the_fitted_rows_earn_nothing(hashed):
    both = check_held_out(hashed(width=32), random_text(), resamples=200)[-1]
    assert both.score.value == pytest.approx(10, abs=2)
    assert both.lead.value == pytest.approx(0, abs=0.1)


def test_knowing_the_order_wins_where_order_matters(hashed):
    results = check_held_out(hashed(ordered=True, width=32), echoing_text(), resamples=200)
    assert [result.name for result in results] == ["word before", "word after", "both sides"]
    for result in results:
        # Each of nine rivals fits the word too with probability 1/30, and then shares the credit.
        assert result.score.value == pytest.approx(100 * (1 - (29 / 30) ** 10) / (10 / 30), abs=4)
        assert result.lead.interval[0] > 0


def test_an_endless_text_is_read_only_so_far(constant, monkeypatch):
    monkeypatch.setattr(held_out, "MAX_PASSAGES", 60)
    numbers = itertools.count()
    check_held_out(constant(), (f"one more line {n}" for n in numbers), resamples=0)
    assert next(numbers) == 60


def test_a_text_on_one_line(constant):
    assert check_held_out(constant(), [" ".join(random_text())], resamples=0)[0].rows > 500


@pytest.mark.parametrize("text", [[], ["too short"] * 99, ["the same line over again"] * 99])
def test_too_little_text(constant, text):
    with pytest.raises(ValueError, match="the check needs 50"):
        check_held_out(constant(), text)


def test_a_file_name_is_not_text(constant):
    with pytest.raises(TypeError, match="sentences themselves"):
        check_held_out(constant(), "held-out.txt")
