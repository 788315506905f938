"""From a matcher and some Docs to the spans that name its entries.

The matcher's scores assume that a query is a name, so it is asked only about likely spans. For each
batch of Docs the steps are these:

1. Spans that are names of the list, or their short names, become links at once.
2. Spans that only resemble names become guesses, and the matcher scores those together.
3. Both are done again around the Doc's own abbreviations, with those spelled out.
4. Links that are ordinary words are dropped, and abbreviations get the link of their long form.
5. Of links that overlap, the longest is chosen.
"""

import unicodedata
from collections import defaultdict
from collections.abc import Hashable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from itertools import chain
from typing import NamedTuple

from spacy.tokens import Doc

from gensim_eco import EcoMatcher, NameMatch
from gensim_eco.encoder import Adapter
from gensim_eco.matching.entries import EXACT, LONGEST, SAME_FORM
from gensim_eco.matching.reader import Reader

from ..pipeline.span_words import doc_words
from .abbreviations import Abbreviations
from .cache import Cache
from .candidates import Candidates
from .kinds import Kinds
from .links import Link, best_first, overlapped, without_overlaps
from .namesakes import Namesakes
from .near_words import NearWords, Partners
from .passage import Passage
from .proper_names import ProperNames
from .synonyms import Synonyms
from .terms import Terms
from .translations import Translations
from .wording import Piece, pieces_of, words_of

SHORT_NAME = 0.9  # the score of a name without its qualifier or legal form, and of "APIs"
_BEFORE_A_SHORT_FORM = 6  # pieces of a name that holds one


class Settings(NamedTuple):
    """What the component's arguments of the same names say."""

    threshold: float
    overlapping: bool
    match_case: bool | None


class Mention(NamedTuple):
    """Characters of a Doc's text that name an id.

    Attributes:
        tokens: the tokens that hold those characters, at the time when they were found.
        is_chosen: false if it lost to a mention that it overlaps.
    """

    start_char: int
    end_char: int
    tokens: range
    id: Hashable
    score: float
    is_chosen: bool


@dataclass
class _Search:
    """The search of one passage, for the spans that start at some of its places."""

    passage: Passage
    starts: Sequence[int]
    links: list[Link] = field(default_factory=list)
    # The start and end of each span to ask the matcher about, with the names that it may be.
    guesses: dict[tuple[int, int], set[str]] = field(default_factory=lambda: defaultdict(set))


class _Reading(NamedTuple):
    """The work on one Doc."""

    as_written: _Search
    abbreviations: Abbreviations
    spelled_out: _Search
    changes: list[tuple[int, int]]  # the bounds of what was spelled out


class Finder:
    """Finds a matcher's names in Docs. It remembers what it has learned of words and spans."""

    def __init__(self, matcher: EcoMatcher, stop_words: Iterable[str]) -> None:
        self.matcher = matcher
        self._terms = Terms(matcher, stop_words)
        self._wording = self._terms.wording
        self._candidates = Candidates(self._terms.words, self._wording)

        reader = Reader(Adapter(matcher.model))
        list_words = self._candidates.names_with.keys()
        self._near_words = NearWords(
            list_words, reader, self._wording.stop_words, self._terms.lexicon
        )
        self._other_words: list[Synonyms | Translations] = [Synonyms(self._terms)]
        # Only our own vectors, which list their words, are quick enough to read every short span.
        if reader.is_multilingual and reader.keys:
            self._other_words.append(Translations(self._terms, reader))
        self._proper_names = ProperNames(self._terms)
        self._kinds = Kinds(self._terms)
        self._namesakes = Namesakes(self._terms, reader)

        self._piece_cache: Cache[tuple[Piece, ...]] = Cache()
        self._partner_cache: Cache[Partners] = Cache()
        self._match_cache: Cache[list[NameMatch]] = Cache()

    def find(self, docs: list[Doc], settings: Settings) -> Iterator[list[Mention]]:
        """For each Doc its mentions, by their start and then the longest first."""
        tokens_by_doc = [doc_words(doc) for doc in docs]
        pieces_by_token = self._piece_cache.get(
            chain.from_iterable(tokens_by_doc), lambda new: map(pieces_of, new)
        )
        readings = []
        for doc, tokens in zip(docs, tokens_by_doc, strict=True):
            readings.append(self._read(Passage.of(doc, tokens, pieces_by_token)))

        searches = [reading.as_written for reading in readings]
        searches += [reading.spelled_out for reading in readings if reading.changes]
        for search in searches:
            self._find_names(search)
            self._find_plural_acronyms(search)
        # No guess scores as high as a name's own form.
        if settings.threshold < SAME_FORM:
            self._guess(searches, settings.overlapping)

        for reading in readings:
            yield self._mentions(reading, settings)

    def _read(self, passage: Passage) -> _Reading:
        abbreviations = Abbreviations(passage, self._terms)
        spelled_out, changes = abbreviations.spelled_out()
        starts_near_changes: set[int] = set()
        for start, _ in changes:
            starts_near_changes.update(range(max(start - _BEFORE_A_SHORT_FORM, 0), start + 1))
        return _Reading(
            _Search(passage, range(len(passage.pieces))),
            abbreviations,
            _Search(spelled_out, sorted(starts_near_changes)),
            changes,
        )

    def _find_names(self, search: _Search) -> None:
        """Link the names themselves, and guess at those that are broken into other words."""
        passage = search.passage
        for start, end, names in self._candidates.same_letters(passage.pieces, search.starts):
            if _is_letter_of_a_word(passage, start, end):
                continue
            marks = [piece.mark for piece in passage.pieces[start:end] if piece.mark]
            if marks.count("(") > marks.count(")") and passage.at(end).mark == ")":
                end += 1

            text = passage.text(start, end)
            names = [
                name
                for name in names
                if _has_marks(name, marks) and self._wording.has_needed_capitals(text, name)
            ]
            words = words_of(text)
            same_words = [name for name in names if self._terms.words[name] == words]
            if same_words:
                search.links.append(self._link_to_the_closest(passage, start, end, same_words))
            elif names and self._wording.stop_words.isdisjoint(text.lower().split()):
                # With a stop word, "a trophy" would be atrophy.
                search.guesses[start, end].update(names)

    def _find_plural_acronyms(self, search: _Search) -> None:
        """Link such as "APIs". Its capitals tell what the matcher, which folds them, can't know."""
        for place in search.starts:
            text = search.passage.pieces[place].text
            acronym = text[:-1]
            is_plural = text.endswith("s") and len(acronym) > 1 and acronym.isupper()
            if is_plural and self._terms.has(acronym):
                ids = self._terms.ids_of([acronym])
                search.links.append(Link(place, place + 1, ids, SHORT_NAME, acronym))

    def _link_to_the_closest(
        self, passage: Passage, start: int, end: int, names: list[str]
    ) -> Link:
        """The link to those of the names with a span's words that are written most like it."""
        terms = self._terms
        text = passage.text(start, end)
        listed = [name for name in names if not terms.is_short(name)]
        short = [name for name in names if terms.is_short(name)]
        exact = [name for name in listed if name.strip() == text]
        # Within a sentence, "Apple" is rather Apple Inc. than the fruit.
        capital_tells = text in short and not text.islower() and not passage.starts_sentence(start)

        if exact:
            return Link(start, end, terms.ids_of(exact), EXACT, exact[0])
        if not listed or (capital_tells and all(name.islower() for name in listed)):
            return Link(start, end, terms.ids_of(short), SHORT_NAME, _least_capitalized(short))
        return Link(start, end, terms.ids_of(listed), SAME_FORM, _least_capitalized(listed))

    def _guess(self, searches: list[_Search], overlapping: bool) -> None:
        """Add the links of the spans that resemble names."""
        words = chain.from_iterable(
            piece.words for search in searches for piece in search.passage.pieces
        )
        partners = self._partner_cache.get(words, self._near_words.partners_of)
        queries = []
        for search in searches:
            self._find_rewordings(search, partners, overlapping)
            texts = [search.passage.text(start, end) for start, end in search.guesses]
            queries += [text for text in texts if len(text) <= LONGEST]

        matches = self._match_cache.get(queries, lambda new: self.matcher.match(new, threshold=0))
        for search in searches:
            self._link_guesses(search, matches)

    def _find_rewordings(
        self, search: _Search, partners: Mapping[str, Partners], overlapping: bool
    ) -> None:
        """Guess at spans with a name's words or their like, unless they lie in or cut a name."""
        passage = search.passage
        farthest_end: dict[int, int] = {}  # for each piece, of the names that hold it
        inner_bounds: set[int] = set()  # the places between two pieces of a name
        for link in sorted(search.links, key=lambda link: link.end):
            farthest_end.update(dict.fromkeys(range(link.start, link.end), link.end))
            inner_bounds.update(range(link.start + 1, link.end))
        linked = {(link.start, link.end) for link in search.links}

        rewordings = self._candidates.reworded(passage.pieces, search.starts, partners)
        in_other_words = (source.spans(passage) for source in self._other_words)
        for start, end, names in chain(rewordings, *in_other_words):
            if end <= farthest_end.get(start, 0):
                is_free = overlapping and (start, end) not in linked
            else:
                is_free = start not in inner_bounds and end not in inner_bounds
            if not is_free or _is_letter_of_a_word(passage, start, end):
                continue
            if not self._wording.is_plain(passage.text(start, end)):
                search.guesses[start, end].update(names)

    def _link_guesses(self, search: _Search, matches: Mapping[str, list[NameMatch]]) -> None:
        """Link each guess whose best match is one of the entries that it was taken for."""
        terms = self._terms
        for (start, end), names in search.guesses.items():
            text = search.passage.text(start, end)
            for match in matches.get(text, ()):
                own_names = [name for name in names if match.id in terms.ids_of([name])]
                if not own_names:
                    continue
                name = match.name if match.name in own_names else min(own_names)
                if self._wording.may_stand_for(text, name):
                    score = min(match.score, SHORT_NAME) if terms.is_short(name) else match.score
                    search.links.append(Link(start, end, (match.id,), score, name))

    def _mentions(self, reading: _Reading, settings: Settings) -> list[Mention]:
        """What is left of a Doc's links once they are judged in their context."""
        passage = reading.as_written.passage
        small_words = self._wording.small_words
        links = [*reading.as_written.links, *_links_beyond_short_forms(reading)]
        links = [self._kinds.rescored(link, passage) for link in links]
        links = [link for link in links if link.score >= settings.threshold]
        links = self._with_fitting_case(links, passage, settings.match_case)
        links = reading.abbreviations.apply(best_first(links, passage, small_words))
        links = best_first(links, passage, small_words)

        chosen = without_overlaps(links)
        others = overlapped(links, chosen, passage) if settings.overlapping else []
        chosen_bounds = {(link.start, link.end) for link in chosen}
        mentions = []
        for link in self._namesakes.one_id_each([*chosen, *others], passage):
            characters = passage.characters(link.start, link.end)
            tokens = range(passage.tokens[link.start], passage.tokens[link.end - 1] + 1)
            is_chosen = (link.start, link.end) in chosen_bounds
            mentions.append(Mention(*characters, tokens, link.ids[0], link.score, is_chosen))
        return sorted(mentions, key=lambda mention: (mention.start_char, -mention.end_char))

    def _with_fitting_case(
        self, links: list[Link], passage: Passage, match_case: bool | None
    ) -> list[Link]:
        if match_case is None:
            return self._proper_names.without_ordinary_words(links, passage)
        if not match_case:
            return links
        return [
            link
            for link in links
            if link.name.islower() or not passage.text(link.start, link.end).islower()
        ]


def _links_beyond_short_forms(reading: _Reading) -> Iterator[Link]:
    """The links of the spelled-out passage that hold an abbreviation and more."""
    pieces = reading.as_written.passage.pieces
    change_at = {place: change for change in reading.changes for place in range(*change)}
    for link in reading.spelled_out.links:
        held = [change_at[place] for place in range(link.start, link.end) if place in change_at]
        if not held:
            continue
        link = link._replace(end=max(link.end, held[-1][1]), score=min(link.score, SAME_FORM))
        if (link.start, link.end) not in held and pieces[link.start].letters:
            yield link


def _least_capitalized(names: list[str]) -> str:
    """Of "Apple" and "apple", the one that an ordinary word may be."""
    return max(names, key=str.islower)


def _is_letter_of_a_word(passage: Passage, start: int, end: int) -> bool:
    """Whether the span is one letter of something else: of "C#", "C-suite" or "John C. Smith"."""
    if end - start > 1 or len(passage.pieces[start].letters) > 1:
        return False
    if not passage.pieces[start].letters.isascii():
        return False  # it may be a word of Chinese
    after = passage.at(end)
    if passage.at(start).is_initial and after.text.istitle():
        return passage.at(start - 1).text.istitle()
    is_signed = after.letters in ("#", "+") or after.text == "-"
    is_ending = passage.at(start - 1).text == "-" and passage.touches_next(start - 2)
    return is_ending or (is_signed and passage.touches_next(start))


def _has_marks(name: str, marks: list[str]) -> bool:
    """Whether the name has all this punctuation. A span may run across only what its name does."""
    return all(mark in unicodedata.normalize("NFKC", name) for mark in marks)
