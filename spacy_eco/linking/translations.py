"""The spans that a multilingual model finds to mean what a whole name does.

Languages cut one meaning into words differently, so no rewording leads from "Apfelsaft" or
"pomme de terre" to its English name.
"""

from collections.abc import Iterator

import numpy as np

from gensim_eco.matching.clusters import Clusters
from gensim_eco.matching.reader import Reader

from .passage import Passage
from .terms import Terms

_MOST_PIECES = 4
_COST_OF_A_PIECE = 0.015  # in cosine, which a word of little weight could gain by chance
_LEAST_COSINE = 0.77  # a part of a name, as "vin" is of "red wine", mostly has less


class Translations:
    """The names of a list by their vectors."""

    def __init__(self, terms: Terms, reader: Reader) -> None:
        self._names = terms.names
        self._stop_words = terms.wording.stop_words
        self._reader = reader
        self._vectors = reader.directions(self._names)
        self._clusters = Clusters(self._vectors)

    def spans(self, passage: Passage) -> Iterator[tuple[int, int, set[str]]]:
        """The start and end of each span that means a name, and that name.

        Of overlapping spans for one name only the nearest counts, so no stray word joins it.
        """
        bounds = list(self._bounds(passage))
        vectors = self._reader.directions([passage.text(start, end) for start, end in bounds])
        rows = self._clusters.nearest(vectors, 1)[:, 0]
        cosines = (vectors.decode() * self._vectors.decode(rows)).sum(axis=1)
        near = np.flatnonzero((rows >= 0) & (cosines >= _LEAST_COSINE))

        taken: set[tuple[int, int]] = set()  # the places that each name has
        merits = cosines - _COST_OF_A_PIECE * np.array([end - start for start, end in bounds])
        for number in near[np.argsort(-merits[near], kind="stable")].tolist():
            start, end = bounds[number]
            places = {(rows[number], place) for place in range(start, end)}
            if taken.isdisjoint(places):
                taken |= places
                yield start, end, {self._names[rows[number]]}

    def _bounds(self, passage: Passage) -> Iterator[tuple[int, int]]:
        """Every short span without punctuation that starts and ends with a main word."""
        pieces = passage.pieces
        is_main = [not self._stop_words.issuperset(piece.words) for piece in pieces]
        for start in np.flatnonzero(is_main).tolist():
            for last in range(start, min(start + _MOST_PIECES, len(pieces))):
                if pieces[last].mark:
                    break
                if is_main[last]:
                    yield start, last + 1
