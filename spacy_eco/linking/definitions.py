"""The places where a text may define a short form, as in "cystic fibrosis (CF)".

Either form may come first. Between them lies a *gap* of punctuation and of words that announce a
definition, such as `(the "`, `, also known as`, `stands for` or `:`.
"""

from collections.abc import Iterator
from typing import NamedTuple

from ..pipeline.word_sets import word_set
from .initials import initials_of, spells_out
from .passage import Passage
from .wording import Piece, letters_of

_FEWEST_LETTERS = 2
_MOST_CHARACTERS = 12  # of a short form
_LONGEST_GAP = 10  # pieces
_BACKWARDS = -1
_FORWARDS = 1

_OPENINGS = frozenset("([")
_CLOSINGS = frozenset(")]")
_QUOTES = frozenset("\"'“”„‘’«»")
_EQUALS = frozenset(":=-–—\t")  # as in a table of abbreviations
_COMMAS = frozenset(",;")
_JOINTS = frozenset("-\u2010\u2011/&")  # within a short form
_GAP_MARKS = _OPENINGS | _EQUALS | _COMMAS
_SPELLING = str.maketrans("", "", ".-\u2010\u2011")

_CUES = word_set(
    "abbr abbreviated abbreviation acronym aka called denoted denotes dubbed henceforth hereafter "
    "herein hereinafter ie known means referred refers short shortened stands termed "
    "kurz nachfolgend folgenden abgekurzt apres adelante"
)
_FILLERS = word_set(
    "a also an are as better collectively commonly for formally here is just more often or simply "
    "sometimes the to together usually which widely "
    "im der die das oder ci le la ou en el o"
)


class Definition(NamedTuple):
    """A short form and the side on which its long form may lie. The numbers are places of pieces.

    Attributes:
        spelling: of the short form's singular, without dots and hyphens.
        letters: the same, folded.
        edge: the long form's end if it comes first, and else its start.
        is_announced: by brackets, a colon or words, and not just a comma.
        long_form: the bounds of the words at the edge that spell the letters out, if some do.
        aside: the bounds of brackets that follow the long form and hold only this definition.
    """

    start: int
    end: int
    spelling: str
    letters: str
    edge: int
    is_announced: bool
    long_form: tuple[int, int] | None
    aside: tuple[int, int] | None

    @property
    def long_comes_first(self) -> bool:
        return self.edge <= self.start


def spelling_of(text: str) -> str:
    """What "U.T.I." and "UTI" share. Case is kept."""
    return text.translate(_SPELLING)


def find_definitions(passage: Passage, small_words: set[str]) -> Iterator[Definition]:
    """What may be definitions, in order. One short form may have several."""
    for start, end in _short_forms(passage):
        spelling = _singular(spelling_of(passage.text(start, end)))
        letters = letters_of(spelling.replace("&", ""))
        if len(letters) < _FEWEST_LETTERS or letters.isdigit():
            continue
        for step in (_BACKWARDS, _FORWARDS):
            for edge, gap in _gaps(passage, start, end, step):
                if not _may_define(passage, spelling, end, gap, step):
                    continue
                # Any word in brackets might pass for a short form, were it not held to initials.
                is_announced = _is_announced(gap, step) and not spelling.islower()
                runs = _runs_of_words(passage, edge, step, letters)
                long_form = _long_form(passage, runs, letters, is_announced, small_words)
                aside = _aside(passage, edge, end) if step == _BACKWARDS else None
                yield Definition(
                    start, end, spelling, letters, edge, is_announced, long_form, aside
                )


def _short_forms(passage: Passage) -> Iterator[tuple[int, int]]:
    """The bounds of the short words that have capitals, or that open a bracket."""
    end = 0
    before = ""
    for start, piece in enumerate(passage.pieces):
        may_start = piece.text.lower() != piece.text or before in _OPENINGS
        before = piece.text
        if not may_start or start < end or not piece.letters:
            continue
        end = start + 1
        while _joins_two_words(passage, end):
            end += 2
        text = passage.text(start, end)
        opens_something = passage.at(start - 1).text in _OPENINGS | _QUOTES
        is_short = len(text) <= _MOST_CHARACTERS and " " not in text
        if is_short and (opens_something or _looks_like_an_acronym(text)):
            yield start, end


def _joins_two_words(passage: Passage, place: int) -> bool:
    if passage.at(place).text not in _JOINTS or not passage.at(place + 1).letters:
        return False
    return passage.touches_next(place - 1) and passage.touches_next(place)


def _looks_like_an_acronym(text: str) -> bool:
    """Whether it has a capital after its first letter, or a capital and digits alone."""
    return text[1:] != text[1:].lower() or text.isupper()


def _singular(spelling: str) -> str:
    """It is "UTI" for "UTIs", and "mAb" for "mAbs". "AIDS" and "Cas" stay."""
    stem = spelling.removesuffix("s")
    is_plural = len(stem) >= _FEWEST_LETTERS and _looks_like_an_acronym(stem)
    return stem if is_plural else spelling


def _gaps(passage: Passage, start: int, end: int, step: int) -> Iterator[tuple[int, set[str]]]:
    """Each edge where a long form could lie on one side, with the marks and words of its gap."""
    place = start - 1 if step == _BACKWARDS else end
    gap: set[str] = set()
    for _ in range(_LONGEST_GAP):
        piece = passage.at(place)
        if piece.mark in _GAP_MARKS:
            gap.add(piece.mark)
        elif piece.letters in _CUES or piece.letters in _FILLERS:
            gap.add(piece.letters)
        elif not _is_idle(piece):
            return
        place += step
        # A gap's words may belong to the long form too, as in "SBS (short bowel syndrome)".
        if passage.at(place).letters:
            yield (place + 1 if step == _BACKWARDS else place), set(gap)


def _is_idle(piece: Piece) -> bool:
    """Whether it is a quote, a hyphen or white space that leaves a phrase going."""
    return piece.text in _QUOTES or (piece.text != "" and not piece.words and not piece.mark)


def _may_define(passage: Passage, spelling: str, end: int, gap: set[str], step: int) -> bool:
    """Whether a short form with this gap can be a definition at all."""
    if gap & _OPENINGS and step == _BACKWARDS:
        after = passage.at(_after_quotes(passage, end))
        return bool(after.mark) or after.letters in _CUES or after.letters in _FILLERS
    if not _looks_like_an_acronym(spelling):
        return False
    return bool(gap & _GAP_MARKS or gap & _CUES or "or" in gap)


def _is_announced(gap: set[str], step: int) -> bool:
    if gap & _OPENINGS or gap & _CUES:
        return True
    if step == _BACKWARDS:
        return gap >= {",", "or"}  # "tuberculosis, or TB"
    return bool(gap & _EQUALS)


def _after_quotes(passage: Passage, place: int) -> int:
    while passage.at(place).text in _QUOTES:
        place += 1
    return place


def _aside(passage: Passage, edge: int, short_end: int) -> tuple[int, int] | None:
    closing = _after_quotes(passage, short_end)
    if passage.at(edge).mark in _OPENINGS and passage.at(closing).mark in _CLOSINGS:
        return edge, closing + 1
    return None


def _runs_of_words(passage: Passage, edge: int, step: int, letters: str) -> list[tuple[int, int]]:
    """The bounds of ever more words from the edge on, as far as the next punctuation."""
    most_words = min(len(letters) + 5, 2 * len(letters))  # the limit of Schwartz and Hearst (2003)
    place = edge - 1 if step == _BACKWARDS else edge
    runs: list[tuple[int, int]] = []
    while len(runs) < most_words and passage.at(place).text and not passage.at(place).mark:
        if passage.at(place).letters:
            runs.append((place, edge) if step == _BACKWARDS else (edge, place + 1))
        place += step
    return runs


def _long_form(
    passage: Passage,
    runs: list[tuple[int, int]],
    letters: str,
    is_announced: bool,
    small_words: set[str],
) -> tuple[int, int] | None:
    """The shortest run with just these initials, or else the shortest that holds the letters."""
    words_by_run = {run: passage.words(*run) for run in runs}
    # A long form starts with no word such as "the", and is not the short form over again.
    words_by_run = {
        run: words
        for run, words in words_by_run.items()
        if words[0] not in small_words and "".join(words) != letters
    }
    for run, words in words_by_run.items():
        if letters in initials_of(words, small_words):
            return run
    if is_announced:
        for run, words in words_by_run.items():
            if spells_out(letters, words, small_words):
                return run
    return None
