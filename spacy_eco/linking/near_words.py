"""The words of a list that a word of a text might stand for. We call them its partners.

A partner is the same word, its singular or plural, one of the same value ("2" and "II"), one that
is a slip of the pen away, or one with a near vector. Most are only good enough beside other words
that fit a name too.
"""

from bisect import bisect_left
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator

from gensim_eco.matching.clusters import Clusters
from gensim_eco.matching.lexicon import Lexicon
from gensim_eco.matching.reader import Reader
from gensim_eco.matching.words import value_of

# One word's partners, each with whether the two are alike enough with no other word to help.
Partners = dict[str, bool]

_MOST_BY_MEANING = 6  # partners for one word
_LEAST_COSINE = 0.5  # on a scale where unrelated words have 0
_LEAST_COSINE_ALONE = 0.65

# These count letters.
_SHORTEST_WORD = 3
_LONGEST_WORD = 40
_SHORTEST_WITH_A_SLIP = 4
_SHORTEST_ALONE = 6
_STEM = 5
_ALPHABET_SIZE = 40  # the list's commonest letters, which a slip may have lost


class NearWords:
    """Finds partners among the `words` of a list."""

    def __init__(
        self, words: Iterable[str], reader: Reader, stop_words: set[str], lexicon: Lexicon
    ) -> None:
        self._words = set(words)
        self._stop_words = stop_words
        self._lexicon = lexicon

        self._words_by_value = defaultdict(list)
        self._words_by_singular = defaultdict(list)
        for word in self._words:
            self._words_by_singular[lexicon.singular(word)].append(word)
            value = value_of(word)
            if value:
                self._words_by_value[value].append(word)

        self._ordinary_words = sorted(word for word in self._words if self._is_ordinary(word))
        letter_counts = Counter("".join(self._ordinary_words))
        self._alphabet = [letter for letter, _ in letter_counts.most_common(_ALPHABET_SIZE)]

        self._reader = reader
        self._vectors = self._reader.directions(self._ordinary_words)
        self._clusters = Clusters(self._vectors)

    def partners_of(self, words: list[str]) -> list[Partners]:
        """The partners of each of these words of a text."""
        ordinary_words = [word for word in words if self._is_ordinary(word)]
        cosines_of = dict(zip(ordinary_words, self._nearest(ordinary_words), strict=True))

        result = []
        for word in words:
            partners = dict.fromkeys(self._words_by_value.get(value_of(word), ()), False)
            if word in cosines_of:
                partners |= self._by_meaning_and_spelling(word, cosines_of[word])
                same_singular = self._words_by_singular.get(self._lexicon.singular(word), ())
                partners |= dict.fromkeys(same_singular, True)
            if word in self._words:
                partners[word] = True
            result.append(partners)
        return result

    def _by_meaning_and_spelling(self, word: str, cosines: dict[str, float]) -> Partners:
        is_known = word in self._reader.keys
        is_long = len(word) >= _SHORTEST_ALONE
        partners = {}

        for other, cosine in cosines.items():
            differs_by_prefix = word.endswith(other) or other.endswith(word)  # stable, unstable
            if not differs_by_prefix:
                # A short unknown word's vector is a guess from a few letters.
                is_near = cosine >= _LEAST_COSINE_ALONE and (is_known or is_long)
                # One with the same stem is a related thing: "epididymis" and "epididymitis".
                partners[other] = is_near and word[:_STEM] != other[:_STEM]

        for other in self._words.intersection(self._slips(word)):
            if max(len(word), len(other)) >= _SHORTEST_WITH_A_SLIP:
                # Alone, a word that the model knows is no slip: "aspiring" is not aspirin.
                is_sure_slip = not is_known and is_long
                partners[other] = partners.get(other, False) or is_sure_slip
        return partners

    def _nearest(self, words: list[str]) -> Iterator[dict[str, float]]:
        """For each word, the list's words that have near vectors, with their cosines."""
        vectors = self._reader.directions(words)
        floor = self._reader.floor  # the cosine of unrelated words
        nearest_rows = self._clusters.nearest(vectors, _MOST_BY_MEANING)
        for vector, rows in zip(vectors.decode(), nearest_rows, strict=True):
            rows = rows[rows >= 0]  # it pads with -1
            cosines = (self._vectors.decode(rows) @ vector - floor) / (1 - floor)
            yield {
                self._ordinary_words[row]: cosine
                for row, cosine in zip(rows.tolist(), cosines.tolist(), strict=True)
                if cosine >= _LEAST_COSINE
            }

    def _slips(self, word: str) -> list[str]:
        """The word with a letter dropped, exchanged with the next, added or changed."""
        slips = []
        for place in range(len(word) + 1):
            before = word[:place]
            if not self._starts_a_word(before):
                break  # no slip from here on can give a word of the list
            letter = word[place : place + 1]
            after = word[place + 1 :]
            slips.append(before + after)
            slips.append(before + after[:1] + letter + after[1:])
            slips += [f"{before}{added}{letter}{after}" for added in self._alphabet]
            slips += [f"{before}{changed}{after}" for changed in self._alphabet]
        return slips

    def _starts_a_word(self, prefix: str) -> bool:
        words = self._ordinary_words
        place = bisect_left(words, prefix)
        return place < len(words) and words[place].startswith(prefix)

    def _is_ordinary(self, word: str) -> bool:
        """Whether it may have partners by meaning and spelling, unlike a number or a stop word."""
        if not _SHORTEST_WORD <= len(word) <= _LONGEST_WORD:
            return False
        return not word[0].isdigit() and word not in self._stop_words
