import re
from pathlib import Path

import pytest
from gensim.test.utils import datapath

from gensim_eco import EcoWord2Vec


@pytest.fixture(scope="session")
def lee_sentences():
    """The news text in gensim's test data: lower case, with punctuation as tokens."""
    text = Path(datapath("lee_background.cor")).read_text("utf-8").lower()
    token = re.compile(r"\w+(?=n't)|n't|'s\b|\w+|\S")
    return [token.findall(sentence) for sentence in re.split(r"(?<=[.!?])\s+", text.strip())]


@pytest.fixture(scope="session")
def small_wv(lee_sentences):
    return EcoWord2Vec(lee_sentences, vector_size=48, min_count=2, epochs=10).wv.snapshot()
