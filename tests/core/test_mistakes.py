"""Mistakes raise at once and name the cure. Failures leave a model that works."""

import signal
import threading

import numpy as np
import pytest
from gensim.models.callbacks import CallbackAny2Vec

from gensim_eco import EcoWord2Vec
from gensim_eco.training import threads

TEXT = [["killer", "shark", "swims"]] * 10
SMALL = {"vector_size": 24, "min_count": 2, "epochs": 2}


class Once:
    def __init__(self):
        self.rest = iter(TEXT)

    def __iter__(self):
        yield from self.rest


@pytest.mark.parametrize(
    ("arguments", "error", "cure"),
    [
        ({"sentences": (s for s in TEXT)}, TypeError, r"list\(\)"),
        ({"sentences": map(list, TEXT)}, TypeError, r"list\(\)"),
        ({"sentences": Once()}, ValueError, "starts over"),
        ({"sentences": ["killer shark"] * 9}, TypeError, "split"),
        ({"sentences": [*TEXT, "killer shark"]}, TypeError, "split"),
        ({"sentences": [*TEXT, None]}, TypeError, "list of tokens"),
        ({"sentences": [TEXT]}, TypeError, "join their sentences"),
        ({"progress": True}, TypeError, "function"),
        ({"client": "address"}, TypeError, "distributed.Client"),
        ({"callbacks": CallbackAny2Vec()}, TypeError, "list"),
        ({"callbacks": [CallbackAny2Vec]}, TypeError, "instance"),
        ({"sentences": "corpus.txt"}, TypeError, "corpus_file="),
        ({"sentences": None, "corpus_file": TEXT}, TypeError, "first argument"),
        ({"sentences": None, "corpus_file": "absent.txt"}, FileNotFoundError, "absent.txt"),
        ({"corpus_file": "corpus.txt"}, TypeError, "not both"),
        ({"sentences": []}, RuntimeError, "no words"),
        ({"sentences": [[], []]}, RuntimeError, "no words"),
        ({"min_count": 11}, RuntimeError, "Lower `min_count`"),
        ({"workers": 0}, ValueError, "workers"),
        ({"workers": -1}, ValueError, "leave it out"),
        ({"window": 0}, ValueError, "window"),
        ({"vector_size": 1}, ValueError, "Raise vector_size"),
        ({"topic_size": 100}, ValueError, "lower topic_size"),
        ({"epochs": 0}, ValueError, "epochs"),
        ({"negative": 0}, ValueError, "hs=1"),
        ({"alpha": float("nan")}, ValueError, "alpha"),
        ({"sample": -1}, ValueError, "sample"),
        ({"seed": -1}, ValueError, "seed"),
        ({"preset": "papers"}, ValueError, "'paper'"),
        ({"callbacks": [print]}, TypeError, "CallbackAny2Vec"),
        ({"checkpoint": "absent/model"}, FileNotFoundError, "folder that exists"),
        ({"vector_size": 10**12}, MemoryError, "Lower vector_size"),
    ],
)
def test_constructor_mistakes(arguments, error, cure):
    with pytest.raises(error, match=cure):
        EcoWord2Vec(**{"sentences": TEXT, **arguments})


def test_a_refused_vocabulary_loses_nothing(table_bytes):
    model = EcoWord2Vec(TEXT)
    before = table_bytes(model)
    with pytest.raises(RuntimeError):
        model.build_vocab([["too", "rare"]])
    assert table_bytes(model) == before


@pytest.mark.parametrize(
    ("damage", "cure"),
    [
        (lambda m: m.wv.add_vectors(["orca"], np.ones((1, 100))), "update=True"),
        (lambda m: setattr(m, "syn1neg", m.syn1neg[:, :50]), "shape"),
        (lambda m: setattr(m, "syn1neg", m.wv.vectors), "own copy"),
        (lambda m: setattr(m.wv, "vectors", m.wv.vectors.astype(float)), "float32"),
        (lambda m: setattr(m.wv, "vectors", np.asfortranarray(m.wv.vectors)), "contiguous"),
        (lambda m: setattr(m.wv, "vectors_lockf", np.ones(2)), "each of the 3 words"),
        (lambda m: setattr(m, "window", 5), "new model"),
        (lambda m: setattr(m, "workers", 0), "workers"),
    ],
)
def test_tables_are_checked_before_the_kernel_runs(damage, cure):
    model = EcoWord2Vec(TEXT)
    damage(model)
    with pytest.raises(ValueError, match=cure):
        model.train(TEXT, total_examples=10, epochs=1)


def test_the_cure_for_added_vectors_works():
    model = EcoWord2Vec(TEXT)
    model.wv.add_vectors(["orca"], np.ones((1, 100)))
    model.build_vocab(TEXT, update=True)
    assert model.train(TEXT, total_examples=10, epochs=1)[1] == 30


def test_a_mapped_model_refuses_to_train(tmp_path):
    EcoWord2Vec(TEXT).save(tmp_path / "model", sep_limit=0)
    with pytest.raises(ValueError, match="without mmap"):
        EcoWord2Vec.load(tmp_path / "model", mmap="r").train(TEXT, total_examples=10, epochs=1)


@pytest.mark.parametrize("trained_before", [False, True])
@pytest.mark.parametrize("where", ["iterator", "worker", "callback", "progress", "ctrl-c"])
def test_a_failure_reaches_the_caller_and_leaves_a_usable_model(
    monkeypatch, sentences, where, trained_before
):
    monkeypatch.setattr(threads, "BATCH", 500)
    model = EcoWord2Vec(**SMALL)
    model.build_vocab(sentences)
    if trained_before:
        model.train(sentences, total_examples=300, epochs=1)
    before, running = model.wv.vectors.copy(), threading.active_count()

    def fail(*_):
        signal.raise_signal(signal.SIGINT) if where == "ctrl-c" else 1 / 0

    class Endless:
        def __iter__(self):
            yield from sentences * 4
            fail()

    class Failing(CallbackAny2Vec):
        on_epoch_end = fail

    with monkeypatch.context() as patch, pytest.raises((ZeroDivisionError, KeyboardInterrupt)):
        if where == "worker":
            patch.setattr(threads, "check_converging", fail)
        model.train(
            Endless() if where in ("iterator", "ctrl-c") else sentences,
            total_examples=300,
            epochs=2,
            start_alpha=1e-9,
            end_alpha=0,
            callbacks=[Failing()] * (where == "callback"),
            progress=fail if where == "progress" else None,
        )
    assert threading.active_count() == running
    np.testing.assert_allclose(model.wv.vectors, before, atol=1e-4)
    assert model.wv.phrase_vector("ministerial").any() == trained_before
    model.train(sentences, total_examples=300, epochs=1, start_alpha=0.05)
    assert model.wv.phrase_vector("ministerial").any()


def test_a_stop_does_not_wait_for_the_batch():
    """Left to finish, this one batch would take many minutes."""
    model = EcoWord2Vec(vector_size=4000, negative=10_000, sample=0)
    words = [str(n) for n in range(50)]
    model.build_vocab([words] * 5)

    class Interrupted:
        def __iter__(self):
            yield words * 3000
            signal.raise_signal(signal.SIGINT)

    with pytest.raises(KeyboardInterrupt):
        model.train(Interrupted(), total_words=10**6, epochs=1, start_alpha=1e-6, end_alpha=0)
    assert np.isfinite(model.wv.vectors).all()


def test_reading_vectors_mid_epoch_raises_and_does_not_lie():
    model = EcoWord2Vec(TEXT)
    with pytest.raises(RuntimeError, match="on_epoch_end"):
        model.train(TEXT, total_examples=10, epochs=1, progress=lambda _: model.wv["shark"])


@pytest.mark.parametrize("options", [{}, {"preset": "paper"}, {"hs": 1, "negative": 0}])
def test_divergence_raises(sentences, options):
    with pytest.raises(FloatingPointError, match="lower alpha"):
        EcoWord2Vec(sentences, alpha=5, **SMALL, **options)


def test_nan_is_never_saved(tmp_path):
    model = EcoWord2Vec(TEXT)
    model.wv.vectors[1, 2] = np.nan
    savers = [model.save, model.wv.save, model.wv.export, model.wv.save_word2vec_format]
    for save in [*savers, lambda path: model.wv.export(path, "int8")]:
        with pytest.raises(ValueError, match="NaN"):
            save(tmp_path / "model")
    assert not list(tmp_path.iterdir())


def test_a_diverged_model_is_not_saved_even_if_finite(sentences, tmp_path):
    model = EcoWord2Vec(sentences, **SMALL)
    with pytest.raises(FloatingPointError):
        model.train(sentences, total_examples=300, epochs=1, start_alpha=5)
    model.wv.vectors[:] = model.syn1neg[:] = 1e9
    for save in (model.save, model.wv.save, model.wv.export):
        with pytest.raises(ValueError, match="diverged"):
            save(tmp_path / "model")


@pytest.mark.parametrize("kind", [list, lambda doc: doc])
def test_spacy_tokens_are_refused(kind):
    import spacy

    with pytest.raises(TypeError, match=r"t\.text"):
        EcoWord2Vec([kind(spacy.blank("xx")("killer shark"))], min_count=1)
