import numpy as np
import pytest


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
def siamese(fit):
    return fit(strength=1, epochs=15, patience=None, drift_weight=0)


@pytest.fixture
def pairs_file(pairs, tmp_path):
    path = tmp_path / "pairs.tsv"
    path.write_text("".join(f"{a}\t{b}\n" for a, b in pairs))
    return path
