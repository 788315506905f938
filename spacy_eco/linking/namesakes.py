"""Choosing one id for a name that several have, as "Mercury" may be a planet or an element."""

from collections.abc import Hashable
from functools import partial

import numpy as np

from gensim_eco.matching.reader import Reader

from .links import Link
from .passage import Passage
from .terms import Terms

_CONTEXT = 30  # pieces on either side
_LEAST_LEAD = 0.1  # of one qualifier's cosine with the context over the next one's
_BY_CHANCE = 0.2  # on a scale where unrelated words have 0


class Namesakes:
    """Decides by what else a Doc names, by the words around the link, and by first names."""

    def __init__(self, terms: Terms, reader: Reader) -> None:
        self._terms = terms
        self._reader = reader

    def one_id_each(self, links: list[Link], passage: Passage) -> list[Link]:
        """These links with one id each. One that lacks the qualifier it needs may be dropped."""
        sure_ids = {link.ids[0] for link in links if len(link.ids) == 1}
        result = []
        for link in links:
            ids = [entry_id for entry_id in link.ids if entry_id in sure_ids] or list(link.ids)
            if len(ids) > 1 and self._terms.is_short(link.name):
                ids = self._by_qualifier(link, ids, passage)
            elif len(ids) > 1:
                ids.sort(key=partial(self._likeness_to_first_name, link), reverse=True)
            if ids:
                result.append(link._replace(ids=(ids[0],)))
        return result

    def _likeness_to_first_name(self, link: Link, entry_id: Hashable) -> float:
        """The share of words that the link's name has in common with an id's first name.

        Vocabularies give an entry's preferred name first, and often list a broader one after it.
        """
        singular = self._terms.lexicon.singular
        first_name = self._terms.names_by_id[entry_id][0]
        words = set(map(singular, self._terms.words[link.name]))
        first_words = set(map(singular, self._terms.words[first_name]))
        return len(words & first_words) / len(words | first_words)

    def _by_qualifier(self, link: Link, ids: list[Hashable], passage: Passage) -> list[Hashable]:
        """The ids whose qualifier fits the words around the link clearly best."""
        qualifier_of = self._terms.qualifiers[link.name]
        qualifiers = list(dict.fromkeys(qualifier_of.get(entry_id, "") for entry_id in ids))
        if len(qualifiers) == 1:
            return ids

        # An id without a qualifier is what the name means where nothing speaks for another.
        best = self._best_fit([text for text in qualifiers if text], link, passage)
        return [entry_id for entry_id in ids if qualifier_of.get(entry_id, "") == best]

    def _best_fit(self, qualifiers: list[str], link: Link, passage: Passage) -> str:
        """The qualifier that is clearly nearest to some word around the link, or else nothing."""
        around = passage.words(max(link.start - _CONTEXT, 0), link.start)
        around += passage.words(link.end, link.end + _CONTEXT)
        ignored = self._terms.wording.stop_words | set(passage.words(link.start, link.end))
        context = [word for word in dict.fromkeys(around) if word not in ignored]
        if not context:
            return ""

        reader = self._reader
        cosines = reader.directions(qualifiers).decode() @ reader.directions(context).decode().T
        fits = (cosines.max(axis=1) - reader.floor) / (1 - reader.floor)
        # Among so many words, one is always somewhat near.
        rivals = np.append(np.sort(fits)[:-1], _BY_CHANCE)
        if fits.max() - rivals.max() < _LEAST_LEAD:
            return ""
        return qualifiers[fits.argmax()]
