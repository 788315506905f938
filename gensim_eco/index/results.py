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
    """An entry near a query. `similarity` is the cosine, and `vector` has unit length.

    >>> from gensim_eco import PhraseIndex, load_vectors
    >>> index = PhraseIndex.build(load_vectors("en"), [Phrase("great white shark", count=3)])
    >>> match = index.search(["killer shark"], include="phrases")[0].matches[0]
    >>> match.text, match.kind, match.count
    ('great white shark', 'phrase', 3)
    """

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

    >>> from gensim_eco import PhraseIndex, load_vectors
    >>> index = PhraseIndex.build(load_vectors("en"), ["great white shark", "tax law"])
    >>> [result] = index.search(["killer shark"], topn=1, include="phrases")
    >>> [match.text for match in result.matches], result.unknown_words, result.warning
    (['great white shark'], [], None)
    """

    matches: list[Match]
    unknown_words: list[str]
    warning: str | None
