"""gensim's API on our class."""

import inspect
import logging

import numpy as np
import pytest
from gensim import utils
from gensim.models import Word2Vec
from gensim.models.callbacks import CallbackAny2Vec

from gensim_eco import EcoWord2Vec

SMALL = {"vector_size": 24, "min_count": 2, "epochs": 2}
NEWS = [["the", "orca", "hunts", "the", "minister"]] * 20


@pytest.mark.parametrize("method", ["__init__", "train", "score", "scan_vocab", "prepare_vocab"])
def test_arguments_stand_where_gensims_do(method):
    def positional(cls):
        parameters = inspect.signature(getattr(cls, method)).parameters.values()
        return [p.name for p in parameters if p.kind == p.POSITIONAL_OR_KEYWORD]

    assert positional(EcoWord2Vec) == positional(Word2Vec)


@pytest.mark.parametrize(
    "options",
    [
        {},
        {"max_final_vocab": 100},
        {"max_vocab_size": 300},
        {"sorted_vocab": 0, "sample": 20, "ns_exponent": -0.5},
        {"trim_rule": lambda word, *_: utils.RULE_KEEP if "z" in word else utils.RULE_DEFAULT},
        {"hs": 1, "sample": 0},
    ],
)
def test_vocabulary_is_gensims(sentences, options):
    ours, theirs = (cls(sentences, **SMALL, **options) for cls in (EcoWord2Vec, Word2Vec))
    assert ours.wv.index_to_key == theirs.wv.index_to_key
    assert ours.corpus_count == theirs.corpus_count
    assert ours.corpus_total_words == theirs.corpus_total_words
    np.testing.assert_allclose(ours.cum_table, theirs.cum_table, atol=1)
    for name, values in theirs.wv.expandos.items():
        for mine, expected in zip(ours.wv.expandos[name], values, strict=True):
            # gensim scales its chances by 2^32 or by one less, depending on its version.
            np.testing.assert_allclose(mine, expected, rtol=0, atol=name == "sample_int")


def test_sg_makes_no_difference(sentences, table_bytes):
    first, second = (EcoWord2Vec(sentences, sg=sg, **SMALL) for sg in (0, 1))
    assert table_bytes(first) == table_bytes(second)


@pytest.mark.parametrize(
    ("size", "window", "preset", "expected"),
    [
        (100, 3, None, (3, 5, 32, 38)),
        (100, 3, "paper", (3, 16, 0, 0)),
        (24, 2, None, (2, 2, 7, 9)),
        (23, 2, None, (2, 3, 11, 0)),
        (10, 4, None, (4, 1, 2, 0)),
        (4, 5, None, (2, 1, 0, 0)),
        (3, 5, "paper", (1, 1, 0, 0)),
    ],
)
def test_any_size_and_window(sentences, caplog, size, window, preset, expected):
    model = EcoWord2Vec(sentences, vector_size=size, window=window, preset=preset, epochs=1)
    model.train(sentences, total_examples=300, epochs=1)
    layout = model.wv.layout
    assert (layout.window, layout.width, layout.topic_size, layout.spelling_size) == expected
    assert model.wv["the"].shape == model.wv.phrase_vector("of the", "slots").shape == (size,)
    # A spelling part takes the columns that are left over.
    assert caplog.text.count("does not divide") == (0 if layout.spelling_size else 1)


def test_window_one_warns(caplog):
    EcoWord2Vec(window=1)
    assert "order" in caplog.text


def test_defaults_log_no_warning(sentences, caplog):
    with caplog.at_level(logging.WARNING):
        model = EcoWord2Vec(sentences)
    assert (caplog.text, model.epochs, model.vector_size) == ("", 20, 100)


@pytest.mark.parametrize("options", [{}, {"hs": 1, "negative": 0}, {"preset": "paper"}])
def test_update_keeps_old_rows_and_trains_new_ones(sentences, options):
    model = EcoWord2Vec(sentences, **SMALL, **options)
    model.wv.most_similar("the")
    old, the = model.wv.vectors.copy(), model.wv.get_vecattr("the", "count")
    model.build_vocab(NEWS, update=True)
    assert np.array_equal(model.wv.vectors[: len(old)], old)
    assert model.wv.index_to_key[len(old) :] == ["orca", "hunts"]
    assert model.wv.get_vecattr("the", "count") == the + 40
    orca = model.wv["orca"].copy()
    model.train(NEWS, total_examples=20, epochs=2)
    assert not np.allclose(model.wv["orca"], orca)
    assert np.array_equal(model.wv.phrase_vector("orca", "slots"), model.wv["orca"])
    assert len(model.wv.most_similar("orca")) == 10


@pytest.mark.parametrize("dtype", [np.float32, np.float64])
@pytest.mark.parametrize("trained_before", [False, True])
def test_locked_rows_never_move(sentences, dtype, trained_before):
    model = EcoWord2Vec(**SMALL)
    model.build_vocab(sentences)
    if trained_before:
        model.train(sentences, total_examples=300, epochs=1)
    model.wv.vectors_lockf = (np.arange(len(model.wv)) % 2).astype(dtype)
    model.build_vocab(NEWS, update=True)
    assert model.wv.vectors_lockf[-2:].tolist() == [1, 1]
    before = model.wv.vectors.copy()
    model.train(sentences + NEWS, total_examples=320, epochs=3)
    moved = np.abs(model.wv.vectors - before).max(axis=1)
    assert not moved[model.wv.vectors_lockf == 0].any()
    assert (moved[model.wv.vectors_lockf == 1] > 1e-5).all()
    assert model.wv.phrase_vector("ministerial").any()


def test_build_vocab_from_freq_and_reset_from(sentences, table_bytes):
    donor = Word2Vec(**SMALL)
    donor.build_vocab(sentences, keep_raw_vocab=True)
    counted, borrowed = EcoWord2Vec(**SMALL), EcoWord2Vec(NEWS, **SMALL)
    counted.build_vocab_from_freq(donor.raw_vocab)
    borrowed.reset_from(donor)
    for model in (counted, borrowed):
        model.train(sentences, total_words=donor.corpus_total_words, epochs=2)
        assert table_bytes(model) == table_bytes(EcoWord2Vec(sentences, **SMALL))
    borrowed.build_vocab(NEWS, update=True)
    assert "orca" not in donor.wv


def test_integer_and_array_tokens_stay_as_given():
    text = np.random.default_rng(0).integers(10, 40, (200, 8))
    model = EcoWord2Vec(text, vector_size=8, hs=1, epochs=1)
    assert sorted(model.wv.index_to_key) == list(range(10, 40))
    lengths = np.array([len(code) for code in model.wv.expandos["code"]])
    assert (2.0**-lengths).sum() == 1
    model.build_vocab([[3, 10]] * 5, update=True)
    assert model.wv.key_to_index[3] == 30
    assert np.array_equal(model.wv.phrase_vector([3]), model.wv.vectors[30])


def test_an_iterable_may_change_between_epochs():
    class Growing:
        passes = 0

        def __iter__(self):
            self.passes += 1
            return iter([["a", "b"]] * self.passes)

    model = EcoWord2Vec(min_count=1, sample=0)
    model.build_vocab([["a", "b"]])
    assert model.train(Growing(), total_examples=3, epochs=3) == (12, 12)


def test_callbacks_see_whole_tables_in_order(sentences):
    events = []

    def note(name):
        return lambda _, model: events.append((name, model.wv.vectors.copy(), model.syn1neg.shape))

    names = ["on_train_begin", *["on_epoch_begin", "on_epoch_end"] * 2, "on_train_end"]
    recorder = type("Recorder", (CallbackAny2Vec,), {name: note(name) for name in names})
    model = EcoWord2Vec(sentences, callbacks=[recorder()], **SMALL)
    assert [name for name, _, _ in events] == names
    assert {shape for _, _, shape in events} == {model.wv.vectors.shape}
    assert np.array_equal(events[2][1], events[3][1])
    assert not np.array_equal(events[1][1], events[2][1])
    assert np.array_equal(events[-1][1], model.wv.vectors)


def test_loss_keeps_growing_past_float32():
    model = EcoWord2Vec(vector_size=4, preset="paper", sample=0, negative=0, hs=1)
    model.build_vocab([["a", "b"]] * 5)

    class Inflate(CallbackAny2Vec):
        def on_train_begin(self, model):
            model.running_training_loss += 2.0**30

    rates = {"start_alpha": 1e-30, "end_alpha": 0}
    model.train([["a", "b"]], None, 1, 2, 1, compute_loss=True, callbacks=[Inflate()], **rates)
    assert model.get_latest_training_loss() - 2**30 == pytest.approx(2 * np.log(2), rel=1e-5)


def test_predict_output_word_knows_position():
    text = [["a", "b", "c"], ["c", "d", "a"]] * 300
    model = EcoWord2Vec(text, vector_size=32, sample=0, epochs=5)
    assert model.predict_output_word(["a", "c"], 1)[0][0] == "b"
    assert model.predict_output_word(["c", "a"], 1)[0][0] == "d"
    assert model.predict_output_word(["b", "unseen"], 1, position=0)[0][0] == "a"
    assert model.predict_output_word(["unseen"]) is None
    model.syn1neg *= 1e4
    assert sum(p for _, p in model.predict_output_word(["a", "c"])) == pytest.approx(1)


def test_score_is_the_log_probability_of_each_pair(sentences):
    model = EcoWord2Vec(sentences, hs=1, negative=0, preset="paper", **SMALL | {"epochs": 10})
    wv, words = model.wv, ["the", "prime", "unseen", "minister", "said"]

    def probability(word, offset, target):
        nodes = model.syn1[wv.get_vecattr(target, "point"), wv.layout.columns(offset)]
        signs = 1 - 2 * np.array(wv.get_vecattr(target, "code"), float)
        return np.prod(1 / (1 + np.exp(-signs * (nodes @ wv.skip_vector(word, offset)))))

    assert sum(probability("the", 1, word) for word in wv.index_to_key) == pytest.approx(1)
    expected = sum(
        np.log(probability(a, j - i, b))
        for i, a in enumerate(words)
        for j, b in enumerate(words)
        if 0 < abs(i - j) <= 2 and "unseen" not in (a, b)
    )
    assert model.score([words, [], ["unseen"]]).tolist() == pytest.approx([expected, 0, 0])
    forward, backward = (model.score([s[::step] for s in sentences]).sum() for step in (1, -1))
    assert forward > backward


def test_estimate_memory_counts_padding():
    report = EcoWord2Vec(vector_size=100, window=5, preset="paper").estimate_memory(1000)
    assert report["vectors"] == report["syn1neg"] == 1000 * 10 * 16 * 4
    assert report["total"] == sum(value for key, value in report.items() if key != "total")


def test_a_dry_run_changes_nothing(sentences, table_bytes):
    model = EcoWord2Vec(sentences, **SMALL)
    before = table_bytes(model)
    model.build_vocab(NEWS, dry_run=True)
    assert (table_bytes(model), model.corpus_count) == (before, 300)


def test_epochs_set_by_hand_stay(sentences):
    model = EcoWord2Vec()
    model.epochs = 5
    model.build_vocab(sentences)
    assert model.epochs == 5


def test_one_lock_for_all_leaves_new_words_free(sentences):
    model = EcoWord2Vec(sentences, **SMALL)
    model.wv.vectors_lockf = np.zeros(1)
    model.build_vocab(NEWS, update=True)
    assert model.wv.vectors_lockf.tolist() == [0] * (len(model.wv) - 2) + [1, 1]
