"""All that the student learns from, as word numbers, and the drawing of batches from it."""

from __future__ import annotations

import itertools
from dataclasses import dataclass

import numpy as np

from .heads import Headed
from .kinds import Kinds
from .pairs import Pair
from .student import MARKERS
from .texts import LONGEST, PADDING, Numbering, lengths

# These pairs say what kind of thing a phrase is. The others only say that two texts are alike.
OF_KINDS = ("wordnet definitions", "wiktionary definitions", "hypernyms", "wordnet synonyms")
OF_SYNONYMS = ("wordnet synonyms", "wiktionary synonyms", "translations", "wiktionary definitions")
# The weight of a source's pairs, where it is not 1.
SOURCE_WEIGHTS = {"hypernyms": 0.5, "tools": 0.5}
LEAST_KNOWN = 0.8  # of the tokens of a definition
FROM_AND_TO = 0.3  # the share of the phrases with roles that have these two markers


@dataclass
class PairBatch:
    """Pairs of one source."""

    firsts: np.ndarray
    seconds: np.ndarray
    weights: np.ndarray
    teaches_kinds: bool

    def __getitem__(self, rows: np.ndarray) -> PairBatch:
        return PairBatch(
            self.firsts[rows], self.seconds[rows], self.weights[rows], self.teaches_kinds
        )

    def same_text(self) -> np.ndarray:
        """Which two different pairs share a text, and so are no rivals."""
        factors = np.random.default_rng(0).integers(2**40, size=LONGEST)
        first_hashes = self.firsts @ factors
        second_hashes = self.seconds @ factors
        same = first_hashes[:, np.newaxis] == first_hashes
        same |= second_hashes[:, np.newaxis] == second_hashes
        same |= first_hashes[:, np.newaxis] == second_hashes
        np.fill_diagonal(same, False)
        return same


class Lessons:
    """Texts with their targets, pairs by their source, and phrases with their heads or kinds."""

    def __init__(
        self,
        numbering: Numbering,
        texts: list[str],
        targets: np.ndarray,
        pairs: dict[str, list[Pair]],
        headed: list[Headed],
        kinds: Kinds,
    ) -> None:
        self.texts = numbering.of_tokens([text.split() for text in texts])
        self.targets = targets
        self.pairs = {name: _numbered(name, pairs[name], numbering) for name in pairs}
        self.headed = numbering.of_tokens([phrase.tokens for phrase in headed])
        self.heads = np.array([phrase.head for phrase in headed])
        self.markers = np.array([numbering.number_of[marker] for marker in MARKERS])
        self.bigrams, self.bigram_synonyms = _bigrams_with_synonyms(self.pairs)

        kind_texts = numbering.of_texts(kinds.texts)
        is_known = numbering.known_shares(kind_texts) >= LEAST_KNOWN
        self.kind_texts = kind_texts[is_known]
        self.kind_vectors = kinds.vectors[kinds.rows[is_known]]
        self.kind_weights = kinds.weights[is_known]

        # What fills a role: a phrase of two words that ends in its head, or that head alone.
        is_filler = (lengths(self.headed) == 2) & (self.heads == 1)
        is_filler &= numbering.known_shares(self.headed) == 1
        is_filler &= ~np.isin(self.headed, self.markers).any(axis=1)
        self._fillers = self.headed[is_filler, :2]

    def draw_kinds(
        self, count: int, chance: np.random.Generator
    ) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """Texts, where their order parts should point, and how sure that is."""
        rows = chance.integers(len(self.kind_texts), size=count)
        return self.kind_texts[rows], self.kind_vectors[rows], self.kind_weights[rows]

    def draw_reversals(self, count: int, chance: np.random.Generator) -> list[np.ndarray]:
        """Phrases of two words, the same in reverse, and a synonym of each."""
        rows = chance.integers(len(self.bigrams), size=count)
        reverses = self.bigrams[rows]
        reverses[:, :2] = reverses[:, [1, 0]]
        return [self.bigrams[rows], reverses, self.bigram_synonyms[rows]]

    def pair_batches(
        self, size: int, epochs: float, chance: np.random.Generator
    ) -> list[PairBatch]:
        """The batches of all epochs, in the order to take them."""
        batches = []
        for _ in range(int(np.ceil(epochs))):
            epoch = []
            for source in self.pairs.values():
                order = chance.permutation(len(source.weights))
                epoch += [source[rows] for rows in np.array_split(order, len(order) // size + 1)]
            batches += [epoch[place] for place in chance.permutation(len(epoch))]
        return batches[: round(len(batches) * epochs / np.ceil(epochs))]

    def draw_targets(
        self, count: int, chance: np.random.Generator
    ) -> tuple[np.ndarray, np.ndarray]:
        """Texts, and where their topic parts should point."""
        rows = chance.integers(len(self.texts), size=count)
        return self.texts[rows], self.targets[rows].astype(np.float32)

    def draw_heads(self, count: int, chance: np.random.Generator) -> tuple[np.ndarray, np.ndarray]:
        """Phrases, and the places of their heads."""
        rows = chance.integers(len(self.headed), size=count)
        return self.headed[rows], self.heads[rows]

    def draw_roles(self, count: int, chance: np.random.Generator) -> np.ndarray:
        """Phrases such as "from A to B", then each as "to B from A", and then as "from B to A"."""
        phrases = np.full((3, count, LONGEST), PADDING, np.int32)
        for row in range(count):
            # "(" sets a qualifier apart, and is no role that two nouns could swap.
            one, other = chance.choice(self.markers[:-1], 2, replace=False)
            if chance.random() < FROM_AND_TO:
                one, other = self.markers[:2]
            fillers = self._fillers[chance.integers(len(self._fillers), size=2)]
            first, second = (filler[chance.integers(2) :] for filler in fillers)
            orders = [
                [one, *first, other, *second],
                [other, *second, one, *first],
                [one, *second, other, *first],
            ]
            phrases[:, row, : len(orders[0])] = orders
        return phrases


def _numbered(source: str, pairs: list[Pair], numbering: Numbering) -> PairBatch:
    firsts = numbering.of_texts([pair.first for pair in pairs])
    seconds = numbering.of_texts([pair.second for pair in pairs])
    weights = np.array([pair.weight for pair in pairs], np.float32) * SOURCE_WEIGHTS.get(source, 1)
    is_known = numbering.known_shares(firsts) == 1
    is_known &= numbering.known_shares(seconds) >= LEAST_KNOWN
    return PairBatch(firsts, seconds, weights, source in OF_KINDS)[is_known]


def _bigrams_with_synonyms(pairs: dict[str, PairBatch]) -> tuple[np.ndarray, np.ndarray]:
    """Phrases of two words, each with one other word that means the same."""
    bigrams = []
    synonyms = []
    for source in OF_SYNONYMS:
        for phrases, words in itertools.permutations([pairs[source].firsts, pairs[source].seconds]):
            fits = (lengths(phrases) == 2) & (lengths(words) == 1)
            fits &= (phrases[:, :2] != words[:, :1]).all(axis=1)
            bigrams.append(phrases[fits])
            synonyms.append(words[fits])
    return np.concatenate(bigrams), np.concatenate(synonyms)
