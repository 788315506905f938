"""A token's words and punctuation, and what a text must keep of a name's words and capitals."""

import re
import unicodedata
from collections.abc import Iterable
from typing import NamedTuple

from gensim_eco.matching.words import split, value_of

_INITIAL = re.compile(r"(?<!\S)[^\W\d_]\.(?!\S)")
_JOINTS = frozenset("-\u2010\u2011\u2013/_'’®™")
_CONSONANTS = frozenset("BCDFGHJKLMNPQRSTVWXZ")
_SMALL = 3  # letters; longer stop words, such as "back" and "without", tell names apart
_SHORT = 4  # letters in an acronym that may also be a word


class Piece(NamedTuple):
    """What a token holds. `mark` is punctuation that ends a phrase, or else empty."""

    words: tuple[str, ...]
    letters: str
    is_initial: bool
    mark: str


def words_of(text: str) -> list[str]:
    """The matcher's folded words, without brackets."""
    return [word for word in split(text) if word not in "()"]


def piece_of(text: str) -> Piece:
    """A line break is no mark, since prose is often wrapped, but a blank line or a tab is."""
    words = words_of(text)
    if text.isspace():
        mark = "\t" if text.count("\n") > 1 or "\t" in text else ""
    else:
        mark = "" if words or text in _JOINTS else unicodedata.normalize("NFKC", text)
    return Piece(tuple(words), "".join(words), text.isupper() and bool(_INITIAL.match(text)), mark)


class Wording:
    """The rules that depend on the language's stop words and on how the list is written."""

    def __init__(self, names: list[str], stop_words: Iterable[str]) -> None:
        self.stop_words = {"".join(words_of(word)) for word in stop_words} - {""}
        self.small = {w for w in self.stop_words if len(w) <= _SMALL and not value_of(w)}
        long = [name for name in names if len(name) > _SHORT]
        self._in_capitals = 2 * sum(map(str.isupper, long)) > len(long)

    def main_words(self, name: str) -> tuple[str, ...]:
        """All but initials, and the small words inside a name, as "of" in "Bank of England"."""
        words = words_of(_INITIAL.sub("", name[:-1]) + name[-1:])
        inner = (word for word in words[1:-1] if word not in self.small)
        return tuple(dict.fromkeys([*words[:1], *inner, *words[-1:]]))

    def is_plain(self, text: str) -> bool:
        """Whether it has nothing but stop words and numbers."""
        return all(word in self.stop_words or word.isdigit() for word in words_of(text))

    def is_cased(self, text: str, name: str) -> bool:
        """Whether the text has the capitals that tell the name from an ordinary word."""
        own, wanted = ([letter for letter in t if letter.isalnum()] for t in (text, name))
        if len(wanted) <= 2 or self.is_plain(name):
            count = len(wanted)
        elif not name.isupper() or not name.replace(".", "").isalpha():
            count = 0
        elif len(wanted) <= _SHORT:
            count = 0 if _CONSONANTS.issuperset(wanted) else len(wanted)
        else:
            count = 0 if self._in_capitals else 1
        pairs = zip(own, wanted[:count], strict=False)
        return not any(letter.islower() and other.isupper() for letter, other in pairs)
