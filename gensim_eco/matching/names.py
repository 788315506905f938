"""Names as flat arrays: their words, and the letters, grams and vectors of those."""

from array import array
from collections.abc import Sequence

import numpy as np

from .._kernels.names import word_grams
from .._kernels.weighing import rarities
from ..encoder import Adapter
from ..tables import Table, row_ranges
from .words import in_context, split, value_of

_UNRELATED = "river tax violin kidney purple hammer finland quickly bishop noodle orbit jacket"


class Reader:
    """What the matcher asks of an encoder."""

    def __init__(self, encoder: Adapter) -> None:
        self.encoder, offers = encoder, encoder.offers
        self.spaces = offers.text_rules is None or offers.text_rules.spaces
        self.keys, counts = offers.key_to_index or {}, (offers.expandos or {}).get("count")
        # The last is for a word that it never saw.
        self.known = None if counts is None else rarities(np.append(counts, 0).astype(np.int64))
        probes = encoder.unit_vectors(_UNRELATED.split())
        self.width = probes.shape[1]
        # Some encoders give any two words a high cosine.
        self.floor = float(
            np.clip((probes @ probes.T)[np.triu_indices(len(probes), 1)].mean(), 0, 0.99)
        )

    def directions(self, texts: Sequence[str]) -> Table:
        """Unit vectors as int8."""
        values, scales = (
            np.empty((len(texts), self.width), np.int8),
            np.empty(len(texts), np.float32),
        )
        for rows in row_ranges(len(texts)):
            phrases = [text if self.spaces else split(text) for text in texts[rows]]
            table = Table(self.encoder.unit_vectors(phrases)).astype("int8")
            values[rows], scales[rows] = table.values, table.scales
        return Table(values, scales)

    def rarities(self, words: list[str]) -> np.ndarray:
        """How rare each word was in training, up to 1. Without counts, long means rare."""
        if self.known is None:
            return np.array([min(0.3 + 0.06 * len(word), 0.85) for word in words], np.float32)
        return self.known[[self.keys.get(word, -1) for word in words]]


class Names:
    """Texts, each a run of `words` from its place in `starts`. `vocabulary` numbers the words."""

    def __init__(self, texts: Sequence[str], reader: Reader, buckets: int) -> None:
        self.vocabulary: dict[str, int] = {}
        starts, words, asides = array("q", [0]), array("i"), bytearray()
        for text in texts:
            aside = False
            for word in in_context(split(text)):
                if word in "()":
                    aside = word == "("
                else:
                    words.append(self.vocabulary.setdefault(word, len(self.vocabulary)))
                    asides.append(aside)
            starts.append(len(words))
        self.starts, self.words = np.array(starts, np.int64), np.array(words, np.int32)
        self.asides = np.array(asides, np.uint8)
        spelt = [word.lower() for word in self.vocabulary]
        self.letters, self.letter_starts = letters_of(spelt)
        self.hashes, self.grams = word_grams(self.letters, self.letter_starts, buckets)
        self.gram_starts = self.letter_starts + np.arange(len(spelt) + 1)
        self.numbers = np.fromiter(map(value_of, self.vocabulary), np.uint64, len(spelt))
        self.rarities = reader.rarities(spelt)
        self.vectors, self.word_vectors = reader.directions(texts), reader.directions(spelt)

    def __len__(self) -> int:
        return len(self.starts) - 1


def letters_of(words: list[str]) -> tuple[np.ndarray, np.ndarray]:
    """The words' code points in one array, and where each word starts."""
    letters = np.frombuffer("".join(words).encode("utf-32-le"), np.uint32)
    return letters, np.cumsum([0, *map(len, words)], dtype=np.int64)
