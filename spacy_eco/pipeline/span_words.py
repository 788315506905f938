"""The words of many spans of one Doc, without making a Token for each."""

from operator import itemgetter

from spacy.attrs import ORTH
from spacy.tokens import Doc, Span

# Reading every word of a Doc beats visiting its spans' Tokens, unless the spans lie further apart.
_MOST_TOKENS_A_SPAN = 20
_REMEMBERED = 100_000
_LONGEST_REMEMBERED = 64

# The StringStore decodes a word anew at each look-up, which takes longer than composing its vector.
# A hash depends on the text alone and the text is our own copy, so an entry holds for every Vocab
# and outlives a memory zone.
_texts: dict[int, str] = {}


def span_words(doc: Doc, spans: list[Span]) -> list[list[str]]:
    """`[[token.text for token in span] for span in spans]`, faster."""
    if len(doc) > _MOST_TOKENS_A_SPAN * len(spans):
        return [[token.text for token in span] for span in spans]
    words = doc_words(doc)
    return [words[span.start : span.end] for span in spans]


def doc_words(doc: Doc) -> list[str]:
    """`[token.text for token in doc]`, faster."""
    if len(doc) < 2:
        return [token.text for token in doc]
    hashes = doc.to_array(ORTH).tolist()
    try:
        return list(itemgetter(*hashes)(_texts))
    except KeyError:
        pass
    if len(_texts) > _REMEMBERED:
        _texts.clear()
    words = list(map(_texts.get, hashes))
    strings = doc.vocab.strings
    for at in [at for at, word in enumerate(words) if word is None]:
        words[at] = word = strings[hashes[at]]
        if len(word) <= _LONGEST_REMEMBERED:
            _texts[hashes[at]] = word
    return words  # type: ignore[return-value]
