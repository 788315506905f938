"""The words of many spans of one Doc, without making a Token for each."""

from operator import itemgetter

from spacy.attrs import ORTH
from spacy.strings import StringStore
from spacy.tokens import Doc, Span

# Reading every word of a Doc beats visiting its spans' Tokens, unless the spans lie further apart.
_MOST_TOKENS_A_SPAN = 20
_REMEMBERED = 100_000  # words
_LONGEST_REMEMBERED = 64  # characters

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
    if len(doc) < 2:  # `itemgetter` gives a tuple only for two keys or more
        return [token.text for token in doc]
    hashes = doc.to_array(ORTH).tolist()
    try:
        return list(itemgetter(*hashes)(_texts))
    except KeyError:
        return _decode_and_remember(hashes, doc.vocab.strings)


def _decode_and_remember(hashes: list[int], strings: StringStore) -> list[str]:
    """The text of each hash, where some are not remembered yet."""
    if len(_texts) > _REMEMBERED:
        _texts.clear()
    words = []
    for word_hash in hashes:
        word = _texts.get(word_hash)
        if word is None:
            word = strings[word_hash]
            if len(word) <= _LONGEST_REMEMBERED:
                _texts[word_hash] = word
        words.append(word)
    return words
