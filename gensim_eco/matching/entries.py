"""The entries of a user's list, and the different forms of name among them."""

from collections.abc import Hashable, Iterable, Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np

from ..inputs import many, text_of
from .words import form_of, split

LONGEST = 10_000  # characters in a name or a query
EXACT, SAME_FORM, HIGHEST_GUESS = 1.0, 0.99, 0.98
_RIVALRY = 0.5  # what other entries' odds count for, so that two equally good ones both pass 0.5
_REPEATS = 16  # of one name that are looked at, unless more matches are wanted


@dataclass(frozen=True, slots=True)
class NameMatch:
    """An entry that a query may mean: its `id`, its `name` that matched, and a `score` up to 1.

    >>> from gensim_eco import EcoMatcher
    >>> EcoMatcher(["aspirin", "insulin"]).match(["insulin"])
    [[NameMatch(id=1, name='insulin', score=1.0)]]
    """

    id: Any
    name: str
    score: float


class Entries:
    """`ids` and `names` in the list's order. `texts` has the first name of each form."""

    def __init__(self, ids: list[Hashable], names: list[str]) -> None:
        self.ids, self.names = ids, names
        self.numbers: dict[str, int] = {}
        forms = (self.numbers.setdefault(_form(name), len(self.numbers)) for name in names)
        self.forms = np.fromiter(forms, np.int64, len(names))
        self.by_form = np.argsort(self.forms, kind="stable")
        self.starts = np.append(0, np.bincount(self.forms).cumsum())
        self.texts = [names[at] for at in self.by_form[self.starts[:-1]].tolist()]
        self.by_name: dict[str, list[int]] = {}  # only of forms that are written in several ways
        mixed = {
            f for f, name in zip(self.forms.tolist(), names, strict=True) if name != self.texts[f]
        }
        for form in mixed:
            for at in self._places(form, len(names)):
                self.by_name.setdefault(names[at].strip(), []).append(at)

    @classmethod
    def of(cls, given: Any) -> "Entries":
        """From a list or a column, whose places are the ids, or from a mapping."""
        if isinstance(given, set | frozenset):
            raise TypeError("`names` is a set, which has no places to be the ids. Give a list.")
        pairs: Iterable[tuple[Hashable, Any]]
        if isinstance(given, Mapping):
            pairs = ((key, name) for key, names in given.items() for name in _several(names))
        else:
            pairs = enumerate(many(given, "names"))
        ids, names = [], []
        for key, name in pairs:
            ids.append(key.item() if isinstance(key, np.generic) else key)
            names.append(checked_text(name, "names"))
        return cls(ids, names)

    def alike(self, query: str, topn: int) -> dict[Hashable, NameMatch]:
        """By id, the entries that are the query, and then those that only share its form."""
        form = self.numbers.get(_form(query)) if query.strip() else None
        found: dict[Hashable, NameMatch] = {}
        if form is not None:
            exact = self.by_name.get(query.strip(), [])[: topn + _REPEATS]
            for at in [*exact, *self._places(form, topn + _REPEATS)]:
                score = EXACT if self.names[at].strip() == query.strip() else SAME_FORM
                found.setdefault(self.ids[at], NameMatch(self.ids[at], self.names[at], score))
        return found

    def guesses(
        self, forms: list[int], odds: list[float], total: float, topn: int
    ) -> list[NameMatch]:
        """The likeliest ids, from candidates in falling order. An id has all its names' odds."""
        sums: dict[Hashable, float] = {}
        best: dict[Hashable, int] = {}
        for form, own in zip(forms, odds, strict=True):
            if form < 0 or (len(sums) >= topn and own < odds[0] / 1000):
                break
            for key, at in {
                self.ids[at]: at for at in self._places(form, topn + _REPEATS)[::-1]
            }.items():
                sums[key] = sums.get(key, 0) + own
                best.setdefault(key, at)
        matches = []
        for key in sorted(sums, key=lambda key: (-sums[key], best[key]))[:topn]:
            score = sums[key] / (1 + sums[key] + _RIVALRY * max(total - sums[key], 0))
            matches.append(
                NameMatch(key, self.names[best[key]], round(min(score, HIGHEST_GUESS), 4))
            )
        return matches

    def _places(self, form: int, most: int) -> list[int]:
        start = self.starts[form]
        return self.by_form[start : min(self.starts[form + 1], start + most)].tolist()


def checked_text(value: Any, argument: str) -> str:
    """A name or a query as text, empty if it is missing."""
    if len(text := text_of(value, argument)) > LONGEST:
        raise ValueError(
            f"`{argument}` holds a text of {len(text):,} characters ({text[:40]!r}...), and a name "
            f"may have {LONGEST:,}. Shorten it, or choose a column of names."
        )
    return text


def _form(text: str) -> str:
    """A text without words, such as "?!", is only like itself."""
    return form_of(split(text)) or text.strip()


def _several(names: Any) -> Iterable[Any]:
    if isinstance(names, set | frozenset):
        return sorted(names, key=str)
    is_one = isinstance(names, str | bytes | Mapping) or hasattr(names, "text")
    return names if isinstance(names, Iterable) and not is_one else [names]
