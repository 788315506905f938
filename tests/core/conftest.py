import numpy as np
import pytest

from gensim_eco import EcoKeyedVectors
from gensim_eco.layout import Layout


@pytest.fixture(scope="session")
def sentences(lee_sentences):
    """About 8,000 words of real text."""
    return lee_sentences[:300]


@pytest.fixture(scope="session")
def make_vectors():
    """Random vectors for given keys."""

    def make(keys, window=2, width=3, topic_size=2, seed=0, **options):
        layout = Layout(2 * window * width + topic_size, window, width, topic_size)
        wv = EcoKeyedVectors(layout.size, layout=layout, **options)
        rows = np.random.default_rng(seed).normal(size=(len(keys), layout.size))
        wv.add_vectors(list(keys), rows.astype(np.float32))
        return wv

    return make


@pytest.fixture(scope="session")
def table_bytes():
    """Everything that training produces, for exact comparison."""

    def of(model):
        tables = [model.wv.vectors, model.wv.subword_vectors]
        tables += [getattr(model, name, None) for name in ("syn1", "syn1neg")]
        return model.wv.index_to_key, [t.tobytes() for t in tables if t is not None]

    return of
