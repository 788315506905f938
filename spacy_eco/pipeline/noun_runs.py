"""What could be a Doc's keyphrases: its runs of adjectives and nouns, or of what may be those.

Each word gets a role, from its tag if the Doc has tags. A run is a stretch of nouns and modifiers
within one sentence, cut back so that it ends on a noun. Tokens that hyphens join are one word, and
no run starts or ends within a name such as "Boeing 737" or "Bank of England".
"""

from collections.abc import Iterator
from enum import Enum, auto
from itertools import groupby, pairwise
from typing import NamedTuple

from spacy.tokens import Doc, Span, Token

from .chunks import HYPHENS
from .full_stops import ends_sentence
from .name_parts import NOUN_TAGS, NameParts
from .word_sets import word_set

_MOST_WORDS = 5  # a longer run is hardly one phrase, so it offers its names and pairs of words
_MOST_WORDS_IN_A_NAME = 7  # more words with capitals are rather a heading
_SHORTEST_WRAPPED_LINE = 30  # characters
_VAGUE = word_set(
    "additional aforementioned appropriate certain corresponding different existing following "
    "given important interesting latter new novel numerous particular possible previous proposed "
    "recent resulting respective similar so-called suitable typical useful"
)


class _Role(Enum):
    NOUN = auto()  # may end a run
    MODIFIER = auto()  # may be in a run, but not at its end
    OTHER = auto()  # parts two runs


class _Word(NamedTuple):
    """A word, or several that are one name."""

    span: Span
    role: _Role
    size: int = 1  # the words in it, without such as "of"


def noun_runs(doc: Doc) -> Iterator[tuple[Span, int]]:
    """Each run in order, with its number of words. Without tags, any but stop words are nouns."""
    for span, word_count in _runs(doc):
        # A parser may start a sentence within a name, and half a name is no phrase.
        if not any(token.is_sent_start for token in span[1:]):
            yield span, word_count


def _runs(doc: Doc) -> Iterator[tuple[Span, int]]:
    for run in _stretches(doc):
        while run and run[-1].role is not _Role.NOUN:
            run.pop()
        while len(run) > 1 and _is_vague(run[0].span):
            del run[0]
        if sum(word.size for word in run) > _MOST_WORDS:
            yield from _parts_of_a_long_run(run)
        elif run and not _is_bare_initial(run):
            yield _phrase(run)


def _phrase(words: list[_Word]) -> tuple[Span, int]:
    doc = words[0].span.doc
    size = sum(word.size for word in words)
    return doc[words[0].span.start : words[-1].span.end], min(size, _MOST_WORDS)


def _is_vague(word: Span) -> bool:
    """Whether it says nothing of a topic, as "new" in "a new method". In "New York" it does."""
    starts_a_name = word[0].is_title and word[-1].nbor().text[0].isupper()
    return word.text.lower() in _VAGUE and not starts_a_name


def _is_bare_initial(run: list[_Word]) -> bool:
    text = run[0].span.text
    return len(run) == 1 and len(text) == 2 and text.endswith(".")


def _parts_of_a_long_run(run: list[_Word]) -> Iterator[tuple[Span, int]]:
    """Its names, and the pairs of its other words."""
    for is_name, group in groupby(run, key=_is_name):
        words = list(group)
        if is_name and len(words) <= _MOST_WORDS_IN_A_NAME:
            yield _phrase(words)
            continue
        for first, second in pairwise(words):
            if second.role is _Role.NOUN:
                yield _phrase([first, second])


def _is_name(word: _Word) -> bool:
    first = word.span[0]
    is_noun = first.pos_ in ("", "PROPN") and word.role is _Role.NOUN
    return word.size > 1 or (is_noun and first.text[0].isupper())


def _stretches(doc: Doc) -> Iterator[list[_Word]]:
    """The nouns and modifiers that follow one another in a sentence. A stretch may be empty."""
    stretch: list[_Word] = []
    for word in _words(doc):
        if word.role is _Role.OTHER or _starts_sentence(word.span, stretch):
            yield stretch
            stretch = []
        if word.role is not _Role.OTHER:
            stretch.append(word)
    yield stretch


def _starts_sentence(span: Span, words_before: list[_Word]) -> bool:
    follows_full_stop = bool(words_before) and ends_sentence(words_before[-1].span[-1])
    return bool(span[0].is_sent_start) or follows_full_stop


def _words(doc: Doc) -> list[_Word]:
    """Each word with its role. A label or a joint makes one word of itself and its neighbours."""
    is_tagged = doc.has_annotation("POS")
    names = NameParts(doc)
    words: list[_Word] = []
    joints_end = -1  # the place after the last joint of a name
    for span in _word_spans(doc):
        first = span[0]
        if span.start < joints_end:
            continue
        joints = names.joints(first) if words else 0
        if joints:
            joints_end = span.start + joints
            continue

        is_label = len(span) == 1 and names.is_label(first)
        if is_label or span.start == joints_end:
            before = words.pop()
            words.append(_Word(doc[before.span.start : span.end], _Role.NOUN, before.size + 1))
        elif len(span) == 1 and names.is_name_word(first):
            words.append(_Word(span, _Role.NOUN))
        else:
            words.append(_Word(span, _role(span, is_tagged)))
    return words


def _word_spans(doc: Doc) -> Iterator[Span]:
    """The tokens, with those that hyphens join as one, and without the breaks of wrapped lines."""
    start = 0
    while start < len(doc):
        end = start + 1
        while _is_joining_hyphen(doc, end):
            end += 2
        if not _is_mere_spacing(doc, start):
            yield doc[start:end]
        start = end


def _is_joining_hyphen(doc: Doc, place: int) -> bool:
    """Whether this token is a hyphen between two words, with no space on either side."""
    if place + 1 >= len(doc) or doc[place].text not in HYPHENS:
        return False
    for neighbour in (doc[place - 1], doc[place + 1]):
        if neighbour.is_punct or neighbour.is_space:
            return False
    return len(doc[place - 1 : place + 2].text.split()) == 1


def _is_mere_spacing(doc: Doc, place: int) -> bool:
    """Whether this token is white space that a phrase goes on across."""
    token = doc[place]
    if not token.is_space or "\t" in token.text:
        return False
    line_breaks = token.text.count("\n")
    if line_breaks == 0:
        return True
    if line_breaks > 1:
        return False

    # Prose is wrapped after a long line, and goes on with a small letter. A list is not.
    text_before = doc[max(place - _SHORTEST_WRAPPED_LINE, 0) : place].text
    _, _, line = text_before.rpartition("\n")
    next_letter = doc[place + 1 : place + 2].text[:1]
    return len(line) >= _SHORTEST_WRAPPED_LINE and next_letter.islower()


def _role(word: Span, is_tagged: bool) -> _Role:
    """A word's role. Of a word with hyphens, the last token decides."""
    last = word[-1]
    has_hyphens = len(word) > 1
    if is_tagged and not has_hyphens and _is_label(last):
        return _Role.MODIFIER

    has_letters = any(character.isalpha() for character in word.text)
    if last.like_url or last.like_email or not has_letters:
        return _Role.OTHER
    if not has_hyphens and _is_never_in_a_phrase(last):
        return _Role.OTHER

    if not is_tagged or last.pos_ in NOUN_TAGS:
        return _Role.NOUN
    if last.pos_ == "ADJ" and last.dep_ == "amod" and last.head.i < word.start:
        return _Role.NOUN  # an adjective after its noun may end a phrase: "énergie solaire"

    is_participle = last.pos_ == "VERB" and last.dep_ in ("amod", "compound")
    if last.pos_ == "ADJ" or is_participle or has_hyphens:
        return _Role.MODIFIER
    return _Role.OTHER


def _is_never_in_a_phrase(token: Token) -> bool:
    """Whether it is a stop word, a number, or a noun as an adverb, as in "on sale Monday"."""
    is_in_compound = token.pos_ == "NOUN" and token.dep_ == "compound"  # "back" in "back pain"
    if token.is_stop and not is_in_compound:
        return True
    return token.like_num or token.dep_ == "npadvmod"


def _is_label(token: Token) -> bool:
    """Whether it is a digit or a capital between nouns, as in "type 2 diabetes"."""
    if len(token) > 1 or not (token.is_digit or token.is_upper):
        return False
    if token.i == 0 or token.i == len(token.doc) - 1:
        return False
    return token.nbor(-1).pos_ in NOUN_TAGS and token.nbor(1).pos_ in NOUN_TAGS
