"""What goes into a `PhraseIndex`, and what comes out."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Literal

import numpy as np

Kind = Literal["word", "phrase"]


@dataclass(frozen=True, slots=True)
class Phrase:
    """A phrase to index. The encoder gets `tokens` if there are any, and otherwise `text`.

    `count` and `example` come back with each `Match`.

    >>> Phrase("well-known", count=12, tokens=["well", "-", "known"]).text
    'well-known'
    """

    text: str
    count: int | None = None
    example: str | None = None
    tokens: Sequence[str] | None = None


@dataclass(frozen=True, slots=True)
class Match:
    """An entry near a query. `similarity` is the cosine, and `vector` has unit length."""

    text: str
    similarity: float
    kind: Kind
    count: int | None
    example: str | None
    vector: np.ndarray = field(repr=False, compare=False)


@dataclass(frozen=True, slots=True)
class SearchResult:
    """The matches of one query, nearest first.

    `warning` says why a query has no vector, or names the words that the encoder never saw.
    """

    matches: list[Match]
    unknown_words: list[str]
    warning: str | None
