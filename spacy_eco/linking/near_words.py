"""The words of a list that a word of a text might stand for."""

from bisect import bisect_left
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator

from gensim_eco.encoder import Adapter, Encoder
from gensim_eco.matching.clusters import Clusters
from gensim_eco.matching.names import Reader
from gensim_eco.matching.words import value_of

_BY_MEANING = 6  # words for one, at most
_LEAST_COSINE = 0.5  # on a scale where unrelated words have 0
_LEAST_COSINE_ALONE = 0.65
_SHORTEST, _SHORTEST_ALONE, _LONGEST = 4, 6, 40  # letters in a word that may be misspelt
_ALPHABET = 40  # the list's commonest letters, which a slip may have lost


class NearWords:
    """Finds words by their value ("2" and "II"), by one slip of the pen, and by their vectors."""

    def __init__(self, words: Iterable[str], model: Encoder, stop_words: set[str]) -> None:
        self._words, self._stop_words = set(words), stop_words
        self._by_value = defaultdict(list)
        for word in self._words:
            if value := value_of(word):
                self._by_value[value].append(word)
        self._spelt = sorted(filter(self._is_spelt, self._words))
        letters = Counter("".join(self._spelt)).most_common(_ALPHABET)
        self._alphabet = [letter for letter, _ in letters]
        self._reader = Reader(Adapter(model))
        self._vectors = self._reader.directions(self._spelt)
        self._clusters = Clusters(self._vectors)

    def of(self, words: list[str]) -> list[dict[str, bool]]:
        """Each word's partners, and whether the two are alike enough with no other word to help."""
        spelt = list(filter(self._is_spelt, words))
        near = dict(zip(spelt, map(self._partners, spelt, self._nearest(spelt)), strict=True))
        return [
            dict.fromkeys(self._by_value.get(value_of(word), ()), False)
            | near.get(word, {})
            | ({word: True} if word in self._words else {})
            for word in words
        ]

    def _partners(self, word: str, cosines: dict[str, float]) -> dict[str, bool]:
        """Alone, a word that the model knows is no slip: "aspiring" is not aspirin."""
        is_known, is_long = word in self._reader.keys, len(word) >= _SHORTEST_ALONE
        partners = {
            other: cosine >= _LEAST_COSINE_ALONE and (is_known or is_long)
            for other, cosine in cosines.items()
            if not (word.endswith(other) or other.endswith(word))  # "stable" and "unstable"
        }
        for other in self._words.intersection(self._slips(word)):
            if max(len(word), len(other)) >= _SHORTEST:
                is_slip = not is_known and (is_long or word == f"{other}s")
                partners[other] = partners.get(other, False) or is_slip
        return partners

    def _nearest(self, words: list[str]) -> Iterator[dict[str, float]]:
        own, floor = self._reader.directions(words), self._reader.floor
        nearest = self._clusters.nearest(own, _BY_MEANING)
        for row, found in zip(own.decode(), nearest, strict=True):
            found = found[found >= 0]
            cosines = (self._vectors.decode(found) @ row - floor) / (1 - floor)
            pairs = zip(found.tolist(), cosines.tolist(), strict=True)
            yield {self._spelt[at]: cosine for at, cosine in pairs if cosine >= _LEAST_COSINE}

    def _slips(self, word: str) -> list[str]:
        """The word with a letter dropped, exchanged with the next, added or changed."""
        slips = []
        for at in range(len(word) + 1):
            before, rest, after = word[:at], word[at:], word[at + 1 :]
            place = bisect_left(self._spelt, before)
            if place == len(self._spelt) or not self._spelt[place].startswith(before):
                break
            slips += [before + after, before + after[:1] + rest[:1] + after[1:]]
            slips += [f"{before}{new}{end}" for end in (rest, after) for new in self._alphabet]
        return slips

    def _is_spelt(self, word: str) -> bool:
        """Whether it has near words at all, other than those of its value."""
        return 2 < len(word) <= _LONGEST and not word[0].isdigit() and word not in self._stop_words
