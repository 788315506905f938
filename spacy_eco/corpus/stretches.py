"""spaCy's tokens and sentences, many times faster than its tokenizer gives them.

spaCy splits each stretch of text between spaces by itself. So it is asked once about each *shape*
of stretch, and a kernel applies that answer wherever the shape comes again. In most languages a
shape is the stretch itself. In `SHAPED_LANGUAGES`, "(cat)," and "(dog)," have one shape.
"""

import itertools
import re
from array import array
from collections.abc import Iterable
from typing import Any

import numpy as np
from spacy.attrs import IS_PUNCT
from spacy.language import Language
from spacy.pipeline import Sentencizer
from spacy.tokenizer import Tokenizer
from spacy.vocab import Vocab

from gensim_eco._kernels.stretches import Cutter, Kind, longest_stretch

# The rules of these languages treat all words of one shape alike, but for those that they name.
# Danish, Norwegian and Swedish don't: they look at the last letter before an apostrophe.
SHAPED_LANGUAGES = ("cs", "de", "en", "es", "fi", "it", "nl", "xx")

_RULES = ("prefix_search", "suffix_search", "infix_finditer", "token_match", "url_match")
_LETTERS_OR_DIGITS = re.compile("[A-Za-zÀ-ÖØ-öø-ÿ]+|[0-9]+")
_REGEX_ESCAPE = re.compile(r"\\(u.{4}|U.{8}|.)")
_BYTES_FOR_A_SHAPE = 500  # in Python and in spaCy, besides its letters
# spaCy's rules take quadratic time on a long run without spaces, so such a run is cut up.
_LONG = 300
_LONG_RUN = re.compile(rf"(?<!\S)\S{{{_LONG},}}")
_RUN_PART = re.compile(r"\S{1,100}")


class StretchSplitter:
    """Gives what a language's rule-based `Tokenizer` and the `Sentencizer` give.

    `size` is about how many bytes it has come to hold.
    """

    def __init__(self, nlp: Language) -> None:
        exceptions = nlp.tokenizer.rules  # type: ignore[union-attr]
        rules = {name: getattr(nlp.tokenizer, name) for name in _RULES}
        # A vocabulary without attributes takes a new word in a fraction of the time.
        self._tokenizer = Tokenizer(Vocab(), exceptions, **rules)
        self._is_punctuation = nlp.vocab.lex_attr_getters[IS_PUNCT]  # type: ignore[attr-defined]
        self._kinds = dict.fromkeys(Sentencizer.default_punct_chars, Kind.END)
        named_words = None
        if nlp.lang in SHAPED_LANGUAGES:
            named_words = _named_words(exceptions, rules.values())
        joints = _joints(exceptions, Tokenizer(Vocab(), **rules))
        self._cutter = Cutter(joints, named_words)
        self.size = 0

    def split(self, passages: list[str]) -> tuple[bytes, bytes]:
        """Two texts with a sentence a line: with spaces between the tokens, and as written."""
        data = "\0".join(passages).encode()
        if longest_stretch(data) >= _LONG:
            data = "\0".join(map(_without_long_runs, passages)).encode()
        return self._cutter.cut(data, self._learn)

    def _learn(self, shape: bytes) -> bytes:
        """spaCy's answer for the kernel: each token's first byte, end and kind, as C ints."""
        triples = array("i")
        end = 0
        for token in self._tokenizer(shape.decode()):
            text = token.text
            kind = self._kind_of(text)
            # An exception's token may hold a space, and a blank token has no letters at all.
            for part in text.split() or [""]:
                letters = part.encode()
                start = shape.index(letters, end)
                end = start + len(letters)
                triples.extend((start, end, kind))
        self.size += _BYTES_FOR_A_SHAPE + 8 * len(shape)
        return triples.tobytes()

    def _kind_of(self, token: str) -> Kind:
        if token not in self._kinds:
            if token.isspace():
                self._kinds[token] = Kind.BLANK
            elif self._is_punctuation(token):
                self._kinds[token] = Kind.PUNCTUATION
            else:
                self._kinds[token] = Kind.WORD
        return self._kinds[token]


def _named_words(exceptions: Iterable[str], rules: Iterable[Any]) -> set[str]:
    """The words that a tokenizer's exceptions and patterns spell out, and so may treat apart."""
    sources = list(exceptions)
    for rule in filter(None, rules):
        pattern = rule.__self__.pattern  # a rule is a method of a compiled pattern
        sources.append(_REGEX_ESCAPE.sub(" ", pattern))
    return set(_LETTERS_OR_DIGITS.findall(" ".join(sources)))


def _without_long_runs(text: str) -> str:
    return _LONG_RUN.sub(lambda run: " ".join(_RUN_PART.findall(run[0])), text)


def _joints(exceptions: Iterable[str], plain: Tokenizer) -> np.ndarray:
    """For two bytes, whether an exception may match across a space between them.

    spaCy's last pass looks for the exceptions among the tokens, whatever spaces stand between.
    """
    joints = np.zeros((256, 256), bool)
    for exception in itertools.filterfalse(str.isalpha, exceptions):
        tokens = [token.text.encode() for token in plain(exception)]
        for left, right in itertools.pairwise(tokens):
            joints[left[-1], right[0]] = True
    return joints
