import numpy as np
import pytest

from spacy_eco import SiameseEncoder


@pytest.fixture
def slopes():
    """The central differences of `function()` in each entry of `values`."""

    def measure(function, values, step=1e-6):
        result = np.empty_like(values)
        for index in np.ndindex(values.shape):
            value = values[index]
            values[index] = value + step
            above = function()
            values[index] = value - step
            result[index] = (above - function()) / (2 * step)
            values[index] = value
        return result

    return measure


@pytest.fixture(scope="session")
def pairs(small_wv):
    """Made-up synonyms that the base can't know: each word, and two others in several frames."""
    words = [word for word in small_wv.index_to_key[100:400] if word.isalpha()]
    frames = ["{} {}", "the {} {}", "a {} {}", "{} of {}", "{} {} here"]
    return [
        (words[at], frame.format(words[at + 30], words[at + 60]))
        for frame in frames
        for at in range(30)
    ]


@pytest.fixture(scope="session")
def fit(small_wv, pairs):
    def fit(seed=0, strength=0.6, **options):
        options = {"epochs": 2, "batch_size": 16, "learn_rate": 0.01, **options}
        return SiameseEncoder(small_wv, hidden=8, seed=seed, strength=strength).fit(
            pairs, **options
        )

    return fit


@pytest.fixture(scope="session")
def siamese(fit):
    return fit(strength=1, epochs=15, patience=None, drift_weight=0)


@pytest.fixture
def pairs_file(pairs, tmp_path):
    path = tmp_path / "pairs.tsv"
    path.write_text("".join(f"{a}\t{b}\n" for a, b in pairs))
    return path
