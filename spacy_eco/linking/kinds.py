"""The words for what a whole list holds, as "disease" is for a list of diseases.

A large vocabulary often has an entry for such a word too. But in "the disease" and "this rare
syndrome" a text speaks of another entry, and does not mention that one.
"""

from collections import Counter

from .links import Link
from .passage import Passage
from .terms import Terms

# A word is a kind if it ends a name of so many entries, and of so large a share of them.
_FEWEST_ENTRIES = 100
_LEAST_SHARE = 0.05
_BEFORE_A_MENTION = ("", "and", "or", "a", "an")  # as in a list, and in "she is a manager"
BARE_KIND = 0.4  # the score of such a word, which the default threshold leaves out


class Kinds:
    """Finds a list's kinds, and the links that are no more than one of those."""

    def __init__(self, terms: Terms) -> None:
        self._singular = terms.lexicon.singular
        entries_by_word: Counter[str] = Counter()
        for names in terms.names_by_id.values():
            last_words = {name.rpartition(" ")[2].lower() for name in names if name[-1:].isalpha()}
            entries_by_word.update({self._singular(word) for word in last_words})
        fewest = max(_FEWEST_ENTRIES, _LEAST_SHARE * len(terms.names_by_id))
        self._kinds = {word for word, entries in entries_by_word.items() if entries >= fewest}

    def rescored(self, link: Link, passage: Passage) -> Link:
        """The link, with a low score if it is a bare kind."""
        if self._is_bare_kind(link, passage):
            return link._replace(score=min(link.score, BARE_KIND))
        return link

    def _is_bare_kind(self, link: Link, passage: Passage) -> bool:
        if link.end - link.start > 1:
            return False
        if self._singular(passage.at(link.start).letters) not in self._kinds:
            return False
        return passage.at(link.start - 1).letters not in _BEFORE_A_MENTION
