"""Choosing the texts of a corpus to put to a teacher, in bounded memory.

A phrase is a row of `LONGEST` word ids, padded with -1. The choice is a weighted reservoir sample:
each word of the text draws a random lot, and the phrases around the lowest lots are kept.
"""

from collections.abc import Iterable, Sequence
from typing import Any, NamedTuple

import numpy as np

from ..expressions.finding import Expressions, find_expressions, searchable_ids
from ..training.pieces import even_pieces, stored_ids
from ..vectors import EcoKeyedVectors

LONGEST = 24  # tokens in a phrase
FUNCTION_SHARE = 0.4  # the commonest words, which make up this much of a text, carry little
EXPRESSION_SHARE = 0.2  # of the texts, at most
_PADDING = -1

# The shares of phrases with 2, 3, 4 and more anchors.
_SIZES_AROUND_RARE_WORDS = (0.5, 0.24, 0.12, 0.04, 0.03, 0.03, 0.02, 0.02)
_SIZES_OF_USUAL_PHRASES = (0.3, 0.3, 0.2, 0.1, 0.05, 0.05)


class Texts(NamedTuple):
    """What a teacher is asked about. No text is there twice."""

    words: np.ndarray  # their ids
    phrases: np.ndarray  # padded rows of ids
    expressions: Expressions


class Questions(Sequence[list[Any]]):
    """Rows of word ids as lists of tokens, which are made only when they are read."""

    def __init__(self, keys: list[Any], rows: np.ndarray) -> None:
        self.keys = keys
        self.rows = rows

    def __len__(self) -> int:
        return len(self.rows)

    def __getitem__(self, place: Any) -> Any:
        if isinstance(place, slice):
            return [self._tokens(row) for row in self.rows[place]]
        return self._tokens(self.rows[place])

    def _tokens(self, row: np.ndarray) -> list[Any]:
        return [self.keys[word] for word in row.tolist() if word != _PADDING]


class Lottery:
    """Each anchor in the text draws a lot, and the phrases around the lowest lots stay.

    Args:
        anchors: for each word, whether a phrase may start or end on it.
        odds: for each word, how much less likely than others it is to win.
        sizes: how often a phrase has 2, 3, 4 and more anchors.
        widened: how often it also takes the token on one side, such as an article or a full stop.
        wanted: how many phrases to keep.
        seed: of the lots.
    """

    def __init__(
        self,
        anchors: np.ndarray,
        odds: np.ndarray,
        sizes: Sequence[float],
        widened: float,
        wanted: int,
        seed: int,
    ) -> None:
        # The ids -1 and -2, for an unknown word and a sentence's end, read the two added places.
        self.anchors = np.append(anchors, [False, False])
        self.odds = odds
        self.cumulative_sizes = np.cumsum(sizes)
        self.widened = widened
        self.wanted = wanted
        self.random = np.random.default_rng(seed)
        # The first array of each list holds the winners so far, and the rest their challengers.
        self.phrases = [np.zeros((0, LONGEST), np.int32)]
        self.lots = [np.zeros(0)]
        self.lot_to_beat = np.inf if wanted else 0

    def add(self, ids: np.ndarray) -> None:
        """Let a piece of the corpus draw."""
        places = np.flatnonzero(self.anchors[ids])
        lots = self.random.exponential(self.odds[ids[places]])
        centres = np.flatnonzero(lots < self.lot_to_beat)
        # Every anchor draws its dice, so that a phrase's shape does not depend on who else won.
        dice = self.random.random((4, len(places)), np.float32)[:, centres]
        phrases = self._phrases_around(ids, places, centres, dice)
        has_two_words = phrases[:, 1] >= 0
        self.phrases.append(phrases[has_two_words])
        self.lots.append(lots[centres][has_two_words])
        challengers = sum(map(len, self.lots[1:]))
        if challengers > self.wanted:
            self.winners()

    def winners(self) -> np.ndarray:
        """The different phrases so far, from the lowest lot up. The others are forgotten."""
        lots = np.concatenate(self.lots)
        order = np.argsort(lots, kind="stable")
        phrases = np.concatenate(self.phrases)[order]
        kept = first_occurrences(phrases)[: self.wanted]
        self.phrases = [phrases[kept]]
        self.lots = [lots[order][kept]]
        if self.wanted and len(kept) == self.wanted:
            self.lot_to_beat = self.lots[0][-1]
        return self.phrases[0]

    def _phrases_around(
        self, ids: np.ndarray, places: np.ndarray, centres: np.ndarray, dice: np.ndarray
    ) -> np.ndarray:
        """A phrase around each of `places[centres]`, without an unknown word or a sentence end."""
        size_die, shift_die, left_die, right_die = dice

        # A stretch is a run of known words. These are its first and last anchors.
        stretches = np.cumsum(ids < 0)[places]
        lowest = np.searchsorted(stretches, stretches[centres])
        highest = np.searchsorted(stretches, stretches[centres], "right") - 1

        # The centre may be any of the phrase's anchors, as far as the stretch allows.
        other_anchors = 1 + np.searchsorted(self.cumulative_sizes, size_die)
        first = centres - (shift_die * (other_anchors + 1)).astype(int)
        first = np.maximum(np.minimum(first, highest - other_anchors), lowest)
        last = np.minimum(first + other_anchors, highest)
        start = places[first]
        end = places[last]

        # The added id is read both after the last token and, as place -1, before the first.
        padded = np.append(ids, _PADDING)
        start[(left_die < self.widened) & (padded[start - 1] >= 0)] -= 1
        end[(right_die < self.widened) & (padded[end + 1] >= 0)] += 1

        token_places = start[:, np.newaxis] + np.arange(LONGEST)
        token_places[token_places > end[:, np.newaxis]] = -1
        return padded[token_places].astype(np.int32)


def choose_texts(
    wv: EcoKeyedVectors,
    corpus: Iterable[np.ndarray],
    budget: int,
    seed: int,
    with_expressions: bool,
) -> Texts:
    """Up to `budget` texts: the commonest words for up to half, fixed expressions, and phrases."""
    keys = wv.index_to_key
    words = np.argsort(-wv.counts(), kind="stable")[: (budget + 1) // 2]
    with stored_ids(corpus) as ids:
        expressions = Expressions.none()
        if with_expressions:
            with searchable_ids(keys, ids.sentence_pieces()) as searchable:
                expressions = find_expressions(keys, searchable, int(EXPRESSION_SHARE * budget))
        room = budget - len(words) - len(expressions)
        phrases = choose_phrases(wv, ids.sentence_pieces(), room, seed)
    if not len(phrases):
        raise ValueError(
            "The sentences hold no phrase of the model's words. Give the text that it was trained "
            "on, cased and split in the same way."
        )
    # A phrase that is an expression too is asked once, as the expression.
    both = np.concatenate([as_phrases(expressions.rows), phrases])
    phrases = both[first_occurrences(both)][len(expressions) :]
    return Texts(words, phrases, expressions)


def choose_phrases(
    wv: EcoKeyedVectors, corpus: Iterable[np.ndarray], wanted: int, seed: int
) -> np.ndarray:
    """Up to `wanted` different phrases of a corpus of `wv`'s word ids, as padded rows.

    Half favour rare words, so that each is seen in company. Half are as the text has them, which
    teaches what common words add.
    """
    counts = np.maximum(wv.counts(), 1)
    is_word = np.array([any(map(str.isalnum, str(key))) for key in wv.index_to_key])
    commonest_first = np.argsort(-counts, kind="stable")
    is_among_commonest = np.cumsum(counts[commonest_first]) < FUNCTION_SHARE * counts.sum()
    is_content_word = is_word.copy()
    is_content_word[commonest_first[is_among_commonest]] = False

    around_rare_words = Lottery(
        anchors=is_content_word,
        odds=counts**0.7,
        sizes=_SIZES_AROUND_RARE_WORDS,
        widened=0.2,
        wanted=wanted // 2,
        seed=seed,
    )
    usual = Lottery(
        anchors=is_word,
        odds=np.ones(len(wv)),
        sizes=_SIZES_OF_USUAL_PHRASES,
        widened=0,
        wanted=wanted - wanted // 2,
        seed=seed + 1,
    )
    for ids in even_pieces(corpus):
        around_rare_words.add(ids)
        usual.add(ids)
    phrases = np.concatenate([around_rare_words.winners(), usual.winners()])
    return phrases[first_occurrences(phrases)]


def as_phrases(rows: np.ndarray) -> np.ndarray:
    """Shorter rows of word ids, padded to the width of a phrase."""
    missing = LONGEST - rows.shape[1]
    return np.pad(rows, ((0, 0), (0, missing)), constant_values=_PADDING).astype(np.int32)


def first_occurrences(phrases: np.ndarray) -> np.ndarray:
    """The place of each different phrase where it first occurs, in order."""
    as_single_values = phrases.view(f"V{phrases.itemsize * LONGEST}")
    _, places = np.unique(as_single_values, return_index=True)
    return np.sort(places)
