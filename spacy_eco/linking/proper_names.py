"""Telling a name from the ordinary word that is spelt like it: "Excel" and "excel at work".

A capital in the list proves little, as many lists give one to every entry. So `ProperNames` first
settles which names are proper ones. A text that writes one of those in lower case must then show
in another way that it means the name, and `Usage` reads that from the words around it.
"""

from ..pipeline.word_sets import word_set
from .links import Link
from .passage import Passage
from .terms import Terms
from .usage import Usage
from .word_names import ALSO_VERBS, WORD_NAMES
from .wording import letters_of, words_of

# Skills such as "Leadership" stand beside names such as "Excel", so they show nothing of a list.
_ABSTRACT_ENDINGS = tuple(word_set("ance ence ics ing ion ism ity ment ness ogy ship sis work"))
_QUALIFIERS_OF_NAMES = word_set(
    "album app application band brand browser character city company computing database film "
    "framework game language library magazine newspaper novel platform programming retailer series "
    "service software song surname system team tool town website"
)
_COMMON_NOUNS_FOR_A_VERB = 3  # for each proper name, before "Box" or "Spring" counts as one too


class ProperNames:
    """The names of a list that are proper names, and so need their capitals."""

    def __init__(self, terms: Terms) -> None:
        self._lexicon = terms.lexicon
        self._stop_words = terms.wording.stop_words
        self._proper = terms.companies | _qualified_as_proper(terms) | self._well_known(terms)

    def without_ordinary_words(self, links: list[Link], passage: Passage) -> list[Link]:
        """These links, but for those where the text means a verb or a common noun."""
        usage = Usage(passage, self._stop_words)
        kept = []
        doubtful = []
        for link in links:
            text = passage.text(link.start, link.end)
            if self._is_another_word(link, text, passage):
                continue
            if self._is_doubtful(link, text, usage):
                doubtful.append(link)
            else:
                kept.append(link)

        if doubtful:
            listed = usage.listed_together(doubtful, kept)
            kept += [link for link in doubtful if link in listed or usage.shows_a_name(link)]
        return kept

    def _well_known(self, terms: Terms) -> set[str]:
        """The names that are known as proper ones, unless this is a list of things.

        Beside "Banana" and "Tomato", "Apple" is a fruit.
        """
        one_word = [name for name in terms.names if name.isalpha() and name[0].isupper()]
        known = {name for name in one_word if name.lower() in WORD_NAMES}
        if not known:
            return known

        things = 0
        proper_names = len(known)
        for name in set(one_word) - known:
            if name in terms.companies or not self._is_ordinary(name):
                proper_names += 1
            elif not name.lower().endswith(_ABSTRACT_ENDINGS):
                things += 1

        if things < proper_names:
            return known
        if things < _COMMON_NOUNS_FOR_A_VERB * proper_names:
            return {name for name in known if name.lower() in ALSO_VERBS}
        return set()

    def _is_another_word(self, link: Link, text: str, passage: Passage) -> bool:
        """Whether an ordinary word was taken for a proper name that it only resembles: "apples"."""
        if link.name not in self._proper or letters_of(text) == letters_of(link.name):
            return False
        has_own_capital = not text.islower() and not passage.starts_sentence(link.start)
        is_plural_name = has_own_capital and letters_of(text) == letters_of(link.name) + "s"
        return self._is_ordinary(text) and not is_plural_name

    def _is_doubtful(self, link: Link, text: str, usage: Usage) -> bool:
        """Whether the text may mean an ordinary word, since its case tells nothing for the name."""
        is_proper = link.name in self._proper
        if text.islower() and is_proper:
            return self._is_ordinary(text)
        if link.end - link.start > 1 or not text.isalpha():
            return False
        if text.islower():
            # A list in lower case may hold verbs, and one such as "Welding" may be tagged as one.
            may_be_a_verb_too = text == link.name or text.endswith("ing")
            return not may_be_a_verb_too and usage.is_verb(link.start) and self._is_ordinary(text)
        if not is_proper or not text.istitle():
            return False
        if text.lower() in ALSO_VERBS:
            return usage.opens_a_command(link.start)
        return usage.opens_as_a_small_word(link.start)

    def _is_ordinary(self, text: str) -> bool:
        """Whether it has nothing but dictionary words and their plurals."""
        lexicon = self._lexicon
        return all(
            word in WORD_NAMES or lexicon.is_ordinary(lexicon.singular(word))
            for word in words_of(text)
        )


def _qualified_as_proper(terms: Terms) -> set[str]:
    """The short names whose qualifier shows a proper name, as that of "Wine (software)" does."""
    proper = set()
    for name, qualifier_by_id in terms.qualifiers.items():
        words = words_of(" ".join(qualifier_by_id.values()))
        is_one_word = name.isalpha() and name[0].isupper()
        if is_one_word and not _QUALIFIERS_OF_NAMES.isdisjoint(words):
            proper.add(name)
    return proper
