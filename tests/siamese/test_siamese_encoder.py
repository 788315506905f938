import gzip
import json
import pickle
from pathlib import Path

import numpy as np
import pytest
import spacy
from gensim.models import FastText, KeyedVectors
from numpy.testing import assert_allclose, assert_array_equal
from spacy.vectors import Vectors

from gensim_eco import EcoWord2Vec, PhraseIndex, load_vectors
from spacy_eco import SiameseEncoder

FROZEN = Path(__file__).parents[1] / "frozen" / "siamese"
PHRASES = ["prime minister", "police", "the fire fighters of new south wales", ""]
TABLE = {"killer": [3, 0, 0], "shark": [0, 4, 0], "sea": [0, 0, 1]}


def keyed_vectors():
    wv = KeyedVectors(3)
    wv.add_vectors(list(TABLE), np.array(list(TABLE.values()), "f"))
    return wv


def test_untrained_it_is_the_base_at_length_one(small_wv):
    expected = small_wv.encode(PHRASES[:3])
    expected /= np.linalg.norm(expected, axis=1, keepdims=True)
    encoder = SiameseEncoder(small_wv)
    assert_allclose(encoder.encode(PHRASES[:3]), expected, atol=1e-6)
    with pytest.raises(ValueError, match="no threshold"):
        encoder.predict([("a", "b")])


def test_encode(siamese):
    vectors = siamese.encode(iter(PHRASES))
    assert (vectors.shape, vectors.dtype) == ((4, 48), np.float32)
    assert vectors.any(axis=1).tolist() == [True, True, True, False]
    assert_allclose(siamese.phrase_vector(["Prime", " ", "Minister"]), vectors[0], atol=1e-6)
    assert_allclose(siamese.encode(PHRASES * 500)[-4:], vectors, atol=1e-6)
    assert siamese.encode([]).shape == (0, 48)
    assert not siamese.encode([""]).any()
    assert siamese.coverage("police qqqq") == 0.5
    assert siamese.unknown_words("police qqqq") == ["qqqq"]
    with pytest.raises(TypeError, match="list of phrases"):
        siamese.encode("police")


def test_the_default_orders_the_middle_of_a_long_phrase_where_its_base_does_not(small_wv, pairs):
    wv = small_wv.snapshot()
    wv.composition = "anchored"
    ends = ["the"] * 30
    phrases = [[*ends, "police", "fire", *ends], [*ends, "fire", "police", *ends]]
    assert_allclose(*wv.encode(phrases), atol=1e-5)
    encoder = SiameseEncoder(wv, hidden=8).fit(pairs, 3, batch_size=16, learn_rate=0.05)
    assert not np.allclose(*encoder.encode(phrases), atol=1e-5)


def test_the_papers_networks_warn_that_they_cut_long_phrases(small_wv):
    encoder = SiameseEncoder(small_wv, "paper_lstm", hidden=4, outputs=4)
    with pytest.warns(UserWarning, match="first 5 words"):
        vectors = encoder.encode([PHRASES[2], PHRASES[2].split()[:5]])
    assert_allclose(*vectors, atol=1e-7)


def test_an_unknown_word_keeps_its_place():
    encoder = SiameseEncoder(keyed_vectors(), "paper_mlp", hidden=8, outputs=4)
    first, other, alone, nothing = encoder.encode(["x shark", "y shark", "shark", "x y"])
    assert_allclose(first, other, atol=1e-7)
    assert not np.allclose(first, alone)
    assert not nothing.any()


@pytest.fixture(
    params=["gensim", "glove", "glove.gz", "word2vec", "binary", "pipeline", "pipeline folder"]
)
def plain_base(request, tmp_path):
    if request.param == "gensim":
        return keyed_vectors()
    if request.param.startswith("pipeline"):
        nlp = spacy.blank("xx")
        for word, vector in TABLE.items():
            nlp.vocab.set_vector(word, np.array(vector, "f"))
        nlp.to_disk(tmp_path)
        return nlp if request.param == "pipeline" else tmp_path
    binary, header = request.param == "binary", "glove" not in request.param
    path = tmp_path / ("vectors.bin" if binary else request.param)
    keyed_vectors().save_word2vec_format(str(path), binary=binary, write_header=header)
    return path


def test_other_peoples_vectors_are_averaged_and_saved(plain_base, tmp_path):
    encoder = SiameseEncoder(plain_base, hidden=2)
    assert encoder.index_to_key == list(TABLE)
    assert_allclose(encoder.encode(["Killer whale-shark", "whale"]), [[0.6, 0.8, 0], [0, 0, 0]])
    assert encoder.coverage("killer whale") == 0.5
    encoder.export(tmp_path / "out")
    loaded = SiameseEncoder.load(tmp_path / "out")
    assert loaded.fingerprint == encoder.fingerprint
    assert_allclose(loaded.phrase_vector("killer shark"), [0.6, 0.8, 0])


def test_plain_vectors_read_a_token_list_as_they_read_its_text():
    wv = KeyedVectors(3)
    wv.add_vectors(["new", "york", "new_york"], np.eye(3, dtype="f"))
    encoder = SiameseEncoder(wv)
    assert encoder.tokenize(["new", "york"]) == encoder.tokenize("new york") == ["new_york"]
    assert_array_equal(encoder.encode([["new", "york"], "new york"]), [[0, 0, 1]] * 2)


def test_glove_keys_with_spaces_and_spacy_keys_that_share_a_row(tmp_path):
    (tmp_path / "glove.txt").write_text("the 1 0\r\n. . . 0 2\r\nthe 5 5\r\n\r\n")
    assert_array_equal(SiameseEncoder(tmp_path / "glove.txt").encode(["the", ". . ."]), np.eye(2))
    nlp = spacy.blank("xx")
    nlp.vocab.set_vector("cat", np.array([0, 2], "f"))
    nlp.vocab.vectors.add(nlp.vocab.strings.add("kitten"), row=0)
    assert_array_equal(SiameseEncoder(nlp).encode(["cat", "kitten"]), [[0, 1], [0, 1]])


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("v.txt", b"a 1 2\nb 1\n", "line 2"),
        ("v.txt", b"a 1 2\nb 1.5 2.5 3.5\n", "line 2"),
        ("v.txt", b"just some text\n", "line 1"),
        ("v.txt", b"3 2\na 1 2\n", "promises 3"),
        ("v.txt", b"a nan 2\n", "NaN"),
        ("v.txt", b"", "needs word vectors"),
        ("v.kv", pickle.dumps([1]), "loaded with gensim"),
        ("v.bin", b"2 2\na \0\0\0\0", "binary word2vec"),
        ("v.gz", gzip.compress(b"a 1 2\n" * 50)[:-9], "cut short"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_bad_vector_files(tmp_path, name, content, message):
    (tmp_path / name).write_bytes(content)
    with pytest.raises(ValueError, match=message):
        SiameseEncoder(tmp_path / name)


def test_bad_bases_and_architectures(tmp_path):
    nlp = spacy.blank("xx")
    with pytest.raises(ValueError, match="no table of word vectors"):
        SiameseEncoder(nlp)
    nlp.vocab.vectors = Vectors(
        data=np.ones((4, 2), "f"), mode="floret", minn=2, maxn=3, hash_count=1
    )
    with pytest.raises(ValueError, match="floret"):
        SiameseEncoder(nlp)
    for no_pipeline in (tmp_path / "absent", "numpy"):
        with pytest.raises(FileNotFoundError, match="no word vectors at"):
            SiameseEncoder(no_pipeline)
    with pytest.raises(TypeError, match="`wv`"):
        SiameseEncoder(TABLE)
    with pytest.raises(ValueError, match="Choose from residual"):
        SiameseEncoder(keyed_vectors(), "lstm")
    with pytest.raises(ValueError, match="no setting strength"):
        SiameseEncoder(keyed_vectors(), "paper_lstm", strength=1)
    with pytest.raises(ValueError, match="strength must"):
        SiameseEncoder(keyed_vectors(), strength=0)
    with pytest.warns(UserWarning, match="whole words"):
        SiameseEncoder(FastText([["a", "b"]], vector_size=2, min_count=1, bucket=4).wv)


def test_the_base_is_copied(lee_sentences):
    eco = EcoWord2Vec(lee_sentences[:50], vector_size=16, epochs=1, preset="paper").wv
    for wv, phrase in ((keyed_vectors(), "killer shark"), (eco, "of the")):
        encoder = SiameseEncoder(wv)
        before = encoder.encode([phrase])
        wv.vectors += 1
        assert before.any()
        assert_array_equal(encoder.encode([phrase]), before)


def test_tuned_word_vectors(siamese, tmp_path):
    tuned = siamese.word_vectors()
    assert type(tuned) is KeyedVectors
    assert tuned.index_to_key == siamese.index_to_key
    assert_allclose(tuned["police"], siamese.phrase_vector("police"), atol=1e-6)
    siamese.word_vectors(limit=5).save_word2vec_format(str(tmp_path / "tuned.txt"))
    assert (
        KeyedVectors.load_word2vec_format(tmp_path / "tuned.txt").index_to_key
        == tuned.index_to_key[:5]
    )


def test_an_index_gives_the_papers_three_tables(siamese, pairs, tmp_path):
    word, phrase = pairs[0]
    paraphrases = {b for a, b in pairs if a == word}
    index = PhraseIndex.build(siamese, [b for _, b in pairs])
    (nearest, cosine), *_ = index.most_similar(word, include="words")
    expected = siamese.word_vectors().most_similar(word)[0]
    assert (nearest, cosine) == (expected[0], pytest.approx(expected[1], abs=1e-4))
    assert index.most_similar(word, include="phrases")[0][0] in paraphrases
    assert index.most_similar(phrase, include="phrases")[0][0] in paraphrases - {phrase}

    index.export(tmp_path / "index")
    siamese.export(tmp_path)
    loaded = PhraseIndex.load(tmp_path / "index", SiameseEncoder.load(tmp_path))
    assert loaded.most_similar(word) == index.most_similar(word)
    with pytest.raises(ValueError, match="another encoder"):
        PhraseIndex.load(tmp_path / "index", siamese.wv)


def test_an_index_keeps_the_encoder_as_it_was(fit, pairs, tmp_path):
    encoder, (word, _), phrases = fit(), pairs[0], [b for _, b in pairs]
    expected = PhraseIndex.build(fit(), phrases).most_similar(word)
    index = PhraseIndex.build(encoder, phrases)
    encoder.fit(pairs, 3, learn_rate=0.05)
    assert PhraseIndex.build(encoder, phrases).most_similar(word) != expected
    assert index.most_similar(word) == expected
    index.export(tmp_path)
    assert PhraseIndex.load(tmp_path, fit()).most_similar(word) == expected
    with pytest.raises(ValueError, match="another encoder"):
        PhraseIndex.load(tmp_path, encoder)
    for held in (index.encoder, pickle.loads(pickle.dumps(index)).encoder):
        for change in (held.fit, held.add_glossary):
            with pytest.raises(ValueError, match="read-only"):
                change(pairs)


def test_the_seed_is_saved_and_decides_further_training(fit, pairs, tmp_path):
    encoder = fit(seed=np.int64(7))
    encoder.export(tmp_path)
    copies = [
        SiameseEncoder.load(tmp_path),
        SiameseEncoder.from_bytes(encoder.to_bytes()),
        pickle.loads(pickle.dumps(encoder)),
        spacy.blank("xx").add_pipe("eco_siamese").load(tmp_path).encoder,
    ]
    encoder.fit(pairs, 1)
    for copy in copies:
        assert (copy.seed, copy.fit(pairs, 1).fingerprint) == (7, encoder.fingerprint)
    other = SiameseEncoder.load(tmp_path)
    other.seed = 0
    assert other.fit(pairs, 1).fingerprint != encoder.fingerprint


@pytest.mark.parametrize("architecture", ["residual", "paper_lstm", "paper_mlp"])
def test_an_export_is_whole_without_its_source(small_wv, pairs, tmp_path, architecture):
    small_wv.export(tmp_path / "base", dtype="int8")
    encoder = SiameseEncoder(tmp_path / "base", architecture, hidden=4, depth=2).fit(pairs, 1)
    encoder.export(tmp_path / "out")
    (tmp_path / "base").rename(tmp_path / "gone")
    for loaded in (
        SiameseEncoder.load(tmp_path / "out", True),
        pickle.loads(pickle.dumps(encoder)),
    ):
        assert_array_equal(loaded.encode(PHRASES[:2]), encoder.encode(PHRASES[:2]))
        for name in ("architecture", "threshold", "history", "fingerprint"):
            assert getattr(loaded, name) == getattr(encoder, name)
        assert loaded.wv.fingerprint == load_vectors(tmp_path / "gone").fingerprint
        loaded.fit(pairs, 1).export(tmp_path / "out")
        assert SiameseEncoder.load(tmp_path / "out").fingerprint != encoder.fingerprint
    assert sorted(path.suffix for path in (tmp_path / "out").iterdir()) == [".json", ".safetensors"]


def test_damage_and_other_exports_are_noticed(siamese, small_wv, tmp_path):
    small_wv.export(tmp_path / "vectors")
    with pytest.raises(FileExistsError):
        siamese.export(tmp_path / "vectors")
    with pytest.raises(ValueError, match="not 'siamese'"):
        SiameseEncoder.load(tmp_path / "vectors")
    siamese.export(tmp_path)
    (tables,) = tmp_path.glob("*.safetensors")
    data = tables.read_bytes()
    middle = len(data) // 2
    tables.write_bytes(data[:middle] + bytes([data[middle] ^ 1]) + data[middle + 1 :])
    with pytest.raises(ValueError, match="checksum"):
        SiameseEncoder.load(tmp_path, verify=True)
    tables.write_bytes(data[:middle])
    with pytest.raises(ValueError, match="truncated"):
        SiameseEncoder.load(tmp_path)


@pytest.mark.parametrize("name", ["residual", "paper_lstm", "paper_mlp"])
def test_frozen_exports_still_answer_the_same(name):
    expected = json.loads((FROZEN / "expected.json").read_text())[name]
    encoder = SiameseEncoder.load(FROZEN / name, verify=True)
    assert encoder.threshold == expected["threshold"]
    assert encoder.fingerprint == expected["fingerprint"]
    assert_allclose(encoder.encode(expected["phrases"]), expected["vectors"], atol=1e-5)
