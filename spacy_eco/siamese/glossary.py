"""A glossary: terms that are read as what they stand for, before the network sees a phrase.

The network's weights are shared by all words, so bending them to hundreds of arbitrary
abbreviations moves every other word too. A table of terms moves nothing else.

The base's tokens are usually in lower case, so they can't tell "WHO" from "who". For a term that is
also a word, the glossary therefore keeps its spelling, and looks for that in the original text.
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
_MOST_NAMED = 10  # terms in a warning
_TABLE = "glossary"
_WORD = re.compile(r"\w+(?:\.\w\b)*")  # W.H.O is one word


class Entry(NamedTuple):
    """A term with one meaning. `spelling` is set if the term is also a word, as WHO is."""

    term: Tokens
    meaning: Tokens
    spelling: str | None


class Glossary:
    """An unchanging table of terms. One with several meanings is read as all of them in a row."""

    def __init__(self, entries: Iterable[Entry] = ()) -> None:
        self.entries = list(dict.fromkeys(entries))
        self.meanings: dict[Tokens, list[Tokens]] = {}
        self._spellings: dict[Tokens, set[str]] = {}
        for entry in self.entries:
            self._add(entry)
        self.words = list(chain.from_iterable(self.meanings))  # those of its terms

        # Meanings get a reading too, as themselves, so that the IKEA in "IKEA Foundation" stays.
        terms_and_meanings = chain(self.meanings, *self.meanings.values())
        self._readings = {form: self._final_words(form) for form in terms_and_meanings}

        # For each token, the length of the longest form that starts with it.
        self._longest = {form[0]: len(form) for form in sorted(self._readings, key=len)}

    def __len__(self) -> int:
        """The number of terms."""
        return len(self.meanings)

    def extended(
        self, wv: EcoKeyedVectors | PlainVectors, pairs: Sequence[Sequence[TextOrTokens]]
    ) -> Glossary:
        """With these terms and meanings too. A term that it has already loses its old meanings."""
        words = set(wv.index_to_key)
        common_words = set(wv.index_to_key[:COMMON_WORDS])
        entries: list[Entry] = []
        rare_word_entries: list[Entry] = []
        left_out = 0

        for written_term, written_meaning in pairs:
            term = tuple(wv.tokenize(written_term))
            meaning = tuple(wv.tokenize(written_meaning))
            if not term or not wv.encode([written_meaning]).any():
                left_out += 1
                continue

            spelling = _spelling(written_term)
            is_word = len(term) == 1 and term[0] in words
            if is_word and term[0] in common_words:
                entries.append(Entry(term, meaning, spelling))
            elif is_word and spelling != spelling.lower():
                # "AIDS" is meant anywhere, and "aids" on its own, but not in "hearing aids".
                rare_word_entries.append(Entry(term, meaning, spelling))
                rare_word_entries.append(Entry(term, meaning, spelling.lower()))
            else:
                entries.append(Entry(term, meaning, None))

        _report_left_out(left_out, len(pairs))
        _warn_if_reversed(pairs)
        _warn_of_common_words(entries)

        entries += rare_word_entries
        new_terms = {entry.term for entry in entries}
        kept = [entry for entry in self.entries if entry.term not in new_terms]
        return Glossary(kept + entries)

    def read(self, phrase: str | Sequence[Any], tokens: list[Any]) -> list[Any]:
        """The phrase's `tokens`, with meanings in place of terms. The longest match wins."""
        result: list[Any] = []
        start = 0
        while start < len(tokens):
            form = self._form_at(start, phrase, tokens)
            if form is None:
                result.append(tokens[start])
                start += 1
            else:
                result += self._readings[form]
                start += len(form)
        return result

    def stored(self) -> dict[str, np.ndarray]:
        """Its table for a store. An empty glossary has none, and so changes no fingerprint."""
        if not self.entries:
            return {}
        return {_TABLE: storage.pack_json(self.entries)}

    @classmethod
    def from_store(cls, store: storage.Store) -> Glossary:
        """The reverse of `stored`."""
        if _TABLE not in store.tables:
            return cls()
        rows = storage.unpack_json(store, _TABLE)
        try:
            return cls(
                Entry(tuple(term), tuple(meaning), spelling) for term, meaning, spelling in rows
            )
        except (TypeError, ValueError, IndexError):
            raise store.damaged("its glossary makes no sense") from None

    def _add(self, entry: Entry) -> None:
        if entry.term in self._reached(entry.meaning):
            return  # the two are linked the other way round, and this would close a circle
        meanings = self.meanings.setdefault(entry.term, [])
        if entry.meaning not in meanings:
            meanings.append(entry.meaning)
        if entry.spelling is not None:
            self._spellings.setdefault(entry.term, set()).add(entry.spelling)

    def _reached(self, form: Tokens) -> Iterator[Tokens]:
        """The form, its meanings, and theirs, each once."""
        queue = [form]
        seen = {form}
        for reached in queue:  # the queue grows meanwhile
            yield reached
            for meaning in self.meanings.get(reached, ()):
                if meaning not in seen:
                    seen.add(meaning)
                    queue.append(meaning)

    def _final_words(self, form: Tokens) -> list[Any]:
        """The words of all that the form leads to, and that is not a term itself."""
        words: list[Any] = []
        for reached in self._reached(form):
            if reached not in self.meanings:
                words += reached
        return words

    def _form_at(self, start: int, phrase: str | Sequence[Any], tokens: list[Any]) -> Tokens | None:
        """The longest term or meaning that starts at this token."""
        longest = self._longest.get(tokens[start], 0)
        for length in range(longest, 0, -1):
            form = tuple(tokens[start : start + length])
            if form in self._readings and self._is_meant(form, phrase, tokens, start):
                return form
        return None

    def _is_meant(
        self, form: Tokens, phrase: str | Sequence[Any], tokens: list[Any], start: int
    ) -> bool:
        """Whether a form is the term here. A word is so only if spelt as in the glossary."""
        spellings = self._spellings.get(form)
        if spellings is None:
            return True
        if len(tokens) == 1:
            return _spelling(phrase) in spellings

        # Among other words it must also have a capital.
        written = _as_written(phrase, tokens, start)
        return written is not None and written in spellings and not written.islower()


def _as_written(phrase: str | Sequence[Any], tokens: list[Any], place: int) -> str | None:
    """How the text spells one of its tokens. The nth such token is taken for its nth such word."""
    folded_tokens = [_spelling([token]).casefold() for token in tokens[: place + 1]]
    wanted = folded_tokens.pop()
    earlier_count = folded_tokens.count(wanted)

    words = [_spelling(word) for word in _WORD.findall(_text(phrase))]
    occurrences = [word for word in words if word.casefold() == wanted]
    if earlier_count >= len(occurrences):
        return None
    return occurrences[earlier_count]


def _report_left_out(left_out: int, total: int) -> None:
    if left_out == total:
        raise ValueError(
            "The glossary has no term whose meaning has a vector. Give pairs of a term and "
            "what it stands for, labelled 1 or not at all."
        )
    if left_out:
        logger.warning(
            "Left out %d of %d pairs, whose term is empty or whose meaning has no vector.",
            left_out,
            total,
        )


def _warn_if_reversed(pairs: Sequence[Sequence[TextOrTokens]]) -> None:
    term_letters = sum(len(_spelling(term)) for term, _ in pairs)
    meaning_letters = sum(len(_spelling(meaning)) for _, meaning in pairs)
    if term_letters > 2 * meaning_letters:
        logger.warning(
            "The terms are far longer than their meanings. A glossary's first side is read as "
            "its second, so put abbreviations first, as with `columns`."
        )


def _warn_of_common_words(entries: list[Entry]) -> None:
    spellings = list(dict.fromkeys(entry.spelling for entry in entries if entry.spelling))
    if not spellings:
        return
    named = spellings[:_MOST_NAMED]
    if len(spellings) > _MOST_NAMED:
        named.append("...")
    logger.warning(
        "These terms are also common words, and count only as they are spelt here; one in "
        "lower case, only on its own: %s.",
        ", ".join(named),
    )


def _text(phrase: TextOrTokens) -> str:
    if isinstance(phrase, str):
        return phrase
    return " ".join(str(token) for token in phrase)


def _spelling(phrase: TextOrTokens) -> str:
    """The phrase's text without spaces and dots, so that W.H.O. is WHO."""
    return "".join(_text(phrase).replace(".", " ").split())
