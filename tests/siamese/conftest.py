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
