"""Choosing the model's words and terms by how much they are used today."""

from __future__ import annotations

import itertools
import re
from collections import Counter
from collections.abc import Iterator
from pathlib import Path

import wordfreq

from ..data import is_latin, tokenized
from .dictionaries import Dictionaries

WORDS = 120_000  # that are trained. The rarest then only teach the n-gram rows
TOKENS = 100_000_000  # a count is a word's expected number in a text of this size
TODAY = 0.75  # wordfreq's say in how common a word is. The corpus, mostly of 2015, has the rest
# A word that a dictionary explains is worth a row more than a name that is as common.
DEFINED_WORTH = 5
LISTED_WORTH = 3
LONGEST_TERM = 8  # tokens
COMMONEST_PART = 100_000  # the count of a compound's part. A commoner word is a function word
SENTENCE_OPENER = re.compile(
    "i|my|you|your|we|he|she|it|they|is|are|do|does|can|could|would|please|where|what|when|how"
    "|which|who|why|this|that|there"
)

# wordfreq writes each digit of a longer number as 0, and keeps "don't" and "u.s" whole.
PLAIN_WORD = re.compile(r"(?!.*\d\d)(?=.*[^\W\d])[^\W_]+")


def choose_words(dictionaries: Dictionaries, corpus: Path) -> dict[str, int]:
    """The words with their counts, starting with the one that is most worth a row."""
    shares = _shares_of_text(corpus)
    worth = dict.fromkeys(_listed_words(dictionaries), LISTED_WORTH)
    for sense in dictionaries.senses:
        worth[sense.term.lower()] = DEFINED_WORTH
    for synset in dictionaries.synsets.values():
        worth.update(dict.fromkeys(map(str.lower, synset.members), DEFINED_WORTH))

    ranked = sorted(shares, key=lambda word: (-shares[word] * worth.get(word, 1), word))
    return {word: max(round(shares[word] * TOKENS), 1) for word in ranked[:WORDS]}


def choose_terms(dictionaries: Dictionaries, words: dict[str, int], corpus: Path) -> list[str]:
    """The dictionaries' expressions of known words, those that most of them list coming first."""
    wiktionary = {sense.term for sense in dictionaries.senses}
    idioms = {sense.term for sense in dictionaries.senses if sense.part_of_speech == "idiom"}
    wordnet = {member for synset in dictionaries.synsets.values() for member in synset.members}
    translated = set(itertools.chain(*dictionaries.translated_alike))
    linked = set(itertools.chain(*dictionaries.synonyms))
    well_known = {title for title, editions in dictionaries.titles.items() if editions >= 8}
    votes_of_lists = [
        (wiktionary, 3),
        (idioms, 3),
        (wordnet, 2),
        (translated, 2),
        (linked, 2),
        (_compounds_written_apart(dictionaries, words, corpus), 3),
        (well_known, 1),
    ]

    votes: Counter[str] = Counter()
    for texts, vote in votes_of_lists:
        for term in {as_term(text) for text in texts}:
            tokens = term.split()
            if 2 <= len(tokens) <= LONGEST_TERM and all(token in words for token in tokens):
                votes[term] += vote

    # Wiktionary is a phrasebook too, and "where can i find a hotel" means just what it says.
    fixed = set(map(as_term, idioms | wordnet))
    sentences = {term for term in votes if SENTENCE_OPENER.fullmatch(term.split()[0])}
    terms = votes.keys() - (sentences - fixed)

    def rank(term: str) -> tuple[int, int, str]:
        rarest_count = min(words[token] for token in term.split())
        return -votes[term], -rarest_count, term

    return sorted(terms, key=rank)


def as_term(text: str) -> str:
    """The tokens without hyphens, or "" for a text with marks that no expression has."""
    tokens = [token for token in tokenized(text).split() if token != "-"]
    if all(token.isalnum() or token in ("'s", "n't", "'") for token in tokens):
        return " ".join(tokens)
    return ""


def _compounds_written_apart(
    dictionaries: Dictionaries, words: dict[str, int], corpus: Path
) -> set[str]:
    """Such as "pain killer": the dictionaries have one word, and the corpus has it as two."""
    defined = {sense.term for sense in dictionaries.senses} & words.keys()
    parts = {word for word in defined if len(word) > 2 and words[word] < COMMONEST_PART}
    possible = {
        (word[:cut], word[cut:])
        for word in defined
        for cut in range(len(word))
        if word[:cut] in parts and word[cut:] in parts
    }
    seen = set()
    for tokens in _pieces_of(corpus):
        seen |= possible.intersection(itertools.pairwise(tokens))
    return {" ".join(compound) for compound in seen}


def _pieces_of(corpus: Path) -> Iterator[list[str]]:
    with corpus.open(encoding="utf-8") as file:
        while lines := file.readlines(1 << 22):
            yield "".join(lines).split()


def _shares_of_text(corpus: Path) -> dict[str, float]:
    counts: Counter[str] = Counter()
    for tokens in _pieces_of(corpus):
        counts.update(tokens)
    total = counts.total()

    today = wordfreq.get_frequency_dict("en", "large")
    shares = {}
    for word in counts.keys() | filter(PLAIN_WORD.fullmatch, today):
        in_corpus = counts[word] / total
        if PLAIN_WORD.fullmatch(word):
            if is_latin(word) or len(word) == 1:
                shares[word] = TODAY * today.get(word, 0) + (1 - TODAY) * in_corpus
        elif len(word) <= 4:  # marks, short numbers and endings such as "n't"
            shares[word] = in_corpus
    return shares


def _listed_words(dictionaries: Dictionaries) -> set[str]:
    """The words in the names of diseases, jobs and products."""
    names = itertools.chain(*dictionaries.diseases, *dictionaries.occupations)
    text = " ".join(itertools.chain(names, dictionaries.products))
    return set(tokenized(text).split())
