"""The methods of `EcoKeyedVectors` that take phrases. The compiled kernel does their work."""

from __future__ import annotations

from collections.abc import Iterable
from typing import Any

import numpy as np

from ..composition import composition_named
from ..inputs import many
from ..text_rules import TextOrTokens, coverage
from .in_parallel import encode_in_parallel
from .state import VectorState


class PhraseMethods(VectorState):
    """What the vectors offer beyond gensim's: a vector for any phrase, and how it was read."""

    def encode(
        self,
        phrases: Iterable[TextOrTokens],
        composition: str | None = None,
        *,
        workers: int | None = None,
    ) -> np.ndarray:
        """The vectors of many phrases, seen or not.

        Args:
            phrases: each a string or a list of tokens.
            composition: how words add up to a phrase; by default, `wv.composition`.
            workers: the most threads for a long list; by default, one for each core. The result
                is the same with any number.

        Returns:
            A float32 matrix with one row a phrase. A phrase with nothing known in it gets zeros.

        >>> wv = load_vectors("en")
        >>> wv.encode(["killer shark", ["a", "token", "list"]]).shape == (2, wv.vector_size)
        True
        """
        if type(phrases) is not list:
            phrases = list(many(phrases, "phrases", "phrase_vector"))
        composer = self._kernel().composer
        rules = composition_named(composition or self.composition)
        return encode_in_parallel(composer, phrases, rules, workers)

    def phrase_vector(self, phrase: TextOrTokens, composition: str | None = None) -> np.ndarray:
        """The vector of one phrase, seen or not.

        Args:
            phrase: a string or a list of tokens.
            composition: how words add up to a phrase; by default, `wv.composition`.

        Returns:
            A float32 vector, which is all zeros if nothing in the phrase is known.

        >>> wv = load_vectors("en")
        >>> wv.phrase_vector("killer shark").shape == (wv.vector_size,)
        True
        """
        composer = self._kernel().composer
        return composer.encode([phrase], composition_named(composition or self.composition))[0]

    def phrase_similarity(
        self, a: TextOrTokens, b: TextOrTokens, composition: str | None = None
    ) -> float:
        """How alike two phrases are.

        Args:
            a, b: each a string or a list of tokens.
            composition: how words add up to a phrase; by default, `wv.composition`.

        Returns:
            The cosine of their vectors, or 0 if either has no vector.

        >>> wv = load_vectors("en")
        >>> wv.phrase_similarity("big shark", "whale") > wv.phrase_similarity("big shark", "tax")
        True
        """
        first, second = self.encode([a, b], composition).astype(np.float64)
        lengths = np.linalg.norm(first) * np.linalg.norm(second)
        if lengths == 0:
            return 0.0
        return float(np.clip(first @ second / lengths, -1, 1))

    def skip_vector(self, word: Any, offset: int) -> np.ndarray:
        """The part of a word's vector that predicts the word at one distance from it.

        Args:
            word: a key of the vocabulary.
            offset: how many places to the right the predicted word is. Negative is to the left.

        Returns:
            That offset's columns of the word's vector.

        >>> wv = load_vectors("en")
        >>> wv.skip_vector("shark", -1).shape == (wv.layout.width,)
        True
        """
        return self.get_vector(word)[self.layout.columns(offset)]

    def tokenize(self, phrase: TextOrTokens) -> list[Any]:
        """Spell and split a phrase as the training text would have.

        Args:
            phrase: a string or a list of tokens.

        Returns:
            The tokens that the phrase methods look up.

        >>> load_vectors("en").tokenize("Killer Shark!")
        ['killer', 'shark', '!']
        """
        return self._kernel().tokenizer.tokens(phrase)

    def find_terms(self, phrase: TextOrTokens) -> list[str]:
        """Find the fixed expressions in a phrase that the model has rows for.

        Args:
            phrase: a string or a list of tokens.

        Returns:
            Each term as the model lists it, in the order of the phrase.

        >>> EcoKeyedVectors(4).find_terms("hot dogs")
        []
        """
        if self.terms is None:
            return []
        kernel = self._kernel()
        assert kernel.terms is not None
        return [kernel.terms.text(row) for _, _, row in kernel.composer.find_terms(phrase)]

    def find_stand_ins(self, phrase: TextOrTokens) -> list[Any]:
        """Find the keys that lend their meaning to a phrase's words without a row.

        Args:
            phrase: a string or a list of tokens.

        Returns:
            Those keys, in the order of the phrase. Only a model such as "xx" has any.

        >>> load_vectors("en").find_stand_ins("Dinkelmehl")
        []
        """
        rows_of_tokens = self._kernel().composer.find_stand_ins(phrase)
        return [self.index_to_key[row] for rows in rows_of_tokens for row in rows]

    def unknown_words(self, phrase: TextOrTokens) -> list[Any]:
        """Find the words of a phrase that are not in the vocabulary.

        Args:
            phrase: a string or a list of tokens.

        Returns:
            Those words. They may still get a vector from their n-grams.

        >>> load_vectors("en").unknown_words("killer shrakk")
        ['shrakk']
        """
        return self._kernel().tokenizer.unknown_words(phrase)

    def coverage(self, phrase: TextOrTokens) -> float:
        """How much of a phrase is in the vocabulary.

        Args:
            phrase: a string or a list of tokens.

        Returns:
            The share of its words that are, from 0 to 1. An empty phrase has 0.

        >>> load_vectors("en").coverage("killer shrakk")
        0.5
        """
        return coverage(self.tokenize(phrase), self.key_to_index)
