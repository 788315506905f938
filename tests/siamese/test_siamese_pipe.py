import gc
import multiprocessing
import weakref
from importlib.resources import files

import numpy as np
import pytest
import spacy
from numpy.testing import assert_allclose, assert_array_equal
from spacy.cli import app
from spacy.pipeline import TrainablePipe
from spacy.tokens import Doc, DocBin
from spacy.training import Example
from thinc.api import Adam, fix_random_seed
from typer.testing import CliRunner

from spacy_eco import SiameseEncoder
from spacy_eco.siamese.corpus import pair_example

NAME = "eco_siamese"
TEXT = "The Foreign Minister"


@pytest.fixture(scope="module")
def blank():
    return spacy.blank("xx")


@pytest.fixture
def pipeline(blank):
    """Pipelines that share a Vocab and a tokenizer."""

    def pipeline(encoder=None, **config):
        nlp = type(blank)(blank.vocab, create_tokenizer=lambda _: blank.tokenizer)
        pipe = nlp.add_pipe(NAME, config=config)
        if encoder is not None:
            pipe.load(encoder)
        return nlp

    return pipeline


@pytest.fixture
def source(fit, tmp_path):
    """An export that no live pipeline uses, so none can answer in a restored one's place."""
    fit(seed=7, epochs=1).export(tmp_path / "source")
    return tmp_path / "source"


def test_docs_spans_and_tokens_get_the_encoders_vectors(pipeline, siamese):
    nlp = pipeline(siamese)
    assert isinstance(nlp.get_pipe(NAME), TrainablePipe)
    doc = nlp("The  Foreign\nMinister")
    assert_array_equal(doc._.eco_projection, siamese.phrase_vector(TEXT))
    assert_array_equal(doc[2:]._.eco_projection, siamese.phrase_vector("foreign minister"))
    assert_array_equal(doc[0]._.eco_projection, siamese.phrase_vector("the"))
    for empty in (nlp(""), doc[1:1], doc[1]):
        assert_array_equal(empty._.eco_projection, np.zeros(48))
    assert nlp.vocab.vectors.shape == (0, 0)


def test_pipelines_and_docs_keep_their_own_model(pipeline, siamese, fit, pairs):
    other = fit(seed=5)
    first, second = pipeline(siamese), pipeline(other)
    vector = other.phrase_vector(TEXT)
    other.fit(pairs, 1)
    docs = [first(TEXT), second(TEXT)]
    first.get_pipe(NAME).load(other)
    assert_array_equal(docs[0]._.eco_projection, siamese.phrase_vector(TEXT))
    assert_array_equal(docs[1]._.eco_projection, vector)
    with pytest.raises(ValueError, match="2 different"):
        _ = Doc.from_docs(docs)._.eco_projection


def test_models_do_not_leak(pipeline, source):
    nlp = pipeline(source)
    doc, model = nlp(TEXT), weakref.ref(nlp.get_pipe(NAME).encoder._projection)
    data = doc.to_bytes()
    del nlp
    gc.collect()
    assert doc._.eco_projection.any()
    vocab = doc.vocab
    del doc
    gc.collect()
    assert model() is None
    with pytest.raises(ValueError, match="not loaded"):
        _ = Doc(vocab).from_bytes(data)._.eco_projection


def test_docs_survive(pipeline, siamese):
    nlp, vector = pipeline(siamese), siamese.phrase_vector(TEXT)
    doc, merged = nlp(TEXT), nlp(TEXT)
    with merged.retokenize() as retokenizer:
        retokenizer.merge(merged[1:])
    packed = DocBin(docs=[doc], store_user_data=True).to_bytes()
    with nlp.memory_zone():
        assert_array_equal(nlp(TEXT.upper())._.eco_projection, vector)
    for copy in (
        merged,
        doc.copy(),
        *DocBin().from_bytes(packed).get_docs(nlp.vocab),
        Doc(nlp.vocab).from_bytes(doc.to_bytes()),
        nlp(f"Ask {TEXT}")[1:].as_doc(copy_user_data=True),
        Doc.from_docs([nlp("The"), nlp("Foreign Minister")]),
        nlp(TEXT.upper()),
    ):
        assert_array_equal(copy._.eco_projection, vector)
    for lost in (doc[:].as_doc(), *DocBin(docs=[doc]).get_docs(nlp.vocab)):
        with pytest.raises(ValueError, match="run the component"):
            _ = lost._.eco_projection


def test_to_disk_of_an_architecture_other_than_the_configs(pipeline, small_wv, tmp_path):
    encoder = SiameseEncoder(small_wv, "paper_lstm", hidden=4, outputs=6)
    vector = encoder.phrase_vector(TEXT)
    pipeline(encoder).to_disk(tmp_path)
    del encoder
    gc.collect()
    nlp = spacy.load(tmp_path)
    nlp.to_disk(tmp_path)
    nlp.initialize()
    assert_array_equal(nlp(TEXT)._.eco_projection, vector)


@spacy.Language.component("read_eco_projection_in_worker")
def read_eco_projection_in_worker(doc):
    doc.user_data["in worker"] = doc._.eco_projection.tolist()
    return doc


@pytest.mark.parametrize("method", ["fork", "spawn"])
def test_n_process_straight_after_an_update(pipeline, source, pairs, method, monkeypatch, forget):
    if method not in multiprocessing.get_all_start_methods():
        pytest.skip(f"this system can't {method}")
    monkeypatch.setattr("spacy.language.mp", multiprocessing.get_context(method))
    nlp = pipeline(source)
    forget(source)
    nlp.update([pair_example(nlp, *pair) for pair in pairs])
    nlp.add_pipe("read_eco_projection_in_worker")
    docs = list(nlp.pipe([TEXT] * 2, n_process=2, batch_size=1))
    vector = nlp.get_pipe(NAME).encoder.phrase_vector(TEXT)
    assert_allclose([doc._.eco_projection for doc in docs], [vector] * 2, atol=1e-6)
    assert_allclose([doc.user_data["in worker"] for doc in docs], [vector] * 2, atol=1e-6)


@pytest.mark.parametrize("architecture", ["residual", "paper_mlp"])
def test_updates_overfit_and_only_they_move_the_threshold(pipeline, small_wv, pairs, architecture):
    fix_random_seed(0)
    nlp = pipeline(model={"@architectures": f"spacy_eco.{architecture}.v1", "hidden": 32})
    pipe, examples = nlp.get_pipe(NAME), [pair_example(nlp, *pair) for pair in pairs[:30]]
    pipe.initialize(lambda: examples, base=small_wv)
    early = nlp(TEXT)
    vector = early._.eco_projection
    optimizer = pipe.create_optimizer()
    optimizer.learn_rate = 0.02
    losses = [nlp.update(examples, sgd=optimizer, drop=0.05)[NAME] for _ in range(80)]
    assert losses[-1] < losses[0] / 3
    assert nlp.evaluate(examples)["siamese_accuracy"] > 0.9
    assert_array_equal(early._.eco_projection, vector)
    threshold = pipe.encoder.threshold
    turned = [pair_example(nlp, *pair, False) for pair in pairs[:28]] + examples[28:]
    assert nlp.evaluate(turned)["siamese_accuracy"] < 0.5
    assert pipe.encoder.threshold == threshold


def test_a_threshold_is_not_saved_with_later_weights(pipeline, siamese, pairs):
    nlp = pipeline(siamese)
    examples = [pair_example(nlp, *pair) for pair in pairs[:30]]
    nlp.update(examples)
    restored = pipeline().from_bytes(nlp.to_bytes())
    with pytest.raises(ValueError, match="no threshold"):
        restored.get_pipe(NAME).encoder.predict(pairs)
    restored.evaluate(examples)
    assert restored.get_pipe(NAME).encoder.threshold not in (None, siamese.threshold)


def test_averaged_weights_apply_only_inside_use_params(pipeline, siamese, pairs):
    nlp, optimizer = pipeline(siamese), Adam(0.1, use_averages=True)
    for _ in range(3):
        nlp.update([pair_example(nlp, *pair) for pair in pairs], sgd=optimizer)
    latest = nlp(TEXT)._.eco_projection
    with nlp.use_params(optimizer.averages):
        assert not np.allclose(nlp(TEXT)._.eco_projection, latest)
    assert_array_equal(nlp(TEXT)._.eco_projection, latest)


def test_spacy_train_with_the_shipped_config(small_wv, pairs, pairs_file, tmp_path, forget):
    small_wv.export(tmp_path / "base")
    settings = {
        "paths.train": pairs_file,
        "paths.dev": pairs_file,
        "paths.base": tmp_path / "base",
        "nlp.lang": "xx",
        "training.optimizer.learn_rate": 0.02,
        "training.max_steps": 60,
    }
    arguments = [str(part) for key, value in settings.items() for part in (f"--{key}", value)]
    config = str(files("spacy_eco.siamese") / "config.cfg")
    result = CliRunner().invoke(app, ["train", config, "-o", str(tmp_path / "out"), *arguments])
    assert result.exit_code == 0, result.output
    forget(tmp_path / "base")
    nlp = spacy.load(tmp_path / "out" / "model-best")
    assert nlp.meta["performance"]["siamese_auc"] > 0.9
    encoder = SiameseEncoder.load(tmp_path / "out" / "model-best" / NAME)
    assert encoder.evaluate(pairs)["accuracy"] > 0.85
    assert_array_equal(nlp(TEXT)._.eco_projection, encoder.phrase_vector(TEXT))


def test_other_components_examples_are_passed_over(pipeline, siamese):
    nlp = pipeline(siamese)
    examples = [Example.from_dict(nlp.make_doc(TEXT), {})]
    assert nlp.update(examples) == {NAME: 0.0}
    assert nlp.evaluate(examples)["siamese_auc"] is None
    assert nlp.get_pipe(NAME).encoder.fingerprint == siamese.fingerprint


def test_mistakes_name_their_cure(pipeline, siamese, small_wv):
    nlp = pipeline()
    with pytest.raises(ValueError, match=r"\.load\(FOLDER\)"):
        nlp(TEXT)
    with pytest.raises(ValueError, match="`base`"):
        nlp.initialize()
    with pytest.raises(ValueError, match="not both"):
        nlp.get_pipe(NAME).initialize(base="en", path="folder")
    with pytest.raises(TypeError, match="Give a SiameseEncoder"):
        nlp.get_pipe(NAME).load(small_wv)
    with pytest.raises(ValueError, match="loss must"):
        pipeline(loss="hinge")
    with pytest.raises(ValueError, match="can't use the model"):
        pipeline(model={"@layers": "Linear.v1"})
    example = pair_example(nlp, "police", "security forces")
    example.reference.spans["eco_pair"] = [example.reference[:1]]
    with pytest.raises(ValueError, match="must be two spans"):
        pipeline(siamese).update([example])
