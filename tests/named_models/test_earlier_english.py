"""What users stored while "en" meant en-v2, with that model installed and without it.

Release 0.2 wrote the samples. Never rewrite them. To stay small, the pipeline's lacks its
tokenizer, its vocabulary and the tables of its vectors, which are those in models/en-v2.
"""

import json
import pickle
import shutil
import sys
from pathlib import Path

import pytest
import spacy
from numpy.testing import assert_allclose, assert_array_equal
from spacy.tokens import DocBin

from gensim_eco import EcoMatcher, EcoVectorizer, PhraseIndex, load_vectors, named_models
from gensim_eco.index import Phrase
from gensim_eco.store.storage import read_manifest
from spacy_eco import SiameseEncoder, train_model
from spacy_eco.features import BorrowedVectorsWarning

pytestmark = pytest.mark.filterwarnings("error::UserWarning")

FROZEN = Path(__file__).parents[1] / "frozen" / "bundled-2"
OLD = json.loads((FROZEN / "expected.json").read_text("utf-8"))
QUERY = "rebel air strike"
OLD_NEIGHBOURS = [(text, pytest.approx(cosine, abs=1e-5)) for text, cosine in OLD[QUERY]]
PHRASES = [
    Phrase("air raid", 7, "An air raid hit the port."),
    Phrase("police said", 3),
    Phrase("armed uprising", 2, "It began as an armed uprising."),
    Phrase("chocolate cake"),
]
INSTALL = r"pip install .*models.en-v2"
NOT_SAVED = ["tokenizer", "vocab"]


def stored_doc(name="docs.spacy"):
    nlp = spacy.blank("en")
    nlp.add_pipe("eco_phrase_vectors")  # registers the attributes, and loads no model
    [doc] = DocBin().from_disk(FROZEN / name).get_docs(nlp.vocab)
    return doc


def component():
    return spacy.blank("en").add_pipe("eco_phrase_vectors")


def tagger_scores(nlp):
    return nlp.get_pipe("tagger").model.predict([nlp("whales dived")])[0]


@pytest.fixture
def trained_folder(tmp_path, en_v2_folder):
    """A pipeline whose tagger reads ECO vectors, and whose config names "en"."""
    folder = shutil.copytree(FROZEN / "pipeline", tmp_path / "pipeline")
    tables_file = read_manifest(folder / "eco_phrase_vectors")["file"]
    shutil.copy(en_v2_folder / tables_file, folder / "eco_phrase_vectors")
    spacy.blank("en").tokenizer.to_disk(folder / "tokenizer")
    return folder


def test_en_v2_is_the_released_model(install_en_v2, en_v2_folder):
    project = (en_v2_folder.parent / "pyproject.toml").read_text("utf-8")
    assert '[project.entry-points.spacy_eco_models]\nen-v2 = "spacy_eco_en_v2"' in project
    install_en_v2()
    wv = load_vectors("en-v2", verify=True)
    assert wv.fingerprint == OLD["fingerprint"] == named_models.EN_V2.fingerprint
    assert_allclose(wv.phrase_vector("killer shark"), OLD["killer shark"], atol=1e-6)


def test_with_the_package_an_index_and_its_docs_answer_as_they_did(new_en, install_en_v2, caplog):
    install_en_v2()
    assert PhraseIndex.load(FROZEN / "index", new_en).most_similar(QUERY, 3) == OLD_NEIGHBOURS
    assert_allclose(stored_doc()[1:3]._.eco_vector, OLD["killer shark"], atol=1e-6)
    eco = component().load("en", FROZEN / "index")
    assert stored_doc("indexed-docs.spacy")._.eco_most_similar(3) == OLD_NEIGHBOURS
    assert eco.wv.fingerprint == new_en.fingerprint and not caplog.records


def test_without_it_an_index_is_encoded_again(new_en, caplog, tmp_path):
    index = PhraseIndex.load(FROZEN / "index", new_en, verify=True)
    [warning] = caplog.messages
    assert "encoded again" in warning and "pip install" in warning
    assert index.phrases() == PHRASES and index.approximate and not index.has_words
    for text, cosine in index.most_similar(QUERY, 4):
        assert cosine == pytest.approx(new_en.phrase_similarity(QUERY, text), abs=1e-5)

    caplog.clear()
    index.export(tmp_path / "again")
    for copy in (PhraseIndex.load(tmp_path / "again", new_en), pickle.loads(pickle.dumps(index))):
        assert copy.most_similar(QUERY) == index.most_similar(QUERY)
    assert "encoded again" not in caplog.text


def test_an_index_with_words_gets_todays_words(en_v2_folder, new_en, monkeypatch):
    old = load_vectors(en_v2_folder)
    monkeypatch.setattr("gensim_eco.index.encoding.vocabulary", lambda _: [Phrase("quokka")])
    data = PhraseIndex.build(old, PHRASES).to_bytes()
    monkeypatch.setattr("gensim_eco.index.encoding.vocabulary", lambda _: [Phrase("police")])
    index = PhraseIndex.from_bytes(data, new_en)
    assert [word for word, _ in index.most_similar(QUERY, include="words")] == ["police"]
    assert not index.approximate


def test_an_index_with_a_graph_opens_without_usearch(new_en, monkeypatch):
    monkeypatch.setitem(sys.modules, "usearch.index", None)
    index = PhraseIndex.load(FROZEN / "index", new_en)
    assert index.phrases() == PHRASES and not index.approximate


def test_the_command_warns_and_answers(new_en, run):
    status, out, err = run("similar", "en", QUERY, "--index", FROZEN / "index", "--json")
    assert status == 0 and "encoded again" in err
    assert {match["text"] for match in json.loads(out)["matches"]} == {p.text for p in PHRASES}


def test_only_a_later_en_stands_in(new_en):
    changed = new_en.snapshot()
    changed.composition = "mean"
    for encoder in (changed, load_vectors("en-v1")):
        with pytest.raises(ValueError, match="another encoder"):
            PhraseIndex.load(FROZEN / "index", encoder)


def test_another_model_under_the_name_is_not_taken_for_it(new_en, install, caplog):
    load_vectors("en-v1").export(install("en-v2", "impostor"))
    assert PhraseIndex.load(FROZEN / "index", new_en).encoder.fingerprint == new_en.fingerprint
    assert "encoded again" in caplog.text


def test_without_it_a_doc_answers_with_todays_en(new_en):
    doc = stored_doc()
    with pytest.warns(UserWarning, match=INSTALL):
        assert_array_equal(doc[1:3]._.eco_vector, new_en.phrase_vector("killer shark"))
    fresh = component().load("en")(spacy.blank("en")("A killer shark."))
    assert doc._.eco_similarity(fresh) == pytest.approx(1)


def test_without_it_a_doc_finds_the_index_that_was_encoded_again(new_en):
    with pytest.raises(ValueError, match="not loaded"):
        stored_doc("indexed-docs.spacy")._.eco_most_similar()
    eco = component().load("en", FROZEN / "index")
    with pytest.warns(UserWarning, match=INSTALL):
        found = stored_doc("indexed-docs.spacy")._.eco_most_similar(3)
    assert found == eco.index.most_similar(QUERY, 3)


def test_the_real_en_answers_for_both_without_the_package():
    en = load_vectors("en")
    with pytest.warns(UserWarning, match=INSTALL):
        assert_array_equal(stored_doc()[1:3]._.eco_vector, en.phrase_vector("killer shark"))
    [(text, cosine)] = PhraseIndex.load(FROZEN / "index", en).most_similar("chocolate tart", 1)
    assert text == "chocolate cake"
    assert cosine == pytest.approx(en.phrase_similarity("chocolate tart", text), abs=1e-5)


def test_a_saved_pipeline_needs_no_package_and_serves_its_docs(new_en, trained_folder, caplog):
    nlp = spacy.load(trained_folder, exclude=NOT_SAVED)
    assert_allclose(tagger_scores(nlp), OLD["tagger"], atol=1e-4)
    assert_allclose(stored_doc()[1:3]._.eco_vector, OLD["killer shark"], atol=1e-6)

    # Its config says "en", which must not swap the vectors under the tagger.
    with nlp.select_pipes(disable=["tagger"]):
        nlp.initialize()
    assert_allclose(tagger_scores(nlp), OLD["tagger"], atol=1e-4)
    assert "keeps the earlier en" in caplog.text


def test_a_trained_layer_never_reads_todays_en(new_en, trained_folder, install_en_v2):
    nlp = spacy.load(trained_folder, exclude=NOT_SAVED)
    nlp.get_pipe("eco_phrase_vectors").load("en")
    with pytest.raises(ValueError, match=INSTALL):
        nlp("whales dived")
    install_en_v2()
    with pytest.warns(BorrowedVectorsWarning, match="now called en-v2"):
        assert_allclose(tagger_scores(nlp), OLD["tagger"], atol=1e-4)


def test_a_wheel_may_not_borrow_its_vectors(new_en, trained_folder, install_en_v2, refused):
    install_en_v2()
    out = trained_folder.parent / "dist"
    options = ["--pipeline", trained_folder, "--lang", "en"]
    assert "now called en-v2" in refused("package", "en", out, *options)


def test_whatever_else_names_en_stores_its_own_copy(new_en, tmp_path):
    names, queries = ["bush fire", "police said"], ["fires in the bush"]
    matcher, siamese = EcoMatcher(names), SiameseEncoder("en")
    vectorizer = EcoVectorizer().fit(names)
    nlp = spacy.blank("en")
    nlp.add_pipe("eco_linker").load(names)
    matcher.export(tmp_path / "matcher")
    siamese.export(tmp_path / "siamese")
    nlp.to_disk(tmp_path / "nlp")
    pickled = pickle.dumps((matcher, siamese, vectorizer, nlp.get_pipe("eco_linker")))
    expected = vectorizer.transform(queries)

    load_vectors("en-v1").export(named_models.BUNDLED / "en")
    matcher, siamese, vectorizer, linker = pickle.loads(pickled)
    models = [
        matcher.model,
        siamese.wv,
        linker.matcher.model,
        EcoMatcher.load(tmp_path / "matcher").model,
        SiameseEncoder.load(tmp_path / "siamese").wv,
        spacy.load(tmp_path / "nlp").get_pipe("eco_linker").matcher.model,
    ]
    assert {model.fingerprint for model in models} == {new_en.fingerprint}
    assert load_vectors("en").fingerprint != new_en.fingerprint
    assert_array_equal(vectorizer.transform(queries), expected)


def test_a_run_with_teacher_en_is_finished_by_todays_en(new_en, tmp_path):
    out = shutil.copytree(FROZEN / "unfinished", tmp_path / "out")
    options = {"teacher": "en", "tokenized": True, "epochs": 2, "index": False, "resume": True}
    with pytest.raises(ValueError, match="Leave out `vector_size`"):
        train_model(FROZEN / "corpus.txt", out, vector_size=320, **options)
    wv = train_model(FROZEN / "corpus.txt", out, **options)
    assert wv.vector_size == new_en.vector_size
    assert "quokka" in wv and "police" in wv
