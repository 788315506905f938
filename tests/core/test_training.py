"""What training learns, and that it learns the same bytes however it is run."""

import hashlib
import os
import subprocess
import sys

import numpy as np
import pytest
from gensim.models.callbacks import CallbackAny2Vec

from gensim_eco import EcoWord2Vec
from gensim_eco.training import threads
from gensim_eco.training.alignment import align

SMALL = {"vector_size": 24, "min_count": 2, "epochs": 2}


def filler_corpus(pattern, count=1500):
    """Random filler words with the pattern in the middle; None in it is a word seen only once."""
    random = np.random.default_rng(0)
    fill = lambda: [f"w{n}" for n in random.integers(0, 30, 4)]  # noqa: E731
    return [[*fill(), *(w or f"once{i}" for w in pattern), *fill()] for i in range(count)]


def predicted(model, word, offset):
    scores = model.syn1neg[:, model.wv.layout.columns(offset)] @ model.wv.skip_vector(word, offset)
    return model.wv.index_to_key[scores.argmax()]


@pytest.mark.parametrize("preset", [None, "paper"])
def test_plus_one_table_predicts_the_next_word(preset):
    model = EcoWord2Vec(filler_corpus("ab"), vector_size=48, sample=0, epochs=5, preset=preset)
    assert [o for o in model.wv.layout.offsets if predicted(model, "a", o) == "b"] == [1]
    assert [o for o in model.wv.layout.offsets if predicted(model, "b", o) == "a"] == [-1]


def test_a_rare_word_keeps_its_place():
    model = EcoWord2Vec(filler_corpus(["a", None, "b"]), vector_size=48, sample=0, preset="paper")
    assert [o for o in model.wv.layout.offsets if predicted(model, "a", o) == "b"] == [2]


def test_no_pair_crosses_a_sentence_end():
    model = EcoWord2Vec([["a"], ["b"]] * 50, sample=0, epochs=1, compute_loss=True)
    assert model.get_latest_training_loss() == 0
    assert not model.syn1neg.any()


@pytest.mark.parametrize("options", [{}, {"preset": "paper", "window": 3}, {"hs": 1}])
def test_same_bytes_for_any_worker_count(monkeypatch, sentences, table_bytes, options):
    monkeypatch.setattr(threads, "BATCH", 1500)
    first = EcoWord2Vec(sentences, workers=1, compute_loss=True, **SMALL, **options)
    for workers in range(2, len(first.wv.layout.tables) + 1):
        other = EcoWord2Vec(sentences, workers=workers, compute_loss=True, **SMALL, **options)
        assert table_bytes(other) == table_bytes(first)
        assert other.loss_history == pytest.approx(first.loss_history, rel=1e-9)
    assert table_bytes(EcoWord2Vec(sentences, seed=2, **SMALL, **options)) != table_bytes(first)


def test_same_bytes_for_any_hash_seed():
    script = (
        "import hashlib; from gensim.test.utils import lee_corpus_list as text; import gensim_eco\n"
        "model = gensim_eco.EcoWord2Vec(text[:40], vector_size=24, epochs=2)\n"
        "print(hashlib.sha256(model.wv.to_bytes()).hexdigest())"
    )
    from gensim.test.utils import lee_corpus_list

    here = EcoWord2Vec(lee_corpus_list[:40], vector_size=24, epochs=2).wv.to_bytes()
    environment = os.environ | {"PYTHONHASHSEED": "12345"}
    there = subprocess.check_output([sys.executable, "-c", script], env=environment, text=True)
    assert there.strip() == hashlib.sha256(here).hexdigest()


def test_file_and_iterable_give_the_same_model(monkeypatch, tmp_path, sentences, table_bytes):
    monkeypatch.setattr(threads, "BATCH", 1500)
    path = tmp_path / "corpus.txt"
    path.write_text("\n\n".join(map(" ".join, sentences)), "utf-8")
    expected = table_bytes(EcoWord2Vec(sentences, **SMALL))
    assert table_bytes(EcoWord2Vec(corpus_file=path, **SMALL)) == expected
    in_steps = EcoWord2Vec(**SMALL)
    in_steps.build_vocab(sentences)
    in_steps.train(sentences, total_examples=in_steps.corpus_count, epochs=in_steps.epochs)
    assert table_bytes(in_steps) == expected


def test_callbacks_and_loss_change_no_byte(sentences, table_bytes):
    watched = EcoWord2Vec(sentences, callbacks=[CallbackAny2Vec()], compute_loss=True, **SMALL)
    assert table_bytes(watched) == table_bytes(EcoWord2Vec(sentences, **SMALL))


def test_extra_workers_race_and_say_so(monkeypatch, sentences, caplog):
    monkeypatch.setattr(threads, "BATCH", 500)
    options = SMALL | {"epochs": 5, "compute_loss": True}
    alone = EcoWord2Vec(sentences, **options)
    assert "race" not in caplog.text
    racing = EcoWord2Vec(sentences, workers=12, **options)
    assert "race" in caplog.text
    assert racing.loss_history[-1] == pytest.approx(alone.loss_history[-1], rel=0.05)


def test_portable_path_learns_the_same(monkeypatch, sentences):
    fast = EcoWord2Vec(sentences, preset="paper", **SMALL)
    monkeypatch.setenv("ECO_SIMD", "portable")
    portable = EcoWord2Vec(sentences, preset="paper", **SMALL)
    np.testing.assert_allclose(portable.wv.vectors, fast.wv.vectors, atol=1e-4)


def test_alignment_changes_no_prediction_and_brings_tables_together(sentences):
    model = EcoWord2Vec(sentences, preset="paper", window=3, hs=1, **SMALL)
    layout, copy = model.wv.layout, model.wv.vectors.copy()
    align(layout, copy, [], model.wv.counts())

    def scores():
        outputs = np.vstack([model.syn1neg, model.syn1])
        return [model.wv.vectors[:, cols] @ outputs[:, cols].T for cols in layout.tables]

    def gap(a, b):
        vectors = model.wv.vectors
        return np.linalg.norm(vectors[:, layout.columns(a)] - vectors[:, layout.columns(b)])

    before, gaps = scores(), (gap(1, 2), gap(-1, -2))
    model.align_tables()
    np.testing.assert_allclose(scores(), before, atol=1e-4)
    assert gap(1, 2) < gaps[0] and gap(-1, -2) < gaps[1]
    assert np.array_equal(copy, model.wv.vectors)
    aligned = EcoWord2Vec(sentences, preset="paper", align=True, window=3, hs=1, **SMALL)
    assert np.array_equal(aligned.wv.vectors, model.wv.vectors)


def test_alignment_and_finishing_change_no_prediction(sentences):
    context = ["the", "prime", "has", "said"]
    seen = []

    class Ask(CallbackAny2Vec):
        def on_epoch_end(self, model):
            seen.append(dict(model.predict_output_word(context, topn=10_000)))

    model = EcoWord2Vec(sentences, callbacks=[Ask()], **SMALL)
    assert dict(model.predict_output_word(context, 10_000)) == pytest.approx(seen[-1], rel=1e-3)
    model.align_tables()
    assert dict(model.predict_output_word(context, 10_000)) == pytest.approx(seen[-1], rel=1e-3)


def test_continued_training_does_not_rotate(sentences):
    model = EcoWord2Vec(sentences, preset="paper", align=True, **SMALL)
    model.wv.vectors[:, model.wv.layout.columns(2)] *= -1  # now badly out of line
    before = model.wv.vectors.copy()
    model.train(sentences, total_examples=300, epochs=1, start_alpha=1e-9, end_alpha=1e-9)
    np.testing.assert_allclose(model.wv.vectors, before, atol=1e-5)


def test_continued_training_starts_from_the_trained_rows(sentences):
    model = EcoWord2Vec(sentences, **SMALL)
    before = model.wv.vectors.copy()
    model.train(sentences, total_examples=300, epochs=1, start_alpha=1e-9, end_alpha=1e-9)
    np.testing.assert_allclose(model.wv.vectors, before, atol=1e-3)


def test_paper_preset_has_no_extras(sentences):
    wv = EcoWord2Vec(sentences, preset="paper", **SMALL).wv
    assert (wv.layout.width, wv.layout.topic_size, wv.subwords) == (6, 0, None)
    expected = np.concatenate([wv.skip_vector("the", -1), wv.skip_vector("the", 1)])
    assert np.array_equal(wv.phrase_vector("the"), expected)


def test_progress_runs_to_the_end(monkeypatch, sentences):
    monkeypatch.setattr(threads, "BATCH", 2000)
    seen = []
    model = EcoWord2Vec(sentences, progress=seen.append, compute_loss=True, **SMALL)
    assert [p.fraction for p in seen] == sorted(p.fraction for p in seen)
    last = seen[-1]
    assert (last.fraction, last.epoch, last.words) == (1, 2, 2 * sum(map(len, sentences)))
    assert last.loss == model.loss_history[-1] < model.loss_history[0]
