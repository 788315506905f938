"""The entries of a user's list, and the different forms of name among them.

An entry is an id and a name, and is known by its *place* in the list. Names that differ only in
case, accents and punctuation share a *form*. The search sees each form once, and this module leads
back from forms to entries.
"""

from collections.abc import Hashable, Iterable, Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np

from ..inputs import many, text_of
from .words import form_of, split

LONGEST = 10_000  # characters in a name or a query

# The scores of the very name, and of its form.
EXACT = 1.0
SAME_FORM = 0.99

_REPEATS = 16  # of one name that are looked at, unless more matches are wanted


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
    """A list's entries. Their forms are numbered in sorted order, so that no score depends on the
    order of the rows.

    Attributes:
        ids, names, forms: an item for each entry.
        texts: one name of each form.
    """

    def __init__(self, ids: list[Hashable], names: list[str]) -> None:
        self.ids = ids
        self.names = names

        forms = [form_of_text(name) for name in names]
        self._number_of_form = {form: number for number, form in enumerate(sorted(set(forms)))}
        self.forms = np.array([self._number_of_form[form] for form in forms], np.int64)

        # The entries' places sorted by form, and where each form starts among them.
        self._places_by_form = np.argsort(self.forms, kind="stable")
        self._starts = np.append(0, np.bincount(self.forms).cumsum())
        self.texts = [""] * len(self._number_of_form)
        for form, name in zip(self.forms.tolist(), names, strict=True):
            # The longest has the most of its brackets and commas.
            if (len(name), name) > (len(self.texts[form]), self.texts[form]):
                self.texts[form] = name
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
        form = self._number_of_form.get(form_of_text(query))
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

    def form_named(self, text: str) -> int:
        """The number of a text's form, or -1 if no entry has it."""
        return self._number_of_form.get(form_of_text(text), -1)

    def places_of(self, name: str) -> list[int]:
        """The entries with this very name or, if there are none, with its form."""
        form = self.form_named(name)
        if form < 0 or not name.strip():
            return []
        return self._places_by_name.get(name.strip()) or self._places(form, len(self.names))

    def ids_of_form(self, form: int) -> set[Hashable]:
        """The first of them, if very many entries have it."""
        return set(self.first_place_of_each_id(form, 1))

    def first_place_of_each_id(self, form: int, wanted: int) -> dict[Hashable, int]:
        """Among the first entries of a form, which are enough for so many matches."""
        first_places: dict[Hashable, int] = {}
        for place in self._places(form, wanted + _REPEATS):
            first_places.setdefault(self.ids[place], place)
        return first_places

    def _places(self, form: int, most: int) -> list[int]:
        """The first entries that have this form."""
        start = self._starts[form]
        end = min(self._starts[form + 1], start + most)
        return self._places_by_form[start:end].tolist()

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


def form_of_text(text: str) -> str:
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
