"""A corpus's fixed expressions: finding them, and their rows with and without a teacher."""

from collections import Counter

import numpy as np
import pytest

from gensim_eco import EcoKeyedVectors, EcoWord2Vec, counting, distill, load_vectors
from gensim_eco.expressions.contexts import read_contexts
from gensim_eco.expressions.finding import find_expressions, searchable_ids
from gensim_eco.training import pieces
from gensim_eco.training.corpus import IterableCorpus
from spacy_eco import train_model

STEMS = [a + b + c + "o" for a in "bcfgjkmnvwxz" for b in "aeiou" for c in "bcdfgklmpq"]
FOOD, WEATHER, ANIMALS = STEMS[:200], STEMS[200:400], STEMS[400:]


def made_up_text(sentences=3000):
    """A sentence has one subject. "hot" is weather and "dog" an animal, but "hot dog" is food."""
    random = np.random.default_rng(0)
    inserts = [
        (WEATHER, "hot"),
        (ANIMALS, "dog"),
        (ANIMALS, "dogs"),
        (FOOD, "hot dog"),
        (FOOD, "hot dogs"),
        (WEATHER, "rain cloud"),
        (WEATHER, "rain clouds"),
        (ANIMALS, "sea lion"),
        (ANIMALS, "sea - lions"),
        (WEATHER, "power plan"),
        (FOOD, "power plant"),
        (WEATHER, "rule of the thumb"),
        (FOOD, "lazy susan tray"),
    ]
    text = []
    for number in range(sentences):
        subject, insert = inserts[number % len(inserts)]
        words = random.choice(subject, 12).tolist()
        words.insert(random.integers(12), "the")
        words.insert(random.integers(12), "of")
        # An insert in every fifth sentence is rarer than a function word.
        text.append([*words[:7], *insert.split(), *words[7:]] if number % 5 == 0 else words)
    return text


def found_in(text, limit=1000):
    keys = [word for word, _ in Counter(w for sentence in text for w in sentence).most_common()]
    corpus = IterableCorpus(text).ids({key: place for place, key in enumerate(keys)})
    with searchable_ids(keys, corpus) as ids:
        expressions = find_expressions(keys, ids, limit)
        contexts = read_contexts(ids, expressions, np.eye(len(keys), dtype=np.float32))
    return keys, expressions, contexts


def counts_by_text(keys, expressions):
    texts = map(" ".join, expressions.spelled(keys))
    return dict(zip(texts, expressions.counts.tolist(), strict=True))


def nearness(wv, phrase, words):
    topics = wv.encode([phrase, *words])[:, wv.layout.topic]
    return np.mean(topics[1:] @ topics[0]) / wv.layout.shares[1]


@pytest.fixture(scope="module")
def text():
    return made_up_text()


@pytest.fixture(scope="module")
def corpus(text, tmp_path_factory):
    path = tmp_path_factory.mktemp("expressions") / "text.txt"
    path.write_text("".join(" ".join(sentence) + "\n" for sentence in text), "utf-8")
    return path


@pytest.fixture(scope="module")
def trained(corpus, tmp_path_factory):
    out = tmp_path_factory.mktemp("trained")
    return train_model(corpus, out, tokenized=True, vector_size=60, workers=1, index=False)


def test_the_planted_expressions_are_found_with_their_counts_in_all_forms(text, corpus):
    keys, expressions, _ = found_in(text)
    found = counts_by_text(keys, expressions)
    written = corpus.read_text("utf-8").replace(" - ", " ")
    for stem in ("hot dog", "rain cloud", "sea lion", "rule of the thumb", "lazy susan tray"):
        [count] = [found[form] for form in (stem, stem + "s") if form in found]
        assert count == written.count(stem)
    assert {"power plan", "power plant"} <= found.keys(), "no other word takes a t"
    assert not any(word in STEMS for words in found for word in words.split())


def test_small_pieces_and_little_memory_change_nothing(text, monkeypatch):
    keys, expressions, contexts = found_in(text[:1000])
    monkeypatch.setattr(pieces, "PIECE", 100)
    monkeypatch.setattr(counting, "_RECORDS_IN_MEMORY", 2000)
    _, again, contexts_again = found_in(text[:1000])
    assert again.spelled(keys) == expressions.spelled(keys)
    np.testing.assert_array_equal(contexts_again.sums, contexts.sums)


def test_the_limit_keeps_the_commonest(text):
    keys, expressions, _ = found_in(text)
    assert found_in(text, limit=2)[1].spelled(keys) == expressions.spelled(keys)[:2]
    assert list(expressions.counts) == sorted(expressions.counts, reverse=True)


def test_no_expression_crosses_a_mark_or_a_sentences_end(text):
    more = [["left", ",", "right"], ["ends", "here"], ["starts", "there"]] * 10
    found = counts_by_text(*found_in(text[:1000] + more)[:2])
    assert "ends here" in found
    assert not [words for words in found if "left" in words or "here starts" in words]


def test_a_context_is_the_five_words_on_either_side_in_the_sentence(text):
    text = [*text[:1000], *[["near", "ice", "cream"], ["next", "line"]] * 5]
    keys, expressions, contexts = found_in(text)
    spelled = expressions.spelled(keys)
    expected = Counter()
    for sentence in text:
        if "lazy" in sentence:
            at = sentence.index("lazy")
            expected.update(sentence[at - 5 : at] + sentence[at + 3 : at + 8])
    assert contexts.sums[spelled.index(["lazy", "susan", "tray"])].tolist() == [
        expected[key] for key in keys
    ]
    assert not contexts.sums[spelled.index(["near", "ice", "cream"])].any()
    assert contexts.counts[spelled.index(["ice", "cream"])] == 5, "always within a longer one"


def test_train_moves_an_idiom_toward_its_contexts(trained):
    without = trained.snapshot()
    without.terms = None
    for phrase in ("hot dog", "hot dogs", "the hot-dog"):
        assert len(trained.find_terms(phrase)) == 1
        assert nearness(trained, phrase, FOOD) > nearness(without, phrase, FOOD) + 0.05
    for phrase in ("dog hot", "hot", "hot sea"):
        np.testing.assert_array_equal(trained.phrase_vector(phrase), without.phrase_vector(phrase))


def test_terms_leave_the_word_vectors_alone(trained, text):
    np.testing.assert_array_equal(
        trained.vectors, EcoWord2Vec(text, vector_size=60, workers=1).wv.vectors
    )


@pytest.mark.parametrize("settings", [{"preset": "paper"}, {"topic_size": 0}])
def test_a_model_without_a_topic_part_gets_no_terms(corpus, tmp_path, settings):
    options = {"tokenized": True, "vector_size": 24, "epochs": 1, "index": False}
    assert train_model(corpus, tmp_path, **options, **settings).terms is None


def test_a_student_learns_an_idiom_from_its_teacher(trained, text, new_teacher, monkeypatch):
    monkeypatch.setattr("gensim_eco.teaching.student.TRAINED_TOPIC_LENGTH", 0)

    class KnowsIdioms(new_teacher):
        def encode(self, phrases):
            idiom = dict.fromkeys(["hot dog", "hot dogs"], FOOD[0])
            return super().encode([idiom.get(phrase, phrase) for phrase in phrases])

    teacher = KnowsIdioms()
    student = EcoKeyedVectors.from_bytes(distill(trained, teacher, text, phrases=4000).to_bytes())
    assert len(teacher.asked) <= 4000
    [asked] = student.find_terms("hot dog")
    assert student.find_terms("hot dogs") == [asked]
    assert nearness(student, asked, FOOD[:1]) > 0.9
    assert nearness(student, "dog hot", FOOD[:1]) < 0.7
    assert nearness(student, "sea lion", ["lion sea"]) > 0.8, "a literal one changes little"
    assert student.composition == "headed" and student.grammar.words == student.index_to_key


def test_a_student_of_an_older_model_keeps_its_composition(trained, text, new_teacher):
    older = trained.snapshot()
    older.composition = "weighted"
    student = distill(older, new_teacher(), text, phrases=200)
    assert student.composition == "weighted" and student.terms is None


@pytest.fixture(scope="module")
def domain(text):
    """Cased text with a new expression, and with one of the teacher's inside a longer one."""
    random = np.random.default_rng(1)
    lines = []
    for insert in ["zorb quen", "zorb quens", "vask mirs", "vask mir", "Hot Dog stand"] * 25:
        words = random.choice(ANIMALS, 10).tolist()
        lines.append([*words[:5], *insert.split(), *words[5:]])
    return [[word for word in line if word not in ("hot", "dog", "dogs")] for line in text] + lines


@pytest.fixture(scope="module")
def adapted(trained, domain):
    wv = EcoWord2Vec(domain, vector_size=60, workers=1).wv
    return EcoKeyedVectors.from_bytes(distill(wv, trained, domain).to_bytes())


def test_adapting_keeps_the_teachers_terms_and_grammar(trained, adapted):
    kept = len(trained.terms)
    assert adapted.composition == "headed"
    assert adapted.terms.expressions()[:kept] == trained.terms.expressions()
    np.testing.assert_array_equal(adapted.terms.table.decode()[:kept], trained.terms.table.decode())
    np.testing.assert_array_equal(adapted.grammar.table[: len(trained)], trained.grammar.table[:-2])
    assert adapted.tokenize("Hot Dog stand") == ["Hot", "Dog", "stand"]
    assert adapted.find_terms("Hot Dog stand")[0] == trained.find_terms("hot dog")[0]
    hot, cased = (adapted.grammar.table[adapted.key_to_index[key]] for key in ("hot", "Hot"))
    np.testing.assert_array_equal(cased, hot)


def test_adapting_adds_the_texts_own_terms_in_their_forms(trained, adapted):
    assert not trained.find_terms("zorb quen")
    assert len(adapted.find_terms("zorb quen")) == 1
    assert adapted.find_terms("zorb quens") == adapted.find_terms("zorb quen")
    assert nearness(adapted, "zorb quen", ANIMALS) > nearness(adapted, "zorb quen", FOOD) + 0.1


def test_adapting_en_keeps_whatever_terms_and_order_it_has(lee_sentences):
    en = load_vectors("en")
    text = lee_sentences[:300] + [["they", "met", "zorb", "quen", "today"]] * 8
    adapted = distill(EcoWord2Vec(text, epochs=1, workers=1).wv, en, text)
    phrases = ["chocolate milk", "milk chocolate", "guinea pigs", "violin sonata"]
    np.testing.assert_allclose(adapted.encode(phrases), en.encode(phrases), atol=1e-5)
    assert adapted.find_terms("a zorb quen") == ["zorb quen"]
