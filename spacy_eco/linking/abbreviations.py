"""The short forms that a document defines for itself, as in "cystic fibrosis (CF)"."""

from collections.abc import Iterator
from typing import NamedTuple

from spacy.tokens import Doc

from gensim_eco.teaching.abbreviations import words_spanned

from .wording import Piece, words_of

_LONGEST = 10  # characters
_STEM = 4  # first letters that two forms of one word share


class Bracket(NamedTuple):
    """A short word with a capital that opens a bracket, and its long form before that, if any."""

    start: int
    end: int
    letters: str
    long_start: int | None


def brackets(doc: Doc, pieces: list[Piece]) -> Iterator[Bracket]:
    """Those of a Doc, in order."""
    for start in [at + 1 for at, piece in enumerate(pieces) if piece.mark == "("]:
        ends = range(start + 1, min(start + _LONGEST + 1, len(pieces)))
        if end := next((at for at in ends if pieces[at].mark in (")", ",", ";")), None):
            text, letters = doc[start:end].text, "".join(p.letters for p in pieces[start:end])
            is_short = len(letters) >= 2 and len(text) <= _LONGEST and len(text.split()) == 1
            if is_short and text != text.lower():
                yield Bracket(start, end, letters, _long_start(letters, pieces, start - 1))


def has_initials(letters: str, pieces: list[Piece]) -> bool:
    """Whether these are the words' initials in any order, as in "myotonic dystrophy (DM)"."""
    return sorted(letters) == sorted(word[0] for piece in pieces for word in piece.words)


def contradicts(letters: str, long_form: list[Piece], names: list[str]) -> bool:
    """Whether some names spell the letters out, but none shares a word with the long form."""
    stems = {word[:_STEM] for piece in long_form for word in piece.words if len(word) >= _STEM}
    long = [words_of(name) for name in names if len(name) > 2 * len(letters)]
    is_spelt_out = any(words_spanned(letters, words) for words in long)
    return is_spelt_out and stems.isdisjoint(word[:_STEM] for words in long for word in words)


def _long_start(letters: str, pieces: list[Piece], end: int) -> int | None:
    places: list[int] = []
    for at in range(end - 1, -1, -1):
        if pieces[at].mark or len(places) == min(len(letters) + 5, 2 * len(letters)):
            break
        if pieces[at].letters:
            places.insert(0, at)
    count = words_spanned(letters, [pieces[at].letters for at in places])
    return places[-count] if count else None
