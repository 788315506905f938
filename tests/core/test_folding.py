"""The tokenizer, the matcher and the echoes agree on which spellings are one word."""

import unicodedata

import numpy as np
import pytest

from gensim_eco import TextRules
from gensim_eco.index.echoes import Echoes
from gensim_eco.lengths import unit_rows
from gensim_eco.matching.words import split
from gensim_eco.text_rules import Tokenizer


@pytest.mark.parametrize("form", ["NFC", "NFD"])
@pytest.mark.parametrize(
    ("written", "plain"),
    [("Łódź", "lodz"), ("ŒUVRE", "oeuvre"), ("Straße", "strasse"), ("ﬁｎ", "fin"), ("ᾠδή", "ωιδη")],
)
def test_one_word_in_two_spellings(written, plain, form):
    written = unicodedata.normalize(form, written)
    assert Tokenizer({plain: 0}, TextRules("lower")).tokens(written) == [plain]
    assert split(written) == [plain]
    assert plain in Echoes([written], ())


def test_unit_rows():
    assert unit_rows(np.array([[3.0, 4.0], [0.0, 0.0]])).tolist() == [[0.6, 0.8], [0, 0]]
    assert unit_rows(np.array([0, -2], np.float32)).tolist() == [0, -1]
