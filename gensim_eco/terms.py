"""Rows for fixed expressions, such as "hot dog", whose meaning is not that of their words.

Under the composition "headed", the kernel finds the terms in a phrase and adds their rows to the
sums of its words. So a row is a correction: the words' spelling and literal meaning stay.
"""

from __future__ import annotations

import itertools
import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np

from ._kernels.terms import TermFinder
from .layout import Layout
from .store.storage import Store
from .tables import DTYPES, INT4, Table, places_among

Words = Sequence[Any]  # an expression, as keys of the vectors

LONGEST = 16  # words in an expression
_SPACE_BEFORE_AN_ENDING = re.compile(
    r" (?=n't\b|'(?:s|re|ve|ll|d|m)?(?: |$))|(?<= ') (?=(?:re|ve|ll|d|m)\b)"
)


@dataclass(frozen=True, eq=False)
class Terms:
    """A model's terms. Make them with `build`.

    An expression is a run of words. Each row has one, and may have more, which are other ways to
    write it. The terms keep a list of words of their own, so that they stay right when the
    vectors' keys are sorted or added to.

    Attributes:
        words: the words that `numbers` and `bases` refer to by their places.
        numbers: the words of all expressions, one after the other.
        ends: where in `numbers` each expression ends.
        rows: each expression's row in `table`. The first expressions are the rows' own, in order.
        bases: for each of `words`, the word that it is an inflection of, or -1. A word of a phrase
            matches a word of an expression if it is that word, or if its base is.
        table: the rows, as wide as the order and topic parts together. A row's order part is added
            with the weight that its words have as the phrase's head. Its topic part is added with
            the root of the sum of their squared topic weights. So a row that is as long as a
            word's vector weighs about as much as its words do together.
        lasting: how much of its topic weight a term keeps in a very long text, from 0 to 1. In
            between, it goes by its words' share of the text's topic weight.
    """

    words: list[Any] = field(repr=False)
    numbers: np.ndarray = field(repr=False)
    ends: np.ndarray = field(repr=False)
    rows: np.ndarray = field(repr=False)
    bases: np.ndarray = field(repr=False)
    table: Table = field(repr=False)
    lasting: float

    @classmethod
    def build(
        cls,
        expressions: Sequence[Words],
        table: Table,
        lasting: float,
        bases: Mapping[Any, Any] | None = None,
        variants: Sequence[tuple[Words, int]] = (),
    ) -> Terms:
        """Terms with an expression for each row of `table`.

        `bases` gives inflected words their base forms. Each of `variants` is a further expression
        with the row that it shares. If two expressions are the same, the first counts.
        """
        if len(expressions) != len(table.values):
            raise ValueError(f"There are {len(expressions)} terms and {len(table.values)} rows.")
        bases = bases or {}
        everything = [*expressions, *(expression for expression, _ in variants)]
        for expression in everything:
            if isinstance(expression, str) or not 2 <= len(expression) <= LONGEST:
                raise ValueError(f"The term {expression!r} is no list of 2 to {LONGEST} words.")

        running = list(itertools.chain.from_iterable(everything))
        words = list(dict.fromkeys([*running, *bases, *bases.values()]))
        return cls(
            words=words,
            numbers=places_among(words, running),
            ends=np.cumsum([len(expression) for expression in everything], dtype=np.int32),
            rows=np.array([*range(len(expressions)), *(row for _, row in variants)], np.int32),
            bases=places_among(words, [bases.get(word) for word in words]),
            table=table,
            lasting=float(lasting),
        )

    def __len__(self) -> int:
        return len(self.table.values)

    def __repr__(self) -> str:
        return f"<{len(self):,} terms>"

    def expressions(self) -> list[list[Any]]:
        """The words of each row's own expression."""
        return self._all_expressions()[: len(self)]

    def variants(self) -> list[tuple[list[Any], int]]:
        """The further expressions, as `build` takes them."""
        return list(zip(self._all_expressions(), self.rows.tolist(), strict=True))[len(self) :]

    def base_forms(self) -> dict[Any, Any]:
        """The base of each inflected word, as `build` takes them."""
        pairs = zip(self.words, self.bases.tolist(), strict=True)
        return {word: self.words[base] for word, base in pairs if base >= 0}

    def texts(self) -> list[str]:
        """Each row's own expression, to show to people."""
        return [_as_text(expression) for expression in self.expressions()]

    def text(self, row: int) -> str:
        """One of `texts`."""
        start = self.ends[row - 1] if row else 0
        return _as_text([self.words[number] for number in self.numbers[start : self.ends[row]]])

    def over(self, keys: list[Any]) -> Terms:
        """The same terms with `keys` as their words. Those with a word that is gone are dropped."""
        if self.words == keys:
            return self
        key_of_word = places_among(keys, self.words)
        if (key_of_word[self.numbers] < 0).any():
            return self._only_of(set(keys)).over(keys)

        has_base = (key_of_word >= 0) & (self.bases >= 0)
        bases = np.full(len(keys), -1, np.int32)
        bases[key_of_word[has_base]] = key_of_word[self.bases[has_base]]
        return replace(self, words=list(keys), numbers=key_of_word[self.numbers], bases=bases)

    def finder(self, keys: list[Any], hyphen: int) -> TermFinder:
        """The kernel's view, for vectors with these keys. `hyphen` is the row of "-", or -1."""
        terms = self.over(keys)
        table = terms.table.view()
        return TermFinder(
            terms.numbers, terms.ends, terms.rows, terms.bases, hyphen, table, terms.lasting
        )

    def description(self) -> dict[str, Any]:
        """What a manifest says of them."""
        return {"lasting": self.lasting}

    def tables(self, keys: list[Any]) -> dict[str, np.ndarray]:
        """The arrays to store beside these keys."""
        terms = self.over(keys)
        return {
            "term_words": terms.numbers,
            "term_ends": terms.ends,
            "term_rows": terms.rows,
            "term_bases": terms.bases,
            **terms.table.named("terms"),
        }

    @classmethod
    def read(cls, store: Store, keys: list[Any], layout: Layout) -> Terms:
        """The terms in a store, over its own memory, after checking every number."""
        table = Table.read(store, "terms", None, layout.trained_size, (*DTYPES, INT4))
        numbers = store.table("term_words", "int32", None)
        ends = store.table("term_ends", "int32", None)
        rows = store.table("term_rows", "int32", len(ends))
        bases = store.table("term_bases", "int32", len(keys))
        lasting = store.meta["terms"]["lasting"]

        sizes = np.diff(ends, prepend=0)
        row_count = len(table.values)
        fits = (
            _all_within(numbers, 0, len(keys))
            and _all_within(sizes, 2, LONGEST + 1)
            and sizes.sum() == len(numbers)
            and _all_within(rows, 0, row_count)
            and np.array_equal(rows[:row_count], np.arange(row_count))
            and _all_within(bases, -1, len(keys))
            and 0 <= lasting <= 1
        )
        if not fits:
            raise store.damaged("its terms do not fit its words")
        return cls(list(keys), numbers, ends, rows, bases, table, lasting)

    def _all_expressions(self) -> list[list[Any]]:
        running = [self.words[number] for number in self.numbers.tolist()]
        bounds = itertools.pairwise([0, *self.ends.tolist()])
        return [running[start:end] for start, end in bounds]

    def _only_of(self, keys: set[Any]) -> Terms:
        """Without the expressions that have any other word."""
        expressions = self.expressions()
        kept = [row for row, words in enumerate(expressions) if keys.issuperset(words)]
        new_row = {row: place for place, row in enumerate(kept)}
        variants = [
            (words, new_row[row])
            for words, row in self.variants()
            if row in new_row and keys.issuperset(words)
        ]
        scales = None if self.table.scales is None else self.table.scales[kept]
        table = Table(self.table.values[kept], scales)
        kept_expressions = [expressions[row] for row in kept]
        return Terms.build(kept_expressions, table, self.lasting, self.base_forms(), variants)


def _as_text(words: Words) -> str:
    return _SPACE_BEFORE_AN_ENDING.sub("", " ".join(map(str, words)))


def _all_within(numbers: np.ndarray, start: int, stop: int) -> bool:
    return not len(numbers) or bool(start <= numbers.min() and numbers.max() < stop)
