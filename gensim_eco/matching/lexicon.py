"""What the scorer knows of words and phrases. recipes/matcher collects it from open dictionaries.

Most of it is hashes in sorted arrays, which open at once and hold no text.

- *Senses.* Phrases that can stand for each other share a sense, such as "bill" and "william", or
  "heart attack" and "myocardial infarction". A sense's number starts with its `Relation`.
- *Traits* say what a word can be, such as an ordinary word or a given name.
- *Swaps* say whether a name keeps its meaning if one word replaces another, or is left out.
"""

from __future__ import annotations

import functools
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, fields, replace
from typing import NamedTuple

import numpy as np

from .._kernels.pairing import RELATION_SHIFT, Relation, Trait
from ..store import storage
from .hashing import LONGEST_PHRASE, find_sorted, hashes_of, phrase_keys, short_keys
from .reading import Word, read
from .words import form_of

SURE = 255  # the share of a sense that is its phrase's only one
_LONGEST_LEGAL_FORM = 8  # words
_PLURAL_ES = ("ches", "shes", "sses", "xes", "zzes", "oes")
_NO_PLURAL = ("ss", "us", "is")


class Spans(NamedTuple):
    """Runs of words that have a sense. Each array has an item for each run and sense."""

    starts: np.ndarray
    sizes: np.ndarray
    senses: np.ndarray
    shares: np.ndarray


@dataclass(frozen=True, eq=False)
class Lexicon:
    """Each array of keys is sorted, and the arrays after it have an item for each key.

    Attributes:
        phrase_keys, senses, shares: a phrase has an item for each sense, with how likely that is.
        word_keys, traits, rarities: a word's `Trait` bits, and its rarity in English up to 255.
        swap_keys, swaps: above 0 where a swap keeps the meaning, and below 0 where it does not.
        singulars: of the words for which `regular_singular` is wrong.
        legal_endings, legal_openings: the legal forms that may end a name, and that may start one.
        ignored: the user's words and phrases that count for nothing.
    """

    phrase_keys: np.ndarray
    senses: np.ndarray
    shares: np.ndarray
    word_keys: np.ndarray
    traits: np.ndarray
    rarities: np.ndarray
    swap_keys: np.ndarray
    swaps: np.ndarray
    singulars: dict[str, str]
    legal_endings: list[str]
    legal_openings: list[str]
    ignored: list[str]

    def singular(self, word: str) -> str:
        """The singular of a folded word, or the word itself."""
        return self.singulars.get(word) or regular_singular(word)

    def word_identities(self, words: Sequence[Word]) -> np.ndarray:
        """For each word a hash that its plural shares, or every other word of its value."""
        hashes = hashes_of([self.singular(word.spelling) for word in words])
        values = np.array([word.value for word in words], np.uint64)
        return np.where(values > 0, values, hashes)

    def keys_of(self, phrases: Iterable[list[str]]) -> np.ndarray:
        """The key of each phrase of folded words, or 0 for one that is empty or too long."""
        words = [read(phrase).words for phrase in phrases]
        sizes = np.array([len(phrase) for phrase in words], np.int64)
        identities = self.word_identities([word for phrase in words for word in phrase])
        fits = (sizes > 0) & (sizes <= LONGEST_PHRASE)
        starts = sizes.cumsum() - sizes
        keys = np.zeros(len(words), np.uint32)
        keys[fits] = phrase_keys(identities)[sizes[fits] - 1, starts[fits]]
        return keys

    def find_senses(self, identities: np.ndarray, words_left: np.ndarray) -> Spans:
        """The senses in a row of words. `words_left` counts those from each to its name's end."""
        keys = phrase_keys(identities)
        fits = np.arange(LONGEST_PHRASE)[:, np.newaxis] < words_left
        sizes_less_one, starts = np.nonzero(fits)
        phrases, items = find_sorted(self.phrase_keys, keys[fits])
        sizes = sizes_less_one[phrases] + 1
        return Spans(starts[phrases], sizes, self.senses[items], self.shares[items])

    def facts_of(self, hashes: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """The traits of the words with these hashes, and their rarities up to 1."""
        words, items = find_sorted(self.word_keys, short_keys(hashes))
        traits = np.zeros(len(hashes), np.uint8)
        traits[words] = self.traits[items]
        rarities = np.ones(len(hashes), np.float32)
        rarities[words] = self.rarities[items] / 255
        return traits, rarities

    def is_ordinary(self, word: str) -> bool:
        """Whether a folded word is in an English dictionary without a capital."""
        traits, _ = self.facts_of(hashes_of([word]))
        return bool(traits[0] & Trait.ORDINARY)

    def without_legal_form(self, words: list[str]) -> list[str]:
        """Folded words, without such as "co ltd" at their end or "ooo" at their start."""
        start, end = self.bounds_without_legal_form(words)
        return words[start:end]

    def bounds_without_legal_form(self, words: list[str]) -> tuple[int, int]:
        """Where those words start and end. At least one is left."""
        end = len(words)
        while size := _size_of_form(words[end - 1 : 0 : -1], self._backward_endings):
            end -= size
            if end > 1 and words[end - 1] == "and":  # "& co"
                end -= 1
        return _size_of_form(words[: end - 1], self._openings), end

    def without_ignored(self, words: list[str]) -> list[str]:
        """Folded words without the ignored words and phrases, unless they are all that there is."""
        kept = []
        place = 0
        while place < len(words):
            size = _size_of_form(words[place : place + LONGEST_PHRASE], self._ignored)
            if not size:
                kept.append(words[place])
            place += max(size, 1)
        return kept if form_of(kept) else words

    def with_equals(self, groups: Sequence[Sequence[list[str]]]) -> Lexicon:
        """A copy in which the phrases of each group are the same."""
        first_sense = int(Relation.TAUGHT) << RELATION_SHIFT
        is_taught = (self.senses >> RELATION_SHIFT) == Relation.TAUGHT
        next_sense = int(self.senses[is_taught].max(initial=first_sense)) + 1
        new_keys = self.keys_of(phrase for group in groups for phrase in group)
        new_senses = next_sense + np.repeat(np.arange(len(groups)), [len(g) for g in groups])

        keys = np.append(self.phrase_keys, new_keys)
        order = np.argsort(keys, kind="stable")
        return replace(
            self,
            phrase_keys=keys[order],
            senses=np.append(self.senses, new_senses).astype(np.uint32)[order],
            shares=np.append(self.shares, np.full(len(new_keys), SURE, np.uint8))[order],
        )

    def tables(self) -> dict[str, np.ndarray]:
        """What `from_store` reads."""
        tables = {}
        for field in fields(self):
            value = getattr(self, field.name)
            is_array = isinstance(value, np.ndarray)
            tables[f"lexicon.{field.name}"] = value if is_array else storage.pack_json(value)
        return tables

    @classmethod
    def from_store(cls, store: storage.Store) -> Lexicon:
        """The lexicon in a scorer's store."""
        phrases = store.table("lexicon.phrase_keys", "uint32", None)
        words = store.table("lexicon.word_keys", "uint32", None)
        swaps = store.table("lexicon.swap_keys", "uint32", None)
        return cls(
            phrase_keys=phrases,
            senses=store.table("lexicon.senses", "uint32", len(phrases)),
            shares=store.table("lexicon.shares", "uint8", len(phrases)),
            word_keys=words,
            traits=store.table("lexicon.traits", "uint8", len(words)),
            rarities=store.table("lexicon.rarities", "uint8", len(words)),
            swap_keys=swaps,
            swaps=store.table("lexicon.swaps", "int8", len(swaps)),
            singulars=storage.unpack_json(store, "lexicon.singulars"),
            legal_endings=storage.unpack_json(store, "lexicon.legal_endings"),
            legal_openings=storage.unpack_json(store, "lexicon.legal_openings"),
            ignored=storage.unpack_json(store, "lexicon.ignored"),
        )

    @functools.cached_property
    def swap_sections(self) -> np.ndarray:
        """Where the swaps' keys start, by their top 16 bits. It spares the kernel a search."""
        return np.searchsorted(self.swap_keys >> 16, np.arange(2**16 + 1)).astype(np.int64)

    @functools.cached_property
    def _backward_endings(self) -> dict[tuple[str, ...], bool]:
        return _by_first_words(form.split()[::-1] for form in self.legal_endings)

    @functools.cached_property
    def _ignored(self) -> dict[tuple[str, ...], bool]:
        return _by_first_words(phrase.split() for phrase in self.ignored)

    @functools.cached_property
    def _openings(self) -> dict[tuple[str, ...], bool]:
        return _by_first_words(form.split() for form in self.legal_openings)


def regular_singular(word: str) -> str:
    """The singular by the usual rules of English, or the word if it does not look like a plural."""
    if len(word) < 4 or word[-1] != "s" or word.endswith(_NO_PLURAL):
        return word
    if word.endswith("ies"):
        return f"{word[:-3]}y"
    if word.endswith(_PLURAL_ES):
        return word[:-2]
    return word[:-1]


def _by_first_words(forms: Iterable[list[str]]) -> dict[tuple[str, ...], bool]:
    """Every way in which a form can start, and whether that is a whole form."""
    is_whole: dict[tuple[str, ...], bool] = {}
    for form in forms:
        for size in range(1, len(form)):
            is_whole.setdefault(tuple(form[:size]), False)
        is_whole[tuple(form)] = True
    return is_whole


def _size_of_form(words: list[str], is_whole: dict[tuple[str, ...], bool]) -> int:
    """The words in the longest form that these start with, or 0."""
    longest = 0
    for size in range(1, min(len(words), _LONGEST_LEGAL_FORM) + 1):
        start = tuple(words[:size])
        if start not in is_whole:
            break
        if is_whole[start]:
            longest = size
    return longest
