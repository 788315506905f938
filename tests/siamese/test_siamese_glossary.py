import pickle

import numpy as np
import pytest
import spacy
from gensim.models import KeyedVectors
from numpy.testing import assert_allclose, assert_array_equal

from gensim_eco import PhraseIndex
from spacy_eco import SiameseEncoder

TERMS = [
    ("RFS", "Rural Fire Service"),
    ("WHO", "World Health Organisation"),
    ("QQ&Z", "police force"),
    ("ZZA", "ZZA fire group"),
    ("MSU", "fire crews"),
    ("MSU", "prime minister"),
    ("bush brigade", "RFS"),
    ("it", "information technology"),
]


@pytest.fixture(scope="module")
def taught(siamese):
    return SiameseEncoder.from_bytes(siamese.to_bytes()).add_glossary(TERMS)


@pytest.mark.parametrize(
    ("phrase", "read_as"),
    [
        ("RFS", "rural fire service"),
        ("the rfs's chief", "the rural fire service's chief"),
        ("a QQ&Z man", "a police force man"),
        ("ZZA", "zza fire group"),
        ("the ZZA fire group", "the zza fire group"),
        ("MSU", "fire crews prime minister"),
        ("Bush Brigade says", "rural fire service says"),
        ("the bush", "the bush"),
        ("WHO", "world health organisation"),
        ("W.H.O.", "world health organisation"),
        ("who", "who"),
        ("Who runs the WHO, who?", "who runs the world health organisation, who?"),
        ("it", "information technology"),
        ("it is here", "it is here"),
        ("", ""),
    ],
)
def test_a_term_is_read_as_its_meaning(taught, siamese, phrase, read_as):
    doc = spacy.blank("en")(phrase)
    forms = [phrase, doc, (token.text for token in doc)]
    assert_allclose(taught.encode(forms), siamese.encode([read_as] * 3), atol=1e-6)


def test_any_number_of_terms_stick_and_no_other_word_moves(small_wv):
    words = [word for word in small_wv.index_to_key[100:] if word.isalpha()]
    rng = np.random.default_rng(0)
    pairs = [(f"Q{at}X", " ".join(rng.choice(words, 3))) for at in range(1000)]
    plain, encoder = SiameseEncoder(small_wv), SiameseEncoder(small_wv).add_glossary(pairs)
    terms, meanings = (encoder.encode(side) for side in zip(*pairs, strict=True))
    assert_array_equal((terms @ meanings.T).argmax(axis=1), np.arange(1000))
    assert_array_equal(encoder.encode(words), plain.encode(words))
    assert encoder.missed(pairs) == [] and encoder.predict(pairs).all()
    assert not encoder.predict([(pairs[0][0], pairs[1][1])]).any()


def test_missed_names_the_pairs_whose_first_side_finds_a_stranger():
    wv = KeyedVectors(2)
    angles = np.radians([0, 10, 20, 40, 90, 100])
    wv.add_vectors(list("abcdef"), np.stack([np.cos(angles), np.sin(angles)], axis=1))
    pairs = [("a", "b"), ("a", "c"), ("d", "e"), ("f", "e"), ("x", "b"), ("b", "f", False)]
    assert SiameseEncoder(wv).missed(pairs) == [("d", "e"), ("x", "b")]
    assert SiameseEncoder(wv).missed([]) == []
    assert SiameseEncoder(wv).add_glossary(pairs[4:]).missed(pairs[4:]) == []


def test_terms_are_known_words(taught, siamese):
    assert siamese.unknown_words("RFS qqqq") == ["rfs", "qqqq"]
    assert (taught.unknown_words("RFS qqqq"), taught.coverage("RFS qqqq")) == (["qqqq"], 0.5)
    assert taught.index_to_key[taught.key_to_index["rfs"]] == "rfs"
    assert_allclose(taught.word_vectors()["rfs"], taught.phrase_vector("RFS"), atol=1e-6)
    assert PhraseIndex.build(taught).most_similar("rural fire service", 1)[0][0] == "rfs"


def test_it_is_stored_and_outlasts_training(taught, siamese, pairs, tmp_path):
    taught.export(tmp_path)
    for copy in (SiameseEncoder.load(tmp_path, verify=True), pickle.loads(pickle.dumps(taught))):
        assert copy.fingerprint == taught.fingerprint != siamese.fingerprint
        assert_array_equal(copy.encode(["WHO", "who"]), taught.encode(["WHO", "who"]))
        copy.fit(pairs, 1)
        assert_allclose(*copy.encode(["RFS", "rural fire service"]), atol=1e-6)
    doc = (nlp := spacy.blank("en")).make_doc("WHO")
    nlp.add_pipe("eco_siamese").load(tmp_path)(doc)
    assert_array_equal(doc._.eco_projection, taught.phrase_vector("WHO"))


def test_a_term_taught_again_takes_its_new_meaning_and_a_circle_ends(small_wv):
    plain, encoder = SiameseEncoder(small_wv), SiameseEncoder(small_wv).add_glossary(TERMS)
    encoder.add_glossary([("RFS", "army"), ("zzb", "zzc"), ("zzc", "zzb"), ("Zzd", "ZZD")])
    assert_allclose(
        encoder.encode(["RFS", "bush brigade", "QQ&Z", "zzb", "zzc", "zzd"]),
        plain.encode(["army", "army", "police force", "zzc", "zzc", "zzd"]),
        atol=1e-6,
    )


def test_doubtful_glossaries_warn_and_bad_ones_change_nothing(small_wv, caplog):
    encoder = SiameseEncoder(small_wv).add_glossary(TERMS)
    assert "common words" in caplog.text and "WHO, it." in caplog.text
    assert "far longer" not in caplog.text and "Left out" not in caplog.text
    encoder.add_glossary([("state emergency service", "SES"), ("x", "")])
    assert "far longer" in caplog.text and "Left out 1 of 2" in caplog.text
    before = encoder.fingerprint
    for pairs, error, message in [
        ([], ValueError, "no term"),
        ([("RFS", "army", 0)], ValueError, "no term"),
        ([("RFS", "army"), ("RFS", None)], TypeError, "A phrase is"),
        ("terms.tsv", TypeError, "read_pairs"),
    ]:
        with pytest.raises(error, match=message):
            encoder.add_glossary(pairs)
    assert encoder.fingerprint == before


def test_a_common_word_with_dots_is_found_in_a_phrase():
    wv = KeyedVectors(4)
    wv.add_vectors(["u.s.", "us", "america", "."], np.eye(4, dtype="f"))
    encoder = SiameseEncoder(wv).add_glossary([("U.S.", "America")])
    assert_allclose(*encoder.encode(["us and the U.S. army", "us and the America army"]))


def test_a_term_in_capitals_leaves_the_word_in_lower_case_alone():
    plain = SiameseEncoder("en", hidden=4)
    terms = [("CAT", "computed axial tomography"), ("PUFFIN", "pedestrian crossing")]
    taught = SiameseEncoder("en", hidden=4).add_glossary(terms)
    phrases = ["cat", "my cat", "a puffin nest"]
    np.testing.assert_array_equal(taught.encode(phrases), plain.encode(phrases))
    for pair in [("a CAT scan", "a computed axial tomography scan"), ("puffin", terms[1][1])]:
        assert taught.phrase_similarity(*pair) == pytest.approx(1)
