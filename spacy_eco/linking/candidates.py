"""The few spans of a text that may be names of a list."""

from bisect import bisect_left
from collections import defaultdict
from collections.abc import Iterator, Mapping

from .wording import Piece, Wording, words_of

_MOST_TOKENS = 16  # in a span that is worded otherwise than its name
_ENOUGH_WORDS = 3  # for a span to leave out its name's first, as "iPhone 15 Pro" does "Apple"
# A span holds one of these only if its name does: "failure and kidney" is no kidney failure.
_JOINING = frozenset(["and", "or", "but", "nor", "und", "et", "ou"])
_SMALL_NUMBER = 2  # digits; such a number in a text is hardly ever a name

Partners = Mapping[str, bool]  # of one word, as `NearWords.of` gives them


class Candidates:
    """The names of a list, by their letters and by their main words."""

    def __init__(self, names: list[str], wording: Wording) -> None:
        self._small, self._words = wording.small, {}
        by_letters, holders, by_size = defaultdict(list), defaultdict(set), defaultdict(set)
        for name in dict.fromkeys(names):
            letters = "".join(words_of(name))
            if len(letters) > _SMALL_NUMBER or not letters.isdigit():
                by_letters[letters].append(name)
                words = self._words[name] = wording.main_words(name)
                by_size[len(words)].add(name)
                for word in words:
                    holders[word].add(name)
        self._by_letters, self._letters = dict(by_letters), sorted(by_letters)
        self.holders, self._by_size = dict(holders), dict(by_size)
        self._alone = {word: names & by_size[1] for word, names in holders.items()}

    def same_letters(self, pieces: list[Piece]) -> Iterator[tuple[int, int, list[str]]]:
        """Each span with the letters of some names, wherever either breaks them into words."""
        for start, first in enumerate(pieces):
            letters = ""
            for last in range(start, len(pieces) if first.letters else 0):
                if pieces[last].letters:
                    letters += pieces[last].letters
                    at = bisect_left(self._letters, letters)
                    if at == len(self._letters) or not self._letters[at].startswith(letters):
                        break
                    if self._letters[at] == letters:
                        yield start, last + 1, self._by_letters[letters]

    def reworded(
        self, pieces: list[Piece], partners: Mapping[str, Partners]
    ) -> Iterator[tuple[int, int, set[str]]]:
        """Each span whose main words pair off, in any order, with those of some names."""
        for start, first in enumerate(pieces):
            if first.is_initial or (first.words and partners[first.words[0]]):
                for length, names in self._openings(pieces[start : start + _MOST_TOKENS], partners):
                    yield start, start + length, names

    def _openings(
        self, pieces: list[Piece], partners: Mapping[str, Partners]
    ) -> Iterator[tuple[int, set[str]]]:
        """The spans that start with the first piece, while some name has all their words."""
        words: list[Partners] = []
        names: set[str] = set()
        initial, is_parted = pieces[0].letters if pieces[0].is_initial else "", False
        is_joined = False
        for length, piece in enumerate(pieces, 1):
            if piece.mark:
                return
            if piece.is_initial or not piece.words:
                continue
            for word in piece.words:
                if is_small := bool(words) and word in self._small:
                    is_parted, is_joined = is_parted or len(word) > 1, is_joined or word in _JOINING
                else:
                    names = self._holding(words, names, partners[word])
                    words = [*words, partners[word]]
                    if len(words) > 1 and not names:
                        return
            if not is_small:
                fitting = self._fitting(words, names, initial, length >= _ENOUGH_WORDS)
            elif len(word) == 1:  # "hepatitis A"
                last = partners[word]
                fitting = self._fitting(
                    [*words, last], self._holding(words, names, last), "", False
                )
            else:
                continue
            if fitting and is_joined:
                fitting = {name for name in fitting if not _JOINING.isdisjoint(words_of(name))}
            elif fitting and is_parted:
                fitting = {name for name in fitting if self._may_part(name, words[0])}
            if fitting:
                yield length, fitting

    def _may_part(self, name: str, first: Partners) -> bool:
        """Small words come of turning a name round: "loss of hair", but not "John or Smith"."""
        return self._words[name][0] not in first or not self._small.isdisjoint(words_of(name))

    def _holding(self, words: list[Partners], names: set[str], last: Partners) -> set[str]:
        """The names with a partner for each word. `names` has them for two `words` or more."""
        earlier = [self.holders[word] for word in words[0]] if len(words) == 1 else [names]
        return set().union(*[some & self.holders[word] for some in earlier for word in last])

    def _fitting(
        self, words: list[Partners], names: set[str], initial: str, is_long: bool
    ) -> set[str]:
        """Those of the names that have no other words, unless the first may be left out."""
        if len(words) == 1 and not initial:
            return set().union(*[self._alone[word] for word, sure in words[0].items() if sure])
        if len(words) == 1:
            names = set().union(*[self.holders[word] for word in words[0]])
        has = set().union(*words).issuperset
        fitting = {n for n in names & self._by_size.get(len(words), set()) if has(self._words[n])}
        is_long = is_long and len(words) >= _ENOUGH_WORDS
        for name in names & self._by_size.get(len(words) + 1, set()) if initial or is_long else ():
            first, *rest = self._words[name]
            if has(rest) and (first[0] == initial if initial else "," not in name):
                fitting.add(name)
        return fitting
