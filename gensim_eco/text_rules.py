"""Turning a query into a model's own tokens, however its training text was cased and split.

`TextRules` says how that text was written, and a `Tokenizer` applies them. The work is done in
`_kernels/tokenizer.pyx`, which leaves the rare and slow cases to `Spellings`.
"""

from __future__ import annotations

import re
import unicodedata
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import filterfalse, islice
from numbers import Integral
from typing import Any

from ._kernels.atoms import TREEBANK
from ._kernels.tokenizer import Vocabulary
from .folding import TYPOGRAPHY, is_invisible
from .inputs import checked_token, token_list

TextOrTokens = str | Iterable[Any]  # a phrase, as every encoder of ours takes it
Tokens = tuple[Any, ...]  # gensim's tokens need not be strings

_SAMPLE = 20_000  # keys looked at to infer the rules
# The scripts that are written without spaces: Thai, Lao, Burmese, Khmer, kana and Han.
UNSPACED = re.compile("[\u0e00-\u0eff\u1000-\u109f\u1780-\u17ff\u3040-\u30ff\u3400-\u9fff]")
_JOINTS = re.compile(r"[\s_.]")  # what may stand between the parts of one key


@dataclass(frozen=True)
class TextRules:
    """How the training text was written. Inferred from the vocabulary unless given.

    Args:
        casing: "lower", "upper" or "mixed". Queries are folded to the first two. With "mixed", a
            word tries another case only if it is not a key.
        punctuation: whether it kept punctuation. If not, a query's takes no place either.
        spaces: whether the language puts spaces between words. If not, queries are token lists.

    >>> TextRules.infer(["the", ",", "shark"])
    TextRules(casing='lower', punctuation=True, spaces=True)
    """

    casing: str = "mixed"
    punctuation: bool = True
    spaces: bool = True

    def __post_init__(self) -> None:
        if self.casing not in ("lower", "upper", "mixed"):
            raise ValueError(f"casing is {self.casing!r}. Use 'lower', 'upper' or 'mixed'.")

    @classmethod
    def infer(cls, keys: Iterable[Any]) -> TextRules:
        """Tell the rules that a vocabulary appears to follow.

        Args:
            keys: its words, the frequent ones first.

        Returns:
            The rules.

        >>> TextRules.infer(["The", "shark", "London"])
        TextRules(casing='mixed', punctuation=False, spaces=True)
        """
        words = _sample_of_words(keys)
        unspaced = _count(words, UNSPACED.match)
        return cls(
            casing=_casing(words),
            punctuation=_has_punctuation(words),
            spaces=2 * unspaced <= len(words),
        )


class Spellings:
    """Answers the compiled tokenizer's questions about rare text, which are easier in Python."""

    def __init__(self, keys: Mapping[Any, int], rules: TextRules) -> None:
        self.keys = keys
        self.casing = rules.casing
        self.punctuation = rules.punctuation
        self.spaces = rules.spaces
        words = _sample_of_words(keys)
        self.turkic = _count(words, lambda word: "ı" in word or "İ" in word) > len(words) / 100

    def nearest(self, text: str, keys: Iterable[str]) -> str:
        """Of keys that fold like the text, the first that differs from it in the least way."""
        cased = self._cased(text)
        # A key may differ in typography alone, or else in case too, or else in accents as well.
        for form_of in (self._tidy_and_cased, self._caseless):
            wanted = _JOINTS.sub("", form_of(text))
            alike = [key for key in keys if _JOINTS.sub("", form_of(key)) == wanted]
            if cased in alike:
                return cased
            if alike:
                return alike[0]
        return next(iter(keys))

    def spelt(self, word: str) -> str:
        """An unknown word as the training text would have had it."""
        return TREEBANK.get(word.lower()) or self._cased(_tidy(word))

    def check_unspaced(self, phrase: str) -> None:
        """Refuse a string that only a segmenter could split."""
        word = phrase.strip()
        is_one_run = len(word) > 1 and len(word.split()) == 1
        if is_one_run and word not in self.keys and UNSPACED.search(word):
            raise ValueError(
                f"This model's language has no spaces, so it can't split {word[:40]!r}. "
                "Pass the phrase as a list of tokens."
            )

    token_list = staticmethod(token_list)

    def plain_token(self, token: Any) -> Any:
        """A token that is not a plain string, checked. An integer may be an unseen key."""
        if isinstance(token, Integral):
            return token
        return checked_token(token, self.keys)

    def _cased(self, word: str) -> str:
        if self.casing == "lower":
            return lower_case(word, self.turkic)
        if self.casing == "upper":
            return upper_case(word, self.turkic)
        return word

    def _tidy_and_cased(self, word: str) -> str:
        return _tidy(self._cased(word))

    def _caseless(self, word: str) -> str:
        return lower_case(_tidy(word), self.turkic).casefold()


class Tokenizer:
    """Turns a phrase into the model's own tokens. Those it never saw stay, spelt its way.

    A string and any tokenizer's tokens of it end up the same: "don't" and ["do", "n't"], say.
    """

    def __init__(self, keys: Mapping[Any, int], rules: TextRules) -> None:
        self.keys = keys
        self.rules = rules

    @cached_property
    def vocabulary(self) -> Vocabulary:
        """The compiled table of the keys. It is built at the first use, and never pickled."""
        return Vocabulary(self.keys, Spellings(self.keys, self.rules))

    def tokens(self, phrase: TextOrTokens) -> list[Any]:
        """The phrase as keys and unknown words, in order."""
        return self.vocabulary.tokens(phrase)

    def unknown_words(self, phrase: TextOrTokens) -> list[Any]:
        """The phrase's tokens that are not keys."""
        return [token for token in self.tokens(phrase) if token not in self.keys]

    def __getstate__(self) -> dict[str, Any]:
        return {"keys": self.keys, "rules": self.rules}


# Pickles of release 0.2 name the class so.
Matcher = Tokenizer


def lower_case(text: str, turkic: bool) -> str:
    """The text in small letters. Turkish and Azerbaijani pair I with ı, and İ with i."""
    if turkic:
        text = text.replace("İ", "i").replace("I", "ı")
    return text.lower()


def upper_case(text: str, turkic: bool) -> str:
    """The text in capitals."""
    if turkic:
        text = text.replace("i", "İ")
    return text.upper()


def _tidy(word: str) -> str:
    """The word without ligatures, wide letters, curly quotes and invisible characters."""
    word = unicodedata.normalize("NFKC", word)
    if word.isalnum():
        return word
    visible = "".join(filterfalse(is_invisible, word))
    return visible.translate(TYPOGRAPHY).replace(" ", "")


def _sample_of_words(keys: Iterable[Any]) -> list[str]:
    return [key for key in islice(keys, _SAMPLE) if isinstance(key, str)]


def _count(words: list[str], test: Callable[[str], object]) -> int:
    return len(list(filter(test, words)))


def _casing(words: list[str]) -> str:
    if _count(words, str.istitle) > len(words) / 200:
        return "mixed"
    lower = _count(words, str.islower)
    upper = _count(words, str.isupper)
    # A few upper-case placeholders, such as <UNK> or NUM, don't make a text cased.
    if lower >= 4 * upper:
        return "lower"
    if lower == 0:
        return "upper"
    return "mixed"


def _has_punctuation(words: list[str]) -> bool:
    """Whether marks are tokens, or are left on many words. A stray c++ or u.s. is no evidence."""
    if any(len(word) == 1 and unicodedata.category(word)[0] == "P" for word in words):
        return True
    return _count(words, lambda word: word.endswith((".", ","))) > len(words) / 100


def coverage(tokens: Sequence[Any], keys: Mapping[Any, int]) -> float:
    """The share of the tokens that are keys; 0 if there are none."""
    known = [token for token in tokens if token in keys]
    return len(known) / max(len(tokens), 1)
