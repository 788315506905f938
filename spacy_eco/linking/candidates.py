"""The few spans of a text that may be names of a list.

There are two kinds. A span may have the very letters of a name, however it breaks them into words.
Or it may be a rewording: each of its main words has a partner among those of a name, in any order,
and the name has no word left over. `near_words` says what a word's partners are.
"""

from bisect import bisect_left
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping

from .near_words import Partners
from .wording import Piece, Wording, words_of

_MOST_TOKENS = 16  # in a rewording
_ENOUGH_WORDS = 3  # for a span to leave out its name's first, as "iPhone 15 Pro" does "Apple"
# A span holds one of these only if its name does: "failure and kidney" is no kidney failure.
_CONJUNCTIONS = frozenset(["and", "or", "but", "nor", "und", "et", "ou"])
_SMALL_NUMBER = 2  # digits; such a number in a text is hardly ever a name


class Candidates:
    """The names of a list, by their letters and by their main words.

    Attributes:
        names_with: for each main word, the names that have it.
    """

    def __init__(self, words_by_name: Mapping[str, list[str]], wording: Wording) -> None:
        self._small_words = wording.small_words
        self._main_words: dict[str, tuple[str, ...]] = {}
        by_letters = defaultdict(list)
        by_word_count = defaultdict(set)
        by_word = defaultdict(set)

        for name, all_words in words_by_name.items():
            letters = "".join(all_words)
            if letters.isdigit() and len(letters) <= _SMALL_NUMBER:
                continue
            words = wording.main_words(name, all_words)
            self._main_words[name] = words
            by_letters[letters].append(name)
            by_word_count[len(words)].add(name)
            for word in words:
                by_word[word].add(name)

        self.names_with = dict(by_word)
        self._by_letters = dict(by_letters)
        self._sorted_letters = sorted(by_letters)
        self._by_word_count = dict(by_word_count)
        self._one_word_names = {word: found & by_word_count[1] for word, found in by_word.items()}

    def same_letters(
        self, pieces: list[Piece], starts: Iterable[int]
    ) -> Iterator[tuple[int, int, list[str]]]:
        """The start and end of each span that has the letters of some names, and those names."""
        known = self._sorted_letters
        for start in starts:
            if not pieces[start].letters:
                continue
            letters = ""
            for last in range(start, len(pieces)):
                if not pieces[last].letters:
                    continue
                letters += pieces[last].letters
                place = bisect_left(known, letters)
                if place == len(known) or not known[place].startswith(letters):
                    break  # no name begins so
                if known[place] == letters:
                    yield start, last + 1, self._by_letters[letters]

    def reworded(
        self, pieces: list[Piece], starts: Iterable[int], partners: Mapping[str, Partners]
    ) -> Iterator[tuple[int, int, set[str]]]:
        """The start and end of each span that rewords some names, and those names."""
        for start in starts:
            first = pieces[start]
            has_partners = first.words and partners[first.words[0]]
            if first.is_initial or has_partners:
                ahead = pieces[start : start + _MOST_TOKENS]
                for length, names in self._rewordings_from_start(ahead, partners):
                    yield start, start + length, names

    def _rewordings_from_start(
        self, pieces: list[Piece], partners: Mapping[str, Partners]
    ) -> Iterator[tuple[int, set[str]]]:
        """The length and the names of each rewording that starts with the first piece.

        The span grows piece by piece, for as long as some name has a partner for all its words.
        """
        initial = pieces[0].letters if pieces[0].is_initial else ""
        span_words: list[Partners] = []  # the main words so far, each as its partners
        names: set[str] = set()  # those that cover them, once there are two
        has_small_word = False
        has_conjunction = False

        for length, piece in enumerate(pieces, 1):
            if piece.mark:
                return
            if piece.is_initial or not piece.words:
                continue

            for word in piece.words:
                # A span's first word is a main word, however small it is.
                is_small = len(span_words) > 0 and word in self._small_words
                if is_small:
                    has_small_word = has_small_word or len(word) > 1
                    has_conjunction = has_conjunction or word in _CONJUNCTIONS
                    continue
                names = self._names_covering(span_words, names, partners[word])
                span_words.append(partners[word])
                if len(span_words) > 1 and not names:
                    return

            # The piece's last word decides whether a span can end here.
            if not is_small:
                fitting = self._fitting(span_words, names, initial, length >= _ENOUGH_WORDS)
            elif len(word) == 1:
                fitting = self._fitting_with_letter(span_words, names, partners[word])
            else:
                continue

            if has_conjunction:
                fitting = {name for name in fitting if not _CONJUNCTIONS.isdisjoint(words_of(name))}
            elif has_small_word:
                fitting = {name for name in fitting if self._allows_small_word(name, span_words[0])}
            if fitting:
                yield length, fitting

    def _allows_small_word(self, name: str, first_word: Partners) -> bool:
        """Whether a span with a small word inside can reword the name.

        It can if it turns the name round, as "loss of hair" does, or if the name has one too.
        """
        is_turned_round = self._main_words[name][0] not in first_word
        return is_turned_round or not self._small_words.isdisjoint(words_of(name))

    def _names_covering(
        self, span_words: list[Partners], names: set[str], next_word: Partners
    ) -> set[str]:
        """The names with a partner for each of the span's words, and for the next word.

        `names` are those for the span so far. For a single word they are never gathered, as a
        common word has thousands.
        """
        if len(span_words) == 1:
            earlier_sets = [self.names_with[partner] for partner in span_words[0]]
        else:
            earlier_sets = [names]

        covering: set[str] = set()
        for earlier in earlier_sets:
            for partner in next_word:
                covering |= earlier & self.names_with[partner]
        return covering

    def _fitting_with_letter(
        self, span_words: list[Partners], names: set[str], letter: Partners
    ) -> set[str]:
        """The names that fit if a last letter counts as a main word, as in "hepatitis A"."""
        covering = self._names_covering(span_words, names, letter)
        return self._fitting([*span_words, letter], covering, initial="", has_enough_tokens=False)

    def _fitting(
        self, span_words: list[Partners], names: set[str], initial: str, has_enough_tokens: bool
    ) -> set[str]:
        """Those of the names that have no other words, unless their first may be left out.

        It may if the span starts with its `initial`, or if the span is long enough without it.
        """
        if len(span_words) == 1:
            [only_word] = span_words
            if not initial:
                sure_partners = [partner for partner, is_sure in only_word.items() if is_sure]
                return set().union(*[self._one_word_names[word] for word in sure_partners])
            names = set().union(*[self.names_with[partner] for partner in only_word])

        all_partners: set[str] = set().union(*span_words)
        equally_long = names & self._by_word_count.get(len(span_words), set())
        fitting = {name for name in equally_long if all_partners.issuperset(self._main_words[name])}

        is_long = has_enough_tokens and len(span_words) >= _ENOUGH_WORDS
        if not initial and not is_long:
            return fitting
        for name in names & self._by_word_count.get(len(span_words) + 1, set()):
            first_word, *other_words = self._main_words[name]
            if not all_partners.issuperset(other_words):
                continue
            # In a name such as "Cancer, Breast" the first word is the one that matters most.
            may_lack_first = first_word[0] == initial if initial else "," not in name
            if may_lack_first:
                fitting.add(name)
        return fitting
