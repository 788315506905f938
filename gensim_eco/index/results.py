"""What goes into a `PhraseIndex`, and what comes out."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Literal

import numpy as np

Kind = Literal["word", "term", "phrase"]


@dataclass(frozen=True, slots=True)
class Phrase:
    """A phrase to index.

    Args:
        text: how it is shown. The encoder gets this, unless there are `tokens`.
        count, example: come back with each `Match`.
        tokens: what the encoder gets in place of the text.

    >>> Phrase("well-known", count=12, tokens=["well", "-", "known"]).text
    'well-known'
    """

    text: str
    count: int | None = None
    example: str | None = None
    tokens: Sequence[str] | None = None


@dataclass(frozen=True, slots=True)
class Match:
    """An entry near a query.

    Attributes:
        text: the entry.
        similarity: its cosine with the query.
        kind: "phrase" if it was indexed, and "word" or "term" if it is the encoder's own.
        count, example: how often it was seen, and in what sentence, where that is known.
        vector: its vector, at length 1.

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
    """What was found for one query.

    Attributes:
        matches: the answers, nearest first.
        unknown_words: the query's words that the encoder never saw.
        warning: names those, or says why the query has no vector. None if all is well.

    >>> from gensim_eco import PhraseIndex, load_vectors
    >>> index = PhraseIndex.build(load_vectors("en"), ["great white shark", "tax law"])
    >>> [result] = index.search(["killer shark"], topn=1, include="phrases")
    >>> [match.text for match in result.matches], result.unknown_words, result.warning
    (['great white shark'], [], None)
    """

    matches: list[Match]
    unknown_words: list[str]
    warning: str | None
