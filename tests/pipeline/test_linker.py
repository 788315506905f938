"""What the linker finds. Only the scores of the names themselves are pinned."""

import pytest
import spacy
from hypothesis import given, settings
from hypothesis import strategies as st
from spacy.tokens import Doc, Span

from gensim_eco import EcoMatcher, load_vectors
from spacy_eco.linking import cache

TERMS = {
    "aspirin": "aspirin",
    "kidney": "kidney failure",
    "t2": "type 2 diabetes",
    "pressure": "high blood pressure",
    "crohn": "Crohn's disease",
    "breast": ["Cancer, Breast", "breast cancer"],
    "ovary": "ovarian cancer",
    "cancer": "Cancer",
    "hepatitis": "hepatitis A",
    "atrophy": "atrophy",
    "unstable": "microsatellite instability",
    "back": "back pain",
    "cf": "cystic fibrosis",
    "dm": "myotonic dystrophy",
    "diabetes": ["DM", "diabetes mellitus"],
    "state": ["CT", "Connecticut"],
    "vkh": "Syndrome (Vogt Koyanagi)",
    "smith": "John Smith",
    "phone": "Apple iPhone 15 Pro",
    "ml": "machine learning",
    "db": "database",
    "cafe": "Café Müller",
    "band": "The Who",
    **{name: name for name in ["SQL", "C", "C++", "Go", "IT", "MASS", "CHARGE", "1", "737", ""]},
}


@pytest.fixture(scope="module")
def linking(english):
    def linking(terms, model=None, **config):
        nlp = type(english)(english.vocab, create_tokenizer=lambda _: english.tokenizer)
        nlp.add_pipe("eco_linker", config=config).load(terms, model)
        return nlp

    return linking


@pytest.fixture(scope="module")
def matcher():
    return EcoMatcher(TERMS)


@pytest.fixture(scope="module")
def nlp(linking, matcher):
    return linking(matcher)


def links(doc, key="eco_terms"):
    return [(span.text, span.kb_id_) for span in doc.spans[key]]


def scored(doc):
    return [
        (span.start, span.end, span.kb_id_, span._.eco_score) for span in doc.spans["eco_terms"]
    ]


NAMED = {
    "asprin": "aspirin",
    "renal failure": "kidney",
    "failure of the kidney": "kidney",
    "kidney\nfailure": "kidney",
    "kidney-failure": "kidney",
    "type II diabetes": "t2",
    "Crohns disease": "crohn",
    "Crohn’s Disease": "crohn",
    "breast cancers": "breast",
    "hepatitus A": "hepatitis",
    "Syndrome (Vogt Koyanagi)": "vkh",
    "Jon Smith": "smith",
    "J. Smith": "smith",
    "John F. Smith": "smith",
    "iPhone 15 Pro": "phone",
    "data base": "db",
    "CAFE MULLER": "cafe",
    "The Who": "band",
    "sql": "SQL",
    "C++": "C++",
    "Go": "Go",
    "IT": "IT",
    "MASS": "MASS",
    "Charge": "CHARGE",
    "737": "737",
}


@pytest.mark.parametrize("mention", NAMED)
def test_a_mention_is_linked_with_its_own_bounds(nlp, mention):
    assert links(nlp(f"We heard of {mention} yesterday.")) == [(mention, NAMED[mention])]


@pytest.mark.parametrize(
    "text",
    [
        "",
        " ",
        "type 1 diabetes",
        "low blood pressure",
        "her blood pressure",
        "liver failure",
        "microsatellite stability",
        "an aspiring actor",
        "a trophy",
        "pain and hepatitis",
        "iPhone 14 Pro",
        "Jane Smith",
        "John or Smith",
        "the machine is learning",
        "It hit the kidney. Failure followed",
        "kidney, failure",
        "kidney - failure",
        "kidney\n\nfailure",
        "It is the who and the how of it, so go and charge the Mass, c. 1",
        "x" * 20_000,
    ],
    ids=lambda text: text[:30],
)
def test_what_only_looks_like_a_term_is_left(nlp, text):
    assert links(nlp(text)) == []


def test_scores(nlp, matcher):
    doc = nlp("aspirin, Aspirin, asprin")
    spans = doc.spans["eco_terms"]
    assert [s._.eco_score for s in spans] == [1, 0.99, matcher.match(["asprin"])[0][0].score]
    assert {span.label_ for span in spans} == {"TERM"}
    assert doc[1:2]._.eco_score is None


@pytest.mark.parametrize(("threshold", "count"), [(0.99, 2), (1, 1)])
def test_threshold(linking, matcher, threshold, count):
    doc = linking(matcher, threshold=threshold)("aspirin, Aspirin, asprin")
    assert links(doc) == [("aspirin", "aspirin"), ("Aspirin", "aspirin")][:count]


def test_the_longest_name_wins(nlp):
    found = links(nlp("ovarian cancer, breast cancer and cancer"))
    assert found == [("ovarian cancer", "ovary"), ("breast cancer", "breast"), ("cancer", "cancer")]


@pytest.mark.parametrize(
    ("text", "ids"),
    [
        ("CF is rare. Cystic fibrosis (CF; 3 cases) is no CFO.", ["cf", "cf", "cf"]),
        ("cystic fibrosis (C-F), or C-F", ["cf", "cf", "cf"]),
        ("myotonic dystrophy (DM) and DM", ["dm", "dm", "dm"]),
        ("DM, CF and CT", ["diabetes", "state"]),
        ("computed tomography (CT) and CT", []),
        ("Structured Query Language (SQL)", ["SQL"]),
        ("cystic fibrosis (USA)", ["cf"]),
        ("cystic fibrosis (CF", ["cf"]),
    ],
)
def test_a_documents_own_abbreviations(nlp, text, ids):
    assert [key for _, key in links(nlp(text))] == ids


def test_an_abbreviation_stays_in_its_document(nlp):
    docs = nlp.pipe(["cystic fibrosis (CF)", "CF"])
    assert [len(links(doc)) for doc in docs] == [2, 0]


def test_the_document_chooses_among_namesakes(linking, small_wv):
    nlp = linking({"a": ["Mercury", "Hg"], "b": ["Mercury", "planet one"], "c": "Mars"}, small_wv)
    assert links(nlp("Mercury")) == [("Mercury", "a")]
    assert links(nlp("Mercury is planet one"))[0] == ("Mercury", "b")


def test_capitals_tell_two_names_apart(linking, small_wv):
    nlp = linking(["MASS", None, "Mass"], small_wv)
    assert links(nlp("mass and MASS")) == [("mass", "2"), ("MASS", "0")]


def test_a_list_in_capitals(linking, small_wv):
    nlp = linking(["ASPIRIN", "JOHN SMITH", "CAT"], small_wv)
    assert links(nlp("John Smith gave the cat aspirin")) == [("John Smith", "1"), ("aspirin", "0")]


@pytest.mark.parametrize("terms", [[], ["?!"], ["12345"]])
def test_a_list_without_words(linking, small_wv, terms):
    assert links(linking(terms, small_wv)("Nothing here?!")) == []


@pytest.mark.parametrize(
    ("lang", "terms", "text", "found"),
    [
        ("de", ["Leber", "Straße", "Nierenversagen"], "Leben, STRASSE, Nierenversagn", "12"),
        ("ru", ["аспирин", "Нижний Новгород"], "Купил аспирин, нижний новгород.", "01"),
        ("zh", ["北京大学", "机器学习"], "他在北京大学研究机器学习。北京，大学", "01"),
    ],
)
def test_other_languages(lang, terms, text, found):
    nlp = spacy.blank(lang)
    with pytest.warns(UserWarning, match="little but spelling"):
        nlp.add_pipe("eco_linker").load(terms)
    assert [key for _, key in links(nlp(text))] == list(found)


def test_entities(linking, matcher, nlp):
    doc = nlp.make_doc("Dr John Smith of Oslo")
    doc.ents = [Span(doc, 0, 2, "PERSON"), Span(doc, 4, 5, "GPE")]
    assert [ent.label_ for ent in nlp(doc).ents] == ["PERSON", "GPE"]
    doc = linking(matcher, annotate_ents=True, label="WHO")(doc)
    found = [(ent.text, ent.label_, ent.kb_id_, ent._.eco_score) for ent in doc.ents]
    assert found == [("John Smith", "WHO", "smith", 1), ("Oslo", "GPE", "", None)]


def test_two_linkers_keep_their_own_scores(linking, small_wv):
    nlp = linking({"a": "aspirin"}, small_wv)
    nlp.add_pipe("eco_linker", "b", config={"spans_key": "b"}).load({"b": "Aspirin"}, small_wv)
    doc = nlp("aspirin")
    assert [doc.spans[key][0]._.eco_score for key in ("eco_terms", "b")] == [1, 0.99]


def test_merged_tokens(nlp):
    doc = Doc(nlp.vocab, ["severe", "renal failure", "again"])
    assert links(nlp(doc)) == [("renal failure", "kidney")]


def test_answers_depend_on_neither_the_batch_nor_the_cache(linking, matcher, monkeypatch):
    expected = [scored(doc) for doc in linking(matcher).pipe(NAMED)]
    monkeypatch.setattr(cache, "REMEMBERED", 5)
    nlp = linking(matcher)
    with nlp.memory_zone():
        assert [scored(nlp(text)) for text in NAMED] == expected
    assert [scored(doc) for doc in nlp.pipe(NAMED, batch_size=4)] == expected


def test_the_cache_computes_once_and_is_bounded(monkeypatch):
    monkeypatch.setattr(cache, "REMEMBERED", 3)
    kept, asked = cache.Cache(), []

    def upper(texts):
        asked.append("".join(texts))
        return map(str.upper, texts)

    for texts in ("aba", "bc", "defg", "ad"):
        assert kept.get(texts, upper) == {text: text.upper() for text in texts}
    assert asked == ["ab", "c", "defg", "a"]


@settings(max_examples=150, deadline=None, derandomize=True, database=None)
@given(st.lists(st.sampled_from([*NAMED, "cystic fibrosis", "(CF)", "of", *"().,-\n²İ中$"])))
def test_spans_are_in_order_and_never_overlap(nlp, parts):
    found = scored(nlp(" ".join(parts)))
    bounds = [bound for start, end, *_ in found for bound in (start, end)]
    assert bounds == sorted(bounds)
    assert all(key in TERMS and 0.5 <= score <= 1 for *_, key, score in found)


@pytest.mark.parametrize(
    ("act", "error", "message"),
    [
        (lambda nlp, own: nlp("text"), ValueError, "has no terms"),
        (lambda nlp, own: own.to_bytes(), ValueError, "has no terms"),
        (lambda nlp, own: own.load("aspirin"), FileNotFoundError, "no folder"),
        (lambda nlp, own: own.load(EcoMatcher(["a"]), load_vectors("en")), ValueError, "already"),
        (lambda nlp, own: own.initialize(path="a", terms=["a"]), ValueError, "not both"),
        (lambda nlp, own: own.initialize(model="en"), ValueError, "no terms"),
        (lambda nlp, own: own.from_bytes(b"\x01"), ValueError, "not a whole"),
        (lambda nlp, own: type(own)(nlp, threshold=50), ValueError, "`threshold`"),
        (lambda nlp, own: type(own)(nlp, label=""), ValueError, "`label`"),
    ],
)
def test_mistakes(english, act, error, message):
    nlp = type(english)(english.vocab, create_tokenizer=lambda _: english.tokenizer)
    with pytest.raises(error, match=message):
        act(nlp, nlp.add_pipe("eco_linker"))


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("heart failure and kidney failure", ["heart failure", "kidney failure"]),
        ("lung cancer or breast cancer", ["lung cancer", "breast cancer"]),
        ("heart failure and kidney stones", ["heart failure"]),
        ("a failure and kidney stones", []),
        ("She works at AT&T now", ["AT&T"]),
    ],
)
def test_a_guess_takes_no_words_from_the_names_beside_it(text, expected):
    nlp = spacy.blank("en")
    terms = ["heart failure", "kidney failure", "lung cancer", "breast cancer", "AT&T"]
    nlp.add_pipe("eco_linker").load(terms)
    doc = nlp(text)
    assert [span.text for span in doc.spans["eco_terms"]] == expected


def test_overlapping_terms(linking):
    terms = ["chronic renal failure", "kidney failure", "failure rate", "C", "C#", "Cancer, Breast"]
    terms += ["ovarian cancer", "breast cancer"]
    nlp = linking(terms, overlapping=True, annotate_ents=True)
    doc = nlp("The chronic renal failure rate, C#, ovarian cancer, breast cancer")
    assert [key for _, key in links(doc)] == ["0", "1", "2", "4", "6", "7"]
    assert [ent.kb_id_ for ent in doc.ents] == ["0", "4", "6", "7"]


def test_a_related_word_or_code_is_no_mention(linking):
    nlp = linking(["SPAX6", "trisomy 9", "epididymitis", "GCPS"])
    assert links(nlp("PAX6 on chromosome 9, the epididymis and GCP")) == []
