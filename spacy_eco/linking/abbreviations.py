"""Linking the short forms that a Doc defines for itself.

A short form means what its long form does, in the plural and with dots too. Where a Doc defines it
twice, each use follows the last definition before it.
"""

from bisect import bisect_right
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from typing import NamedTuple, TypeVar

from .definitions import Definition, find_definitions, spelling_of
from .initials import initials_of, spells_out
from .links import Link
from .passage import Passage
from .terms import Terms
from .wording import BLANK, piece_of

MeaningT = TypeVar("MeaningT")

_PLURAL_ENDINGS = ("s", "es")
_ENOUGH_INITIALS = 3  # for a short form to have a letter more, as "T2DM" for "type 2 diabetes"
_LONGEST_LEGAL_FORM = 4  # pieces, as in "Co., Ltd."
_PREPOSITIONS = frozenset(["of", "in", "at", "for", "de"])


class _Use(NamedTuple):
    """A short form in the text, with the spelling of its singular."""

    start: int
    end: int
    spelling: str


class Abbreviations:
    """The short forms of one passage."""

    def __init__(self, passage: Passage, terms: Terms) -> None:
        self._passage = passage
        self._terms = terms
        self._small_words = terms.wording.small_words
        self._definitions = list(find_definitions(passage, self._small_words))

    def spelled_out(self) -> tuple[Passage, list[tuple[int, int]]]:
        """The passage with long forms in place of short ones, and the bounds of each change.

        It shows the names that go on beyond a short form: "VHL disease", and "von Hippel-Lindau
        (VHL) disease". Every piece keeps its place.
        """
        passage = self._passage
        long_forms = []
        asides = {}
        for definition in self._definitions:
            if definition.is_announced and definition.long_form:
                long_forms.append((definition, piece_of(passage.text(*definition.long_form))))
                if definition.aside:
                    asides[definition.start] = definition.aside

        pieces = list(passage.pieces)
        changes = []
        for use, long_form in self._uses_with_meanings(long_forms):
            start, end = asides.get(use.start, (use.start, use.end))
            pieces[start:end] = [BLANK] * (end - start)
            if use.start not in asides:
                pieces[start] = long_form
            changes.append((start, end))
        return replace(passage, pieces=pieces), changes

    def apply(self, ranked: list[Link]) -> list[Link]:
        """These links, which come best first, with each short form linked as it is defined."""
        uses = list(self._uses_with_meanings(self._meanings(ranked)))
        use_at = {place: use for use, _ in uses for place in range(use.start, use.end)}

        links = []
        for link in ranked:
            use = use_at.get(link.start)
            if use is None or link.end > use.end:
                links.append(link)
        for use, meaning in uses:
            if meaning is not None:
                links.append(meaning._replace(start=use.start, end=use.end))
        return links

    def _meanings(self, ranked: list[Link]) -> list[tuple[Definition, Link | None]]:
        """Each definition that holds, with the link of its long form.

        If the long form has no link, the short form keeps its own entry and is left out here. But
        if the list spells that entry out as something else, it gets None, and so loses its link.
        """
        links_by_start = defaultdict(list)
        links_by_end = defaultdict(list)
        for link in ranked:
            links_by_start[link.start].append(link)
            links_by_end[link.end].append(link)

        linked: dict[int, tuple[Definition, Link | None]] = {}
        contradicted: dict[int, tuple[Definition, Link | None]] = {}
        for definition in self._definitions:
            own = [link for link in links_by_start[definition.start] if link.end == definition.end]
            if own and not definition.is_announced:
                continue  # "MS, myelodysplastic syndrome" may be a list of two diseases

            if definition.long_comes_first:
                ends = self._ends_before_legal_form(definition.edge)
                beside = [link for end in ends for link in links_by_end[end]]
            else:
                beside = links_by_start[definition.edge]
            long_links = [link for link in beside if self._is_long_form(link, definition)]

            if long_links:
                linked.setdefault(definition.start, (definition, long_links[0]))
            elif own and self._means_another_thing(own[0], definition):
                contradicted[definition.start] = (definition, None)

        # A long form that is linked in one place is not undone by a variant of it that is not.
        spellings = {definition.spelling for definition, _ in linked.values()}
        unlinked = [pair for pair in contradicted.values() if pair[0].spelling not in spellings]
        return [*linked.values(), *unlinked]

    def _ends_before_legal_form(self, edge: int) -> Iterator[int]:
        """Where a long form's link may end: at the edge, or before such as ", Inc." there."""
        yield edge
        passage = self._passage
        for end in reversed(range(max(edge - _LONGEST_LEGAL_FORM, 1), edge)):
            last_word = passage.words(end - 1, end)
            words = passage.words(end - 1, edge)
            if last_word and self._terms.lexicon.without_legal_form(words) == last_word:
                yield end

    def _is_long_form(self, link: Link, definition: Definition) -> bool:
        """Whether a link at a definition's edge is what the short form abbreviates."""
        letters = definition.letters
        words = self._passage.words(link.start, link.end)
        initials = initials_of(words, self._small_words)
        if letters in initials:
            return True
        if not definition.is_announced or "".join(words) == letters:
            return False
        if spells_out(letters, words, self._small_words):
            return True

        if definition.long_form and definition.long_comes_first:
            # The FDA is the US Food and Drug Administration, but TX is no University of Texas.
            long_start = definition.long_form[0]
            follows_preposition = self._passage.at(long_start - 1).letters in _PREPOSITIONS
            if link.start < long_start and not follows_preposition:
                return True

        for some in initials:
            is_in_another_order = sorted(some) == sorted(letters)  # "myotonic dystrophy (DM)"
            lacks_last = len(some) >= _ENOUGH_INITIALS and letters[:-1] == some
            if is_in_another_order or lacks_last:
                return True
        # "heart attack (MI)", if myocardial infarction is another of its names.
        return any(self._terms.long_names(entry_id).have_initials(letters) for entry_id in link.ids)

    def _means_another_thing(self, link: Link, definition: Definition) -> bool:
        """Whether the list spells out a linked short form otherwise than the text does."""
        if definition.long_form is None:
            return False
        words = self._passage.words(*definition.long_form)
        long_names = [self._terms.long_names(entry_id) for entry_id in link.ids]
        if any(names.share_a_word(words) for names in long_names):
            return False
        return any(names.spell_out(definition.letters) for names in long_names)

    def _uses_with_meanings(
        self, meanings: Sequence[tuple[Definition, MeaningT]]
    ) -> Iterator[tuple[_Use, MeaningT]]:
        """Each use of a defined short form, with the meaning that holds there."""
        starts = defaultdict(list)
        in_order = defaultdict(list)
        for definition, meaning in sorted(meanings, key=lambda pair: pair[0].start):
            starts[definition.spelling].append(definition.start)
            in_order[definition.spelling].append(meaning)

        for use in self._uses(starts):
            # After "arsenic (As)", a sentence may still start with "As".
            is_a_word = self._terms.wording.is_plain(use.spelling) and not use.spelling.isupper()
            if is_a_word and use.start not in starts[use.spelling]:
                continue
            last_before = bisect_right(starts[use.spelling], use.start) - 1
            yield use, in_order[use.spelling][max(last_before, 0)]

    def _uses(self, spellings: Iterable[str]) -> Iterator[_Use]:
        """Where these short forms stand. Of two that start in one place, the longer counts."""
        singular_of: dict[str, str] = {}
        for spelling in spellings:
            for ending in _PLURAL_ENDINGS:
                singular_of.setdefault(spelling + ending, spelling)
            singular_of[spelling] = spelling
        beginnings = {form[:size] for form in singular_of for size in range(1, len(form) + 1)}
        if not beginnings:
            return

        passage = self._passage
        end = 0
        for start, first in enumerate(passage.pieces):
            if start < end or first.text[0] not in beginnings:
                continue
            use = None
            so_far = ""
            for place in range(start, len(passage.pieces)):
                so_far += spelling_of(passage.pieces[place].text)
                if so_far not in beginnings:
                    break
                if so_far in singular_of and passage.pieces[place].letters:
                    use = _Use(start, place + 1, singular_of[so_far])
                if not passage.touches_next(place):
                    break
            if use is not None:
                end = use.end
                yield use
