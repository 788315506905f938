"""Words without a row that borrow the meaning of keys, against the formulas written out."""

import pickle
from dataclasses import replace

import numpy as np
import pytest
import reference_composition as reference
from numpy.testing import assert_allclose, assert_array_equal
from test_headed import COUNTS, random_vectors

from gensim_eco import EcoKeyedVectors, TextRules, load_vectors
from gensim_eco.composition import COMPOSITIONS
from gensim_eco.stand_ins import StandIns
from gensim_eco.tables import Table

WHOLE_WORDS = {
    "hund": ["dog"],
    "heiss": ["hot"],
    "würstchen": ["red", "hot", "dog"],
    "wurstchen": ["stand"],
    "собака": ["dog"],
    "rothund": ["stood"],
}
FIRST_PARTS = {"rot": ["red"], "hunde": ["dog"], "hund": ["dogs"], "rotrot": ["hot"]}
LAST_PARTS = {"hund": ["dog"], "stand": ["stand"], "estand": ["the"], "bude": ["hot", "stand"]}
PHRASES = ["Hund", "the Würstchen", "Hundebude of red", "heiß Hund", "zzqx собака"]


@pytest.fixture
def wv():
    wv = random_vectors()
    wv.text_rules = TextRules("lower")
    wv.stand_ins = StandIns.build(list(COUNTS), WHOLE_WORDS, FIRST_PARTS, LAST_PARTS)
    return wv


@pytest.mark.parametrize(
    ("phrase", "keys"),
    [
        ("HUND", ["dog"]),
        ("Heiß", ["hot"]),
        ("Собака", ["dog"]),
        ("Würstchen", ["red", "hot", "dog"]),  # its own spelling comes before the folded one
        ("Wurstchen", ["stand"]),
        ("Wúrstchen", ["stand"]),
        ("Rothund", ["stood"]),  # a listed word is not cut
        ("Hundebude", ["dog", "hot", "stand"]),
        ("Rothundebude", ["red", "dog", "hot", "stand"]),
        ("Rotrotstand", ["hot", "stand"]),  # the fewest parts
        ("Hundestand", ["dogs", "the"]),  # and of those the commonest keys
        ("Standhund", []),  # "stand" may only come last
        ("Hundebudex", []),
        ("hunde" * 4 + "bude", []),  # five parts
        ("rot" * 500 + "hund", []),
        ("dog, zzqx and Hund", ["dog"]),
    ],
)
def test_a_word_finds_its_stand_ins(wv, phrase, keys):
    assert wv.find_stand_ins(phrase) == keys


def test_a_word_has_its_stand_ins_topic_the_last_ones_order_and_its_own_spelling(wv):
    layout = wv.layout
    keys = WHOLE_WORDS["würstchen"]
    topic = sum(reference.Word(wv, key, {}).topic_weight * wv[key][layout.topic] for key in keys)
    expected = [
        reference.at_length(wv["dog"][: layout.positional_size], layout.shares[0] ** 0.5),
        reference.at_length(topic, layout.shares[1] ** 0.5),
        reference.spelling("wurstchen", layout),
    ]
    for composition in COMPOSITIONS.keys() - {"edges"}:
        vector = wv.phrase_vector("Würstchen", composition)
        assert_allclose(vector, np.concatenate(expected), atol=1e-5)


def test_in_a_phrase_a_form_counts_as_its_key_does(wv):
    layout = wv.layout
    for part, length in zip((slice(layout.positional_size), layout.topic), layout.part_lengths):  # noqa: B905
        rows = wv.vectors[:, part]
        rows *= length / np.linalg.norm(rows, axis=1, keepdims=True)
    foreign, english = wv.encode(["to the heiss hund of red", "to the hot dog of red"])
    assert wv.find_terms("heiss hund") == ["hot dog"]
    assert_allclose(foreign[: layout.trained_size], english[: layout.trained_size], atol=1e-5)
    assert not np.allclose(foreign, english, atol=0.01)


def test_stand_ins_are_no_keys_and_can_be_turned_off(wv):
    assert "hund" not in wv and wv.tokenize("Hund") == ["hund"]
    with_them = wv.phrase_vector("Hund")
    wv.subwords = None
    assert_array_equal(wv.phrase_vector("Hund"), with_them)
    wv.stand_ins = None
    assert not wv.phrase_vector("Hund").any()


def test_they_survive_every_store(wv, tmp_path):
    wv.export(tmp_path / "export")
    wv.save(str(tmp_path / "saved"))
    copies = [
        load_vectors(tmp_path / "export", verify=True),
        EcoKeyedVectors.load(str(tmp_path / "saved")),
        EcoKeyedVectors.from_bytes(wv.to_bytes()),
        pickle.loads(pickle.dumps(wv)),
        wv.snapshot(),
    ]
    for copy in copies:
        assert_array_equal(copy.encode(PHRASES), wv.encode(PHRASES))

    copies[0].stand_ins = None
    assert copies[0].fingerprint != wv.fingerprint == copies[2].fingerprint


def test_they_follow_their_keys_when_those_are_sorted_or_removed(wv):
    wv.sort_by_descending_frequency()
    assert wv.index_to_key != list(COUNTS)
    assert wv.find_stand_ins("Würstchen") == ["red", "hot", "dog"]

    old = wv.contents()
    kept = [row for row, key in enumerate(old.keys) if key != "hot"]
    fewer = replace(
        old,
        keys=[old.keys[row] for row in kept],
        counts=old.counts[kept],
        weights=old.weights[kept],
        words=Table(old.words.values[kept]),
    )
    assert EcoKeyedVectors.from_contents(fewer).find_stand_ins("Würstchen heiss") == ["red", "dog"]


def test_an_entry_beyond_the_keys_is_refused(wv):
    wv.stand_ins = replace(wv.stand_ins, entries=wv.stand_ins.entries | np.uint64(1000))
    with pytest.raises(ValueError, match="no word of the model"):
        wv.encode(["Hund"])


def test_words_may_be_stored_in_int4():
    wv = random_vectors(topic_size=11)
    table = Table.of_int4(wv.vectors)
    coarse = EcoKeyedVectors.from_contents(replace(wv.contents(), words=table))
    coarse = EcoKeyedVectors.from_bytes(coarse.to_bytes())
    wv.vectors = reference.decoded(table.values, table.scales).astype(np.float32)
    assert_allclose(coarse["dog"], wv["dog"], atol=1e-6)
    assert_allclose(coarse.encode(PHRASES), wv.encode(PHRASES), atol=1e-5)
