"""The entries of a user's list, and the different forms of name among them.

An entry is an id and a name, and is known by its *place* in the list. Names that differ only in
case, accents and punctuation share a *form*. The search sees each form once, and this module leads
back from forms to entries.
"""

from collections import defaultdict
from collections.abc import Hashable, Iterable, Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np

from ..inputs import many, text_of
from .words import form_of, split

LONGEST = 10_000  # characters in a name or a query

# The scores of the very name and of its form, and the highest of any other.
EXACT = 1.0
SAME_FORM = 0.99
HIGHEST_GUESS = 0.98

_RIVALRY = 0.5  # what other entries' odds count for, so that two equally good ones both pass 0.5
_REPEATS = 16  # of one name that are looked at, unless more matches are wanted
_NEGLIGIBLE = 1000  # a candidate with odds so many times below the best adds nothing


@dataclass(frozen=True, slots=True)
class NameMatch:
    """An entry that a query may mean.

    Attributes:
        id: the entry's key in a mapping, or its place in a list.
        name: the one of its names that matched.
        score: from 0 to 1, as `EcoMatcher` explains.

    >>> from gensim_eco import EcoMatcher
    >>> EcoMatcher(["aspirin", "insulin"]).match(["insulin"])
    [[NameMatch(id=1, name='insulin', score=1.0)]]
    """

    id: Any
    name: str
    score: float


class Entries:
    """A list's entries, with their forms numbered in order of appearance.

    Attributes:
        ids, names, forms: an item for each entry.
        texts: the first name of each form.
    """

    def __init__(self, ids: list[Hashable], names: list[str]) -> None:
        self.ids = ids
        self.names = names

        self._number_of_form: dict[str, int] = {}
        self.forms = np.empty(len(names), np.int64)
        for place, name in enumerate(names):
            next_number = len(self._number_of_form)
            self.forms[place] = self._number_of_form.setdefault(_form(name), next_number)

        # The entries' places sorted by form, and where each form starts among them.
        self._places_by_form = np.argsort(self.forms, kind="stable")
        self._starts = np.append(0, np.bincount(self.forms).cumsum())
        first_places = self._places_by_form[self._starts[:-1]]
        self.texts = [names[place] for place in first_places.tolist()]
        self._places_by_name = self._index_varied_names()

    @classmethod
    def of(cls, given: Any) -> "Entries":
        """From a list or a column, whose places are the ids, or from a mapping."""
        if isinstance(given, set | frozenset):
            raise TypeError("`names` is a set, which has no places to be the ids. Give a list.")
        pairs: Iterable[tuple[Hashable, Any]]
        if isinstance(given, Mapping):
            pairs = ((key, name) for key, names in given.items() for name in _as_several(names))
        else:
            pairs = enumerate(many(given, "names"))
        ids = []
        names = []
        for key, name in pairs:
            ids.append(key.item() if isinstance(key, np.generic) else key)
            names.append(checked_text(name, "names"))
        return cls(ids, names)

    def alike(self, query: str, topn: int) -> dict[Hashable, NameMatch]:
        """By id, the entries that are the query, and then those that only share its form."""
        form = self._number_of_form.get(_form(query))
        query = query.strip()
        if form is None or not query:
            return {}
        most = topn + _REPEATS
        exact_places = self._places_by_name.get(query, [])[:most]
        matches: dict[Hashable, NameMatch] = {}
        for place in exact_places + self._places(form, most):
            entry_id = self.ids[place]
            name = self.names[place]
            score = EXACT if name.strip() == query else SAME_FORM
            matches.setdefault(entry_id, NameMatch(entry_id, name, score))
        return matches

    def guesses(self, forms: list[int], odds: list[float], topn: int) -> list[NameMatch]:
        """The likeliest ids, from candidate forms in order of falling odds, padded with -1.

        An id has the odds of all its forms, and is given with the name of the likeliest.
        """
        odds_by_id: dict[Hashable, float] = defaultdict(float)
        best_place: dict[Hashable, int] = {}
        for form, form_odds in zip(forms, odds, strict=True):
            has_enough = len(odds_by_id) >= topn and form_odds < odds[0] / _NEGLIGIBLE
            if form < 0 or has_enough:
                break
            # An id counts once for each form, however many of its names have that form.
            for entry_id, place in self._first_place_of_each_id(form, topn + _REPEATS).items():
                odds_by_id[entry_id] += form_odds
                best_place.setdefault(entry_id, place)

        total_odds = sum(odds)
        ranked_ids = sorted(odds_by_id, key=lambda key: (-odds_by_id[key], best_place[key]))
        matches = []
        for entry_id in ranked_ids[:topn]:
            id_odds = odds_by_id[entry_id]
            rival_odds = max(total_odds - id_odds, 0)
            # The 1 stands for the query having no entry at all.
            chance = id_odds / (1 + id_odds + _RIVALRY * rival_odds)
            score = round(min(chance, HIGHEST_GUESS), 4)
            matches.append(NameMatch(entry_id, self.names[best_place[entry_id]], score))
        return matches

    def _places(self, form: int, most: int) -> list[int]:
        """The first entries that have this form."""
        start = self._starts[form]
        end = min(self._starts[form + 1], start + most)
        return self._places_by_form[start:end].tolist()

    def _first_place_of_each_id(self, form: int, most: int) -> dict[Hashable, int]:
        first_places: dict[Hashable, int] = {}
        for place in self._places(form, most):
            first_places.setdefault(self.ids[place], place)
        return first_places

    def _index_varied_names(self) -> dict[str, list[int]]:
        """The places of each name whose form is written in several ways.

        That finds the very name, however many entries of the same form come before it.
        """
        varied_forms = set()
        for form, name in zip(self.forms.tolist(), self.names, strict=True):
            if name != self.texts[form]:
                varied_forms.add(form)
        places_by_name: dict[str, list[int]] = {}
        for form in varied_forms:
            for place in self._places(form, len(self.names)):
                places_by_name.setdefault(self.names[place].strip(), []).append(place)
        return places_by_name


def checked_text(value: Any, argument: str) -> str:
    """A name or a query as text, empty if it is missing."""
    text = text_of(value, argument)
    if len(text) > LONGEST:
        raise ValueError(
            f"`{argument}` holds a text of {len(text):,} characters ({text[:40]!r}...), and a name "
            f"may have {LONGEST:,}. Shorten it, or choose a column of names."
        )
    return text


def _form(text: str) -> str:
    """A text's form. One without words, such as "?!", is only like itself."""
    return form_of(split(text)) or text.strip()


def _as_several(names: Any) -> Iterable[Any]:
    """The names of one id, whether it was given one or several."""
    if isinstance(names, set | frozenset):
        return sorted(names, key=str)
    is_one = isinstance(names, str | bytes | Mapping) or hasattr(names, "text")
    if is_one or not isinstance(names, Iterable):
        return [names]
    return names
