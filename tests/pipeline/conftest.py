import pytest
import spacy

from gensim_eco import EcoWord2Vec, PhraseIndex


@pytest.fixture(scope="session")
def train(lee_sentences):
    """Train a quick model as wide as `small_wv`, so that only its values tell it apart."""

    def train(seed, **settings):
        settings = {"vector_size": 48, "epochs": 1, "workers": 1, "min_count": 2, **settings}
        return EcoWord2Vec(lee_sentences[:200], seed=seed, **settings)

    return train


@pytest.fixture(scope="session")
def other_wv(train):
    return train(seed=2).wv.snapshot()


@pytest.fixture(scope="session")
def phrase_index(small_wv):
    phrases = ["prime minister", "fire fighters", "new south wales", "security forces"]
    return PhraseIndex.build(small_wv, phrases)


@pytest.fixture(scope="session")
def english():
    """Building a tokenizer takes far longer than these tests, so their pipelines share one."""
    return spacy.blank("en")


@pytest.fixture
def pipeline(english):
    def pipeline(model=None, index=None, **config):
        nlp = type(english)(english.vocab, create_tokenizer=lambda _: english.tokenizer)
        component = nlp.add_pipe("eco_phrase_vectors", config=config)
        if model is not None:
            component.load(model, index)
        return nlp

    return pipeline


@pytest.fixture
def nlp(pipeline, small_wv, phrase_index):
    return pipeline(small_wv, phrase_index)
