"""What could be a Doc's keyphrases: its runs of adjectives and nouns, or of what may be those."""

from collections.abc import Iterator
from itertools import groupby, pairwise

from spacy.tokens import Doc, Span, Token

from .chunks import HYPHENS

_MOST_WORDS = 5  # a longer run is hardly one phrase, so it offers its pairs of words
_WRAPPED = 30  # characters in a line, at least
_OTHER, _MODIFIER, _NOUN = range(3)


def noun_runs(doc: Doc) -> Iterator[tuple[Span, int]]:
    """Each run in order, with its number of words. Without tags, any but stop words are nouns."""
    is_tagged, sentence, words = doc.has_annotation("POS"), 0, []
    for word in _words(doc):
        sentence += bool(word[0].is_sent_start)
        words.append((word, _role(word, is_tagged), sentence))
    for _, group in groupby(words, lambda word: (word[1] == _OTHER, word[2])):
        run = [(word, role) for word, role, _ in group]
        while run and run[-1][1] != _NOUN:
            run.pop()
        for part in [run] if len(run) <= _MOST_WORDS else map(list, pairwise(run)):
            if part and part[-1][1] == _NOUN:
                yield doc[part[0][0].start : part[-1][0].end], len(part)


def _words(doc: Doc) -> Iterator[Span]:
    """The tokens, with those that hyphens join as one. A line that is wrapped goes on."""
    start = 0
    while start < len(doc):
        end = start + 1
        while (
            end + 1 < len(doc) and doc[end].text in HYPHENS and _is_joined(doc[end - 1 : end + 2])
        ):
            end += 2
        if not _is_wrap(doc, start):
            yield doc[start:end]
        start = end


def _is_joined(three: Span) -> bool:
    return len(three.text.split()) == 1 and not any(
        t.is_punct or t.is_space for t in (three[0], three[2])
    )


def _is_wrap(doc: Doc, at: int) -> bool:
    """Extra spaces, or one break between a long line and a small letter, unlike in a list."""
    if not doc[at].is_space or "\t" in doc[at].text:
        return False
    breaks = doc[at].text.count("\n")
    if breaks != 1:
        return not breaks
    line = doc[max(at - _WRAPPED, 0) : at].text.rpartition("\n")[2]
    return len(line) >= _WRAPPED and doc[at + 1 : at + 2].text[:1].islower()


def _role(word: Span, is_tagged: bool) -> int:
    last, is_plain = word[-1], len(word) == 1
    if is_plain and is_tagged and _is_label(last):
        return _MODIFIER
    if last.like_url or last.like_email or not any(map(str.isalpha, word.text)):
        return _OTHER
    is_stop = last.is_stop and not (last.pos_ == "NOUN" and last.dep_ == "compound")  # "back pain"
    if is_plain and (is_stop or last.like_num or last.dep_ == "npadvmod"):  # "on sale Monday"
        return _OTHER
    if not is_tagged or last.pos_ in ("NOUN", "PROPN"):
        return _NOUN
    if last.pos_ == "ADJ" and last.dep_ == "amod" and last.head.i < word.start:
        return _NOUN  # as it may end a phrase: "énergie solaire"
    is_participle = last.pos_ == "VERB" and last.dep_ in ("amod", "compound")
    return _MODIFIER if last.pos_ == "ADJ" or is_participle or not is_plain else _OTHER


def _is_label(token: Token) -> bool:
    """Whether it is a digit or a capital between nouns, as in "type 2 diabetes"."""
    if (
        len(token) > 1
        or not (token.is_digit or token.is_upper)
        or not 0 < token.i < len(token.doc) - 1
    ):
        return False
    return {token.nbor(-1).pos_, token.nbor().pos_} <= {"NOUN", "PROPN"}
