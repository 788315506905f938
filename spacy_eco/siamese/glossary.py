"""A glossary: terms that are read as what they stand for, before the network sees a phrase.

The network's weights are shared by all words, so bending them to hundreds of arbitrary
abbreviations moves every other word too. A table of terms moves nothing else.
"""

from __future__ import annotations

import logging
import re
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np

from gensim_eco.store import storage
from gensim_eco.text_rules import TextOrTokens, Tokens

if TYPE_CHECKING:
    from gensim_eco import EcoKeyedVectors

    from .plain_vectors import PlainVectors

logger = logging.getLogger(__name__)

COMMON_WORDS = 10_000  # everyday words such as cat and sad are among them
_MOST_NAMED = 10
_TABLE = "glossary"
_WORD = re.compile(r"\w+(?:\.\w\b)*")


class Entry(NamedTuple):
    """`spelling` is set if the term is also a word, as WHO is, to tell the two apart."""

    term: Tokens
    meaning: Tokens
    spelling: str | None


class Glossary:
    """It never changes. A term with several meanings is read as all of them in a row."""

    def __init__(self, entries: Iterable[Entry] = ()) -> None:
        self.entries = list(dict.fromkeys(entries))
        self.meanings: dict[Tokens, list[Tokens]] = {}
        self._spellings: dict[Tokens, set[str]] = {}
        for term, meaning, spelling in self.entries:
            if term not in self._reached(meaning):  # such a pair is linked the other way round
                if meaning not in self.meanings.setdefault(term, []):
                    self.meanings[term].append(meaning)
                if spelling is not None:
                    self._spellings.setdefault(term, set()).add(spelling)
        self.words = list(chain.from_iterable(self.meanings))
        # A meaning is read as itself, so that the IKEA in "IKEA Foundation" stays as it is.
        self._readings = {
            form: [t for end in self._reached(form) if end not in self.meanings for t in end]
            for form in chain(self.meanings, *self.meanings.values())
        }
        self._longest = {form[0]: len(form) for form in sorted(self._readings, key=len)}

    def __len__(self) -> int:
        return len(self.meanings)

    def extended(
        self, wv: EcoKeyedVectors | PlainVectors, pairs: Sequence[Sequence[TextOrTokens]]
    ) -> Glossary:
        """With these terms and meanings too. A term that it has already loses its old meanings."""
        common, new, rare = set(wv.index_to_key[:COMMON_WORDS]), [], list[Entry]()
        words = set(wv.index_to_key)
        for written, meant in pairs:
            term, meaning = tuple(wv.tokenize(written)), tuple(wv.tokenize(meant))
            if term and wv.encode([meant]).any():
                spelt, is_word = _spelling(written), len(term) == 1 and term[0] in words
                if is_word and term[0] in common:
                    new.append(Entry(term, meaning, spelt))
                elif is_word and spelt != spelt.lower():  # the AIDS of "hearing aids" is not meant
                    rare += [Entry(term, meaning, own) for own in (spelt, spelt.lower())]
                else:
                    new.append(Entry(term, meaning, None))
        if not (kept := len(new) + len(rare) // 2):
            raise ValueError(
                "The glossary has no term whose meaning has a vector. Give pairs of a term and "
                "what it stands for, labelled 1 or not at all."
            )
        if kept < len(pairs):
            message = "Left out %d of %d pairs, whose term is empty or whose meaning has no vector."
            logger.warning(message, len(pairs) - kept, len(pairs))
        if sum(len(_spelling(term)) - 2 * len(_spelling(meant)) for term, meant in pairs) > 0:
            logger.warning(
                "The terms are far longer than their meanings. A glossary's first side is read as "
                "its second, so put abbreviations first, as with `columns`."
            )
        if guarded := list(dict.fromkeys(entry.spelling for entry in new if entry.spelling)):
            logger.warning(
                "These terms are also common words, and count only as they are spelt here; one in "
                "lower case, only on its own: %s.",
                ", ".join(guarded[:_MOST_NAMED]) + ", ..." * (len(guarded) > _MOST_NAMED),
            )
        new += rare
        terms = {entry.term for entry in new}
        return Glossary([entry for entry in self.entries if entry.term not in terms] + new)

    def read(self, phrase: str | Sequence[Any], tokens: list[Any]) -> list[Any]:
        """The phrase's tokens, with meanings in place of terms. The longest match wins."""
        read: list[Any] = []
        start = 0
        while start < len(tokens):
            for stop in range(start + self._longest.get(tokens[start], 0), start, -1):
                form = tuple(tokens[start:stop])
                if form in self._readings and self._is_meant(form, phrase, tokens, start):
                    read += self._readings[form]
                    start = stop
                    break
            else:
                read.append(tokens[start])
                start += 1
        return read

    def stored(self) -> dict[str, np.ndarray]:
        return {_TABLE: storage.pack_json(self.entries)} if self.entries else {}

    @classmethod
    def from_store(cls, store: storage.Store) -> Glossary:
        rows = storage.unpack_json(store, _TABLE) if _TABLE in store.tables else []
        try:
            return cls(Entry(tuple(term), tuple(meaning), spelt) for term, meaning, spelt in rows)
        except (TypeError, ValueError, IndexError):
            raise store.damaged("its glossary makes no sense") from None

    def _reached(self, form: Tokens) -> Iterator[Tokens]:
        """The form, its meanings, and theirs, each once."""
        found, seen = [form], {form}
        for reached in found:
            yield reached
            for meaning in self.meanings.get(reached, ()):
                if meaning not in seen:
                    seen.add(meaning)
                    found.append(meaning)

    def _is_meant(
        self, form: Tokens, phrase: str | Sequence[Any], tokens: list[Any], at: int
    ) -> bool:
        """A common word is a term only as the glossary spells it: with capitals, or alone."""
        if (spellings := self._spellings.get(form)) is None:
            return True
        if len(tokens) == 1:
            return _spelling(phrase) in spellings
        *earlier, word = (_spelling([token]).casefold() for token in tokens[: at + 1])
        alike = [s for s in map(_spelling, _WORD.findall(_text(phrase))) if s.casefold() == word]
        nth = earlier.count(word)
        return nth < len(alike) and alike[nth] in spellings and not alike[nth].islower()


def _text(phrase: TextOrTokens) -> str:
    return phrase if isinstance(phrase, str) else " ".join(map(str, phrase))


def _spelling(phrase: TextOrTokens) -> str:
    """Without spaces and dots, so that W.H.O. is WHO."""
    return "".join(_text(phrase).replace(".", " ").split())
