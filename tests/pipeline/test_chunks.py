import pytest
from spacy.tokens import Doc

from spacy_eco.pipeline.chunks import ngram_spans


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("", []),
        ("sharks", []),
        ("the bank of England is", ["bank of England"]),
        ("rebel air strike", ["rebel air", "rebel air strike", "air strike"]),
        ("red sharks, blue whales", ["red sharks", "blue whales"]),
        ("red sharks\n\nblue whales", ["red sharks", "blue whales"]),
        ("man-eating shark", ["man-eating", "man-eating shark", "eating shark"]),
        ("sharks of the very deep", []),
    ],
)
def test_the_ngram_rule(english, text, expected):
    assert [span.text for span in ngram_spans(english(text))] == expected


def test_ngrams_stay_in_their_sentence(english):
    words = ["red", "sharks", "blue", "whales"]
    doc = Doc(english.vocab, words=words, sent_starts=[True, False, True, False])
    assert [span.text for span in ngram_spans(doc)] == ["red sharks", "blue whales"]
