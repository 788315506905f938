"""Choosing the phrases of a corpus to put to a teacher, in one pass and in bounded memory."""

from collections.abc import Iterable, Iterator, Sequence

import numpy as np

from ..vectors import EcoKeyedVectors

LONGEST = 24  # tokens in a phrase
FUNCTION_SHARE = 0.4  # the commonest words, which make up this much of a text, carry little
_PIECE = 1 << 18


class Lottery:
    """Each anchor in the text draws a lot, and the phrases around the lowest lots stay.

    Args:
        anchors: whether a phrase may start or end on each word.
        odds: how much less likely each word is to win than others.
        sizes: how often a phrase has 2, 3, 4 and more anchors.
        widened: how often it also takes the token on one side, such as an article or a full stop.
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
        self.anchors = np.append(anchors, [False, False])  # for the corpus's two markers
        self.odds, self.sizes, self.widened, self.wanted = odds, np.cumsum(sizes), widened, wanted
        self.random = np.random.default_rng(seed)
        self.phrases, self.lots = [np.zeros((0, LONGEST), np.int32)], [np.zeros(0)]
        self.limit = np.inf if wanted else 0

    def add(self, ids: np.ndarray) -> None:
        """Let a piece of the corpus draw."""
        places = np.flatnonzero(self.anchors[ids])
        lots = self.random.exponential(self.odds[ids[places]])
        centres = np.flatnonzero(lots < self.limit)
        chance = self.random.random((4, len(places)), np.float32)[:, centres]
        found = self._around(ids, places, centres, chance)
        self.phrases.append(found[found[:, 1] >= 0])
        self.lots.append(lots[centres][found[:, 1] >= 0])
        if sum(map(len, self.lots[1:])) > self.wanted:
            self.winners()

    def winners(self) -> np.ndarray:
        """The different phrases so far, from the lowest lot up."""
        order = np.argsort(lots := np.concatenate(self.lots), kind="stable")
        rows = np.concatenate(self.phrases)[order]
        kept = _firsts(rows)[: self.wanted]
        self.phrases, self.lots = [rows[kept]], [lots[order][kept]]
        if 0 < len(kept) == self.wanted:
            self.limit = self.lots[0][-1]
        return self.phrases[0]

    def _around(
        self, ids: np.ndarray, places: np.ndarray, centres: np.ndarray, chance: np.ndarray
    ) -> np.ndarray:
        """A phrase around each of `places[centres]`, without an unknown word or a sentence end."""
        padded = np.append(ids, -1)  # which is also read before the first
        stretch = np.cumsum(ids < 0)[places]
        lowest = np.searchsorted(stretch, stretch[centres])
        highest = np.searchsorted(stretch, stretch[centres], "right") - 1
        others = 1 + np.searchsorted(self.sizes, chance[0])
        first = centres - (chance[1] * (others + 1)).astype(int)
        first = np.maximum(np.minimum(first, highest - others), lowest)
        start, end = places[first], places[np.minimum(first + others, highest)]
        start -= (chance[2] < self.widened) & (padded[start - 1] >= 0)
        end += (chance[3] < self.widened) & (padded[end + 1] >= 0)
        at = start[:, np.newaxis] + np.arange(LONGEST)
        return padded[np.where(at <= end[:, np.newaxis], at, -1)].astype(np.int32)


def choose_phrases(
    wv: EcoKeyedVectors, corpus: Iterable[np.ndarray], wanted: int, seed: int
) -> np.ndarray:
    """Up to `wanted` different phrases, as rows of word ids that are padded with -1.

    Half favour rare words, so that each is seen in company. Half are as the text has them, which
    teaches what common words add.
    """
    counts = np.maximum(wv.counts(), 1)
    order = np.argsort(-counts, kind="stable")
    words = np.array([any(map(str.isalnum, str(key))) for key in wv.index_to_key])
    content = words.copy()
    content[order[np.cumsum(counts[order]) < FUNCTION_SHARE * counts.sum()]] = False
    longer = (0.5, 0.24, 0.12, 0.04, 0.03, 0.03, 0.02, 0.02)
    rare = Lottery(content, counts**0.7, longer, 0.2, wanted // 2, seed)
    shorter = (0.3, 0.3, 0.2, 0.1, 0.05, 0.05)
    usual = Lottery(words, np.ones(len(wv)), shorter, 0, wanted - wanted // 2, seed + 1)
    for ids in pieces(corpus):
        rare.add(ids)
        usual.add(ids)
    phrases = np.concatenate([rare.winners(), usual.winners()])
    return phrases[_firsts(phrases)]


def pieces(corpus: Iterable[np.ndarray]) -> Iterator[np.ndarray]:
    """The ids in pieces of one size, so that a file and a list of sentences give one result."""
    held = np.zeros(0, np.int32)
    for ids in corpus:
        held = np.concatenate([held, ids])
        while len(held) >= _PIECE:
            piece, held = held[:_PIECE], held[_PIECE:]
            yield piece
    yield held


def _firsts(rows: np.ndarray) -> np.ndarray:
    return np.sort(np.unique(rows.view(f"V{rows.itemsize * LONGEST}"), return_index=True)[1])
