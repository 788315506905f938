"""The composition "headed", with its terms and grammar, against the formulas written out."""

import pickle
from dataclasses import replace

import numpy as np
import pytest
import reference_composition as reference
from hypothesis import given, settings
from hypothesis import strategies as st
from numpy.testing import assert_allclose, assert_array_equal

from gensim_eco import EcoKeyedVectors, load_vectors
from gensim_eco.grammar import Grammar
from gensim_eco.keyed.in_parallel import PIECE
from gensim_eco.layout import Layout
from gensim_eco.store import storage
from gensim_eco.subwords import Subwords
from gensim_eco.tables import Table
from gensim_eco.terms import Terms

COUNTS = {"the": 9000, "-": 700, "to": 4000, "of": 5000, "red": 40, "hot": 30, "dog": 20}
COUNTS |= {"dogs": 9, "stand": 50, "stood": 12}
UNSEEN = ["hotdog", "zzqx", "!"]
EXPRESSIONS = [
    ("hot", "dog"),
    ("red", "hot"),
    ("hot", "dog", "stand"),
    ("stand", "to"),
    ("stood", "to"),
    ("dogs", "of", "the", "stand"),
]
VARIANT = (("red", "dog"), 0)
BASES = {"dogs": "dog", "stood": "stand"}
TRAITS = ["closes", "closes_previous", "head", "slots", "step"]
REACH, LASTING = 2.5, 0.4


def random_vectors(window=2, width=3, topic_size=10, precision="float32"):
    rng = np.random.default_rng(0)
    layout = Layout(2 * window * width + topic_size + 9, window, width, topic_size, 9)
    wv = EcoKeyedVectors(layout.size, layout=layout, composition="headed")
    wv.add_vectors(list(COUNTS), rng.normal(size=(len(COUNTS), layout.size)).astype(np.float32))
    for word, count in COUNTS.items():
        wv.set_vecattr(word, "count", count)

    def table(rows):
        values = rng.normal(size=(rows, layout.trained_size)).astype(np.float32)
        return Table.of_int4(values) if precision == "int4" else Table(values).astype(precision)

    grams = [gram for word in COUNTS for gram, _ in reference.grams(word, range(3, 6))]
    hashes = np.unique(np.array(list(map(reference.fnv, grams)), np.uint64))
    wv.subwords = Subwords(hashes, table(len(hashes)), 5)
    wv.terms = Terms.build(EXPRESSIONS, table(len(EXPRESSIONS)), LASTING, BASES, [VARIANT])
    numbers = rng.uniform([-3, -3, 0.5, 0.1, 0], [3, 3, 2, 1, 1], (len(COUNTS) + 2, 5))
    gains = rng.normal(size=(2, topic_size)).astype(np.float32)
    wv.grammar = Grammar(list(COUNTS), numbers.astype(np.float16), ["to", "of"], gains, REACH)
    return wv


def expected_vector(wv, tokens):
    def traits(token):
        unseen = len(COUNTS) + (0 if token.isalpha() else 1)
        row = list(COUNTS).index(token) if token in COUNTS else unseen
        return dict(zip(TRAITS, wv.grammar.table[row].tolist(), strict=True))

    table = reference.decoded(wv.terms.table.values, wv.terms.table.scales)
    rows = dict(zip(EXPRESSIONS, table, strict=True)) | {VARIANT[0]: table[VARIANT[1]]}
    gains = dict(zip(["to", "of"], wv.grammar.role_gains, strict=True))
    return reference.headed(wv, tokens, traits, gains, REACH, rows, BASES, LASTING)


WORDS = st.sampled_from([*COUNTS, *UNSEEN]).map(lambda word: [word])
PIECES = st.one_of(WORDS, st.sampled_from([*EXPRESSIONS, ["hot", "-", "dogs"], ["red", "dogs"]]))
PHRASES = st.lists(PIECES, max_size=5).map(lambda pieces: [w for piece in pieces for w in piece])


@pytest.mark.parametrize("precision", ["float32", "int8", "int4"])
@settings(derandomize=True, deadline=None, max_examples=80)
@given(
    phrases=st.lists(PHRASES, min_size=1, max_size=4),
    shape=st.tuples(st.integers(1, 3), st.integers(1, 11), st.sampled_from([2, 8, 18])),
)
def test_headed_matches_the_formula(precision, phrases, shape):
    wv = EcoKeyedVectors.from_bytes(random_vectors(*shape, precision).to_bytes())
    expected = [expected_vector(wv, phrase) for phrase in phrases]
    assert_allclose(wv.encode(phrases), expected, atol=3e-5)


@pytest.mark.parametrize(
    ("text", "terms"),
    [
        ("Hot Dogs!", ["hot dog"]),
        ("the hot-dog stood", ["hot dog stand"]),
        ("red hot dog", ["red hot", "hot dog"]),
        ("stood to", ["stood to"]),  # as it stands, before its base
        ("red dogs", ["hot dog"]),  # a variant
        ("dog of the stand", []),  # a base never stands for its inflection
        ("hot zzqx dog", []),
        ("dog hot", []),
    ],
)
def test_terms_are_found_in_longer_and_inflected_phrases(text, terms):
    assert random_vectors().find_terms(text) == terms


@pytest.mark.parametrize("width", [16, 24])
def test_the_unrolled_widths_match_it_too(width):
    wv = random_vectors(width=width)
    phrase = ["the", "red", "hot", "dogs", "of", "zzqx", "stand"]
    assert_allclose(wv.phrase_vector(phrase), expected_vector(wv, phrase), atol=3e-5)


def test_bases_may_form_chains_and_circles():
    wv = random_vectors()
    bases = {"dogs": "dog", "dog": "red", "stood": "stand", "stand": "stood"}
    wv.terms = Terms.build(EXPRESSIONS, wv.terms.table, LASTING, bases)
    assert wv.find_terms("hot dogs stood") == ["hot dog stand"]
    assert wv.find_terms("dog hot") == ["red hot"]
    assert wv.find_terms("dogs hot") == []  # a base's own base does not count


def test_no_unknown_word_is_taken_for_the_hyphen_of_a_model_without_one():
    wv = random_vectors()
    wv.index_to_key = [key.replace("-", "+") for key in wv.index_to_key]
    wv.key_to_index = {key: row for row, key in enumerate(wv.index_to_key)}
    assert wv.find_terms("hot zzqx dog") == []
    assert wv.find_terms("hot dog") == ["hot dog"]


def test_a_code_can_be_left_to_its_spelling():
    wv, words = random_vectors(), ["hot7", "stand7", "hotdog"]
    before = wv.encode(words)
    assert before[:, : wv.layout.trained_size].any(axis=1).all()
    wv.grammar = replace(wv.grammar, spells_codes=True)
    wv = EcoKeyedVectors.from_bytes(wv.to_bytes())
    assert_array_equal(wv.encode(words, "weighted"), before)
    before[0, : wv.layout.trained_size] = 0
    assert_array_equal(wv.encode(words), before)


def test_other_compositions_use_neither_terms_nor_grammar():
    wv, phrases = random_vectors(), ["hot dog", "to the red stand"]
    headed, weighted = wv.encode(phrases), wv.encode(phrases, "weighted")
    wv.terms = wv.grammar = None
    assert_array_equal(wv.encode(phrases, "weighted"), weighted)
    assert_array_equal(wv.encode(phrases), weighted)
    assert not np.allclose(headed, weighted, atol=0.01)


def test_terms_are_no_keys():
    wv = random_vectors()
    assert "hot dog" not in wv
    with pytest.raises(KeyError):
        wv["hot dog"]
    assert {key for key, _ in wv.most_similar("hot dog", topn=100)} == set(COUNTS)


def test_sorted_and_added_keys_leave_terms_and_grammar_with_their_words():
    wv, phrases = random_vectors(), ["hot dogs", "stood to", "of dog"]
    trained = slice(wv.layout.trained_size)  # pairs are hashed into the rest by their rows
    before = wv.encode(phrases)[:, trained]
    wv.sort_by_descending_frequency()
    wv.add_vectors(["bun"], np.ones((1, wv.vector_size), np.float32))
    wv.set_vecattr("bun", "count", 0)
    assert wv.index_to_key[:3] == ["the", "of", "to"]
    for copy in (wv, EcoKeyedVectors.from_bytes(wv.to_bytes())):
        assert_allclose(copy.encode(phrases)[:, trained], before, atol=1e-6)


def test_a_renamed_key_takes_only_its_own_terms_away():
    wv = random_vectors()
    stood = wv.phrase_vector("stood to")
    wv.index_to_key = [key.replace("hot", "warm") for key in wv.index_to_key]
    wv.key_to_index = {key: row for row, key in enumerate(wv.index_to_key)}
    assert wv.find_terms("warm dog stood to") == ["stood to"]
    assert_array_equal(wv.phrase_vector("stood to"), stood)


def test_every_way_of_storing_keeps_them(tmp_path):
    wv, phrases = random_vectors(precision="int4"), ["to the hot dogs", "red dog of zzqx"]
    wv.export(tmp_path / "export")
    wv.save(tmp_path / "saved")
    loaded = load_vectors(tmp_path / "export", verify=True)
    copies = [loaded, EcoKeyedVectors.load(tmp_path / "saved"), pickle.loads(pickle.dumps(loaded))]
    for copy in [*copies, wv.snapshot()]:
        assert_array_equal(copy.encode(phrases), wv.encode(phrases))
        assert copy.fingerprint == wv.fingerprint


@pytest.mark.parametrize("name", ["terms", "grammar"])
def test_the_fingerprint_follows_a_change(name):
    wv = EcoKeyedVectors.from_bytes(random_vectors().to_bytes())
    before, old = wv.fingerprint, getattr(wv, name)
    table = Table(-old.table.values) if name == "terms" else -old.table
    setattr(wv, name, replace(old, table=table))
    assert wv.fingerprint != before


@pytest.mark.parametrize(
    ("name", "value"),
    [
        ("term_words", 99),
        ("term_words", -1),
        ("term_ends", 1),
        ("term_rows", 7),
        ("term_bases", 99),
    ],
)
def test_a_store_whose_terms_point_outside_its_tables_is_refused(name, value):
    description, tables = random_vectors().contents().stored()
    tables[name] = tables[name].copy()
    tables[name][-1] = value
    with pytest.raises(ValueError, match="terms do not fit"):
        EcoKeyedVectors.from_bytes(storage.store_to_bytes("vectors", description, tables))


def test_terms_of_another_width_are_refused():
    wv = random_vectors()
    wv.terms = random_vectors(topic_size=8).terms
    with pytest.raises(ValueError, match="wide"):
        wv.phrase_vector("hot dog")


def test_terms_give_back_what_they_were_built_from():
    terms = random_vectors().terms
    assert terms.expressions() == [list(expression) for expression in EXPRESSIONS]
    assert terms.variants() == [(list(VARIANT[0]), VARIANT[1])]
    assert terms.base_forms() == BASES
    endings = Terms.build([["do", "n't", "ask", "one", "'s", "age"]], Table(np.ones((1, 2))), 1)
    assert endings.texts() == ["don't ask one's age"]


def test_int4_rows_keep_their_direction():
    rows = np.random.default_rng(0).normal(size=(50, 200)).astype(np.float32)
    table = Table.of_int4(rows)
    decoded = reference.decoded(table.values, table.scales)
    assert_allclose(table.decode(), decoded, rtol=1e-6)
    lengths = np.linalg.norm(rows, axis=1) * np.linalg.norm(decoded, axis=1)
    assert ((rows * decoded).sum(axis=1) / lengths).min() > 0.985


@pytest.mark.parametrize("composition", ["headed", "edges"])
def test_any_number_of_threads_gives_the_same_bytes(composition):
    rng, wv = np.random.default_rng(0), random_vectors()
    words = [*COUNTS, *UNSEEN, *(f"dog{number}" for number in range(300))]
    phrases = [" ".join(row) for row in rng.choice(words, (3 * PIECE + 5, 3)).tolist()]
    alone = np.array([wv.phrase_vector(phrase, composition) for phrase in phrases])
    for workers in (1, 3, None):
        assert_array_equal(wv.encode(phrases, composition, workers=workers), alone)


def test_an_error_in_a_thread_reaches_the_caller():
    wv = random_vectors()
    with pytest.raises(TypeError, match="bytes"):
        wv.encode([*["hot dog"] * 2 * PIECE, b"hot dog"], workers=2)
    with pytest.raises(ValueError, match="1 or more"):
        wv.encode(["hot dog"], workers=0)
