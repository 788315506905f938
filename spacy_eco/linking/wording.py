"""A piece's words and punctuation, and what a text must keep of a name's words and capitals.

Words are split and folded as the matcher does it, so one piece may hold several, or none.
"""

import re
import unicodedata
from collections.abc import Iterable
from typing import NamedTuple

from gensim_eco.matching.words import split, value_of

from .signs import cut_at_signs

_INITIAL = re.compile(r"(?<!\S)[^\W\d_]\.(?!\S)")  # a letter and a dot, on their own
_JOINTS = frozenset("-\u2010\u2011\u2013/_'’®™")  # punctuation that a phrase goes on across
_CONSONANTS = frozenset("BCDFGHJKLMNPQRSTVWXZ")

# These count letters.
_LONGEST_SMALL_WORD = 3  # longer stop words, such as "back" and "without", tell names apart
_LONGEST_TINY_NAME = 2
_STEM = 3
_LONGEST_SHORT_ACRONYM = 4  # one so short may well be a word too


class Piece(NamedTuple):
    """A token, or one of the words and signs of a token that has signs inside."""

    text: str
    words: tuple[str, ...]
    letters: str  # those words run together
    is_initial: bool  # as "J." is
    mark: str  # punctuation that ends a phrase, or else empty


def words_of(text: str) -> list[str]:
    """The matcher's folded words, without brackets."""
    return [word for word in split(text) if word not in "()"]


def letters_of(text: str) -> str:
    """Those words run together, which is the same wherever a text breaks them."""
    return "".join(words_of(text))


def pieces_of(token: str) -> tuple[Piece, ...]:
    """Read one token's text."""
    return tuple(piece_of(part) for part in cut_at_signs(token))


def piece_of(text: str) -> Piece:
    """Read a text as one piece."""
    words = words_of(text)
    if text.isspace():
        # A line break is no mark, since prose is often wrapped, but a blank line or a tab is.
        is_gap = text.count("\n") > 1 or "\t" in text
        mark = "\t" if is_gap else ""
    elif words or text in _JOINTS:
        mark = ""
    else:
        mark = unicodedata.normalize("NFKC", text)
    is_initial = text.isupper() and _INITIAL.match(text) is not None
    return Piece(text, tuple(words), "".join(words), is_initial, mark)


BLANK = Piece("", (), "", is_initial=False, mark="")
# The matcher reads the plus of "Black+Decker" otherwise than that of "C++".
JOINING_PLUS = piece_of(words_of("a + b")[1])._replace(text="+")


def _stems(words: list[str]) -> set[str]:
    """The first letters of each word that is no number."""
    return {word[:_STEM] for word in words if word.isalpha() and len(word) >= _STEM}


class Wording:
    """The rules that depend on the language's stop words and on how the list is written.

    Attributes:
        stop_words: the language's, folded.
        small_words: the short ones that are no numbers, which a rewording may add or drop.
    """

    def __init__(self, names: list[str], stop_words: Iterable[str]) -> None:
        self.stop_words = {letters_of(word) for word in stop_words} - {""}
        self.small_words = {
            word
            for word in self.stop_words
            if len(word) <= _LONGEST_SMALL_WORD and not value_of(word)
        }

        # If most long names are in capitals, those are the list's style and no sign of an acronym.
        long_names = [name for name in names if len(name) > _LONGEST_SHORT_ACRONYM]
        in_capitals = [name for name in long_names if name.isupper()]
        self._list_is_in_capitals = len(in_capitals) > len(long_names) / 2

    def main_words(self, name: str, words: list[str]) -> tuple[str, ...]:
        """All but initials, and the small words inside a name, as "of" in "Bank of England"."""
        if "." in name:
            # Without its last character, a name's last letter is no initial: "vitamin C."
            words = words_of(_INITIAL.sub("", name[:-1]) + name[-1:])
        inner = [word for word in words[1:-1] if word not in self.small_words]
        return tuple(dict.fromkeys(words[:1] + inner + words[-1:]))

    def is_plain(self, text: str) -> bool:
        """Whether it has nothing but stop words and numbers."""
        return all(word in self.stop_words or word.isdigit() for word in words_of(text))

    def has_needed_capitals(self, text: str, name: str) -> bool:
        """Whether the text has the capitals that tell the name from an ordinary word."""
        text_letters = [letter for letter in text if letter.isalnum()]
        name_letters = [letter for letter in name if letter.isalnum()]
        count = self._letters_that_keep_case(name, name_letters)
        for text_letter, name_letter in zip(text_letters, name_letters[:count], strict=False):
            if text_letter.islower() and name_letter.isupper():
                return False
        return True

    def may_stand_for(self, text: str, name: str) -> bool:
        """Whether a text that only resembles the name can be it, whatever the matcher says."""
        if not self.has_needed_capitals(text, name):
            return False
        words = words_of(text)
        name_words = words_of(name)
        if "".join(words) == "".join(name_words):
            return True
        if self._is_code(name):
            return False  # with a letter more or less it is another: "PAX6" and "SPAX6"
        if any(word[0].isdigit() for word in words):
            # A number in common is not enough: "chromosome 9" is no trisomy 9.
            return not _stems(words).isdisjoint(_stems(name_words)) or not _stems(words)
        return True

    def _is_code(self, name: str) -> bool:
        """Whether it is one word in capitals, which is short or has digits."""
        is_short = len(name) <= _LONGEST_SHORT_ACRONYM and not self._list_is_in_capitals
        has_digits = any(character.isdigit() for character in name)
        return name.isupper() and " " not in name and (is_short or has_digits)

    def _letters_that_keep_case(self, name: str, letters: list[str]) -> int:
        """How many of a name's first letters must be capitals in a text, if they are in it."""
        if len(letters) <= _LONGEST_TINY_NAME or self.is_plain(name):
            return len(letters)  # "He", "The Who"
        is_acronym = name.isupper() and name.replace(".", "").isalpha()
        if not is_acronym:
            return 0
        if len(letters) <= _LONGEST_SHORT_ACRONYM:
            # "AIDS" could be a word, but "BBC" could not.
            return 0 if _CONSONANTS.issuperset(letters) else len(letters)
        # "UNICEF" may be written "Unicef".
        return 0 if self._list_is_in_capitals else 1
