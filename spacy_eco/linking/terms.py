"""A matcher's list, as the linker looks it up: the ids of a name, and the names of an id."""

from collections.abc import Hashable, Iterable
from itertools import chain

from gensim_eco import EcoMatcher
from gensim_eco.teaching.abbreviations import words_spanned

from .initials import initials_of
from .short_names import short_names
from .wording import Wording, words_of

_STEM = 4  # first letters that two forms of one word share
_SHORTEST_LONG_NAME = 6  # characters


class Terms:
    """The list's names and their short names.

    Attributes:
        names: the different names, and after them the short names that the list lacks.
        words: the folded words of each of those.
        qualifiers: for each short name, what each of its ids had in brackets.
        companies: the short names that lost a legal form.
    """

    def __init__(self, matcher: EcoMatcher, stop_words: Iterable[str]) -> None:
        self.lexicon = matcher.scorer.lexicon
        self.wording = Wording(matcher.names, stop_words)
        self.names_by_id: dict[Hashable, list[str]] = {}
        self._ids_by_name: dict[str, list[Hashable]] = {}
        for entry_id, name in zip(matcher.ids, matcher.names, strict=True):
            self.names_by_id.setdefault(entry_id, []).append(name)
            self._ids_by_name.setdefault(name, []).append(entry_id)

        self.words = {name: words_of(name) for name in self._ids_by_name}
        self.qualifiers: dict[str, dict[Hashable, str]] = {}
        self.companies: set[str] = set()
        self._add_short_names()
        self.names = list(self._ids_by_name)
        self._long_names: dict[Hashable, LongNames] = {}

    def has(self, name: str) -> bool:
        """Whether it is one of the names, just as it is written."""
        return name in self._ids_by_name

    def is_short(self, name: str) -> bool:
        """Whether it is a short name, which the list itself lacks."""
        return name in self.qualifiers

    def ids_of(self, names: Iterable[str]) -> tuple[Hashable, ...]:
        """The different ids that have any of these names."""
        ids = chain.from_iterable(self._ids_by_name[name] for name in names)
        return tuple(dict.fromkeys(ids))

    def long_names(self, entry_id: Hashable) -> "LongNames":
        """An id's names, ready to be compared with abbreviations. An id may have thousands."""
        if entry_id not in self._long_names:
            names = self.names_by_id[entry_id]
            self._long_names[entry_id] = LongNames(names, self.wording.small_words)
        return self._long_names[entry_id]

    def _add_short_names(self) -> None:
        for name, ids in self._ids_by_name.items():
            for short in short_names(name, self.words[name], self.wording, self.lexicon):
                if short.text in self._ids_by_name or not words_of(short.text):
                    continue
                for entry_id in ids:
                    self.qualifiers.setdefault(short.text, {}).setdefault(entry_id, short.qualifier)
                if short.is_company:
                    self.companies.add(short.text)
        self._ids_by_name |= {text: list(by_id) for text, by_id in self.qualifiers.items()}
        self.words |= {text: words_of(text) for text in self.qualifiers}


class LongNames:
    """The names of one id that are no abbreviations themselves."""

    def __init__(self, names: list[str], small_words: set[str]) -> None:
        self._initials: set[str] = set()
        self._stems: set[str] = set()
        self._names: list[list[str]] = []
        self._spells_out: dict[str, bool] = {}
        for name in names:
            words = words_of(name)
            if len(name) >= _SHORTEST_LONG_NAME:
                self._names.append(words)
                self._initials |= initials_of(words, small_words)
                self._stems.update(word[:_STEM] for word in words)

    def have_initials(self, letters: str) -> bool:
        """Whether these are the initials of one of the names."""
        return letters in self._initials

    def share_a_word(self, words: list[str]) -> bool:
        """Whether one of the names has one of these words, or a word that starts alike."""
        return any(word[:_STEM] in self._stems for word in words if len(word) >= _STEM)

    def spell_out(self, letters: str) -> bool:
        """Whether one of the names could be the long form of these letters."""
        if letters not in self._spells_out:
            long_enough = (words for words in self._names if len("".join(words)) > 2 * len(letters))
            self._spells_out[letters] = any(words_spanned(letters, words) for words in long_enough)
        return self._spells_out[letters]
