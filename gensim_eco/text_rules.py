"""Matching a query's tokens to the way the training text was cased and split."""

from __future__ import annotations

import re
import unicodedata
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import cache
from itertools import islice
from typing import Any

TextOrTokens = str | Iterable[Any]  # a phrase, as every encoder of ours takes it
Tokens = tuple[Any, ...]  # gensim's tokens need not be strings

_SAMPLE = 20_000  # keys looked at to infer the rules
_MAX_ATOMS = 8  # in one key, such as the four of "u.s."
_UNSPACED = re.compile("[\u0e00-\u0eff\u1000-\u109f\u1780-\u17ff\u3040-\u30ff\u3400-\u9fff]")
_APOSTROPHES = "'’"
_CLITIC = re.compile(r"n['’]t|['’](s|d|m|t|ll|re|ve)", re.IGNORECASE)
_ELISION = re.compile(r"[^\W\d]{1,6}['’]")  # French and Italian: l', qu'
_TREEBANK = {"-lrb-": "(", "-rrb-": ")", "-lsb-": "[", "-rsb-": "]", "-lcb-": "{", "-rcb-": "}"}
_TYPOGRAPHY = str.maketrans({"’": "'", "‘": "'", "‐": "-", "‑": "-", "“": '"', "”": '"'})
# Over a word's shape, in which a is a letter, 0 a digit and n the n of n't.
_ATOM = re.compile(r"0+(?:[.,]0+)+|[a0]+|.", re.DOTALL)


@dataclass(frozen=True)
class TextRules:
    """How the training text was written. Inferred from the vocabulary unless given.

    casing: "lower", "upper" or "mixed". Queries are folded to the first two.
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
            spaces=2 * sum(1 for word in words if _UNSPACED.match(word)) <= len(words),
        )


class Matcher:
    """Turns a phrase into the model's own tokens. Those it never saw stay, spelt its way.

    Tokens that a tokenizer may have cut apart are glued together, and every word that is not a
    key is then cut into the fewest keys. So "don't" and ["do", "n't"] always end up the same.
    """

    def __init__(self, keys: Mapping[Any, int], rules: TextRules) -> None:
        self.keys, self.rules = keys, rules

    def tokens(self, phrase: TextOrTokens) -> list[Any]:
        """The phrase as keys and unknown words, in order."""
        if isinstance(phrase, str):
            if phrase in self.keys:
                return [phrase]
            words = phrase.split()
            if not self.rules.spaces:
                self._check_unspaced(words)
        else:
            words = [part for token in token_list(phrase) for part in self._parts(token)]
        tokens = []
        for group in _glued(words):
            tokens += self._match(group[0]) if len(group) == 1 else self._match_group(group)
        return tokens

    def unknown_words(self, phrase: TextOrTokens) -> list[Any]:
        """The phrase's tokens that are not keys."""
        return [token for token in self.tokens(phrase) if token not in self.keys]

    def _check_unspaced(self, words: list[str]) -> None:
        if len(words) == 1 and len(words[0]) > 1 and _UNSPACED.search(words[0]):
            raise ValueError(
                f"This model's language has no spaces, so it can't split {words[0][:40]!r}. "
                "Pass the phrase as a list of tokens."
            )

    def _parts(self, token: Any) -> list[Any]:
        """White space takes no place, and a merged token comes apart unless it is a key."""
        return token.split() if isinstance(token, str) and token not in self.keys else [token]

    def _match_group(self, group: list[str]) -> list[Any]:
        tokens = self._match("".join(group))
        # Gluing must not cost a key that was given exactly, such as "U.S" in a lower-cased model.
        lost = any(token not in self.keys for token in tokens)
        return group if lost and all(token in self.keys for token in group) else tokens

    def _match(self, word: Any) -> list[Any]:
        if word in self.keys or not isinstance(word, str):
            return [word]
        word = self._fold(unicodedata.normalize("NFC", word))
        if word in self.keys or word.isalnum():
            return [word]
        word = _TREEBANK.get(word.lower(), word.translate(_TYPOGRAPHY))
        return self._cut(_atoms(word))

    def _fold(self, word: str) -> str:
        casing = self.rules.casing
        return word.lower() if casing == "lower" else word.upper() if casing == "upper" else word

    def _key(self, text: str) -> str | None:
        """The key that spells this text, with either apostrophe or with accents apart."""
        if text in self.keys:
            return text
        others = text.replace("'", "’"), unicodedata.normalize("NFD", text)
        return next((other for other in others if other in self.keys), None)

    def _cut(self, atoms: Sequence[str]) -> list[str]:
        """The cut with the least unknown text, then the fewest pieces, then the commonest keys."""
        costs = [(0, 0, 0)]
        choices: list[tuple[int, str | None]] = []
        for end in range(1, len(atoms) + 1):
            options = []
            for start in range(max(end - _MAX_ATOMS, 0), end):
                text = "".join(atoms[start:end])
                unknown, pieces, rank = costs[start]
                if (key := self._key(text)) is not None:
                    options.append(((unknown, pieces + 1, rank + self.keys[key]), start, key))
                elif start == end - 1 and _is_mark(text) and not self.rules.punctuation:
                    options.append(((unknown, pieces + 1, rank), start, ""))
                elif start == end - 1 or not any(map(_is_mark, text)):
                    options.append(((unknown + len(text), pieces + 1, rank), start, text))
            cost, start, piece = min(options)
            costs.append(cost)
            choices.append((start, piece))
        cut, end = [], len(atoms)
        while end:
            end, chosen = choices[end - 1]
            cut += [chosen] if chosen else []
        return cut[::-1]


def _has_punctuation(words: list[str]) -> bool:
    """As tokens of its own, or left on many words. A stray <unk>, c++ or u.s. is no evidence."""
    alone = any(len(word) == 1 and unicodedata.category(word)[0] == "P" for word in words)
    return alone or sum(word.endswith((".", ",")) for word in words) > len(words) / 100


def coverage(tokens: Sequence[Any], keys: Mapping[Any, int]) -> float:
    """The share of the tokens that are keys; 0 if there are none."""
    return sum(token in keys for token in tokens) / max(len(tokens), 1)


def token_list(phrase: Any) -> list[Any]:
    """A phrase's tokens as a list, or a clear refusal."""
    if isinstance(phrase, bytes | Mapping | set | frozenset) or not isinstance(phrase, Iterable):
        raise TypeError(
            f"A phrase is a string or a list of tokens, not {type(phrase).__name__} "
            f"({phrase!r:.40}). Convert it, or leave it out if it is a missing value."
        )
    return [token.orth_ if hasattr(token, "orth_") else token for token in phrase]


def is_joiner(token: Any) -> bool:
    """Whether a tokenizer may have cut this token from its neighbour."""
    if not isinstance(token, str) or token.isalnum():
        return False
    return token in ("-", "'", "’") or bool(_CLITIC.fullmatch(token) or _ELISION.fullmatch(token))


def _glued(words: Sequence[Any]) -> list[list[Any]]:
    groups: list[list[Any]] = []
    sticky = False
    for word in words:
        joiner = is_joiner(word)
        backward = joiner and not _ELISION.fullmatch(word)
        if groups and (sticky or backward) and _is_word(word) and _is_word(groups[-1][-1]):
            groups[-1].append(word)
        else:
            groups.append([word])
        sticky = joiner and word[-1] in "-" + _APOSTROPHES
    return groups


def _is_word(token: Any) -> bool:
    return isinstance(token, str) and " " not in token


@cache
def _is_mark(character: str) -> bool:
    """Punctuation and symbols. Asking for letters instead would cut Hindi at its vowel signs."""
    return len(character) == 1 and character != "_" and unicodedata.category(character)[0] in "PS"


def _atoms(word: str) -> list[str]:
    """The smallest pieces that a tokenizer might leave."""
    shape = "".join(c if _is_mark(c) else "0" if c.isdigit() else "a" for c in word)
    for found in re.finditer("n't", word, re.IGNORECASE):
        shape = f"{shape[: found.start()]}n{shape[found.start() + 1 :]}"
    return [word[atom.start() : atom.end()] for atom in _ATOM.finditer(shape)]
