"""spaCy's tokens and sentences, from asking it once about each kind of stretch between spaces."""

import itertools
import re
from array import array
from collections.abc import Iterable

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
_RUN = re.compile("[A-Za-zÀ-ÖØ-öø-ÿ]+|[0-9]+")
_ESCAPE = re.compile(r"\\(u.{4}|U.{8}|.)")
_OVERHEAD = 500  # bytes for a shape in Python and in spaCy
# spaCy's rules take quadratic time on a long run without spaces.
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
        named = None
        if nlp.lang in SHAPED_LANGUAGES:
            patterns = (rule.__self__.pattern for rule in rules.values() if rule)
            sources = (_ESCAPE.sub(" ", pattern) for pattern in patterns)
            named = set(_RUN.findall(" ".join([*exceptions, *sources])))
        self._cutter = Cutter(_joints(exceptions, Tokenizer(Vocab(), **rules)), named)
        self.size = 0

    def split(self, passages: list[str]) -> tuple[bytes, bytes]:
        """A sentence a line, with spaces between its tokens, and as it was written."""
        data = "\0".join(passages).encode()
        if longest_stretch(data) >= _LONG:
            data = "\0".join(map(_without_long_runs, passages)).encode()
        return self._cutter.cut(data, self._learn)

    def _learn(self, shape: bytes) -> bytes:
        triples, end = array("i"), 0
        for token in self._tokenizer(shape.decode()):
            text = token.text
            if (kind := self._kinds.get(text)) is None:
                kind = Kind.PUNCTUATION if self._is_punctuation(text) else Kind.WORD
                kind = self._kinds[text] = Kind.BLANK if text.isspace() else kind
            for part in map(str.encode, text.split() or [""]):  # an exception may hold a space
                start = shape.index(part, end)
                triples.extend((start, end := start + len(part), kind))
        self.size += _OVERHEAD + 8 * len(shape)
        return triples.tobytes()


def _without_long_runs(text: str) -> str:
    return _LONG_RUN.sub(lambda run: " ".join(_RUN_PART.findall(run[0])), text)


def _joints(exceptions: Iterable[str], plain: Tokenizer) -> np.ndarray:
    """For two bytes, whether an exception may match across a space between them.

    spaCy's last pass looks for the exceptions among the tokens, whatever spaces stand between.
    """
    joints = np.zeros((256, 256), bool)
    for exception in itertools.filterfalse(str.isalpha, exceptions):
        for left, right in itertools.pairwise(token.text.encode() for token in plain(exception)):
            joints[left[-1], right[0]] = True
    return joints
