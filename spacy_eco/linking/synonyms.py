"""The spans that the matcher's dictionary knows as other words for a name.

"Heart attack" shares no word with "myocardial infarction", so no rewording finds it. A word in
running text may be meant in any of its senses, so only phrases with few senses count.
"""

from collections import defaultdict
from collections.abc import Iterator

import numpy as np

from gensim_eco._kernels.pairing import RELATION_SHIFT, Relation
from gensim_eco.matching.hashing import LONGEST_PHRASE, find_sorted, hashes_of, phrase_keys
from gensim_eco.matching.lexicon import SURE

from .passage import Passage
from .terms import Terms

_RELATIONS = [Relation.VARIANT, Relation.SYNONYM, Relation.TAUGHT]
_ONE_OF_TWO = 0.7 * SURE  # the share of a sense whose phrase has another
_ADVERB_ENDINGS = ("lly", "ely", "tly", "sly", "dly", "gly")
_SHORTEST_WORD = 5  # letters; shorter ones are too often something that no dictionary has
_SHORTEST_WITH_TWO_SENSES = 9  # those of so long a word are mostly near each other


class Synonyms:
    """The names of a list by their senses."""

    def __init__(self, terms: Terms) -> None:
        self._lexicon = lexicon = terms.lexicon
        names = [name for name in terms.names if 0 < len(terms.words[name]) <= LONGEST_PHRASE]
        sizes = np.array([len(terms.words[name]) for name in names], np.int64)
        identities = self._identities([word for name in names for word in terms.words[name]])
        keys = phrase_keys(identities)[sizes - 1, sizes.cumsum() - sizes]
        places, items = find_sorted(lexicon.phrase_keys, keys)
        senses = lexicon.senses[items]
        is_plain = np.isin(senses >> RELATION_SHIFT, _RELATIONS)
        is_plain &= lexicon.shares[items] >= _ONE_OF_TWO

        self._names_by_sense = defaultdict(set)
        for place, sense in zip(places[is_plain].tolist(), senses[is_plain].tolist(), strict=True):
            self._names_by_sense[sense].add(names[place])

    def spans(self, passage: Passage) -> Iterator[tuple[int, int, set[str]]]:
        """The start and end of each span that shares a sense with some names, and those names."""
        if not self._names_by_sense:
            return
        places = [place for place, piece in enumerate(passage.pieces) for _ in piece.words]
        words = passage.words(0, len(passage.pieces))
        found = self._lexicon.find_senses(self._identities(words), np.arange(len(words), 0, -1))

        for first, size, sense, share in zip(*(column.tolist() for column in found), strict=True):
            if sense not in self._names_by_sense or share < _ONE_OF_TWO:
                continue
            if size == 1 and not _is_sure_alone(words[first], share):
                continue
            start = places[first]
            end = places[first + size - 1] + 1
            is_whole = len(passage.words(start, end)) == size
            if is_whole and not any(piece.mark for piece in passage.pieces[start:end]):
                yield start, end, self._names_by_sense[sense]

    def _identities(self, words: list[str]) -> np.ndarray:
        """The hash by which the lexicon knows each word and its plural."""
        return hashes_of([self._lexicon.singular(word) for word in words])


def _is_sure_alone(word: str, share: int) -> bool:
    """Whether one word is enough to go by. An adverb is not: "initially" is no Ab Initio."""
    shortest = _SHORTEST_WORD if share == SURE else _SHORTEST_WITH_TWO_SENSES
    return len(word) >= shortest and not word.endswith(_ADVERB_ENDINGS)
