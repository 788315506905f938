import pytest
import spacy
from spacy.tokens import Doc, Span

from spacy_eco.pipeline.noun_runs import noun_runs

TEXT = (
    "Solar panels are on the roof. A solar panel is cheap, and so are solar cells, "
    "but the tax credit is what made solar panels common."
)


@pytest.fixture
def nlp(pipeline):
    return pipeline("en")


def texts(doc, topn=100, **options):
    return [span.text for span, _ in doc._.eco_keyphrases(topn, **options)]


def tagged(nlp, text):
    """From word/POS pairs."""
    words, tags = zip(*(pair.split("/") for pair in text.split()), strict=True)
    return nlp(Doc(nlp.vocab, list(words), pos=list(tags)))


def test_each_phrase_comes_once_at_its_first_mention_best_first(nlp):
    found = nlp(TEXT)._.eco_keyphrases(100)
    assert (found[0][0].start, found[0][0].text) == (0, "Solar panels")
    assert "solar panel" not in texts(nlp(TEXT))
    scores = [score for _, score in found]
    assert scores == sorted(scores, reverse=True) and 0 < scores[-1] < scores[0] < 1
    assert [texts(nlp(TEXT), topn) for topn in (0, 2)] == [[], texts(nlp(TEXT))[:2]]


def test_tags_trim_a_phrase_to_its_adjectives_and_nouns(nlp):
    doc = tagged(
        nlp,
        "The/DET other/ADJ neural/ADJ network/NOUN beats/VERB 3/NUM decision/NOUN trees/NOUN "
        "available/ADJ ./PUNCT",
    )
    assert set(texts(doc)) == {"neural network", "decision trees"}


def test_an_adjective_may_follow_its_noun(nlp):
    parse = {"pos": ["DET", "NOUN", "ADJ"], "heads": [1, 1, 1], "deps": ["det", "ROOT", "amod"]}
    assert texts(nlp(Doc(nlp.vocab, ["une", "énergie", "solaire"], **parse))) == ["énergie solaire"]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("", []),
        ("It is, or was - 42! See https://example.org", []),
        ("the state-of-the-art parser", ["state-of-the-art parser"]),
        ("wind farms - tax credits", ["wind farms", "tax credits"]),
        ("Wind farms\nTax credits", ["Wind farms", "Tax credits"]),
        ("and after all that there were the wind\nfarms", ["wind\nfarms"]),
        ("wind farms, and the farms", ["wind farms"]),
    ],
)
def test_bounds_without_tags(nlp, text, expected):
    assert sorted(texts(nlp(text))) == sorted(expected)


def test_a_phrase_stays_in_its_sentence(nlp):
    doc = Doc(nlp.vocab, ["wind", "farms", "tax", "credits"], sent_starts=[1, 0, 1, 0])
    assert set(texts(nlp(doc))) == {"wind farms", "tax credits"}


def test_a_long_run_gives_pairs_that_do_not_overlap(nlp):
    found = nlp("wind farm tax credit policy review board meeting")._.eco_keyphrases()
    tokens = [token.i for span, _ in found for token in span]
    assert len(set(tokens)) == len(tokens) == 2 * len(found) >= 6


def test_repetition_and_an_early_place_count(nlp):
    filler = " It is so." * 30
    for first, second in [["wind farms", "tax credits"], ["tax credits", "wind farms"]]:
        assert texts(nlp(f"{first}.{filler} {second}."))[0] == first
        assert texts(nlp(f"{first}, {second}, {second}, {second}."))[0] == second


def test_a_phrase_off_the_topic_comes_last(nlp):
    doc = nlp("lung cancer, violin sonata, breast tumours, cancer therapy, tumour cells")
    assert texts(doc)[-1] == "violin sonata"


def test_diversity_makes_room_for_another_topic(nlp):
    doc = nlp("lung cancer, breast cancer, cancer therapy, skin cancer, violin sonata")
    assert "violin sonata" not in texts(doc, 2)
    for diversity in (0.7, 1):
        assert texts(doc, 2, diversity=diversity) == [texts(doc)[0], "violin sonata"]


def test_any_model_ranks_even_words_that_it_does_not_know(pipeline, small_wv, fit):
    for model in (small_wv, fit(epochs=1)):
        assert texts(pipeline(model)("qqq zzz, or xxx")) == ["qqq zzz", "xxx"]


@pytest.mark.parametrize("options", [{"topn": -1}, {"topn": 2.5}, {"diversity": 2}])
def test_mistakes(nlp, options):
    with pytest.raises(ValueError, match=f"`{next(iter(options))}`"):
        nlp(TEXT)._.eco_keyphrases(**options)


@pytest.fixture(scope="module")
def trained():
    pytest.importorskip("en_core_web_sm")
    nlp = spacy.load("en_core_web_sm")
    nlp.add_pipe("eco_phrase_vectors").load("en")
    return nlp


def test_with_a_trained_pipeline(trained):
    doc = trained(
        "The distributed database lost its backup files Tuesday, angering many customers."
    )
    assert set(texts(doc)) == {"distributed database", "backup files", "customers"}


def test_stop_words_and_labels_may_be_inside_a_tagged_phrase():
    nlp = spacy.blank("en")
    doc = Doc(
        nlp.vocab,
        words=["back", "pain", "in", "type", "2", "diabetes"],
        pos=["NOUN", "NOUN", "ADP", "NOUN", "NUM", "NOUN"],
        heads=[1, 1, 1, 5, 3, 2],
        deps=["compound", "ROOT", "prep", "compound", "nummod", "pobj"],
    )
    assert [span.text for span, _ in noun_runs(doc)] == ["back pain", "type 2 diabetes"]


def test_the_lines_of_a_list_stay_apart():
    lines = ["solar panels", "wind turbines", "heat pumps"]
    assert [span.text for span, _ in noun_runs(spacy.blank("en")("\n".join(lines)))] == lines


WHOLE_NAMES = [
    ("The Airbus 380 is back.", ["Airbus 380"]),
    ("Apollo 13 was in the news in April 1970.", ["Apollo 13", "news", "April"]),
    ("It is the iPhone 15 Pro or the S&P 500 index.", ["iPhone 15 Pro", "S&P 500 index"]),
    ("It was after World War II.", ["World War II"]),
    ("They have hepatitis A or troponin T in it.", ["hepatitis A", "troponin T"]),
    ("It was the Bank of England or Procter & Gamble.", ["Bank of England", "Procter & Gamble"]),
    ("It was Theresa May or John F. Kennedy.", ["Theresa May", "John F. Kennedy"]),
    ("It is in the US economy.", ["US economy"]),
    ("Sales of Boeing jets are up.", ["Sales", "Boeing jets"]),
    ("They have vitamin C. Scurvy is over.", ["vitamin C.", "Scurvy"]),
    ("It is from Acme Inc. Investors are there.", ["Acme Inc.", "Investors"]),
    ("It is in the U.S. Regulators are there.", ["U.S.", "Regulators"]),
    ("The U.S. Army is with Dr. Smith.", ["U.S. Army", "Dr. Smith"]),
]


@pytest.mark.parametrize(("text", "expected"), WHOLE_NAMES)
def test_names_are_whole_and_sentences_apart(english, trained, text, expected):
    for nlp in (english, trained):
        assert [span.text for span, _ in noun_runs(nlp(text))] == expected


def test_a_count_is_no_part_of_a_name(trained):
    doc = trained("Boeing sold Ryanair 20 planes on March 5.")
    assert not any(token.like_num for span, _ in noun_runs(doc) for token in span)


def test_a_long_run_keeps_its_name(english):
    doc = english("Federal Emergency Management Agency flood insurance program")
    expected = ["Federal Emergency Management Agency", "flood insurance", "insurance program"]
    assert [span.text for span, _ in noun_runs(doc)] == expected


def test_an_entity_holds_a_name_together(english):
    doc = english("at Centers for Disease Control")
    doc.ents = [Span(doc, 1, 5, "ORG")]
    assert [span.text for span, _ in noun_runs(doc)] == ["Centers for Disease Control"]


def test_a_name_is_given_without_its_full_stop(nlp):
    assert texts(nlp("It has vitamin D. We get vitamin D from it.")) == ["vitamin D"]


def test_a_vague_first_word_is_left_out(english):
    doc = english("A new spectral method from New York")
    assert [span.text for span, _ in noun_runs(doc)] == ["spectral method", "New York"]
