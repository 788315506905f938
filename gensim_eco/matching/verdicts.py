"""What the user has said of pairs of a query and a name. No score overrules it."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Hashable, Iterable
from typing import Any, NamedTuple

import numpy as np

from .entries import Entries, checked_text, form_of_text


class Label(NamedTuple):
    """A query, a name of the list, and whether the query means it."""

    query: str
    name: str
    is_match: bool


class Verdicts:
    """Labels, ready to be obeyed.

    A label holds for each entry of its name, and for each way of typing its query that has no label
    of its own. Of two labels for one pair, the later counts.
    """

    def __init__(self, entries: Entries, labels: Iterable[Label] = ()) -> None:
        self._entries = entries
        self.labels = list({(label.query, label.name): label for label in labels}.values())
        self._by_text: dict[str, list[Label]] = defaultdict(list)
        self._by_form: dict[str, list[Label]] = defaultdict(list)
        for label in self.labels:
            self._by_text[label.query].append(label)
            self._by_form[form_of_text(label.query)].append(label)

    def on(self, query: str) -> tuple[dict[Hashable, str], set[Hashable]]:
        """The ids that a query means, each with its labelled name, and those that it does not."""
        accepted: dict[Hashable, str] = {}
        rejected: set[Hashable] = set()
        if not self.labels:
            return accepted, rejected
        query = query.strip()
        # That "us" is not US says nothing of "US" itself.
        alike = self._by_form.get(form_of_text(query), [])
        inherited = [label for label in alike if label.is_match or label.name != query]
        # The labels of the very text come last, and so prevail.
        for label in inherited + self._by_text.get(query, []):
            for place in self._entries.places_of(label.name):
                entry_id = self._entries.ids[place]
                if label.is_match:
                    accepted[entry_id] = self._entries.names[place]
                    rejected.discard(entry_id)
                else:
                    accepted.pop(entry_id, None)
                    rejected.add(entry_id)
        return accepted, rejected

    def among_names(self) -> list[Label]:
        """The labels whose query is a name of the list too. Those are about duplicates."""
        return [label for label in self.labels if self._entries.places_of(label.query)]


def checked_labels(pairs: Iterable[Any], entries: Entries) -> list[Label]:
    """The user's triples, refused unless each names an entry and none contradicts another."""
    labels: dict[tuple[str, str], Label] = {}
    for number, triple in enumerate(pairs):
        where = f"`pairs[{number}]`"
        if (
            isinstance(triple, str)
            or not isinstance(triple, Iterable)
            or len(parts := [*triple]) != 3
        ):
            raise TypeError(f"{where} is {triple!r}. Give a query, a name, and True or False.")
        query = checked_text(parts[0], "pairs").strip()
        name = checked_text(parts[1], "pairs").strip()
        is_match = parts[2]
        if not isinstance(is_match, bool | np.bool_ | int | np.integer) or is_match not in (0, 1):
            raise TypeError(f"{where} ends with {is_match!r}. Give True for a match, or False.")
        if not query:
            raise ValueError(f"{where} has no query. Leave it out.")
        if not entries.places_of(name):
            raise ValueError(
                f"{where} has the name {name!r}, which is not in the matcher's list. Give the "
                "query first, and then a name of the list."
            )
        label = Label(query, name, bool(is_match))
        if labels.setdefault((query, name), label) != label:
            raise ValueError(f"{where} contradicts an earlier label for {query!r} and {name!r}.")
    return list(labels.values())
