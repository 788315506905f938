"""The short forms that a document defines for itself, as in "cystic fibrosis (CF)"."""

from collections.abc import Iterator
from typing import NamedTuple

from spacy.tokens import Doc

from gensim_eco.teaching.abbreviations import words_spanned

from .wording import Piece, words_of

_FEWEST_LETTERS = 2
_MOST_CHARACTERS = 10
_ENDS_OF_A_SHORT_FORM = (")", ",", ";")
_STEM = 4  # first letters that two forms of one word share


class Bracket(NamedTuple):
    """A short word with a capital that opens a bracket. The numbers are places of tokens."""

    start: int
    end: int
    letters: str
    long_start: int | None  # of the words before the bracket that hold its letters, if any do


def brackets(doc: Doc, pieces: list[Piece]) -> Iterator[Bracket]:
    """The short forms in a Doc's brackets, in order."""
    for opening, piece in enumerate(pieces):
        if piece.mark != "(":
            continue
        start = opening + 1
        end = _short_form_end(pieces, start)
        if end is None:
            continue
        letters = "".join(inside.letters for inside in pieces[start:end])
        if _could_be_short_form(doc[start:end].text, letters):
            yield Bracket(start, end, letters, _long_start(letters, pieces, opening))


def has_initials(letters: str, pieces: list[Piece]) -> bool:
    """Whether these are the words' initials in any order, as in "myotonic dystrophy (DM)"."""
    initials = [word[0] for piece in pieces for word in piece.words]
    return sorted(letters) == sorted(initials)


def contradicts(letters: str, long_form: list[Piece], names: list[str]) -> bool:
    """Whether some names spell the letters out, but none shares a word with the long form."""
    long_names = [words_of(name) for name in names if len(name) > 2 * len(letters)]
    if not any(words_spanned(letters, words) for words in long_names):
        return False
    text_stems = {word[:_STEM] for piece in long_form for word in piece.words if len(word) >= _STEM}
    name_stems = {word[:_STEM] for words in long_names for word in words}
    return text_stems.isdisjoint(name_stems)


def _short_form_end(pieces: list[Piece], start: int) -> int | None:
    """The place of the mark that ends a short form, if one comes soon enough."""
    for end in range(start + 1, min(start + _MOST_CHARACTERS + 1, len(pieces))):
        if pieces[end].mark in _ENDS_OF_A_SHORT_FORM:
            return end
    return None


def _could_be_short_form(text: str, letters: str) -> bool:
    is_short_word = len(text) <= _MOST_CHARACTERS and len(text.split()) == 1
    has_capital = text != text.lower()
    return is_short_word and has_capital and len(letters) >= _FEWEST_LETTERS


def _long_start(letters: str, pieces: list[Piece], opening: int) -> int | None:
    """Where the words begin that end at the bracket and hold the letters, if there are such."""
    most_words = min(len(letters) + 5, 2 * len(letters))  # the limit of Schwartz and Hearst (2003)
    places: list[int] = []
    for place in reversed(range(opening)):
        if pieces[place].mark or len(places) == most_words:
            break
        if pieces[place].letters:
            places.insert(0, place)

    count = words_spanned(letters, [pieces[place].letters for place in places])
    if count == 0:
        return None
    return places[-count]
