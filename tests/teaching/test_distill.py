"""`distill` with a teacher whose meanings are known."""

import pickle
from pathlib import Path

import numpy as np
import pytest
import spacy
from numpy.testing import assert_allclose, assert_array_equal

from gensim_eco import EcoKeyedVectors, EcoWord2Vec, PhraseIndex, distill, load_vectors
from gensim_eco.teaching import asking, questions
from spacy_eco import SiameseEncoder

FORMAT_1 = Path(__file__).parents[1] / "frozen" / "vectors-1"
PHRASES = 3000


@pytest.fixture(scope="module")
def lesson(wv, text, new_teacher):
    teacher = new_teacher()
    return distill(wv, teacher, text, phrases=PHRASES), teacher.asked


@pytest.fixture(scope="module")
def taught(lesson):
    return lesson[0]


@pytest.fixture(scope="module")
def learned(words, new_teacher, agreement, lesson):
    """How well a model's topic part agrees with the teacher on phrases that were not asked."""
    drawn = map(" ".join, np.random.default_rng(1).choice(words, (150, 3)))
    phrases = sorted(set(drawn) - set(lesson[1]))

    def learned(model, **options):
        answers = new_teacher(**options).encode(phrases)
        return agreement(model.encode(phrases)[:, model.layout.topic], answers)

    return learned


def unit(rows):
    return rows / np.linalg.norm(rows, axis=1, keepdims=True)


def test_it_learns_phrases_that_were_not_asked(wv, taught, learned):
    assert learned(taught) > 0.9
    assert learned(wv) < 0.4


def test_it_learns_the_weights_that_no_single_word_shows(taught, words, learned):
    weights = np.array([taught.get_vecattr(word, "eco_weight") for word in words])
    light, heavy = weights.reshape(-1, 2).T
    assert light.max() < heavy.min()
    assert np.median(light) / np.median(heavy) == pytest.approx(0.2, abs=0.15)
    without = EcoKeyedVectors.from_bytes(taught.to_bytes())
    for word in words:
        without.set_vecattr(word, "eco_weight", np.float32(0))
    assert learned(without) < learned(taught) - 0.2


def test_words_that_the_teacher_answers_only_in_company_are_learned_there(
    wv, text, words, new_teacher, agreement
):
    shy = words[1::6]

    class Shy(new_teacher):
        def encode(self, phrases):
            return super().encode(phrases) * [[phrase not in shy] for phrase in phrases]

    taught = distill(wv, Shy(), text, phrases=PHRASES)
    assert agreement(taught[shy][:, taught.layout.topic], new_teacher().encode(shy)) > 0.8


def test_it_keeps_the_words_and_the_order_part(wv, taught):
    assert taught.index_to_key == wv.index_to_key and taught.vector_size == wv.vector_size
    assert taught.text_rules == wv.text_rules and taught.meta == wv.meta
    assert_array_equal(taught.counts(), wv.counts())
    phrases, order = ["belo", "belo dino", "dino belo gura"], slice(wv.layout.positional_size)
    own, kept = (unit(model.encode(phrases)[:, order]) for model in (wv, taught))
    assert_allclose(kept, own, atol=1e-5)
    assert taught.phrase_similarity("belo dino", "dino belo") < 0.995
    assert taught.phrase_vector("belos")[taught.layout.topic].any()


def test_the_result_is_stored_like_any_vectors(taught, tmp_path):
    phrases = ["bela dino", "gura belos mono"]
    taught.export(tmp_path / "exact")
    taught.export(tmp_path / "small", "int8")
    taught.save(tmp_path / "saved")
    for copy, tolerance in [
        (load_vectors(tmp_path / "exact", verify=True), 0),
        (load_vectors(tmp_path / "small", verify=True), 0.01),
        (EcoKeyedVectors.load(tmp_path / "saved", mmap="r"), 0),
        (pickle.loads(pickle.dumps(taught)), 0),
    ]:
        assert_allclose(copy.encode(phrases), taught.encode(phrases), atol=tolerance)
        assert (copy.fingerprint == taught.fingerprint) == (not tolerance)


def test_the_result_is_indexed_and_works_in_spacy(taught, tmp_path):
    taught.export(tmp_path)
    PhraseIndex.build(taught, ["bela dino", "belo dina"]).export(tmp_path / "index")
    nlp = spacy.blank("xx")
    nlp.add_pipe("eco_phrase_vectors").load(tmp_path)
    doc = nlp("gura dino")
    assert_array_equal(doc._.eco_vector, taught.phrase_vector("gura dino"))
    expected = ("bela dino", pytest.approx(taught.phrase_similarity(doc.text, "bela dino"), 1e-4))
    assert doc._.eco_most_similar(1, include="phrases") == [expected]


def test_a_seed_gives_the_same_bytes_and_wv_is_unchanged(wv, text, taught, new_teacher):
    before, again = wv.to_bytes(), distill(wv, new_teacher(), iter(text), phrases=PHRASES)
    assert again.to_bytes() == taught.to_bytes()
    assert distill(wv, new_teacher(), text, phrases=PHRASES, seed=2).to_bytes() != taught.to_bytes()
    again.add_vectors(["new"], again.vectors[:1])
    again.set_vecattr("belo", "count", 1)
    again.meta["loss_history"].append(0)
    assert wv.to_bytes() == before


def test_sentences_and_a_file_agree(wv, text, text_file, new_teacher, monkeypatch):
    # Several pieces, which end in other places than the file's chunks.
    monkeypatch.setattr("gensim_eco.training.pieces.PIECE", 1000)
    monkeypatch.setattr("gensim_eco.training.corpus.CHUNK", 7001)
    from_file = distill(wv, new_teacher(), corpus_file=text_file, phrases=500)
    assert from_file.to_bytes() == distill(wv, new_teacher(), text, phrases=500).to_bytes()


@pytest.mark.parametrize("phrases", [100, 101, PHRASES])
def test_at_most_so_many_different_texts_of_the_corpus_are_asked(
    wv, text, text_file, new_teacher, phrases
):
    teacher, shares, written = new_teacher(), [], text_file.read_text("utf-8")
    taught = distill(wv, teacher, text, phrases=phrases, progress=shares.append)
    assert 0.9 * phrases < len(set(teacher.asked)) == len(teacher.asked) <= phrases
    assert all(asked in written for asked in teacher.asked), "none may cross a sentence's end"
    alone = [asked for asked in teacher.asked if " " not in asked]
    assert alone == wv.index_to_key[: (phrases + 1) // 2]
    assert taught.vectors[:, taught.layout.topic].any(axis=1).all()
    assert shares == sorted(shares) and shares[-1] == 1


def test_the_choice_of_phrases_holds_no_more_for_a_longer_text():
    lottery = questions.Lottery(np.ones(50, bool), np.ones(50), [1], 0, wanted=100, seed=0)
    for ids in np.random.default_rng(0).integers(50, size=(40, 1000)):
        lottery.add(ids)
        assert sum(map(len, lottery.phrases)) <= 200
    assert len(lottery.winners()) == 100


@pytest.mark.parametrize(("width", "least"), [(2, 0.7), (200, 0.5)])
def test_a_teacher_may_be_narrower_or_wider(wv, text, new_teacher, learned, width, least):
    taught = distill(wv, new_teacher(width), text, phrases=PHRASES)
    assert taught.vector_size == wv.vector_size and learned(taught, width=width) > least


@pytest.mark.parametrize("size", [32, 100, 256, 350])
def test_a_model_of_the_default_kind_keeps_its_width(text, new_teacher, size):
    wv = EcoWord2Vec(text[:200], vector_size=size, epochs=1, workers=1).wv
    assert distill(wv, new_teacher(), text, phrases=100).vector_size == size


@pytest.mark.parametrize("options", [{"preset": "paper"}, {"subwords": False}, {"topic_size": 0}])
def test_other_layouts_are_widened_to_make_room(text, new_teacher, learned, options):
    wv = EcoWord2Vec(text, vector_size=24, window=2, epochs=1, workers=1, **options).wv
    taught = distill(wv, new_teacher(), text, phrases=PHRASES)
    order = slice(wv.layout.positional_size)
    assert_allclose(unit(taught.vectors[:, order]), unit(wv.vectors[:, order]), atol=1e-5)
    assert learned(EcoKeyedVectors.from_bytes(taught.to_bytes())) > 0.85


@pytest.mark.parametrize("dtype", ["float32", "int8"])
def test_an_export_of_format_1_can_be_taught(new_teacher, agreement, dtype):
    wv = load_vectors(FORMAT_1 / dtype)
    keys = wv.index_to_key
    taught = distill(wv, new_teacher(), [keys, keys[::-1]])
    assert agreement(taught[keys][:, taught.layout.topic], new_teacher().encode(keys)) > 0.8


@pytest.mark.parametrize("text", [[["go", "go"]], [["a", "b"]], [["up", "down", "."], [], ["up"]]])
def test_a_tiny_corpus(new_teacher, text):
    wv = EcoWord2Vec(text, vector_size=36, min_count=1, epochs=1, workers=1).wv
    taught = EcoKeyedVectors.from_bytes(distill(wv, new_teacher(), text).to_bytes())
    assert_allclose(np.linalg.norm(taught.encode([text[0], text[0][:1]]), axis=1), 1, atol=1e-5)


def test_integer_tokens(text, words, new_teacher, agreement):
    numbers = [[1000 + words.index(word) for word in sentence] for sentence in text]
    wv = EcoWord2Vec(numbers, vector_size=60, epochs=1, workers=1).wv
    taught = EcoKeyedVectors.from_bytes(distill(wv, new_teacher(), numbers, phrases=500).to_bytes())
    assert taught.index_to_key == wv.index_to_key
    phrases = [sentence[:2] for sentence in numbers[:50]]
    answers = new_teacher().encode([f"{a} {b}" for a, b in phrases])
    assert agreement(taught.encode(phrases)[:, taught.layout.topic], answers) > 0.85


def test_a_language_without_spaces_is_asked_without_them(new_teacher):
    text = [["我们", "喜欢", "北京", "大学", "。"], ["他们", "喜欢", "上海", "大学", "。"]] * 10
    wv, teacher = EcoWord2Vec(text, vector_size=36, epochs=1, workers=1).wv, new_teacher()
    taught = distill(wv, teacher, text)
    assert "北京大学" in teacher.asked and " " not in "".join(teacher.asked)
    assert not taught.text_rules.spaces and taught.coverage(["北京", "大学"]) == 1


def test_a_teacher_that_takes_tokens_gets_them(wv, text, taught, new_teacher):
    class OfTokens(new_teacher):
        takes_tokens = True

        def encode(self, phrases):
            return super().encode(list(map(" ".join, phrases)))

    assert distill(wv, OfTokens(), text, phrases=PHRASES).to_bytes() == taught.to_bytes()


def test_kept_answers_are_not_asked_again(wv, text, taught, new_teacher, tmp_path):
    options = {"phrases": PHRASES, "checkpoint": tmp_path / "new" / "folder"}
    distill(wv, new_teacher(), text, **options)
    teacher = new_teacher()
    assert distill(wv, teacher, text, **options).to_bytes() == taught.to_bytes()
    assert len(teacher.asked) == -(-PHRASES // asking.BATCH), "one of each batch checks it"


@pytest.mark.parametrize("other", [{"seed": 1}, {"width": 8}])
def test_another_teachers_answers_are_not_used(wv, text, new_teacher, tmp_path, other):
    distill(wv, new_teacher(), text, phrases=200, checkpoint=tmp_path)
    found = distill(wv, new_teacher(**other), text, phrases=200, checkpoint=tmp_path)
    assert found.to_bytes() == distill(wv, new_teacher(**other), text, phrases=200).to_bytes()


def test_nor_are_those_from_before_a_teacher_got_a_glossary(wv, text, tmp_path):
    teacher = SiameseEncoder(wv, hidden=4)
    before = distill(wv, teacher, text, phrases=200, checkpoint=tmp_path)
    teacher.add_glossary([(wv.index_to_key[50], wv.index_to_key[60:62])])
    found = distill(wv, teacher, text, phrases=200, checkpoint=tmp_path)
    assert before.fingerprint != found.fingerprint
    assert found.fingerprint == distill(wv, teacher, text, phrases=200).fingerprint


@pytest.mark.parametrize(
    ("spoil", "message"),
    [
        (lambda rows, call: {}[call], r"teacher failed \(KeyError: 1\)"),
        (lambda rows, call: rows * (np.nan if call == 2 else 1), "NaN or infinity for '"),
        (lambda rows, call: rows + np.inf, "NaN or infinity"),
        (lambda rows, call: rows[1:], "one row for each phrase"),
        (lambda rows, call: rows[:, 0], "one row for each phrase"),
        (lambda rows, call: rows[:, np.newaxis], "one row for each phrase"),
        (lambda rows, call: None, "one row for each phrase"),
        (lambda rows, call: [*rows[1:], [1]], "not a matrix"),
        (lambda rows, call: rows[:, call:], "15 numbers for a phrase, and then 14"),
        (lambda rows, call: rows * 0, "zeros for every word"),
        (lambda rows, call: rows[:, :0], "zeros for every word"),
    ],
)
def test_a_bad_teacher_is_a_clear_error(wv, text, new_teacher, monkeypatch, spoil, message):
    monkeypatch.setattr(asking, "BATCH", 60)
    with pytest.raises(ValueError, match=message):
        distill(wv, new_teacher(spoil=spoil), text, phrases=100)


def test_mistakes_are_refused_before_any_question(wv, text, new_teacher):
    teacher = new_teacher()
    for error, message, mistake in [
        (TypeError, "`wv` is a EcoWord2Vec", {"wv": EcoWord2Vec()}),
        (ValueError, "Train the model first", {"wv": EcoWord2Vec().wv}),
        (TypeError, "not an encoder", {"teacher": teacher.encode}),
        (FileNotFoundError, "not an exported model", {"teacher": "no-such-folder"}),
        (TypeError, "sentences or corpus_file", {"sentences": None}),
        (TypeError, "list of tokens", {"sentences": ["belo dino"]}),
        (ValueError, "trained on", {"sentences": [["BELO", "DINO"]]}),
        *((ValueError, "`phrases`", {"phrases": number}) for number in (0, 99, 1e4, 10**9)),
    ]:
        with pytest.raises(error, match=message):
            distill(**{"wv": wv, "teacher": teacher, "sentences": text} | mistake)
    assert not teacher.asked
