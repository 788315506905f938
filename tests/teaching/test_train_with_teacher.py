"""`train_model` and `spacy-eco train` with a teacher. real_transformer.py tries a real one."""

import json
import logging
import sys
from types import SimpleNamespace
from unittest.mock import Mock

import numpy as np
import pytest

from gensim_eco import EcoWord2Vec, PhraseIndex, distill, load_vectors
from gensim_eco.teaching import asking
from gensim_eco.teaching.transformer import Transformer
from spacy_eco import SiameseEncoder, train_model
from spacy_eco.corpus import trainer, training

SETTINGS = {"tokenized": True, "vector_size": 60, "epochs": 2, "workers": 1, "index": False}
OPTIONS = ["--tokenized", "--epochs", 2, "--workers", 1, "--teacher-phrases", 500]
BATCH = 100
TRIAL = 2  # texts that try a teacher before training, in one call


@pytest.fixture(autouse=True)
def small_batches(monkeypatch):
    monkeypatch.setattr(asking, "BATCH", BATCH)


@pytest.fixture
def command(text_file, tmp_path):
    return ["train", text_file, tmp_path / "out", *OPTIONS, "--vector-size", 60]


@pytest.fixture
def install(monkeypatch):
    """Put a stand-in for sentence-transformers in place, which loads this teacher."""

    def install(teacher, device="cpu"):
        model = SimpleNamespace(
            encode=lambda phrases, **_: teacher.encode(phrases),
            tokenizer=SimpleNamespace(tokenize=str.split),
            device=SimpleNamespace(type=device),
            precision="as stored",
        )
        model.float = lambda: setattr(model, "precision", "float32")
        model.half = lambda: setattr(model, "precision", "float16")
        library = SimpleNamespace(SentenceTransformer=Mock(return_value=model))
        monkeypatch.setitem(sys.modules, "sentence_transformers", library)
        return library.SentenceTransformer

    return install


@pytest.fixture
def expected(wv, text, new_teacher):
    """The vectors of a run that nothing disturbed."""
    return distill(wv, new_teacher(), text, phrases=500).vectors


def failing(error):
    def spoil(rows, call):
        if call == 5:  # after the trial and three batches
            raise error
        return rows

    return spoil


def test_the_command_teaches_as_the_library_does(
    run, command, install, new_teacher, expected, tmp_path
):
    load = install(teacher := new_teacher())
    status, out, err = run(*command, "--teacher", "maker/model")
    assert status == 0 and "Asking the teacher" in err and "Asking" not in out
    assert "too few" not in err and len(teacher.asked) <= TRIAL + 500
    assert load.call_args.args == ("maker/model",)
    assert load.call_args.kwargs["trust_remote_code"] is False
    taught = load_vectors(tmp_path / "out")
    np.testing.assert_array_equal(taught.vectors, expected)
    assert PhraseIndex.load(tmp_path / "out" / "index", taught).most_similar("belo dino")
    assert not (tmp_path / "out" / "checkpoint").exists()


@pytest.mark.parametrize("checkpoint", [True, False])
@pytest.mark.parametrize(
    "spoil",
    [
        failing(RuntimeError("out of memory")),
        lambda rows, call: rows * np.nan if call > 1 else rows,
        lambda rows, call: rows[1:] if call > 1 else rows,
        lambda rows, call: rows[:, call:],
    ],
    ids=["raises", "nan", "shape", "changing"],
)
def test_a_teacher_that_fails_later_leaves_the_untaught_model(
    text_file, tmp_path, wv, new_teacher, spoil, checkpoint
):
    teaching = {"teacher": new_teacher(spoil=spoil), "teacher_phrases": 500}
    with pytest.raises(ValueError, match=r"teacher.*The untaught model is in") as caught:
        train_model(text_file, tmp_path, checkpoint=checkpoint, **teaching, **SETTINGS)
    assert ("`resume`" in str(caught.value)) == (tmp_path / "checkpoint").exists() == checkpoint
    np.testing.assert_array_equal(load_vectors(tmp_path).vectors, wv.vectors)


@pytest.mark.parametrize(("error", "code"), [(RuntimeError("a\nb"), 1), (KeyboardInterrupt, 130)])
def test_resume_keeps_the_answers_so_far(
    run, refused, command, install, new_teacher, expected, tmp_path, error, code
):
    install(first := new_teacher(spoil=failing(error)))
    status, out, err = run(*command, "--teacher", "name")
    assert (status, out) == (code, "") and "--resume" in err.splitlines()[-1]
    assert "--resume" in refused(*command, "--teacher", "name")
    assert "--teacher" in refused(*command, "--resume")

    install(second := new_teacher())
    assert run(*command, "--teacher", "name", "--resume").status == 0
    answered = first.asked[TRIAL : TRIAL + 3 * BATCH]
    assert len(set(answered) & set(second.asked[TRIAL:])) == 3, "one of each batch checks it"
    np.testing.assert_array_equal(load_vectors(tmp_path / "out").vectors, expected)
    assert run(*command[:2], tmp_path / "whole", *command[3:], "--teacher", "name").status == 0
    for part in ("manifest.json", "index/manifest.json"):
        assert (tmp_path / "out" / part).read_text() == (tmp_path / "whole" / part).read_text()
    assert not (tmp_path / "out" / "checkpoint").exists()


def test_resume_may_take_another_teacher(text_file, tmp_path, new_teacher, expected):
    broken = new_teacher(seed=1, spoil=failing(RuntimeError))
    with pytest.raises(ValueError, match="teacher failed"):
        train_model(text_file, tmp_path, teacher=broken, teacher_phrases=500, **SETTINGS)
    teaching = {"teacher": new_teacher(), "teacher_phrases": 500}
    taught = train_model(text_file, tmp_path, resume=True, **teaching, **SETTINGS)
    np.testing.assert_array_equal(taught.vectors, expected)


def test_a_teacher_that_cannot_be_opened_is_one_line_before_training(
    refused, command, install, tmp_path, text_file, monkeypatch
):
    monkeypatch.setattr(training, "tokenize_corpus", Mock(side_effect=AssertionError))
    monkeypatch.setitem(sys.modules, "sentence_transformers", None)
    assert "pip install 'spacy-eco[teacher]'" in refused(*command, "--teacher", "maker/model")
    install(None).side_effect = RuntimeError("No such model.\nA page of advice")
    line = refused(*command, "--teacher", "maker/model")
    assert "'maker/model' (No such model)" in line and "advice" not in line
    for path in (tmp_path / "missing", "./missing", text_file):
        assert "no folder" in refused(*command, "--teacher", path)
    assert "--vector-size" in refused(*command, "--teacher", "en")
    assert "--teacher-phrases" in refused(*command, "--teacher", "en", "--teacher-phrases", 5)
    assert not (tmp_path / "out").exists()


class WithoutPadding:
    def encode(self, phrases):
        return np.array([[1.0] * len(phrase.split()) for phrase in phrases])


@pytest.mark.parametrize(
    ("teacher", "message"),
    [
        (WithoutPadding(), "teacher failed"),
        (SimpleNamespace(encode=lambda phrases: np.full((len(phrases), 4), np.nan)), "NaN"),
        (SimpleNamespace(encode=lambda phrases: np.ones((1, 4))), "one row for each"),
        (SimpleNamespace(encode=lambda phrases: np.zeros((len(phrases), 4))), "zeros for every"),
    ],
)
def test_a_teacher_that_cannot_answer_fails_before_training(
    text_file, tmp_path, monkeypatch, teacher, message
):
    monkeypatch.setattr(trainer.Trainer, "train", Mock(side_effect=AssertionError))
    with pytest.raises(ValueError, match=message):
        train_model(text_file, tmp_path / "out", teacher=teacher, **SETTINGS)
    assert not (tmp_path / "out").exists()


def test_a_teacher_to_adapt_of_another_language_fails_before_training(write, tmp_path, monkeypatch):
    monkeypatch.setattr(trainer.Trainer, "train", Mock(side_effect=AssertionError))
    corpus = write("вчера мальчик вернулся домой .\n" * 30, "text.txt")
    with pytest.raises(ValueError, match="another language"):
        train_model(corpus, tmp_path / "out", lang="xx", tokenized=True, teacher="en")


def test_the_trial_passes_a_teacher_that_knows_only_the_texts_rarer_words(
    text_file, tmp_path, wv, new_teacher
):
    class Narrow(new_teacher):
        def meaning(self, word):
            return super().meaning(word) * (wv.key_to_index[word] >= 20)

    taught = train_model(text_file, tmp_path, teacher=Narrow(), teacher_phrases=500, **SETTINGS)
    assert len(taught) == len(wv)


@pytest.mark.parametrize(
    ("device", "options", "precision"),
    [("cpu", {}, "float32"), ("cuda", {}, "float16"), ("cpu", {"dtype": "bfloat16"}, "as stored")],
)
def test_a_transformer_runs_in_its_devices_precision(install, device, options, precision):
    install(None, device)
    assert Transformer("name", **options).model.precision == precision


def test_a_transformer_that_overflows_in_float16_goes_on_in_float32(install, new_teacher):
    def overflow(rows, call):
        return rows * np.inf if transformer.model.precision == "float16" else rows

    install(new_teacher(spoil=overflow), "cuda")
    transformer = Transformer("name")
    phrases = ["belo dino", "gura"]
    np.testing.assert_array_equal(transformer.encode(phrases), new_teacher().encode(phrases))


def test_teacher_phrases_without_a_use_get_a_warning(run, command, wv, tmp_path):
    wv.export(tmp_path / "teacher")
    for teacher in ([], ["--teacher", tmp_path / "teacher"]):
        status, _, err = run(*command, "--no-index", "--force", *teacher)
        [warning] = [line for line in err.splitlines() if "no use" in line]
        assert status == 0 and "--teacher-phrases" in warning


def test_a_load_logs_only_what_matters_and_leaves_the_loggers_alone(
    refused, command, install, caplog
):
    def log():
        logging.getLogger("huggingface_hub.utils._http").warning("Retrying")
        for report in ("UNEXPECTED", "UNEXPECTED and MISSING"):
            logging.getLogger("transformers.modeling_utils").warning(report)

    install(None).side_effect = lambda *_, **__: log() or 1 / 0
    refused(*command, "--teacher", "name")
    log()
    assert caplog.messages == [
        "UNEXPECTED and MISSING",
        *["Retrying", "UNEXPECTED", "UNEXPECTED and MISSING"],
    ]


def test_a_siamese_folder_becomes_plain_tables(
    run, command, wv, text, words, new_teacher, agreement, tmp_path
):
    teacher = SiameseEncoder(distill(wv, new_teacher(), text, phrases=500), hidden=8)
    teacher.fit(list(zip(words[:60], words[60:], strict=True)), 2).export(tmp_path / "siamese")
    assert run(*command, "--no-index", "--teacher", tmp_path / "siamese").status == 0
    taught, answers = load_vectors(tmp_path / "out"), teacher.encode(words)
    assert agreement(taught[words], answers) > 0.8 > 0.5 > agreement(wv[words], answers)


@pytest.mark.parametrize("spelt", [True, False])
def test_a_folder_of_vectors_teaches_or_is_adapted(
    run, command, text, words, agreement, tmp_path, spelt
):
    # In the teacher's text, words that start alike keep company.
    groups = np.reshape(words, (5, -1)).tolist()
    own = [
        [*np.random.default_rng(at).choice(groups[at % 5], 8).tolist(), "x"] for at in range(500)
    ]
    teacher = EcoWord2Vec(own, vector_size=60, subwords=spelt, sample=0, epochs=5, workers=1).wv
    teacher.export(tmp_path / "teacher")
    assert run(*command, "--no-index", "--teacher", tmp_path / "teacher").status == 0
    taught = load_vectors(tmp_path / "out")
    assert ("x" in taught) == spelt
    meanings = [model[words][:, model.layout.topic] for model in (taught, teacher)]
    assert agreement(*meanings) > 0.7


def test_en_is_adapted_with_no_extra(run, news, tmp_path, monkeypatch):
    monkeypatch.setitem(sys.modules, "sentence_transformers", None)
    status, _, err = run("train", news, tmp_path, "--teacher", "en", "--epochs", 2)
    assert status == 0 and "Warning" not in err
    assert "karzai" in load_vectors(tmp_path)
    answer = json.loads(run("similar", tmp_path, "Bitcoin", "--json").out)
    assert "cryptocurrency" in [match["text"] for match in answer["matches"]]
    assert "CC BY-SA" in run("info", tmp_path).out


def test_a_teacher_of_another_language_gets_a_warning(run, command, wv, tmp_path):
    teacher = wv.snapshot()
    teacher.meta["lang"] = "de"
    teacher.export(tmp_path / "teacher")
    status, _, err = run(*command, "--no-index", "--teacher", tmp_path / "teacher")
    assert status == 0 and "Warning: The teacher is for the language 'de'" in err


@pytest.mark.parametrize(
    ("lang", "advice"), [("en", "to en "), ("de", "to xx "), ("sv", "multilingual")]
)
def test_little_text_gets_a_warning_that_names_the_option(run, command, lang, advice):
    status, _, err = run(*command, "--no-index", "--lang", lang)
    [warning] = [line for line in err.splitlines() if line.startswith("Warning: 8,000 tokens")]
    assert status == 0 and "--teacher" in warning and advice in warning


def test_enough_text_gets_none(run, text_file, tmp_path, monkeypatch):
    assert training.LITTLE_TEXT > 50_000
    monkeypatch.setattr(training, "LITTLE_TEXT", 8000)
    status, _, err = run("train", text_file, tmp_path, "--tokenized", "--epochs", 1, "--no-index")
    assert status == 0 and "--teacher" not in err
