import numpy as np
import pytest
import spacy
from numpy.testing import assert_allclose
from spacy.training import Example
from thinc.api import Adam, fix_random_seed

ARCHITECTURE = "spacy_eco.EcoEmbed.v1"


@pytest.fixture
def layer():
    fix_random_seed(0)
    return spacy.registry.get("architectures", ARCHITECTURE)(width=5).initialize()


def test_output_and_gradient(layer, nlp, small_wv):
    docs = [nlp("Police said"), nlp(""), nlp("minister\n")]
    outputs, backprop = layer.begin_update(docs)
    assert [output.shape for output in outputs] == [(2, 5), (0, 5), (2, 5)]

    words = np.array([small_wv[word] for word in ("police", "said", "minister")])
    inputs = np.vstack([words / np.linalg.norm(words, axis=1, keepdims=True), np.zeros(48)])
    inputs *= np.sqrt(48)
    (projection,) = layer.layers
    assert_allclose(np.vstack(outputs), inputs @ projection.get_param("W").T, atol=1e-4)
    backprop(outputs)  # the gradient of half the sum of squares
    assert_allclose(projection.get_grad("W"), np.vstack(outputs).T @ inputs, atol=1e-4)


def test_batches_without_tokens(layer, nlp):
    assert layer.begin_update([])[0] == []
    assert layer.begin_update([nlp("")])[0][0].shape == (0, 5)


def test_a_missing_component_is_explained(layer, nlp):
    with pytest.raises(ValueError, match="annotating_components"):
        layer.begin_update([nlp.make_doc("police")])


def test_other_vectors_are_refused_even_after_saving(layer, nlp, pipeline, other_wv):
    (expected,), _ = layer.begin_update([nlp("police")])
    restored = spacy.registry.get("architectures", ARCHITECTURE)(width=5)
    restored.from_bytes(layer.to_bytes())
    assert_allclose(restored.predict([nlp("police")])[0], expected)
    with pytest.raises(ValueError, match="trained on other ECO vectors"):
        restored.predict([pipeline(other_wv)("police")])


def test_spancat_learns_over_it(nlp):
    fix_random_seed(0)
    tok2vec = {
        "@architectures": "spacy.Tok2Vec.v2",
        "embed": {"@architectures": ARCHITECTURE, "width": 32},
        "encode": {
            "@architectures": "spacy.MaxoutWindowEncoder.v2",
            "width": 32,
            "window_size": 1,
            "maxout_pieces": 2,
            "depth": 1,
        },
    }
    nlp.add_pipe("spancat", config={"model": {"tok2vec": tok2vec}})
    roles = {"the prime minister said so": "prime minister", "call the police now": "police"}

    def examples():
        for text, role in roles.items():
            span = (text.index(role), text.index(role) + len(role), "ROLE")
            yield Example.from_dict(nlp.make_doc(text), {"spans": {"sc": [span]}})

    nlp.initialize(examples)
    optimizer = Adam(0.003)
    for _ in range(80):
        nlp.update(list(examples()), sgd=optimizer, annotates=["eco_phrase_vectors"])
    for text, role in roles.items():
        doc = nlp(text)
        assert [span.text for span in doc.spans["sc"]] == [role]
