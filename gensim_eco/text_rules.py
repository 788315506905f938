"""Matching a query's tokens to the way the training text was cased and split."""

from __future__ import annotations

import re
import unicodedata
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import filterfalse, islice
from numbers import Integral
from typing import Any

from ._kernels.atoms import TREEBANK, TYPOGRAPHY, is_invisible
from ._kernels.tokenizer import Vocabulary
from .inputs import checked_token, token_list

TextOrTokens = str | Iterable[Any]  # a phrase, as every encoder of ours takes it
Tokens = tuple[Any, ...]  # gensim's tokens need not be strings

_SAMPLE = 20_000  # keys looked at to infer the rules
UNSPACED = re.compile("[\u0e00-\u0eff\u1000-\u109f\u1780-\u17ff\u3040-\u30ff\u3400-\u9fff]")
_JOINTS = re.compile(r"[\s_.]")


@dataclass(frozen=True)
class TextRules:
    """How the training text was written. Inferred from the vocabulary unless given.

    casing: "lower", "upper" or "mixed". Queries are folded to the first two. With "mixed", a word
        tries another case only if it is not a key.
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
        """The rules that a vocabulary, frequent words first, appears to follow."""
        words = [key for key in islice(keys, _SAMPLE) if isinstance(key, str)]
        lower, upper = sum(map(str.islower, words)), sum(map(str.isupper, words))
        # A few upper-case placeholders, such as <UNK> or NUM, don't make a text cased.
        if sum(map(str.istitle, words)) > len(words) / 200:
            casing = "mixed"
        else:
            casing = "lower" if lower >= 4 * upper else "mixed" if lower else "upper"
        return cls(
            casing,
            punctuation=_has_punctuation(words),
            spaces=2 * sum(1 for word in words if UNSPACED.match(word)) <= len(words),
        )


class Spellings:
    """The compiled tokenizer's questions about rare text, which are easier to answer here."""

    def __init__(self, keys: Mapping[Any, int], rules: TextRules) -> None:
        self.keys = keys
        self.casing, self.punctuation, self.spaces = rules.casing, rules.punctuation, rules.spaces
        sample = [key for key in islice(keys, _SAMPLE) if isinstance(key, str)]
        self.turkic = sum("ı" in key or "İ" in key for key in sample) > len(sample) / 100

    def nearest(self, text: str, keys: Iterable[str]) -> str:
        """Of keys that fold like the text, the first that differs from it in the least way."""
        for form in (lambda word: _tidy(self._cased(word)), self._caseless):
            wanted = _JOINTS.sub("", form(text))
            alike = [key for key in keys if _JOINTS.sub("", form(key)) == wanted]
            if alike:
                return self._cased(text) if self._cased(text) in alike else alike[0]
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
        return token if isinstance(token, Integral) else checked_token(token, self.keys)

    def _cased(self, word: str) -> str:
        if self.casing == "upper":
            return (word.replace("i", "İ") if self.turkic else word).upper()
        return lower_case(word, self.turkic) if self.casing == "lower" else word

    def _caseless(self, word: str) -> str:
        return lower_case(_tidy(word), self.turkic).casefold()


class Tokenizer:
    """Turns a phrase into the model's own tokens. Those it never saw stay, spelt its way.

    A string and any tokenizer's tokens of it end up the same: "don't" and ["do", "n't"], say.
    """

    def __init__(self, keys: Mapping[Any, int], rules: TextRules) -> None:
        self.keys, self.rules = keys, rules

    @cached_property
    def vocabulary(self) -> Vocabulary:
        """The kernel's view."""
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
    """Turkish and Azerbaijani pair I with ı, and İ with i."""
    return (text.replace("İ", "i").replace("I", "ı") if turkic else text).lower()


def _tidy(word: str) -> str:
    """Without ligatures, wide letters, curly quotes and invisible characters."""
    word = unicodedata.normalize("NFKC", word)
    if word.isalnum():
        return word
    return "".join(filterfalse(is_invisible, word)).translate(TYPOGRAPHY).replace(" ", "")


def _has_punctuation(words: list[str]) -> bool:
    """As tokens of its own, or left on many words. A stray <unk>, c++ or u.s. is no evidence."""
    alone = any(len(word) == 1 and unicodedata.category(word)[0] == "P" for word in words)
    return alone or sum(word.endswith((".", ",")) for word in words) > len(words) / 100


def coverage(tokens: Sequence[Any], keys: Mapping[Any, int]) -> float:
    """The share of the tokens that are keys; 0 if there are none."""
    return sum(token in keys for token in tokens) / max(len(tokens), 1)
