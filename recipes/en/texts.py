"""Many texts as the numbers of their words, from which training draws its batches."""

from __future__ import annotations

from collections.abc import Iterable

import numpy as np

from gensim_eco import TextRules
from gensim_eco.text_rules import TextOrTokens, Tokenizer

LONGEST = 24  # tokens. A longer text is cut
PADDING = -1
RULES = TextRules(casing="lower", punctuation=True, spaces=True)


class Numbering:
    """Splits texts as the finished model will. Every unseen word gets the number `unseen`."""

    def __init__(self, words: Iterable[str]) -> None:
        self.number_of = {word: number for number, word in enumerate(words)}
        self.unseen = len(self.number_of)
        self._tokenizer = Tokenizer(self.number_of, RULES)

    def of_texts(self, texts: list[TextOrTokens]) -> np.ndarray:
        """A row for each text, padded on the right."""
        return self.of_tokens([self._tokenizer.tokens(text) for text in texts])

    def of_tokens(self, texts: list[list[str]]) -> np.ndarray:
        """The same for texts that are split already."""
        numbers = np.full((len(texts), LONGEST), PADDING, np.int32)
        for row, tokens in zip(numbers, texts, strict=True):
            kept = tokens[:LONGEST]
            row[: len(kept)] = [self.number_of.get(token, self.unseen) for token in kept]
        return numbers

    def known_shares(self, numbers: np.ndarray) -> np.ndarray:
        """The share of each text's tokens that are words of the model; 0 for an empty text."""
        known = (numbers != PADDING) & (numbers != self.unseen)
        return known.sum(axis=1) / np.maximum(lengths(numbers), 1)


def lengths(numbers: np.ndarray) -> np.ndarray:
    """The tokens in each text."""
    return (numbers != PADDING).sum(axis=1)
