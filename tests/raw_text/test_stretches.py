"""The fast tokenizer against spaCy's own tokenizer and sentencizer."""

import random
import re

import pytest
import spacy

from spacy_eco.corpus import tokenizing
from spacy_eco.corpus.readers import TextOptions
from spacy_eco.corpus.stretches import SHAPED_LANGUAGES, StretchSplitter

WORDS = "word Word WORD iPhone naïve Über ß Łódź слово 词 ab Ab AB qq a I x F km US www com http"
NUMBERS = "0 7 12 77 255 999 1984 8080 654321 1.2.3.4 10.0.0.1 8.8.8.8 ²"
MARKS = [*".,;:!?'\"()[]-–—/%$€°+*=<>@#&_’“”„…。😀", "...", "--", "://", "'s", ". ", ") (", ": "]
SPACES = [" "] * 8 + ["  ", "\t", "\n", "\u00a0", " \u3000"]


def by_spacy(nlp, passages):
    spaced, written = "", ""
    for sentence in (s for passage in passages for s in nlp(passage).sents if s.text.strip()):
        spaced += " ".join(" ".join(token.text for token in sentence).split()) + "\n"
        written += " ".join(sentence.text.split()) + "\n"
    return spaced.splitlines(), written.splitlines()


def check(lang, make_passages):
    nlp = spacy.blank(lang)
    nlp.add_pipe("sentencizer")
    passages = make_passages(nlp)
    found = StretchSplitter(nlp).split(passages)
    for lines, expected in zip(found, by_spacy(nlp, passages), strict=True):
        assert lines.decode().splitlines() == expected


def jumbles(nlp, count=600):
    """Words, numbers, marks and the language's exceptions, run together."""
    rng, exceptions = random.Random(0), sorted(nlp.tokenizer.rules)
    named = re.findall(r"[^\W\d]+", nlp.tokenizer.suffix_search.__self__.pattern)
    kinds = [WORDS.split()] * 3 + [MARKS] * 4 + [SPACES] * 3 + [NUMBERS.split(), exceptions, named]
    return ["".join(rng.choice(rng.choice(kinds)) for _ in range(20)).strip() for _ in range(count)]


@pytest.mark.parametrize("lang", [*SHAPED_LANGUAGES, "pt", "ru", "tr"])
def test_jumbled_text(lang):
    check(lang, jumbles)


@pytest.mark.parametrize("lang", [*SHAPED_LANGUAGES, "da", "nb", "sv"])
def test_each_letter_beside_each_mark(lang):
    """A rule may name a single letter, as the Danish one for the genitive "Lars'" does."""
    letters = [letter for letter in map(chr, range(256)) if letter.isalnum()]
    marks = [*"'’.,:-/%$°+", "'s"]
    check(lang, lambda _: [f"bal{c}{m} {m}{c}ab bal{c}{m}{c}ab" for c in letters for m in marks])


def test_real_text(news):
    check("en", lambda _: [line.strip() for line in news.read_text("utf-8").splitlines()])


def test_rules_that_reach_across_a_space():
    check("en", lambda _: ["(one): (two)", "(one): two", 'End.  "New." "Old', "", "a. . B"])
    check("es", lambda _: ["En EE. UU. hay", "En EE. Otro"])


def test_what_is_remembered_is_bounded(monkeypatch):
    monkeypatch.setattr(tokenizing, "_MAX_SPLITTER_BYTES", 100_000)
    sizes = []
    for batch in range(6):
        words = [f"слово{batch}{number}" for number in range(100)]
        tokens, _ = tokenizing._tokenize_batch(TextOptions("ru"), [" ".join(words)])
        assert tokens.decode().split() == words
        sizes.append(tokenizing._cached_splitter("ru").size)
    assert 100_000 < max(sizes) < 200_000
