"""Names as flat arrays for the kernels: their words, and the letters, grams and vectors of those.

A `Reader` asks an encoder for the vectors and the rarities that go into a `Names`.
"""

from array import array
from collections.abc import Sequence

import numpy as np

from .._kernels.names import word_grams
from .._kernels.weighing import rarities
from ..encoder import Adapter
from ..tables import Table, row_ranges
from .words import BRACKETS, ValuedWord, in_context, split, value_of

_UNRELATED = "river tax violin kidney purple hammer finland quickly bishop noodle orbit jacket"


class Reader:
    """What the matcher asks of an encoder.

    Attributes:
        keys: the row of each word that the encoder knows, if it lists them.
        width: that of its vectors.
        floor: its cosine of unrelated words. Some encoders give any two words a high one.
    """

    def __init__(self, encoder: Adapter) -> None:
        self.encoder = encoder
        self.keys = encoder.offers.key_to_index or {}
        rules = encoder.offers.text_rules
        self._takes_text = rules is None or rules.spaces

        self._rarity_of_row = None
        counts = encoder.word_counts()
        if counts is not None:
            # The last row is for a word that it never saw.
            self._rarity_of_row = rarities(np.append(counts, 0).astype(np.int64))

        unrelated = encoder.unit_vectors(_UNRELATED.split())
        self.width = unrelated.shape[1]
        cosines = (unrelated @ unrelated.T)[np.triu_indices(len(unrelated), 1)]
        self.floor = float(np.clip(cosines.mean(), 0, 0.99))

    def directions(self, texts: Sequence[str]) -> Table:
        """The texts' unit vectors, as int8."""
        values = np.empty((len(texts), self.width), np.int8)
        scales = np.empty(len(texts), np.float32)
        for rows in row_ranges(len(texts)):
            # The model of a language without spaces can't split a string.
            phrases = [text if self._takes_text else split(text) for text in texts[rows]]
            table = Table(self.encoder.unit_vectors(phrases)).astype("int8")
            values[rows] = table.values
            scales[rows] = table.scales
        return Table(values, scales)

    def rarities(self, words: list[str]) -> np.ndarray:
        """How rare each word was in training, up to 1. Without counts, long means rare."""
        if self._rarity_of_row is None:
            return np.array([min(0.3 + 0.06 * len(word), 0.85) for word in words], np.float32)
        return self._rarity_of_row[[self.keys.get(word, -1) for word in words]]


class Names:
    """Some texts, as `NameView` reads them. Item i of a flat array runs from its start i to i + 1.

    Attributes:
        vocabulary: a number for each different word.
        words, starts: the numbers of each text's words.
        asides: for each of `words`, whether it stands in brackets.
        letters, letter_starts: the code points of each word of the vocabulary.
        grams, gram_starts: the buckets of each one's 3-grams, and that of the whole word.
        hashes, rarities, word_vectors: a row for each word of the vocabulary.
        numbers: each one's value, as `words.value_of` gives it.
        vectors: a row for each text.
    """

    def __init__(self, texts: Sequence[str], reader: Reader, buckets: int) -> None:
        self.vocabulary: dict[str | ValuedWord, int] = {}
        self._number_words(texts)

        spellings = []
        values = []
        for word in self.vocabulary:
            spelling, value = word if isinstance(word, ValuedWord) else (word, value_of(word))
            spellings.append(spelling.lower())  # folding leaves symbols such as Ⓐ their case
            values.append(value)
        self.numbers = np.array(values, np.uint64)
        self.letters, self.letter_starts = letters_of(spellings)
        self.hashes, self.grams = word_grams(self.letters, self.letter_starts, buckets)
        # A word has one gram more than it has letters.
        self.gram_starts = self.letter_starts + np.arange(len(spellings) + 1)
        self.rarities = reader.rarities(spellings)
        self.vectors = reader.directions(texts)
        self.word_vectors = reader.directions(spellings)

    def __len__(self) -> int:
        return len(self.starts) - 1

    def _number_words(self, texts: Sequence[str]) -> None:
        """Fill `vocabulary`, `words`, `starts` and `asides`."""
        # For a million names, lists would take several times the memory.
        starts = array("q", [0])
        words = array("i")
        asides = bytearray()
        for text in texts:
            is_aside = False
            for word in in_context(split(text)):
                if word in BRACKETS:
                    is_aside = word == "("
                else:
                    words.append(self.vocabulary.setdefault(word, len(self.vocabulary)))
                    asides.append(is_aside)
            starts.append(len(words))
        self.starts = np.array(starts, np.int64)
        self.words = np.array(words, np.int32)
        self.asides = np.array(asides, np.uint8)


def letters_of(words: list[str]) -> tuple[np.ndarray, np.ndarray]:
    """The words' code points in one array, and where each word starts."""
    letters = np.frombuffer("".join(words).encode("utf-32-le"), np.uint32)
    return letters, np.cumsum([0, *map(len, words)], dtype=np.int64)
